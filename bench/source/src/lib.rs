//! `bench_c`: the benchmark's data through the SDK and the C interface, in one partition.

#![forbid(unsafe_code)]

mod in_memory;

use arrow_array::RecordBatchReader;
use arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{BatchRead, Batches, DataSource, InferSchema, Options, Plan, Result, Scan, Task};

ferrule_sdk::export!("bench_c" => Bench);

struct Bench {
    path: String,
}

impl DataSource for Bench {
    fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            path: options.required("path")?,
        })
    }
}

impl InferSchema for Bench {
    fn schema(&self) -> Result<Schema> {
        Ok(Schema::clone(&in_memory::open(&self.path)?.schema()))
    }
}

impl BatchRead for Bench {
    type State = ();
    type Partition = String;

    fn plan(&self, _: &Scan) -> Result<Plan<(), String>> {
        Ok(Plan::new((), [self.path.clone()]))
    }

    fn read((): (), path: String, _: SchemaRef, _: Task<'_>) -> Result<impl Batches> {
        Ok(in_memory::open(&path)?.map(|batch| Ok(batch?)))
    }
}
