//! The commit protocol of a write: a writer on the driver, and a data writer in each task.

mod columns;

use std::sync::Arc;

use arrow_array::{Array, RecordBatch, StructArray};
use arrow_data::ArrayData;
use arrow_data::ffi::FFI_ArrowArray;
use arrow_data::transform::MutableArrayData;
use serde::{Deserialize, Serialize};

use crate::accounting::{Charge, data_bytes};
use crate::error::Subject;
use crate::fault::{Fault, refuse};
use crate::interface::{DataWriterHandle, WriterHandle};
use crate::{
    Action, BatchBuilder, BatchChecker, BatchLimits, Error, Message, Operation, Options, Schema,
    Source, SparkVersion, Task,
};

/// The epoch of a write that is not streaming.
pub const BATCH_EPOCH: i64 = -1;

/// A batch write, or one micro-batch of a streaming write.
#[derive(Debug)]
pub struct WriteRequest {
    /// The table's options under those of the write.
    pub options: Options,
    /// The schema of the rows, as Spark's JSON.
    pub schema: String,
    /// The session's time zone.
    pub zone: String,
    /// Where batches end.
    pub limits: BatchLimits,
    /// Whether the rows replace those of the table.
    pub overwrite: bool,
    /// The id of a streaming query.
    pub query_id: Option<String>,
    /// Whether that query has a continuous trigger.
    pub is_continuous: bool,
}

/// What the host needs in every task of a write.
#[derive(Debug, Serialize, Deserialize)]
pub struct WriteSpec {
    schema: Schema,
    zone: String,
    limits: BatchLimits,
}

impl WriteSpec {
    /// A copy in the form that rows from Spark would have.
    fn conform(&self, batch: &RecordBatch, spark: &SparkVersion) -> Result<ArrayData, Fault> {
        let schema = (self.schema).conform_to(&Schema::from_arrow(batch.schema_ref(), spark)?)?;
        let (rows, data) = (
            batch.num_rows(),
            StructArray::from(batch.clone()).into_data(),
        );
        // The checks refuse a slice.
        let mut whole = MutableArrayData::new(vec![&data], false, rows);
        whole.try_extend(0, 0, rows)?;
        let checker = BatchChecker::new(schema, &Vec::from_iter(0..batch.num_columns()));
        let checked = checker.check(FFI_ArrowArray::new(&whole.freeze()).into())?;
        Ok(StructArray::from(checker.copy(&checked, 0..rows, &self.zone)?).into_data())
    }
}

impl Source {
    /// Fails if the source has no batch writes, and otherwise says whether one may overwrite.
    pub fn check_batch_write(&self, options: &Options) -> Result<bool, Error> {
        let operation = Operation::BatchWrite;
        self.with_handle(
            options,
            Some(operation),
            Action::CheckCapabilities,
            |source| Ok(source.can_truncate(operation)),
        )
    }

    /// Starts a write whose tasks are about to run. Also gives what the host and the library need
    /// in those.
    pub fn start_write(
        &self,
        request: WriteRequest,
    ) -> Result<(Writer, WriteSpec, Vec<u8>), Error> {
        let WriteRequest {
            options,
            schema,
            zone,
            limits,
            overwrite,
            query_id,
            is_continuous,
        } = request;
        if is_continuous {
            let description = self.subject.name.clone();
            return Err(Error::NoContinuousWrite { description });
        }
        let schema =
            Schema::from_spark_json(&schema).map_err(self.subject.failed_to(Action::PlanWrite))?;
        let (operation, replacing) = match query_id {
            Some(_) => (Operation::StreamingWrite, "the output mode complete"),
            None => (Operation::BatchWrite, "overwrite"),
        };
        let (handle, state) =
            self.with_handle(&options, Some(operation), Action::PlanWrite, |source| {
                if overwrite && !source.can_truncate(operation) {
                    refuse!("it cannot truncate its data, as {replacing} needs; use append");
                }
                source.create_writer(schema.export(&zone)?, overwrite, query_id.as_deref())
            })?;
        let writer = Writer {
            handle: Some(handle),
            subject: self.subject.clone(),
        };
        Ok((
            writer,
            WriteSpec {
                schema,
                zone,
                limits,
            },
            state,
        ))
    }

    /// Starts one task's part of a write.
    pub fn open_data_writer(
        &self,
        spec: &WriteSpec,
        state: &[u8],
        epoch: i64,
        task: Task,
    ) -> Result<DataWriter, Error> {
        let (schema, task) = (Arc::new(spec.schema.to_arrow(&spec.zone)), Arc::new(task));
        let batches = BatchBuilder::new(&spec.schema, spec.limits);
        let account = task.account.clone();
        let _stopwatch = account.meters.time();
        let handle = (self.library.interface)
            .create_data_writer(&task, schema, state, epoch)
            .map_err(|fault| account.explain(fault));
        Ok(DataWriter {
            handle: Some(handle.map_err(self.subject.failed_to(Action::Write))?),
            has_failed: false,
            batches,
            charge: account.empty_charge(),
            task,
            spark: self.library.spark.clone(),
            subject: self.subject.clone(),
        })
    }
}

