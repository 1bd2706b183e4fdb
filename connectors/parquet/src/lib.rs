//! `native_parquet`: reads local Parquet files.
//!
//! It returns what Spark's own reader returns under default settings, and refuses everything else.

#![forbid(unsafe_code)]

mod calendar;
mod file;
mod listing;
mod options;
mod spark_schema;
mod split;
mod types;

use std::iter;
use std::num::NonZeroU32;
use std::path::PathBuf;

use ferrule_sdk::arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{
    BatchRead, Batches, Context, DataSource, InferSchema, Options, Plan, Result, Scan, Task,
};

use crate::file::{ParquetFile, cannot_read};
use crate::listing::Listing;
use crate::split::Piece;

ferrule_sdk::export!("native_parquet" => Parquet);

struct Parquet {
    paths: Vec<PathBuf>,
    partitions: Option<NonZeroU32>,
}

impl DataSource for Parquet {
    fn new(options: &Options) -> Result<Self> {
        options::refuse_unsupported(options)?;
        Ok(Self {
            paths: options::paths(options)?,
            partitions: options.get("partitions")?,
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
        ParquetFile::open(path)
            .and_then(|file| file.schema())
            .with_context(|| cannot_read(path))
    }
}

impl BatchRead for Parquet {
    type State = ();
    type Partition = Vec<Piece>;

    fn plan(&self, _: &Scan) -> Result<Plan<(), Vec<Piece>>> {
        let files = Listing::of(&self.paths)?.into_data_files();
        Ok(Plan::new((), split::partitions(files, self.partitions)?))
    }

    fn read((): (), pieces: Vec<Piece>, schema: SchemaRef, _: Task) -> Result<impl Batches> {
        Ok(pieces.into_iter().flat_map(move |piece| {
            let opened = ParquetFile::open(&piece.file.path);
            let batches: Box<dyn Batches> = match opened.and_then(|file| file.read(&piece, &schema))
            {
                Ok(batches) => Box::new(batches),
                Err(error) => Box::new(iter::once(Err(error))),
            };
            batches.map(move |batch| batch.with_context(|| cannot_read(&piece.file.path)))
        }))
    }
}
