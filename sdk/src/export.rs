//! The export macro, and the description of a source that it builds.

use std::any::Any;
use std::sync::Arc;

use arrow_schema::{Schema, SchemaRef};
use ferrule_abi::*;

use crate::erased::{AnyBatchRead, AnyStreamReader, AnyTaskWriter, AnyWriter};
use crate::{Batches, Context, Epoch, Options, Result, StreamScan, Task, WriteJob, wire};

/// Exports data sources under their names. Use it once in a `cdylib`.
///
/// It takes `"name" => Type` pairs, separated by commas, and defines the library's only symbol,
/// `spark_ds_init`. What a source can do follows from the traits that its type implements.
///
/// The build fails under `panic = "abort"`, where a panic would end the whole executor.
#[macro_export]
macro_rules! export {
    ($($name:literal => $source:ty),+ $(,)?) => {
        #[cfg(not(panic = "unwind"))]
        ::core::compile_error!(
            "a data source needs `panic = \"unwind\"`: otherwise a panic ends Spark's JVM"
        );

        /// The entry point that Spark calls.
        ///
        /// # Safety
        /// The caller follows the C interface for native data sources.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn spark_ds_init(
            host: *const $crate::__private::SparkDsHost,
            library: *mut *const $crate::__private::SparkDsLibrary,
        ) -> ::core::ffi::c_int {
            #[allow(unused_imports)]
            use $crate::__private::Lacks as _;

            struct __Exports;
            impl $crate::__private::Library for __Exports {
                const EXPORTS: &'static [$crate::__private::Export] = &[$(
                    $crate::__private::Export {
                        name: $name,
                        create: <$crate::__private::Probe<$source>>::CREATE,
                        infer_schema: <$crate::__private::Probe<$source>>::INFER_SCHEMA,
                        batch_read: <$crate::__private::Probe<$source>>::BATCH_READ,
                        stream_read: <$crate::__private::Probe<$source>>::STREAM_READ,
                        batch_write: <$crate::__private::Probe<$source>>::BATCH_WRITE,
                        stream_write: <$crate::__private::Probe<$source>>::STREAM_WRITE,
                    }
                ),+];
            }
            // SAFETY: the caller's promise is passed on.
            unsafe { $crate::__private::init::<__Exports>(host, library) }
        }
    };
}

/// The sources of one library.
pub trait Library {
    /// In the order of the macro's arguments.
    const EXPORTS: &'static [Export];
}

/// A value of some [`DataSource`](crate::DataSource) type.
pub type Instance = dyn Any + Send + Sync;

pub type Create = fn(&Options) -> Result<Arc<Instance>>;
pub type Infer = fn(&Instance) -> Result<Schema>;
/// Takes a state and a partition.
type Read = fn(&[u8], &[u8], SchemaRef, Task) -> Result<Box<dyn Batches>>;
/// Takes the id of the query if it is a streaming one.
type StartWrite = fn(&Instance, &WriteJob, Option<&str>) -> Result<Box<dyn AnyWriter>>;
type StartTask = fn(&[u8], SchemaRef, Option<Epoch>, Task) -> Result<Box<AnyTaskWriter>>;

/// One name, with the operations that its type has.
pub struct Export {
    /// The name in `format(...)`.
    pub name: &'static str,
    /// See [`DataSource`](crate::DataSource).
    pub create: Create,
    /// See [`InferSchema`](crate::InferSchema).
    pub infer_schema: Option<Infer>,
    /// See [`BatchRead`](crate::BatchRead).
    pub batch_read: Option<BatchReading>,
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

    pub(crate) fn capabilities(&self) -> u64 {
        let write = |writing: Option<Writing>, append, overwrite| match writing {
            Some(writing) if writing.can_overwrite => append | overwrite,
            Some(_) => append,
            None => 0,
        };
        let stream_read = SPARK_DS_MICRO_BATCH_READ | SPARK_DS_ADMISSION_CONTROL;
        let (batch, stream) = (self.batch_write, self.stream_write);
        self.batch_read.map_or(0, |_| SPARK_DS_BATCH_READ)
            | self.stream_read.map_or(0, |_| stream_read)
            | write(batch, SPARK_DS_BATCH_WRITE, SPARK_DS_BATCH_TRUNCATE)
            | write(
                stream,
                SPARK_DS_STREAMING_WRITE,
                SPARK_DS_STREAMING_TRUNCATE,
            )
    }

    pub(crate) fn schema(&self, source: &Instance) -> Result<Schema> {
        let infer = self
            .infer_schema
            .with_context(|| format!("`{}` cannot infer a schema: give one", self.name))?;
        infer(source)
    }

    pub(crate) fn batch_reading(&self) -> Result<BatchReading> {
        self.require(self.batch_read, "batch reads")
    }

    pub(crate) fn stream_reading(&self) -> Result<StreamReading> {
        self.require(self.stream_read, "streaming reads")
    }

    pub(crate) fn writing(&self, query_id: Option<&str>) -> Result<Writing> {
        match query_id {
            None => self.require(self.batch_write, "batch writes"),
            Some(_) => self.require(self.stream_write, "streaming writes"),
        }
    }

    fn require<T>(&self, operation: Option<T>, what: &str) -> Result<T> {
        operation.with_context(|| format!("`{}` does not support {what}", self.name))
    }
}
