//! The description of a library and its sources that the export macro builds.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use arrow_schema::{Schema, SchemaRef};
use ferrule_abi::*;

use crate::erased::{AnyBatchRead, AnyStreamReader, AnyTaskWriter, AnyWriter};
use crate::ffi::guard;
use crate::{
    Advice, Batches, Context, Counter, DataSource, Epoch, Operation, Options, Result, Scan,
    StreamScan, Task, WriteJob, anyhow, spark_field, wire,
};

/// The sources of one library.
pub trait Library {
    /// In the order of the macro's arguments.
    const EXPORTS: &'static [Export];

    /// Comes first in each call that needs no handle. It is not part of `spark_ds_init`, whose
    /// failure has no way to carry a message.
    fn prepare() -> Result<()> {
        Ok(())
    }
}

/// The outcome of a library's init hook.
#[derive(Default)]
pub struct InitHook(OnceLock<Result<(), String>>);

impl InitHook {
    /// One that has not run.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Runs `hook` the first time. Other threads wait for it.
    pub fn run(&self, hook: fn() -> Result<()>) -> Result<()> {
        let outcome = self.0.get_or_init(|| guard(hook)).clone();
        outcome.map_err(|message| anyhow!("the library failed to initialize: {message}"))
    }
}

/// A value of some [`DataSource`] type.
pub trait AnySource: Any + Send + Sync {
    fn allows(&self, operation: Operation) -> bool;
}

impl<S: DataSource> AnySource for S {
    fn allows(&self, operation: Operation) -> bool {
        self.supports(operation)
    }
}

pub type Instance = dyn AnySource;

pub type Create = fn(&Options) -> Result<Arc<Instance>>;
pub type Infer = fn(&Instance) -> Result<Schema>;
pub type Complete = fn(&Instance, &Schema) -> Result<Schema>;
/// Takes the [`Plan`](crate::Plan) of the instance's own types.
pub type Adviser = fn(&Instance, &Scan, &dyn Any) -> Advice;
/// Takes a state and a partition.
type Read = fn(&[u8], &[u8], SchemaRef, Task) -> Result<Box<dyn Batches>>;
/// Takes the id of the query if it is a streaming one.
type StartWrite = fn(&Instance, &WriteJob, Option<&str>) -> Result<Box<dyn AnyWriter>>;
type StartTask = fn(&[u8], SchemaRef, Option<Epoch>, Task) -> Result<Box<AnyTaskWriter>>;

/// One name, with the operations that its type has.
pub struct Export {
    /// The name in `format(...)`.
    pub name: &'static str,
    /// See [`DataSource::SETTINGS`].
    pub settings: &'static [&'static str],
    /// See [`DataSource::COUNTERS`].
    pub counters: &'static [Counter],
    /// See [`DataSource`].
    pub create: Create,
    /// See [`InferSchema`](crate::InferSchema).
    pub infer_schema: Option<Infer>,
    /// See [`CompleteSchema`](crate::CompleteSchema).
    pub complete_schema: Option<Complete>,
    /// See [`BatchRead`](crate::BatchRead).
    pub batch_read: Option<BatchReading>,
    /// See [`Advise`](crate::Advise).
    pub advise: Option<Adviser>,
    /// See [`StreamRead`](crate::StreamRead).
    pub stream_read: Option<StreamReading>,
    /// See [`BatchWrite`](crate::BatchWrite).
    pub batch_write: Option<Writing>,
    /// See [`StreamWrite`](crate::StreamWrite).
    pub stream_write: Option<Writing>,
}

/// The ways into a batch read, on the driver and on an executor.
#[derive(Clone, Copy)]
pub struct BatchReading {
    pub(crate) prunes_fields: bool,
    pub(crate) planner: fn(Arc<Instance>) -> Arc<dyn AnyBatchRead>,
    pub(crate) read: Read,
}

