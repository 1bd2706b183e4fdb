//! `native_parquet`: Parquet files, with the schema and rows that Spark's own reader gives.

#![forbid(unsafe_code)]

mod decode;
mod file;
mod listing;
mod options;
mod reader;
mod splits;
mod skip;
mod store;

use ferrule_sdk::prelude::*;

use crate::file::{ParquetFile, Rules};
use crate::reader::{Reader, Shared, Split};
use crate::splits::Packing;
use crate::store::Storage;

export!("native_parquet" => Parquet);

/// Reads and writes each check the options that are theirs.
struct Parquet {
    options: Options,
}

impl DataSource for Parquet {
    fn new(options: &Options) -> Result<Self> {
        let options = options.clone();
        Ok(Self { options })
    }
}

impl InferSchema for Parquet {
    fn schema(&self) -> Result<Schema> {
        let (storage, rules) = (Storage::new(&self.options)?, Rules::new(&self.options)?);
        let files = listing::files(&storage, &options::paths(&self.options)?)?;
        let file = files.first().context("there is no Parquet file")?;
        (storage.open(file, None))
            .and_then(|reader| ParquetFile::open(reader, &rules)?.schema())
            .with_context(|| format!("cannot read {}", file.location))
    }
}

impl BatchRead for Parquet {
    type State = Shared;
    type Partition = Vec<Split>;

    fn uses_domain(&self, _: &Domain) -> bool {
        true
    }

    fn uses_limit(&self) -> bool {
        true
    }

    fn plan(&self, scan: &Scan) -> Result<Plan<Shared, Vec<Split>>> {
        let storage = Storage::new(&self.options)?;
        let files = listing::files(&storage, &options::paths(&self.options)?)?;
        let packing = Packing {
            max_bytes: 128 << 20,
            open_cost: 4 << 20,
            min_tasks: 2,
            max_tasks: None,
        };
        let tasks = packing.pack(&Vec::from_iter(files.iter().map(|file| file.length)));
        let split = |piece: splits::Piece| Split {
            file: files[piece.file].clone(),
            bytes: piece.bytes,
        };
        let shared = Shared {
            storage,
            rules: Rules::new(&self.options)?,
            full_schema: scan.full_schema.clone(),
            domains: scan.domains.clone(),
            limit: scan.limit,
        };
        let task = |pieces: Vec<_>| pieces.into_iter().map(split).collect();
        Ok(Plan::new(shared, tasks.into_iter().map(task)))
    }

    fn read(
        shared: Shared,
        splits: Vec<Split>,
        schema: SchemaRef,
        task: Task,
    ) -> Result<impl Batches> {
        Ok(Reader::new(shared, splits, schema, task))
    }
}
