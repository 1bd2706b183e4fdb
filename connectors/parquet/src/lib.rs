//! `native_parquet`: Parquet files, with the schema and rows that Spark's own reader gives.
//!
//! On the driver, `table` lists the files and finds their partitions, `schema` types them, and `plan`
//! gives each task its splits. In a task, `reader` has each split read by `file`. All bytes come
//! through `store`.

#![forbid(unsafe_code)]

mod counters;
mod decode;
mod file;
mod listing;
mod opener;
mod options;
mod parallel;
mod partitions;
mod pattern;
mod plan;
mod reader;
mod schema;
mod skip;
mod splits;
mod store;
mod table;
mod time;
mod write;

use ferrule_sdk::prelude::*;

use crate::reader::{Reader, Shared, Split};
use crate::table::Table;

export!("native_parquet" => Parquet);

const SETTINGS_OF_MODULES: &[&[&str]] = &[
    file::Rules::SETTINGS,
    listing::SETTINGS,
    opener::SETTINGS,
    options::SETTINGS,
    partitions::SETTINGS,
    partitions::TEXT_SETTINGS,
    plan::SETTINGS,
    schema::SETTINGS,
    splits::SETTINGS,
    store::Storage::SETTINGS,
    write::SETTINGS,
];

/// Reads and writes each check the options that are theirs.
struct Parquet {
    options: Options,
}

impl DataSource for Parquet {
    const SETTINGS: &[&str] = {
        const GATHERED: ([&str; 128], usize) = options::gather(SETTINGS_OF_MODULES);
        GATHERED.0.split_at(GATHERED.1).0
    };

    const COUNTERS: &[Counter] = counters::ALL;

    fn new(options: &Options) -> Result<Self> {
        let options = options.clone();
        Ok(Self { options })
    }
}

impl InferSchema for Parquet {
    fn schema(&self) -> Result<Schema> {
        schema::infer(&Table::discover(&self.options)?, &self.options)
    }
}

impl CompleteSchema for Parquet {
    fn complete_schema(&self, given: &Schema) -> Result<Schema> {
        schema::complete(&Table::discover(&self.options)?, given)
    }
}

impl BatchRead for Parquet {
    type State = Shared;
    type Partition = Vec<Split>;

    const PRUNES_FIELDS: bool = true;

    /// Any column may turn out to be a partition column, or to have statistics in some file.
    fn uses_domain(&self, _: &Domain) -> bool {
        true
    }

    fn uses_limit(&self) -> bool {
        true
    }

    fn plan(&self, scan: &Scan) -> Result<Plan<Shared, Vec<Split>>> {
        plan::plan(scan, &self.options)
    }

    fn read(
        shared: Shared,
        splits: Vec<Split>,
        schema: SchemaRef,
        task: Task,
    ) -> Result<impl Batches> {
        Reader::new(shared, splits, &schema, task)
    }
}

impl Advise for Parquet {
    fn advise(&self, _: &Scan, plan: &Plan<Shared, Vec<Split>>) -> Advice {
        plan::advise(plan, &self.options)
    }
}