/// Publishes or discards what the tasks of a write have staged.
pub struct Writer {
    /// `None` once it has committed or aborted.
    handle: Option<Box<dyn WriterHandle>>,
    subject: Subject,
}

impl Writer {
    /// Takes one message for each partition. After a failure, [`Self::abort`] is due.
    pub fn commit(&mut self, epoch: i64, messages: &[Message]) -> Result<(), Error> {
        let committed = match &mut self.handle {
            Some(handle) => handle.commit(epoch, messages),
            None => Err(Fault::new("the write has already ended")),
        };
        committed.map_err(self.subject.failed_to(Action::CommitWrite))?;
        self.handle = None;
        Ok(())
    }

    /// Does nothing after a commit, although Spark asks when anything else then fails.
    pub fn abort(&mut self, epoch: i64, messages: &[Message]) -> Result<(), Error> {
        let aborted = self
            .handle
            .take()
            .map_or(Ok(()), |mut handle| handle.abort(epoch, messages));
        aborted.map_err(self.subject.failed_to(Action::AbortWrite))
    }
}

/// Turns one task's rows into batches for a library. Aborts on drop, unless it has committed.
pub struct DataWriter {
    /// `None` once it has committed or aborted.
    handle: Option<Box<dyn DataWriterHandle>>,
    /// Rows may then be missing, so only an abort may follow.
    has_failed: bool,
    batches: BatchBuilder,
    /// For the largest batch so far, since its buffers are used again.
    charge: Charge,
    task: Arc<Task>,
    spark: SparkVersion,
    subject: Subject,
}

impl DataWriter {
    /// Takes rows as [`BatchBuilder::append`] does.
    pub fn write_rows(&mut self, page: &[u8], offsets: &[u32]) -> Result<(), Error> {
        self.step(|batches, output| batches.append(page, offsets, |batch| output.send(&batch)))
    }

    /// Hands the library one batch, after the rows that came before. It must have the schema of
    /// the write, and pass the checks that a library's own batch would.
    pub fn write_batch(&mut self, spec: &WriteSpec, batch: &RecordBatch) -> Result<(), Error> {
        self.flush()?;
        let spark = self.spark.clone();
        self.step(|_, output| output.send(&spec.conform(batch, &spark)?))
    }

    /// Hands the library the rows that have not filled a batch.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.step(|batches, output| {
            batches
                .finish()?
                .map_or(Ok(()), |batch| output.send(&batch))
        })
    }

    /// The library's message for [`Writer::commit`].
    pub fn commit(&mut self) -> Result<Vec<u8>, Error> {
        self.flush()?;
        let message = self.step(|_, output| output.handle.commit())?;
        self.handle = None;
        Ok(message)
    }

    /// Does nothing after a commit.
    pub fn abort(&mut self) -> Result<(), Error> {
        let aborted = self.handle.take().map_or(Ok(()), DataWriterHandle::abort);
        aborted.map_err(self.subject.failed_to(Action::AbortWrite))
    }

    fn step<T>(
        &mut self,
        step: impl FnOnce(&mut BatchBuilder, &mut Output<'_>) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let account = &self.task.account;
        let _stopwatch = account.meters.time();
        // Set during the step, so that a panic counts too.
        let had_failed = std::mem::replace(&mut self.has_failed, true);
        let outcome = match &mut self.handle {
            Some(handle) if !had_failed => step(
                &mut self.batches,
                &mut Output {
                    handle: &mut **handle,
                    task: &self.task,
                    charge: &mut self.charge,
                },
            ),
            _ => Err(Fault::new("this task's write has already failed or ended")),
        };
        self.has_failed = outcome.is_err();
        let outcome = outcome.map_err(|fault| account.explain(fault));
        outcome.map_err(self.subject.failed_to(Action::Write))
    }
}

impl Drop for DataWriter {
    fn drop(&mut self) {
        if let Err(error) = self.abort() {
            log::warn!("{error}");
        }
    }
}

struct Output<'a> {
    handle: &'a mut dyn DataWriterHandle,
    task: &'a Task,
    charge: &'a mut Charge,
}

impl Output<'_> {
    fn send(&mut self, batch: &ArrayData) -> Result<(), Fault> {
        let bytes = data_bytes(batch);
        self.task.account.meters.add_batch(bytes);
        self.charge.grow_to(bytes);
        self.handle.write(FFI_ArrowArray::new(batch).into())?;
        // A library that saw the interruption may have dropped the batch, and reported success.
        if self.task.poll() {
            refuse!("the task was killed, so its rows were not all written");
        }
        Ok(())
    }
}
