//! The Spark data source `my_source`.

use std::ops::Range;

use ferrule_sdk::prelude::*;

const PARTITION_ROWS: i64 = 100_000;

struct Greetings {
    rows: i64,
}

impl DataSource for Greetings {
    fn new(options: &Options) -> Result<Self> {
        let rows = options.get("rows")?.unwrap_or(10);
        ensure!(rows >= 0, "option `rows` must not be negative");
        Ok(Self { rows })
    }
}

impl InferSchema for Greetings {
    fn schema(&self) -> Result<Schema> {
        let id = Field::new("id", DataType::Int64, false);
        let greeting = Field::new("greeting", DataType::Utf8, false);
        Ok(Schema::new(vec![id, greeting]))
    }
}

impl BatchRead for Greetings {
    type State = ();
    type Partition = Range<i64>;

    // Runs on the driver. Each partition becomes a task.
    fn plan(&self, _: &Scan) -> Result<Plan<(), Range<i64>>> {
        let starts = (0..self.rows).step_by(PARTITION_ROWS as usize);
        let partitions = starts.map(|start| start..self.rows.min(start + PARTITION_ROWS));
        Ok(Plan::new((), partitions))
    }

    // Runs on an executor. Columns that the query does not need are dropped for you.
    fn read(_: (), ids: Range<i64>, _: SchemaRef, _: Task) -> Result<impl Batches> {
        let texts = Vec::from_iter(ids.clone().map(|id| format!("Hello, {id}!")));
        let ids = Vec::from_iter(ids);
        let batch = record_batch!(("id", Int64, ids), ("greeting", Utf8, texts))?;
        Ok([Ok(batch)].into_iter())
    }
}

export!("my_source" => Greetings);

#[test]
fn reads_its_rows_and_conforms() -> ferrule_harness::Result<()> {
    let source = ferrule_harness::source!("my_source")?.option("rows", 3);
    assert_eq!(source.read()?.num_rows(), 3);
    source.check()?;
    Ok(())
}
