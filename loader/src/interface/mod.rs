//! The two binary interfaces, behind one set of traits.
//!
//! Each trait object owns one handle of a library and closes it on drop. `&mut self` keeps calls on
//! a handle from overlapping; the order of calls is their callers' business.
//!
//! # What is trusted
//!
//! That an exported symbol or a table slot has the signature and keeps the promises that the
//! interface gives it. The comments of this module call that *the interface contract*.

mod c;
mod jni;
mod object;

use std::sync::Arc;

use arrow_schema::SchemaRef;
pub(crate) use c::is_interrupted;
pub(crate) use object::SharedObject;

use crate::accounting::Counter;
use crate::advice::GivenAdvice;
use crate::predicate::{Filters, Pushed};
use crate::raw::{OwnedArray, OwnedSchema, OwnedStream};
use crate::task::Task;
use crate::{
    Fault, HostSettings, LoadError, Operation, Options, ReadSpec, ScanFeatures, ScanRequest,
    SparkVersion, WantedSettings,
};

/// Each interface and the export that marks it, the preferred one first.
pub(crate) const ENTRY_POINTS: [(&str, &str); 2] = [
    ("C", "spark_ds_init"),
    (
        "JNI",
        "Java_org_apache_spark_sql_datasource_NativeBridge_abiVersion",
    ),
];

/// An initialised library. None is ever unloaded, so its handles may borrow it for ever.
pub(crate) trait Interface: Send + Sync {
    fn completes_schemas(&self) -> bool {
        false
    }

    fn counters(&self, _name: &str) -> Result<Vec<Counter>, Fault> {
        Ok(Vec::new())
    }

    /// `None` if the library takes no settings.
    fn wanted_settings(&self, _name: &str) -> Result<Option<WantedSettings>, Fault> {
        Ok(None)
    }

    fn scan_features(&self, _name: &str) -> Result<ScanFeatures, Fault> {
        Ok(ScanFeatures::default())
    }

    fn create(
        &'static self,
        name: &str,
        options: &Options,
        settings: &HostSettings,
    ) -> Result<Box<dyn SourceHandle>, Fault>;

    fn read(
        &self,
        task: &Arc<Task>,
        spec: &ReadSpec,
        state: &[u8],
        partition: &[u8],
    ) -> Result<OwnedStream, Fault>;

    fn create_data_writer(
        &'static self,
        task: &Arc<Task>,
        schema: SchemaRef,
        state: &[u8],
        epoch: i64,
    ) -> Result<Box<dyn DataWriterHandle>, Fault>;
}

/// Each creator may be called only for an operation that the source supports.
pub(crate) trait SourceHandle {
    fn supports(&self, operation: Operation) -> bool;

    /// Refuses an operation before it starts if the library lacks a function that it will need.
    fn require_functions(&self, _: Operation) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether a write of this kind may replace the data.
    fn can_truncate(&self, operation: Operation) -> bool;

    /// `None` if the library does not infer schemas.
    fn schema(&mut self) -> Result<Option<OwnedSchema>, Fault>;

    /// `None` if the schema stays as it was given.
    fn complete_schema(&mut self, _given: OwnedSchema) -> Result<Option<OwnedSchema>, Fault> {
        Ok(None)
    }

    fn create_reader(&mut self, schema: OwnedSchema) -> Result<Box<dyn ReaderHandle>, Fault>;

    fn create_stream_reader(
        &mut self,
        schema: OwnedSchema,
        checkpoint: &str,
    ) -> Result<Box<dyn StreamReaderHandle>, Fault>;

    /// The writer, and its state for the tasks. Only a streaming write has a query id.
    fn create_writer(
        &mut self,
        schema: OwnedSchema,
        overwrite: bool,
        query_id: Option<&str>,
    ) -> Result<(Box<dyn WriterHandle>, Vec<u8>), Fault>;

    /// Closes the handle, for the interface in which that can fail.
    fn close(self: Box<Self>) -> Result<(), Fault> {
        Ok(())
    }
}

