//! Batch reads, and the plans and batches that streaming reads share with them.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{DataSource, Domain, Result, Task};

/// A source for `spark.read` and `SELECT`.
pub trait BatchRead: DataSource {
    /// What all tasks of a scan need to know, or `()`.
    type State: Serialize + DeserializeOwned + 'static;
    /// What one task reads.
    type Partition: Serialize + DeserializeOwned + 'static;

    /// Whether the source can leave out fields of structs, also inside arrays and in the values of
    /// maps. If so, the structs in [`Scan::schema`] and in the schema of [`read`](Self::read) have
    /// only the fields that the query needs, and those of a batch must have just these.
    const PRUNES_FIELDS: bool = false;

    /// Whether the source skips data by this domain. If so, [`Scan::domains`] has it, and the
    /// query's plan shows it as pushed.
    fn uses_domain(&self, _domain: &Domain) -> bool {
        false
    }

    /// Whether the source reads less under a limit. If so, [`Scan::limit`] has it, and the query's
    /// plan shows it as pushed.
    fn uses_limit(&self) -> bool {
        false
    }

    /// Splits a scan into partitions, on the driver.
    fn plan(&self, scan: &Scan) -> Result<Plan<Self::State, Self::Partition>>;

    /// Opens one partition, on an executor. Spark may read a partition more than once, also at
    /// the same time, and expects the same rows.
    ///
    /// `schema` has the columns that the query needs, possibly none. Each batch must hold them
    /// under the same names, in any order; other columns are dropped. A column may be a slice, and
    /// have any Arrow type that [converts](crate::convert_column) to the schema's.
    fn read(
        state: Self::State,
        partition: Self::Partition,
        schema: SchemaRef,
        task: Task,
    ) -> Result<impl Batches>;
}

/// The batches of a partition: any iterator of them that can move between threads.
///
/// It is dropped at its end, at its first error, or when Spark wants no more.
pub trait Batches: Iterator<Item = Result<RecordBatch>> + Send {}

impl<I: Iterator<Item = Result<RecordBatch>> + Send> Batches for I {}

/// What a query asks of a source.
///
/// Spark applies its filters and its limit again, so a source may return more rows than these ask.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scan {
    /// The columns that the query needs, possibly none.
    pub schema: SchemaRef,
    /// All columns, as inferred or as the user gave them.
    pub full_schema: SchemaRef,
    /// The domains that [`BatchRead::uses_domain`] accepted, at most one for a column. A row that
    /// is outside any of them may be skipped.
    pub domains: Vec<Domain>,
    /// How many rows are enough, in all partitions together, if [`BatchRead::uses_limit`] said
    /// yes. A query with a filter has no limit.
    pub limit: Option<u64>,
}

impl Scan {
    /// A scan of all of `schema`.
    pub fn new(schema: SchemaRef) -> Self {
        Self {
            full_schema: schema.clone(),
            schema,
            domains: Vec::new(),
            limit: None,
        }
    }

    /// The domain of a top-level column.
    pub fn domain(&self, column: &str) -> Option<&Domain> {
        self.domains.iter().find(|it| it.path() == [column])
    }
}

/// The work of a scan or of a micro-batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan<State, Partition> {
    /// Sent to every task.
    pub state: State,
    /// One for each task. With none, there are no rows.
    pub partitions: Vec<Partition>,
    /// For each partition, by position, the machines on which it is best read. It may be shorter.
    pub hosts: Vec<Vec<String>>,
}

impl<State, Partition> Plan<State, Partition> {
    /// A plan with one task for each of `partitions`.
    pub fn new(state: State, partitions: impl IntoIterator<Item = Partition>) -> Self {
        Self {
            state,
            partitions: partitions.into_iter().collect(),
            hosts: Vec::new(),
        }
    }

    /// Names the machines on which each partition is best read, as Spark's executors name theirs.
    /// Spark may still read it anywhere.
    #[must_use]
    pub fn with_hosts(mut self, hosts: impl FnMut(&Partition) -> Vec<String>) -> Self {
        self.hosts = self.partitions.iter().map(hosts).collect();
        self
    }
}
