//! Reads the splits of one task, one after another.

use std::ops::Range;
use std::sync::Arc;
use std::{iter, vec};

use ferrule_sdk::arrow_array::{ArrayRef, RecordBatch};
use ferrule_sdk::arrow_schema::{FieldRef, Schema, SchemaRef};
use ferrule_sdk::{Batches, Domain, Result, Task, Value};
use serde::{Deserialize, Serialize};

use crate::file::Request;
use crate::opener::Opener;
use crate::partitions::constant;
use crate::store::DataFile;

/// What all tasks of a scan share. It does not grow with the number of files.
#[derive(Serialize, Deserialize)]
pub struct Shared {
    pub opener: Opener,
    /// All columns but the partition columns.
    #[serde(with = "ipc_schema")]
    pub stored_schema: SchemaRef,
    /// The partition columns that the query needs.
    pub constants: Vec<String>,
    pub domains: Vec<Domain>,
    pub limit: Option<u64>,
}

/// Some bytes of a file, and its value for each of [`Shared::constants`]. A plan may have a million
/// of these, and names of fields would be in each.
#[derive(Serialize, Deserialize)]
pub struct Split(pub DataFile, pub Range<u64>, pub Vec<Option<Value>>);

pub struct Reader {
    opener: Opener,
    /// Its limit counts down.
    request: Request,
    task: Task,
    splits: vec::IntoIter<Split>,
    current: Option<(DataFile, Box<dyn Batches>)>,
    constants: Constants,
}

impl Reader {
    pub fn new(shared: Shared, splits: Vec<Split>, schema: &Schema, task: Task) -> Result<Self> {
        let field = |name: &String| Ok(schema.fields()[schema.index_of(name)?].clone());
        let constants = shared.constants.iter().map(field).collect::<Result<_>>()?;
        let mut stored = schema.fields().to_vec();
        stored.retain(|field| !shared.constants.contains(field.name()));
        Ok(Self {
            opener: shared.opener,
            request: Request {
                schema: Arc::new(Schema::new(stored)),
                domains: shared.domains,
                full_schema: shared.stored_schema,
                limit: shared.limit,
            },
            task,
            splits: splits.into_iter(),
            current: None,
            constants: Constants {
                fields: constants,
                values: Vec::new(),
                arrays: Vec::new(),
            },
        })
    }

    /// The next batch of the columns that are in the files.
    fn next_stored(&mut self) -> Result<Option<RecordBatch>> {
        while self.request.limit != Some(0) {
            if let Some((file, batches)) = &mut self.current
                && let Some(batch) = batches.next()
            {
                let batch = self.opener.blame(file, batch)?;
                if let Some(limit) = &mut self.request.limit {
                    *limit = limit.saturating_sub(batch.num_rows() as u64);
                }
                return Ok(Some(batch));
            }
            self.current = None;
            // Many files in a row may have no batch, and the SDK checks only between batches.
            self.task.check_cancelled()?;
            let Some(Split(file, bytes, values)) = self.splits.next() else {
                break;
            };
            if let Some(opened) = self.opener.open(&file, Some(&self.task))? {
                self.task
                    .set_input_file(&file.location.to_uri(), bytes.clone());
                let batches = self
                    .opener
                    .blame(&file, opened.read(bytes, &self.request))?;
                self.current = Some((file, Box::new(batches)));
                self.constants.values = values;
                self.constants.arrays.clear();
            }
        }
        Ok(None)
    }
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let stored = self.next_stored().transpose()?;
        Some(stored.and_then(|batch| self.constants.append_to(batch)))
    }
}

/// The partition columns of the current file. Its batches all get slices of the same arrays.
struct Constants {
    fields: Vec<FieldRef>,
    values: Vec<Option<Value>>,
    arrays: Vec<ArrayRef>,
}

impl Constants {
    fn append_to(&mut self, batch: RecordBatch) -> Result<RecordBatch> {
        if self.fields.is_empty() {
            return Ok(batch);
        }
        let rows = batch.num_rows();
        if self.arrays.first().is_none_or(|array| array.len() < rows) {
            let arrays = iter::zip(&self.values, &self.fields)
                .map(|(value, field)| constant(value.as_ref(), field.data_type(), rows));
            self.arrays = arrays.collect::<Result<_>>()?;
        }
        let fields = [&batch.schema_ref().fields()[..], &self.fields].concat();
        let mut columns = batch.columns().to_vec();
        columns.extend(self.arrays.iter().map(|array| array.slice(0, rows)));
        Ok(RecordBatch::try_new(
            Arc::new(Schema::new(fields)),
            columns,
        )?)
    }
}

/// Arrow's own form of a schema, which keeps the fields' metadata.
mod ipc_schema {
    use arrow_ipc::convert::{IpcSchemaEncoder, try_fb_to_schema};
    use ferrule_sdk::arrow_schema::SchemaRef;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(schema: &SchemaRef, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(IpcSchemaEncoder::new().schema_to_fb(schema).finished_data())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<SchemaRef, D::Error> {
        let bytes = Vec::deserialize(input)?;
        let schema = arrow_ipc::root_as_schema(&bytes).map_err(de::Error::custom)?;
        Ok(try_fb_to_schema(schema).map_err(de::Error::custom)?.into())
    }
}
