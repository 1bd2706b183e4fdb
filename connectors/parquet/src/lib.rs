//! `native_parquet`: reads local Parquet files.
//!
//! It returns what Spark's own reader returns under default settings, and refuses everything else.

#![forbid(unsafe_code)]

mod decode;
mod file;
mod listing;
mod options;
mod store;

use std::path::{Path, PathBuf};

use ferrule_sdk::arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{
    BatchRead, Batches, Context, DataSource, InferSchema, Options, Plan, Result, Scan, Task,
};

use crate::file::{ParquetFile, Request, Rules};
use crate::listing::{Listing, cannot_read};
use crate::store::{Entry, Storage};

ferrule_sdk::export!("native_parquet" => Parquet);

struct Parquet {
    paths: Vec<PathBuf>,
}

impl DataSource for Parquet {
    fn new(options: &Options) -> Result<Self> {
        options::refuse_unsupported(options)?;
        Ok(Self {
            paths: options::paths(options)?,
        })
    }
}

impl InferSchema for Parquet {
    fn schema(&self) -> Result<Schema> {
        let listing = Listing::of(&self.paths)?;
        let path = listing.schema_file().with_context(|| {
            let paths = &self.paths;
            format!("there is no Parquet file in {paths:?} to take a schema from")
        })?;
        open(path)
            .and_then(|file| file.schema())
            .with_context(|| cannot_read(path))
    }
}

impl BatchRead for Parquet {
    type State = ();
    type Partition = PathBuf;

    fn plan(&self, _: &Scan) -> Result<Plan<(), PathBuf>> {
        let files = Listing::of(&self.paths)?.into_data_files();
        Ok(Plan::new((), files.into_iter().map(|file| file.path)))
    }

    fn read((): (), path: PathBuf, schema: SchemaRef, _: Task) -> Result<impl Batches> {
        let request = Request {
            full_schema: schema.clone(),
            schema,
            domains: Vec::new(),
            limit: None,
        };
        let opened = open(&path).and_then(|file| file.read(0..u64::MAX, &request));
        let batches = opened.with_context(|| cannot_read(&path))?;
        Ok(batches.map(move |batch| batch.with_context(|| cannot_read(&path))))
    }
}

fn open(path: &Path) -> Result<ParquetFile> {
    let options = Options::default();
    let storage = Storage::new(&options)?;
    let Some(Entry::File(file)) = storage.entry(&storage.locate(&path.to_string_lossy())?)? else {
        ferrule_sdk::bail!("it is not a file");
    };
    ParquetFile::open(storage.open(&file, None)?, &Rules::new(&options)?)
}
