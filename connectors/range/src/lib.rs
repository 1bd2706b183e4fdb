//! `native_range`: the numbers from `start` up to `end`, as `spark.range` gives them.

#![forbid(unsafe_code)]

use std::num::{NonZeroI64, NonZeroU32};
use std::sync::Arc;

use ferrule_sdk::arrow_array::{Int64Array, RecordBatch};
use ferrule_sdk::arrow_schema::{DataType, Field, Schema, SchemaRef};
use ferrule_sdk::{BatchRead, Batches, DataSource, InferSchema, Options, Plan, Result, Scan, Task};
use serde::{Deserialize, Serialize};

const BATCH_ROWS: u64 = 8192;

ferrule_sdk::export!("native_range" => Range);

#[derive(Clone, Serialize, Deserialize)]
struct Range {
    start: i64,
    step: i64,
    rows: u64,
    partitions: NonZeroU32,
}

impl DataSource for Range {
    fn new(options: &Options) -> Result<Self> {
        let start: i64 = options.get("start")?.unwrap_or(0);
        let end: i64 = options.required("end")?;
        let step = options.get("step")?.map_or(1, NonZeroI64::get);
        let reaches_end = (start < end) == (step > 0);
        let distance = if reaches_end { start.abs_diff(end) } else { 0 };
        Ok(Self {
            start,
            step,
            rows: distance.div_ceil(step.unsigned_abs()),
            partitions: options.get("partitions")?.unwrap_or(NonZeroU32::MIN),
        })
    }
}

impl InferSchema for Range {
    fn schema(&self) -> Result<Schema> {
        Ok(Schema::new(vec![Field::new("id", DataType::Int64, false)]))
    }
}

impl BatchRead for Range {
    type State = Self;
    /// Row numbers.
    type Partition = std::ops::Range<u64>;

    fn plan(&self, _: &Scan) -> Result<Plan<Self, Self::Partition>> {
        let count = u128::from(self.partitions.get());
        let first_row = |index| (index * u128::from(self.rows) / count) as u64;
        let partitions = (0..count).map(|index| first_row(index)..first_row(index + 1));
        Ok(Plan::new(self.clone(), partitions))
    }

    fn read(range: Self, rows: Self::Partition, _: SchemaRef, _: Task<'_>) -> Result<impl Batches> {
        // The product may wrap, but the sum lies between `start` and `end`.
        let id = move |row: u64| {
            range
                .start
                .wrapping_add(range.step.wrapping_mul(row as i64))
        };
        let end = rows.end;
        Ok(rows.step_by(BATCH_ROWS as usize).map(move |first| {
            let batch_rows = first..first + BATCH_ROWS.min(end - first);
            let ids = Int64Array::from(batch_rows.map(id).collect::<Vec<_>>());
            Ok(RecordBatch::try_from_iter([("id", Arc::new(ids) as _)])?)
        }))
    }
}
