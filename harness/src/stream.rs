//! Streaming reads.

use std::path::Path;

use arrow_array::RecordBatch;
use ferrule_loader::{MicroBatchReader, ScanRequest};
use tempfile::TempDir;

use crate::metrics::Metering;
use crate::{Plan, Result, Source};

/// One run of a streaming query. Offsets are the source's own JSON.
///
/// Nothing is committed unless [`Self::commit`] is called.
pub struct Stream {
    /// Declared before the checkpoint, which it may use until it is closed.
    reader: MicroBatchReader,
    query: Query,
}

/// What survives a restart.
struct Query {
    source: Source,
    request: ScanRequest,
    checkpoint: TempDir,
    saved_initial_offset: Option<String>,
    /// The end of the last micro-batch that was handed out.
    position: Option<String>,
    /// The end of a micro-batch that has failed. Spark's checkpoint has it, and so runs it again.
    unfinished: Option<String>,
}

impl Query {
    fn run(self) -> Result<Stream> {
        // As Hadoop qualifies a path: with nothing escaped, and a slash before a drive letter.
        let folder = self.checkpoint.path().to_string_lossy();
        let folder = folder.replace(std::path::MAIN_SEPARATOR, "/");
        let location = format!("file:/{}", folder.trim_start_matches('/'));
        let source = self.source.in_loader();
        Ok(Stream {
            reader: source.open_micro_batches(&self.request, &location)?,
            query: self,
        })
    }
}

impl Stream {
    /// The checkpoint is a new folder in `parent`.
    pub(crate) fn start(source: &Source, parent: &Path) -> Result<Self> {
        let query = Query {
            source: source.clone(),
            request: source.request(&source.spark_schema()?),
            checkpoint: TempDir::with_prefix_in("ferrule-checkpoint-", parent)?,
            saved_initial_offset: None,
            position: None,
            unfinished: None,
        };
        query.run()
    }

    /// Closes the library's reader, and starts another with the same checkpoint.
    pub fn restart(self) -> Result<Self> {
        drop(self.reader);
        self.query.run()
    }

    /// Makes this run end with the data that is there when it next asks, as `availableNow` does.
    #[must_use]
    pub fn available_now(mut self) -> Self {
        self.reader.end_at_available();
        self
    }

    /// Where the query starts. The library is asked once for each checkpoint.
    pub fn initial_offset(&mut self) -> Result<String> {
        let saved = &mut self.query.saved_initial_offset;
        let initial = (self.reader).initial_offset(saved.as_ref().map(String::as_bytes))?;
        *saved = initial.to_save.or(saved.take());
        Ok(initial.offset)
    }

    /// The end of the micro-batch that follows `start`, under the source's default read limit.
    pub fn latest_offset(&mut self, start: &str) -> Result<String> {
        let max_rows = self.reader.default_max_rows();
        Ok(self.reader.latest_offset(start, max_rows)?.0)
    }

    /// The partitions of the rows after `start`, up to `end`.
    pub fn plan(&mut self, start: &str, end: &str) -> Result<Plan> {
        let source = &self.query.source;
        let metering = Metering::of_scan(source);
        let plan = || self.reader.plan(start, end).cloned();
        let partitions = metering.while_planning(&source.in_loader(), plan)??;
        let spec = self.reader.spec().clone();
        Ok(Plan::new(source, spec, partitions, metering))
    }

    /// The rows after `start`, up to `end`.
    pub fn read(&mut self, start: &str, end: &str) -> Result<RecordBatch> {
        self.plan(start, end)?.read()
    }

    /// Tells the source that nothing up to `end` will be asked for again.
    pub fn commit(&mut self, end: &str) -> Result<()> {
        Ok(self.reader.commit(end)?)
    }

    /// The rows of the next micro-batch, or `None` while the source has nothing new.
    ///
    /// One that has failed comes again, with the same offsets, also after a restart.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        self.advance(Self::read)
    }

    /// The same, but only planned.
    pub fn next_plan(&mut self) -> Result<Option<Plan>> {
        self.advance(Self::plan)
    }

    fn advance<T>(&mut self, run: fn(&mut Self, &str, &str) -> Result<T>) -> Result<Option<T>> {
        let start = match &self.query.position {
            Some(position) => position.clone(),
            None => self.initial_offset()?,
        };
        let end = match self.query.unfinished.take() {
            Some(end) => end,
            None => self.latest_offset(&start)?,
        };
        if end == start {
            return Ok(None);
        }
        let outcome = run(self, &start, &end);
        match outcome {
            Ok(_) => self.query.position = Some(end),
            Err(_) => self.query.unfinished = Some(end),
        }
        outcome.map(Some)
    }
}
