//! `bench_c`: serves the batches of an Arrow IPC file from memory, `repeat` times, in one partition.

#![forbid(unsafe_code)]

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use arrow_ipc::reader::FileReader;
use ferrule_sdk::arrow_array::RecordBatch;
use ferrule_sdk::arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{
    BatchRead, Batches, Context, DataSource, InferSchema, Options, Plan, Result, Scan, Task,
};

ferrule_sdk::export!("bench_c" => Bench);

struct Bench {
    path: PathBuf,
    repeat: usize,
}

struct Loaded {
    path: PathBuf,
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

/// Reads the file unless it is the most recently used one.
fn load(path: &Path) -> Result<Arc<Loaded>> {
    static LATEST: Mutex<Option<Arc<Loaded>>> = Mutex::new(None);

    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    // Another file is freed before this one is read.
    let loaded = match latest.take().filter(|loaded| loaded.path == path) {
        Some(loaded) => loaded,
        None => Arc::new(read_file(path).with_context(|| format!("cannot read {path:?}"))?),
    };
    Ok(latest.insert(loaded).clone())
}

fn read_file(path: &Path) -> Result<Loaded> {
    let reader = FileReader::try_new(File::open(path)?, None)?;
    Ok(Loaded {
        path: path.to_owned(),
        schema: reader.schema(),
        batches: reader.collect::<Result<_, _>>()?,
    })
}

impl DataSource for Bench {
    fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            path: options.required("path")?,
            repeat: options.get("repeat")?.unwrap_or(1),
        })
    }
}

impl InferSchema for Bench {
    fn schema(&self) -> Result<Schema> {
        Ok(Schema::clone(&load(&self.path)?.schema))
    }
}

impl BatchRead for Bench {
    type State = PathBuf;
    /// How often to serve the file.
    type Partition = usize;

    fn plan(&self, _: &Scan) -> Result<Plan<PathBuf, usize>> {
        Ok(Plan::new(self.path.clone(), [self.repeat]))
    }

    fn read(path: PathBuf, repeat: usize, _: SchemaRef, _: Task<'_>) -> Result<impl Batches> {
        let loaded = load(&path)?;
        let count = loaded.batches.len();
        let indices = (0..repeat).flat_map(move |_| 0..count);
        Ok(indices.map(move |index| Ok(loaded.batches[index].clone())))
    }
}
