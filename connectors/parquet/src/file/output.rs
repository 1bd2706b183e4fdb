//! The batches of a file: counted against its footer, cut at the limit, and in the wanted shape.

use ferrule_sdk::arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use ferrule_sdk::arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{Batches, Result, ensure};

use super::reshape::Members;
use super::without_panics;

/// The rows of a batch for which nothing is decoded. Columns of nulls or constants may be added.
const UNDECODED_ROWS: u64 = 1 << 16;

pub struct Output<B> {
    /// `None` if the file has no column that is needed.
    decoded: Option<B>,
    members: Members,
    /// `None` if decoded batches are right as they are.
    schema: Option<SchemaRef>,
    /// How many rows the footer promises.
    promised: u64,
    limit: u64,
    seen: u64,
}

impl<B: Batches> Output<B> {
    pub fn new(decoded: Option<B>, members: Members, promised: u64, limit: Option<u64>) -> Self {
        let schema = || Schema::new(members.fields.clone()).into();
        Self {
            decoded,
            schema: (!members.are_kept()).then(schema),
            members,
            promised,
            limit: limit.unwrap_or(u64::MAX),
            seen: 0,
        }
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let (wanted, promised) = (self.limit.saturating_sub(self.seen), self.promised);
        if wanted == 0 {
            return Ok(None);
        }
        let Some(decoded) = &mut self.decoded else {
            let rows = (promised - self.seen).min(wanted).min(UNDECODED_ROWS);
            self.seen += rows;
            return (rows > 0).then(|| self.reshape(&[], rows)).transpose();
        };

        let batch = without_panics(|| decoded.next().transpose())?;
        let rows = batch.as_ref().map_or(0, |it| it.num_rows() as u64);
        self.seen += rows;
        ensure!(
            self.seen == promised || (self.seen < promised && batch.is_some()),
            "it is damaged: its pages do not have the {promised} rows that its footer promises"
        );
        let Some(mut batch) = batch else {
            return Ok(None);
        };
        if rows > wanted {
            batch = batch.slice(0, wanted as usize);
        }
        match self.schema {
            Some(_) => self.reshape(batch.columns(), rows.min(wanted)).map(Some),
            None => Ok(Some(batch)),
        }
    }

    fn reshape(&self, decoded: &[ArrayRef], rows: u64) -> Result<RecordBatch> {
        let schema = self.schema.clone().expect("something needs reshaping");
        let columns = self.members.apply(decoded, rows as usize)?;
        let options = RecordBatchOptions::new().with_row_count(Some(rows as usize));
        Ok(RecordBatch::try_new_with_options(
            schema, columns, &options,
        )?)
    }
}

impl<B: Batches> Iterator for Output<B> {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}