pub(crate) trait ReaderHandle {
    /// Offers the filters in the interface's own form, if any has one.
    fn push_filters(&mut self, filters: &Filters<'_>, scan: &ScanRequest) -> Result<Pushed, Fault>;

    /// Whether the library will keep to the limit.
    fn push_limit(&mut self, limit: i32) -> Result<bool, Fault>;

    /// Whether the streams will have just these columns, rather than all.
    fn prune_columns(&mut self, columns: &[String]) -> Result<bool, Fault>;

    /// Only for a source that prunes fields.
    fn prune_fields(&mut self, _schema: OwnedSchema) -> Result<(), Fault> {
        Ok(())
    }

    fn partitions(&mut self) -> Result<Partitions, Fault>;

    /// Only for a source that advises.
    fn advise(&mut self) -> Result<GivenAdvice, Fault> {
        Ok(GivenAdvice::default())
    }
}

/// Offsets come back unchecked, and as `None` if the library gave none.
pub(crate) trait StreamReaderHandle: Send {
    /// The most rows in a micro-batch, if the source limits them.
    fn default_read_limit(&mut self) -> Result<Option<i64>, Fault>;

    fn initial_offset(&mut self) -> Result<Option<Vec<u8>>, Fault>;

    fn latest_offset(
        &mut self,
        start: &str,
        max_rows: Option<i64>,
        run_end: Option<&str>,
    ) -> Result<Option<Vec<u8>>, Fault>;

    fn partitions(&mut self, start: &str, end: &str) -> Result<Partitions, Fault>;

    fn commit_offset(&mut self, end: &str) -> Result<(), Fault>;
}

/// A task's commit message, or `None` for a task that did not commit.
pub type Message = Option<Vec<u8>>;

pub(crate) trait WriterHandle: Send {
    fn commit(&mut self, epoch: i64, messages: &[Message]) -> Result<(), Fault>;

    fn abort(&mut self, epoch: i64, messages: &[Message]) -> Result<(), Fault>;
}

pub(crate) trait DataWriterHandle: Send {
    fn write(&mut self, batch: OwnedArray) -> Result<(), Fault>;

    fn commit(&mut self) -> Result<Vec<u8>, Fault>;

    /// Does nothing if the library has committed, even if its message was then refused.
    fn abort(self: Box<Self>) -> Result<(), Fault>;
}

/// A scan as its library has planned it, in bytes that only the library understands.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Partitions {
    /// What the library needs in every task.
    pub state: Vec<u8>,
    /// What it needs in one task each.
    pub partitions: Vec<Vec<u8>>,
    /// For each partition, where it is best read. Empty if the library cannot say. No name is empty
    /// or has a comma or a control character.
    pub hosts: Vec<Vec<String>>,
}

impl Partitions {
    pub(crate) fn new(state: Vec<u8>, partitions: Vec<Vec<u8>>) -> Self {
        Self {
            state,
            partitions,
            hosts: Vec::new(),
        }
    }

    /// The state, and then each partition.
    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        let parts = [&self.state].into_iter().chain(&self.partitions);
        parts.map(Vec::as_slice)
    }
}

/// Initialises a library through the interface that it exports. One that exports both gets C.
pub(crate) fn initialise(
    object: &SharedObject,
    spark: &SparkVersion,
) -> Result<&'static dyn Interface, LoadError> {
    if let Some(library) = c::CLibrary::initialise(object, spark)? {
        return Ok(Box::leak(Box::new(library)));
    }
    if let Some(library) = jni::JniLibrary::initialise(object)? {
        return Ok(Box::leak(Box::new(library)));
    }
    Err(LoadError::Invalid(crate::inspect::no_entry_point()))
}

/// A `spark_ds_init` and a `ferrule_init` that are linked into this program.
#[derive(Clone, Copy, Debug)]
pub struct EntryPoint(ferrule_abi::SparkDsInit, ferrule_abi::FerruleInit);

impl EntryPoint {
    /// # Safety
    ///
    /// Both and their tables keep the interface contract.
    pub unsafe fn new(init: ferrule_abi::SparkDsInit, extend: ferrule_abi::FerruleInit) -> Self {
        Self(init, extend)
    }

    pub(crate) fn address(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn initialise(
        self,
        spark: &SparkVersion,
    ) -> Result<&'static dyn Interface, LoadError> {
        let library = c::CLibrary::from_init(self.0, Some(self.1), spark)?;
        Ok(Box::leak(Box::new(library)))
    }
}

/// A function that the interface requires at this point.
fn required<F>(function: Option<F>, name: &str) -> Result<F, Fault> {
    function.ok_or_else(|| Fault::new(format!("the library lacks the required function `{name}`")))
}

fn check_version(version: i32) -> Result<(), LoadError> {
    match version {
        ferrule_abi::SPARK_DS_ABI_VERSION => Ok(()),
        other => Err(LoadError::UnsupportedVersion(other)),
    }
}
