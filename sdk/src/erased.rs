//! The author's traits on bytes, so that one function table serves sources of any type.
//!
//! Each `prefix` is put in front of the author's state.

use std::any::Any;
use std::num::NonZeroU64;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use serde::Serialize;

use crate::export::Adviser;
use crate::wire::{decode, decode_offset, encode, encode_offset};
use crate::{
    Abort, Advice, BatchRead, Domain, Epoch, Plan, ReadLimit, Result, Scan, StreamReader, Task,
    TaskWriter, Writer,
};

pub type EncodedPlan = Plan<Vec<u8>, Vec<u8>>;

fn encode_plan(plan: Plan<impl Serialize, impl Serialize>, prefix: Vec<u8>) -> Result<EncodedPlan> {
    let partitions = plan.partitions.iter().map(|it| encode(it, Vec::new()));
    Ok(Plan {
        state: encode(&plan.state, prefix)?,
        partitions: partitions.collect::<Result<_>>()?,
        hosts: plan.hosts,
    })
}

/// The driver's part of [`BatchRead`].
pub trait AnyBatchRead: Send + Sync {
    fn uses_domain(&self, domain: &Domain) -> bool;
    fn uses_limit(&self) -> bool;
    fn plan(
        &self,
        scan: &Scan,
        adviser: Option<Adviser>,
        prefix: Vec<u8>,
    ) -> Result<(EncodedPlan, Advice)>;
}

impl<S: BatchRead> AnyBatchRead for S {
    fn uses_domain(&self, domain: &Domain) -> bool {
        BatchRead::uses_domain(self, domain)
    }

    fn uses_limit(&self) -> bool {
        BatchRead::uses_limit(self)
    }

    fn plan(
        &self,
        scan: &Scan,
        adviser: Option<Adviser>,
        prefix: Vec<u8>,
    ) -> Result<(EncodedPlan, Advice)> {
        let plan = BatchRead::plan(self, scan)?;
        let advice = adviser.map(|advise| advise(self, scan, &plan as &dyn Any));
        Ok((encode_plan(plan, prefix)?, advice.unwrap_or_default()))
    }
}

/// The driver's part of [`StreamReader`].
pub trait AnyStreamReader: Send {
    fn max_rows(&self) -> Option<NonZeroU64>;
    fn initial_offset(&mut self) -> Result<String>;
    fn latest_offset(&mut self, start: &str, limit: ReadLimit<&str>) -> Result<String>;
    fn plan(&mut self, start: &str, end: &str, prefix: Vec<u8>) -> Result<EncodedPlan>;
    fn commit_offset(&mut self, end: &str) -> Result<()>;
}

impl<R: StreamReader> AnyStreamReader for R {
    fn max_rows(&self) -> Option<NonZeroU64> {
        StreamReader::max_rows(self)
    }

    fn initial_offset(&mut self) -> Result<String> {
        encode_offset(&StreamReader::initial_offset(self)?)
    }

    fn latest_offset(&mut self, start: &str, limit: ReadLimit<&str>) -> Result<String> {
        let limit = ReadLimit {
            max_rows: limit.max_rows,
            run_end: limit.run_end.map(decode_offset).transpose()?,
        };
        let start = decode_offset(start)?;
        encode_offset(&StreamReader::latest_offset(self, start, limit)?)
    }

    fn plan(&mut self, start: &str, end: &str, prefix: Vec<u8>) -> Result<EncodedPlan> {
        let (start, end) = (decode_offset(start)?, decode_offset(end)?);
        encode_plan(StreamReader::plan(self, start, end)?, prefix)
    }

    fn commit_offset(&mut self, end: &str) -> Result<()> {
        StreamReader::commit_offset(self, decode_offset(end)?)
    }
}

/// The driver's part of [`Writer`].
pub trait AnyWriter: Send {
    fn state(&self, prefix: Vec<u8>) -> Result<Vec<u8>>;
    fn commit(&mut self, messages: Vec<&[u8]>, epoch: Option<Epoch>) -> Result<()>;
    fn abort(&mut self, abort: Abort<&[u8]>) -> Result<()>;
}

impl<W: Writer> AnyWriter for W {
    fn state(&self, prefix: Vec<u8>) -> Result<Vec<u8>> {
        encode(&Writer::state(self), prefix)
    }

    fn commit(&mut self, messages: Vec<&[u8]>, epoch: Option<Epoch>) -> Result<()> {
        let messages = messages.into_iter().map(|mut bytes| decode(&mut bytes));
        Writer::commit(self, messages.collect::<Result<_>>()?, epoch)
    }

    fn abort(&mut self, abort: Abort<&[u8]>) -> Result<()> {
        // A message that cannot be read may be why `commit` failed. The rest still needs cleaning.
        let readable = |bytes: Option<&[u8]>| decode(&mut bytes?).ok();
        let abort = Abort {
            messages: abort.messages.into_iter().map(readable).collect(),
            epoch: abort.epoch,
            rejected: abort.rejected,
        };
        Writer::abort(self, abort)
    }
}

pub type AnyTaskWriter = dyn TaskWriter<Message = Vec<u8>>;

/// [`Writer::task_writer`].
pub fn task_writer<W: Writer>(
    mut state: &[u8],
    schema: SchemaRef,
    epoch: Option<Epoch>,
    task: Task,
) -> Result<Box<AnyTaskWriter>> {
    let writer = W::task_writer(decode(&mut state)?, schema, epoch, task)?;
    Ok(Box::new(Encoding(writer)))
}

struct Encoding<T>(T);

impl<T: TaskWriter<Message: Serialize>> TaskWriter for Encoding<T> {
    type Message = Vec<u8>;

    fn write(&mut self, batch: RecordBatch) -> Result<()> {
        self.0.write(batch)
    }

    fn commit(&mut self) -> Result<Vec<u8>> {
        encode(&self.0.commit()?, Vec::new())
    }

    fn abort(&mut self) -> Result<()> {
        self.0.abort()
    }
}
