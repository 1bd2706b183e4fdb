//! Streaming reads.

use std::num::NonZeroU64;

use arrow_schema::SchemaRef;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Batches, DataSource, Plan, Result, Task};

/// A source for `spark.readStream`.
pub trait StreamRead: DataSource {
    /// Follows the stream.
    type Reader: StreamReader;

    /// Starts a run of a query, on the driver. The reader is dropped when the query stops.
    fn stream_reader(&self, scan: &StreamScan) -> Result<Self::Reader>;
}

/// What a streaming query asks of a source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamScan {
    /// All columns, as inferred or as the user gave them.
    pub schema: SchemaRef,
    /// A folder of the query's checkpoint for this source, as a Hadoop path with a scheme and no
    /// escapes. Names in it that start with `_spark` are taken.
    pub checkpoint_location: String,
}

impl StreamScan {
    /// A scan of `schema`.
    pub fn new(schema: SchemaRef, checkpoint_location: impl Into<String>) -> Self {
        Self {
            schema,
            checkpoint_location: checkpoint_location.into(),
        }
    }
}

/// Cuts a stream into micro-batches, for one run of a query.
pub trait StreamReader: Send + 'static {
    /// A position in the stream. Checkpoints keep it as JSON, so later versions of the connector
    /// must still read it. Offsets are equal if their JSON is; the keys of maps are sorted for that.
    type Offset: Serialize + DeserializeOwned;
    /// What all tasks of a micro-batch need to know, or `()`.
    type State: Serialize + DeserializeOwned + 'static;
    /// What one task reads.
    type Partition: Serialize + DeserializeOwned + 'static;

    /// The most rows that a micro-batch should have. It comes back in [`ReadLimit::max_rows`]
    /// whenever the trigger allows a limit.
    fn max_rows(&self) -> Option<NonZeroU64> {
        None
    }

    /// Where a new query starts. The checkpoint keeps the answer, so a restart does not ask.
    fn initial_offset(&mut self) -> Result<Self::Offset>;

    /// Where a micro-batch that follows `start` can end, or `start` if there is nothing new.
    ///
    /// Spark may ask several times, with different limits, and use only one answer.
    fn latest_offset(
        &mut self,
        start: Self::Offset,
        limit: ReadLimit<Self::Offset>,
    ) -> Result<Self::Offset>;

    /// Splits the rows after `start`, up to and including `end`, into partitions.
    ///
    /// After a restart this may be the first call, and it must give the same rows as before.
    fn plan(
        &mut self,
        start: Self::Offset,
        end: Self::Offset,
    ) -> Result<Plan<Self::State, Self::Partition>>;

    /// Learns that nothing up to `end` will be asked for again. The call comes when a later
    /// micro-batch starts, and may be left out, or repeated after a restart.
    fn commit_offset(&mut self, _end: Self::Offset) -> Result<()> {
        Ok(())
    }

    /// Opens one partition, on an executor, as [`BatchRead::read`](crate::BatchRead::read) does.
    fn read(
        state: Self::State,
        partition: Self::Partition,
        schema: SchemaRef,
        task: Task,
    ) -> Result<impl Batches>;
}

/// How far one micro-batch may go. The default is no limit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadLimit<Offset> {
    /// The most rows to take.
    pub max_rows: Option<NonZeroU64>,
    /// An offset not to go beyond: where a run with the trigger `AvailableNow` ends.
    pub run_end: Option<Offset>,
}

impl<Offset> ReadLimit<Offset> {
    /// A limit of rows, of an offset, of both or of neither.
    pub fn new(max_rows: Option<NonZeroU64>, run_end: Option<Offset>) -> Self {
        Self { max_rows, run_end }
    }
}

impl<Offset> Default for ReadLimit<Offset> {
    fn default() -> Self {
        Self::new(None, None)
    }
}