/// The ways into a streaming read.
#[derive(Clone, Copy)]
pub struct StreamReading {
    pub(crate) reader: fn(&Instance, &StreamScan) -> Result<Box<dyn AnyStreamReader>>,
    pub(crate) read: Read,
}

/// The ways into a write of either kind.
#[derive(Clone, Copy)]
pub struct Writing {
    pub(crate) can_overwrite: bool,
    pub(crate) writer: StartWrite,
    pub(crate) task_writer: StartTask,
}

impl Export {
    pub(crate) fn find(exports: &'static [Self], name: &str) -> Result<&'static Self> {
        let found = exports
            .iter()
            .find(|export| export.name.to_lowercase() == name.to_lowercase());
        found.with_context(|| {
            let names: Vec<_> = exports.iter().map(|export| export.name).collect();
            format!("the library has no data source `{name}`, only {names:?}")
        })
    }

    /// Every state starts with the source's name, which the interface does not tell an executor.
    pub(crate) fn state_prefix(&self) -> Result<Vec<u8>> {
        wire::encode(&self.name, Vec::new())
    }

    /// Takes the prefix off `state`, and finds the source that made it.
    pub(crate) fn of_state(exports: &'static [Self], state: &mut &[u8]) -> Result<&'static Self> {
        Self::find(exports, &wire::decode::<String>(state)?)
    }

    /// What the traits offer and the options of `source` allow.
    pub(crate) fn capabilities(&self, source: &Instance) -> u64 {
        use Operation::*;

        let bit = |is_implemented: bool, operation, bit| {
            if is_implemented && source.allows(operation) {
                bit
            } else {
                0
            }
        };
        let write = |writing: Option<Writing>, (any, any_bit), (overwrite, overwrite_bit)| {
            let any_bit = bit(writing.is_some(), any, any_bit);
            let can_overwrite = any_bit != 0 && writing.is_some_and(|it| it.can_overwrite);
            any_bit | bit(can_overwrite, overwrite, overwrite_bit)
        };
        let stream_read = SPARK_DS_MICRO_BATCH_READ | SPARK_DS_ADMISSION_CONTROL;
        bit(self.batch_read.is_some(), BatchRead, SPARK_DS_BATCH_READ)
            | bit(self.stream_read.is_some(), StreamRead, stream_read)
            | write(
                self.batch_write,
                (BatchWrite, SPARK_DS_BATCH_WRITE),
                (BatchOverwrite, SPARK_DS_BATCH_TRUNCATE),
            )
            | write(
                self.stream_write,
                (StreamWrite, SPARK_DS_STREAMING_WRITE),
                (StreamOverwrite, SPARK_DS_STREAMING_TRUNCATE),
            )
    }

    pub(crate) fn schema(&self, source: &Instance) -> Result<Schema> {
        let infer = self
            .infer_schema
            .with_context(|| format!("`{}` cannot infer a schema: give one", self.name))?;
        for_spark(infer(source)?)
    }

    pub(crate) fn batch_reading(&self) -> Result<BatchReading> {
        self.require(self.batch_read, Operation::BatchRead)
    }

    pub(crate) fn stream_reading(&self) -> Result<StreamReading> {
        self.require(self.stream_read, Operation::StreamRead)
    }

    pub(crate) fn writing(&self, query_id: Option<&str>) -> Result<Writing> {
        match query_id {
            None => self.require(self.batch_write, Operation::BatchWrite),
            Some(_) => self.require(self.stream_write, Operation::StreamWrite),
        }
    }

    fn require<T>(&self, entry: Option<T>, what: Operation) -> Result<T> {
        entry.with_context(|| format!("`{}` does not support {what}", self.name))
    }
}

pub(crate) fn for_spark(Schema { fields, metadata }: Schema) -> Result<Schema> {
    let fields = fields.iter().map(|field| spark_field(field));
    let fields = fields.collect::<Result<Vec<_>>>()?;
    Ok(Schema::new_with_metadata(fields, metadata))
}
