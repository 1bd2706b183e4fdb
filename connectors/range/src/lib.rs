//! `native_range`: the numbers from `start` up to `end`, as `spark.range` gives them.

#![forbid(unsafe_code)]

mod sequence;
mod stream;
#[cfg(test)]
mod tests;

use std::num::{NonZeroI64, NonZeroU32, NonZeroU64};

use ferrule_sdk::prelude::*;

use crate::sequence::{Rows, Sequence, clip};

export!("native_range" => Range);

#[derive(Clone)]
struct Range {
    sequence: Sequence,
    rows: u64,
    partitions: NonZeroU32,
    rows_per_batch: Option<NonZeroU64>,
}

impl Range {
    /// Shares rows among the partitions as `spark.range` does.
    fn split(&self, rows: Rows) -> impl Iterator<Item = Rows> {
        let count = u128::from(self.partitions.get());
        let length = u128::from(rows.end.saturating_sub(rows.start));
        let first_row = move |index| rows.start + (index * length / count) as u64;
        (0..count).map(move |index| first_row(index)..first_row(index + 1))
    }
}

impl DataSource for Range {
    fn new(options: &Options) -> Result<Self> {
        let sequence = Sequence {
            start: options.get("start")?.unwrap_or(0),
            step: options.get("step")?.unwrap_or(NonZeroI64::try_from(1)?),
        };
        Ok(Self {
            sequence,
            rows: sequence.rows_before(options.required("end")?),
            partitions: options.get("partitions")?.unwrap_or(NonZeroU32::MIN),
            rows_per_batch: options.get("rowsPerBatch")?,
        })
    }
}

impl InferSchema for Range {
    fn schema(&self) -> Result<Schema> {
        Ok(Schema::new(vec![Field::new("id", DataType::Int64, false)]))
    }
}

impl BatchRead for Range {
    type State = Sequence;
    type Partition = Vec<Rows>;

    fn uses_domain(&self, domain: &Domain) -> bool {
        domain.path() == ["id"]
    }

    fn uses_limit(&self) -> bool {
        true
    }

    fn plan(&self, scan: &Scan) -> Result<Plan<Sequence, Vec<Rows>>> {
        let first_rows = 0..scan.limit.unwrap_or(self.rows);
        let wanted = match scan.domain("id") {
            Some(domain) => self.sequence.rows_in(domain),
            None => vec![first_rows],
        };
        // A row stays in its partition whatever is pushed, since `spark_partition_id` can tell.
        let partitions = self.split(0..self.rows).map(|rows| clip(&wanted, &rows));
        Ok(Plan::new(self.sequence, partitions))
    }

    fn read(sequence: Sequence, runs: Vec<Rows>, _: SchemaRef, _: Task) -> Result<impl Batches> {
        Ok(sequence.batches(runs))
    }
}

impl Advise for Range {
    fn advise(&self, _: &Scan, plan: &Plan<Sequence, Vec<Rows>>) -> Advice {
        let runs = plan.partitions.iter().flatten();
        Advice::default().at_most_rows(runs.map(|run| run.end - run.start).sum())
    }
}
