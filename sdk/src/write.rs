//! Batch and streaming writes.
//!
//! Both are a two-phase commit: each task stages its rows and describes them in a message, and the
//! driver publishes what the messages name.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{DataSource, Result, Task};

/// A sink for `DataFrame.write` and `INSERT`.
pub trait BatchWrite: DataSource {
    /// Runs one write.
    type Writer: Writer;

    /// Whether the sink takes [`WriteMode::Overwrite`]. If not, Spark refuses such a query.
    const CAN_OVERWRITE: bool = false;

    /// Starts a write, on the driver, just before its tasks.
    fn batch_writer(&self, job: &WriteJob) -> Result<Self::Writer>;
}

/// A sink for `DataFrame.writeStream`.
pub trait StreamWrite: DataSource {
    /// Runs the write of one micro-batch.
    type Writer: Writer;

    /// Whether the sink takes the output mode `complete`, which comes as [`WriteMode::Overwrite`].
    const CAN_OVERWRITE: bool = false;

    /// Starts the write of a micro-batch, on the driver. The writer before it has been dropped.
    ///
    /// `query_id` stays the same when the query restarts from its checkpoint.
    fn stream_writer(&self, job: &WriteJob, query_id: &str) -> Result<Self::Writer>;
}

/// What a query asks of a sink.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WriteJob {
    /// The columns of every batch.
    pub schema: SchemaRef,
    /// What becomes of the rows that are there.
    pub mode: WriteMode,
}

impl WriteJob {
    /// A write of rows with `schema`.
    pub fn new(schema: SchemaRef, mode: WriteMode) -> Self {
        Self { schema, mode }
    }
}

/// What a write does with the rows that are there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WriteMode {
    /// Keeps them.
    Append,
    /// Replaces them, in [`Writer::commit`] and no sooner.
    Overwrite,
}

/// A micro-batch of a streaming query.
///
/// After a failure, Spark writes the last micro-batch again, even if it was committed. A sink is
/// exactly-once if it records the epoch along with the rows, and ignores an epoch that it has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Epoch {
    /// The query, which is the same after a restart.
    pub query_id: String,
    /// Counts the query's micro-batches, from 0.
    pub id: u64,
}

impl Epoch {
    /// The micro-batch `id` of a query.
    pub fn new(query_id: impl Into<String>, id: u64) -> Self {
        let query_id = query_id.into();
        Self { query_id, id }
    }
}

/// The driver's part of a write. Each `epoch` is `None` in a batch write.
///
/// Whatever the host repeats, a writer gets at most one `commit` and one `abort` of an epoch, and no
/// `abort` after a `commit` that succeeded. Each [`Epoch`], new or replayed, comes with a new writer.
pub trait Writer: Send + 'static {
    /// What all tasks need to know, or `()`.
    type State: Serialize + DeserializeOwned + 'static;
    /// What a task tells the driver about the rows that it has staged.
    type Message: Serialize + DeserializeOwned + 'static;

    /// Asked once, before the tasks start.
    fn state(&self) -> Self::State;

    /// Starts one attempt at a partition, on an executor.
    ///
    /// A partition may have several attempts, also at the same time, and one may still be running
    /// after the write has ended. Give each a place of its own.
    fn task_writer(
        state: Self::State,
        schema: SchemaRef,
        epoch: Option<Epoch>,
        task: Task,
    ) -> Result<impl TaskWriter<Message = Self::Message>>;

    /// Publishes the rows that `messages` name, and no others. There is one for each partition, in
    /// order.
    fn commit(&mut self, messages: Vec<Self::Message>, epoch: Option<Epoch>) -> Result<()>;

    /// Discards what is staged.
    ///
    /// This also follows a `commit` that failed or panicked, perhaps after it had published, and
    /// the epoch may have been committed by an earlier run. It must never remove published rows.
    fn abort(&mut self, abort: Abort<Self::Message>) -> Result<()>;
}

/// What is known of a write that has failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Abort<Message> {
    /// For each partition, its message if one arrived. Tasks without one may have staged rows too.
    pub messages: Vec<Option<Message>>,
    /// `None` in a batch write, and in a rejected one.
    pub epoch: Option<Epoch>,
    /// The writer's state could not be used, so no task has run.
    pub rejected: bool,
}

impl<Message> Abort<Message> {
    /// The abort of a write whose tasks have run.
    pub fn new(messages: Vec<Option<Message>>, epoch: Option<Epoch>) -> Self {
        Self {
            messages,
            epoch,
            rejected: false,
        }
    }
}

impl<Message> Default for Abort<Message> {
    fn default() -> Self {
        Self::new(Vec::new(), None)
    }
}

/// One attempt's part of a write.
///
/// It gets at most one `commit`, and none after a `write` that failed; at most one `abort`, and none
/// after a `commit` that succeeded; and no `write` after either.
pub trait TaskWriter: Send {
    /// See [`Writer::Message`].
    type Message;

    /// Takes a batch. The writer may keep it for as long as it lives itself.
    fn write(&mut self, batch: RecordBatch) -> Result<()>;

    /// Finishes staging, after the last batch. The rows must not be visible yet.
    fn commit(&mut self) -> Result<Self::Message>;

    /// Discards what this attempt has staged. This also follows a `write` or `commit` that failed.
    fn abort(&mut self) -> Result<()>;
}
