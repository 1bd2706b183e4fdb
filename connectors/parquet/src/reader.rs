//! Reads the splits of one task, one after another.

use std::ops::Range;
use std::vec;

use ferrule_sdk::arrow_array::RecordBatch;
use ferrule_sdk::arrow_schema::SchemaRef;
use ferrule_sdk::{Batches, Context, Domain, Result, Task};
use serde::{Deserialize, Serialize};

use crate::file::{ParquetFile, Request, Rules};
use crate::store::{DataFile, Storage};

/// What all tasks of a scan share.
#[derive(Serialize, Deserialize)]
pub struct Shared {
    pub storage: Storage,
    pub rules: Rules,
    #[serde(with = "ipc_schema")]
    pub full_schema: SchemaRef,
    pub domains: Vec<Domain>,
    pub limit: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Split {
    pub file: DataFile,
    pub bytes: Range<u64>,
}

pub struct Reader {
    storage: Storage,
    rules: Rules,
    request: Request,
    task: Task,
    splits: vec::IntoIter<Split>,
    current: Option<(DataFile, Box<dyn Batches>)>,
}

impl Reader {
    pub fn new(shared: Shared, splits: Vec<Split>, schema: SchemaRef, task: Task) -> Self {
        Self {
            storage: shared.storage,
            rules: shared.rules,
            request: Request {
                schema,
                domains: shared.domains,
                full_schema: shared.full_schema,
                limit: shared.limit,
            },
            task,
            splits: splits.into_iter(),
            current: None,
        }
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        while self.request.limit != Some(0) {
            if let Some((file, batches)) = &mut self.current
                && let Some(batch) = batches.next()
            {
                let batch = batch.with_context(|| format!("cannot read {}", file.location))?;
                if let Some(limit) = &mut self.request.limit {
                    *limit = limit.saturating_sub(batch.num_rows() as u64);
                }
                return Ok(Some(batch));
            }
            self.current = None;
            self.task.check_cancelled()?;
            let Some(Split { file, bytes }) = self.splits.next() else {
                break;
            };
            let batches = (self.storage.open(&file, Some(&self.task)))
                .and_then(|reader| ParquetFile::open(reader, &self.rules))
                .and_then(|opened| opened.read(bytes, &self.request))
                .with_context(|| format!("cannot read {}", file.location))?;
            self.current = Some((file, Box::new(batches)));
        }
        Ok(None)
    }
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}

/// Arrow's own form of a schema, which keeps the fields' metadata.
mod ipc_schema {
    use arrow_ipc::convert::{IpcSchemaEncoder, fb_to_schema};
    use ferrule_sdk::arrow_schema::SchemaRef;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(schema: &SchemaRef, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(IpcSchemaEncoder::new().schema_to_fb(schema).finished_data())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<SchemaRef, D::Error> {
        let bytes = Vec::deserialize(input)?;
        let schema = arrow_ipc::root_as_schema(&bytes).map_err(de::Error::custom)?;
        Ok(fb_to_schema(schema).into())
    }
}
