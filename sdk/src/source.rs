//! The traits that a connector implements, and their inputs and outputs.

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Options, Result, Task};

/// A data source with its options. It lives on the driver.
///
/// Spark makes a new one for each schema inference, scan and check of capabilities, so keep
/// [`new`](Self::new) cheap and leave input and output to the other traits.
pub trait DataSource: Sized + Send + Sync + 'static {
    /// Checks and keeps the options.
    fn new(options: &Options) -> Result<Self>;
}

/// A source that knows its schema. Without this trait, the user must give one.
pub trait InferSchema: DataSource {
    /// The source's columns. Spark does not ask if the user gave a schema.
    fn schema(&self) -> Result<Schema>;
}

/// A source for `spark.read` and `SELECT`.
pub trait BatchRead: DataSource {
    /// What all tasks of a scan need to know, or `()`.
    type State: Serialize + DeserializeOwned + 'static;
    /// What one task reads.
    type Partition: Serialize + DeserializeOwned + 'static;

    /// Splits a scan into partitions, on the driver.
    fn plan(&self, scan: &Scan) -> Result<Plan<Self::State, Self::Partition>>;

    /// Opens one partition, on an executor. Spark may read a partition more than once, also at
    /// the same time, and expects the same rows.
    ///
    /// `schema` has the columns that the query needs, possibly none. Each batch must hold them
    /// under the same names, in any order; other columns are dropped. Strings and binaries may be
    /// plain, large or views, alike in all batches of a partition. Slices are welcome.
    fn read(
        state: Self::State,
        partition: Self::Partition,
        schema: SchemaRef,
        task: Task<'_>,
    ) -> Result<impl Batches>;
}

/// The batches of a partition: any iterator of them that can move between threads.
///
/// It is dropped at its end, at its first error, or when Spark wants no more.
pub trait Batches: Iterator<Item = Result<RecordBatch>> + Send {}

impl<I: Iterator<Item = Result<RecordBatch>> + Send> Batches for I {}

/// What a query asks of a source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scan {
    /// The columns that the query needs, possibly none.
    pub schema: SchemaRef,
    /// All columns, as inferred or as the user gave them.
    pub full_schema: SchemaRef,
}

impl Scan {
    /// A scan of all of `schema`.
    pub fn new(schema: SchemaRef) -> Self {
        Self {
            full_schema: schema.clone(),
            schema,
        }
    }
}

/// The work of a scan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan<State, Partition> {
    /// Sent to every task.
    pub state: State,
    /// One for each task. With none, the scan has no rows.
    pub partitions: Vec<Partition>,
}

impl<State, Partition> Plan<State, Partition> {
    /// A plan with one task for each of `partitions`.
    pub fn new(state: State, partitions: impl IntoIterator<Item = Partition>) -> Self {
        Self {
            state,
            partitions: partitions.into_iter().collect(),
        }
    }
}
