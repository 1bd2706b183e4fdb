//! Batch and streaming writes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use ferrule_loader::{
    BATCH_EPOCH, BatchLimits, DataWriter, Message, Schema, WriteRequest, WriteSpec,
};

use crate::library::SPARK;
use crate::metrics::Metering;
use crate::{KillSwitch, Result, Source, task};

/// A write that has not started. It is a batch append unless it is told otherwise.
#[derive(Clone)]
#[must_use]
pub struct Write {
    source: Source,
    schema: SchemaRef,
    overwrite: bool,
    query_id: Option<String>,
    epoch: i64,
}

impl Write {
    pub(crate) fn new(source: Source, schema: SchemaRef) -> Self {
        Self {
            source,
            schema,
            overwrite: false,
            query_id: None,
            epoch: BATCH_EPOCH,
        }
    }

    /// Replaces the rows that are there, as the mode overwrite and the output mode complete do.
    pub fn overwrite(mut self) -> Self {
        self.overwrite = true;
        self
    }

    /// Makes it one micro-batch of a streaming query.
    pub fn epoch(mut self, query_id: impl Into<String>, epoch: i64) -> Self {
        (self.query_id, self.epoch) = (Some(query_id.into()), epoch);
        self
    }

    /// Writes each batch in a task of its own, and commits. After a failure it aborts.
    pub fn run(&self, batches: &[RecordBatch]) -> Result<()> {
        let mut writer = self.start()?;
        let mut messages = Vec::new();
        for (partition, batch) in batches.iter().enumerate() {
            match writer.run_task(partition, batch) {
                Ok(message) => messages.push(message),
                Err(error) => {
                    let mut messages = Vec::from_iter(messages.into_iter().map(Some));
                    messages.resize(batches.len(), None);
                    // As in Spark, the first failure is the one to report.
                    let _ = writer.abort(&messages);
                    return Err(error);
                }
            }
        }
        writer.commit(&messages)
    }

    /// Does the driver's part up to the tasks.
    pub fn start(&self) -> Result<Writer> {
        let source = self.source.in_loader();
        let (writer, spec, state) = source.start_write(WriteRequest {
            options: self.source.options.clone(),
            schema: Schema::from_arrow(&self.schema, &SPARK)?.to_spark_json(),
            zone: self.source.zone.clone(),
            limits: BatchLimits { rows: 0, bytes: 0 },
            overwrite: self.overwrite,
            query_id: self.query_id.clone(),
            is_continuous: false,
        })?;
        Ok(Writer {
            writer,
            source,
            spec: Arc::new(spec),
            state,
            epoch: self.epoch,
            attempts: HashMap::new(),
            metering: Metering::of_write(&self.source),
        })
    }
}

/// The driver's side of a write that has started. Dropping it aborts.
pub struct Writer {
    writer: ferrule_loader::Writer,
    source: ferrule_loader::Source,
    spec: Arc<WriteSpec>,
    state: Vec<u8>,
    epoch: i64,
    /// How many each partition has had.
    attempts: HashMap<usize, i32>,
    metering: Metering,
}

impl Writer {
    /// By name, as in Spark's SQL tab, for all attempts so far.
    pub fn metrics(&self) -> BTreeMap<String, u64> {
        self.metering.totals()
    }

    /// Starts the next attempt at a partition.
    pub fn task(&mut self, partition: usize) -> Result<TaskWriter> {
        let attempts = self.attempts.entry(partition).or_default();
        let (task, switch) = task::start(partition, *attempts);
        *attempts += 1;
        let task = self.metering.watch(&self.source, task)?;
        let writer = (self.source).open_data_writer(&self.spec, &self.state, self.epoch, task)?;
        Ok(TaskWriter {
            writer,
            spec: self.spec.clone(),
            switch,
        })
    }

    /// A whole attempt that writes one batch. Gives its commit message.
    pub fn run_task(&mut self, partition: usize, batch: &RecordBatch) -> Result<Vec<u8>> {
        let mut task = self.task(partition)?;
        task.write(batch)?;
        task.commit()
    }

    /// Takes the message of each partition's winning attempt. After a failure it aborts.
    pub fn commit(mut self, messages: &[Vec<u8>]) -> Result<()> {
        let messages = Vec::from_iter(messages.iter().cloned().map(Some));
        let committed = self.writer.commit(self.epoch, &messages);
        // It does nothing after a commit. Otherwise the commit's failure is the one to report.
        let _ = self.abort(&messages);
        Ok(committed?)
    }

    /// Takes each partition's message, or `None` where no attempt has committed.
    pub fn abort(mut self, messages: &[Message]) -> Result<()> {
        Ok(self.writer.abort(self.epoch, messages)?)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let partitions = self.attempts.keys().max().map_or(0, |last| last + 1);
        // Whatever made the test give the write up says more than a failure here would.
        let _ = self.writer.abort(self.epoch, &vec![None; partitions]);
    }
}

/// One attempt at one partition of a write. Dropping it aborts.
pub struct TaskWriter {
    writer: DataWriter,
    spec: Arc<WriteSpec>,
    switch: KillSwitch,
}

impl TaskWriter {
    /// Hands the library a copy of the batch, in the form that rows from Spark have. Like Spark,
    /// it sends no empty batch.
    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.num_rows() > 0 {
            self.writer.write_batch(&self.spec, batch)?;
        }
        Ok(())
    }

    /// Gives the message for [`Writer::commit`].
    pub fn commit(mut self) -> Result<Vec<u8>> {
        Ok(self.writer.commit()?)
    }

    /// Discards this attempt.
    pub fn abort(mut self) -> Result<()> {
        Ok(self.writer.abort()?)
    }

    /// Lets any thread kill this task.
    pub fn kill_switch(&self) -> KillSwitch {
        self.switch.clone()
    }
}
