//! `bench_c`: the benchmark's data through the SDK and the C interface, in one partition, and a
//! sink that drops what it gets.

#![forbid(unsafe_code)]

mod in_memory;
mod sink;

use arrow_array::RecordBatchReader;
use arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{
    BatchRead, BatchWrite, Batches, Context, DataSource, InferSchema, Options, Plan, Result, Scan,
    StreamWrite, Task, WriteJob,
};

use crate::sink::Discard;

ferrule_sdk::export!("bench_c" => Bench);

struct Bench {
    path: Option<String>,
    sink: Discard,
}

impl Bench {
    fn path(&self) -> Result<&str> {
        let path = self.path.as_deref();
        path.context("option `path` is required to read")
    }
}

impl DataSource for Bench {
    fn new(options: &Options) -> Result<Self> {
        let expect_rows = options.get("expect_rows")?;
        Ok(Self {
            path: options.get("path")?,
            sink: Discard { expect_rows },
        })
    }
}

impl InferSchema for Bench {
    fn schema(&self) -> Result<Schema> {
        Ok(Schema::clone(&in_memory::open(self.path()?)?.schema()))
    }
}

impl BatchRead for Bench {
    type State = ();
    type Partition = String;

    fn plan(&self, _: &Scan) -> Result<Plan<(), String>> {
        Ok(Plan::new((), [self.path()?.to_owned()]))
    }

    fn read((): (), path: String, _: SchemaRef, _: Task) -> Result<impl Batches> {
        Ok(in_memory::open(&path)?.map(|batch| Ok(batch?)))
    }
}

impl BatchWrite for Bench {
    type Writer = Discard;
    const CAN_OVERWRITE: bool = true;

    fn batch_writer(&self, _: &WriteJob) -> Result<Discard> {
        Ok(self.sink)
    }
}

impl StreamWrite for Bench {
    type Writer = Discard;
    const CAN_OVERWRITE: bool = true;

    fn stream_writer(&self, _: &WriteJob, _: &str) -> Result<Discard> {
        Ok(self.sink)
    }
}
