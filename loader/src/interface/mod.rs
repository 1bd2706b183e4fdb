//! The two binary interfaces, behind one set of traits.
//!
//! Each trait object owns one handle of a library and closes it on drop. `&mut self` keeps calls on
//! a handle from overlapping; the order of calls is [`crate::Source`]'s business.
//!
//! # What is trusted
//!
//! That an exported symbol or a table slot has the signature and keeps the promises that the
//! interface gives it. The comments of this module call that *the interface contract*.

mod c;
mod jni;
mod object;

use std::sync::Arc;

pub(crate) use c::is_interrupted;
pub(crate) use object::SharedObject;

use crate::raw::{OwnedSchema, OwnedStream};
use crate::task::Task;
use crate::{Fault, LoadError, Options, SparkVersion};

/// Each interface and the export that marks it, the preferred one first.
pub(crate) const ENTRY_POINTS: [(&str, &str); 2] = [
    ("C", "spark_ds_init"),
    (
        "JNI",
        "Java_org_apache_spark_sql_datasource_NativeBridge_abiVersion",
    ),
];

/// An initialised library.
pub(crate) trait Interface: Send + Sync {
    fn create(
        &self,
        name: &str,
        options: &Options,
    ) -> Result<Box<dyn SourceHandle<'_> + '_>, Fault>;

    fn read(
        &self,
        task: &Arc<Task>,
        schema: OwnedSchema,
        state: &[u8],
        partition: &[u8],
    ) -> Result<OwnedStream, Fault>;
}

pub(crate) trait SourceHandle<'library> {
    /// `None` if the library does not infer schemas.
    fn schema(&mut self) -> Result<Option<OwnedSchema>, Fault>;

    /// `None` if the source has no batch reads.
    fn create_reader(
        &mut self,
        schema: OwnedSchema,
    ) -> Result<Option<Box<dyn ReaderHandle + 'library>>, Fault>;

    /// Closes the handle, for the interface in which that can fail.
    fn close(self: Box<Self>) -> Result<(), Fault> {
        Ok(())
    }
}

pub(crate) trait ReaderHandle {
    /// Whether the streams will have just these columns, rather than all.
    fn prune_columns(&mut self, columns: &[String]) -> Result<bool, Fault>;

    fn partitions(&mut self) -> Result<Partitions, Fault>;
}

/// A scan as its library has planned it, in bytes that only the library understands.
pub(crate) struct Partitions {
    pub state: Vec<u8>,
    pub partitions: Vec<Vec<u8>>,
}

/// Initialises a library through the interface that it exports. One that exports both gets C.
pub(crate) fn initialise(
    object: &SharedObject,
    spark: &SparkVersion,
) -> Result<Box<dyn Interface>, LoadError> {
    if let Some(library) = c::CLibrary::initialise(object, spark)? {
        return Ok(Box::new(library));
    }
    if let Some(library) = jni::JniLibrary::initialise(object)? {
        return Ok(Box::new(library));
    }
    Err(LoadError::Invalid(crate::inspect::no_entry_point()))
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
