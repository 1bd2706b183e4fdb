//! The functions of a source handle.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::Arc;

use ferrule_abi::{ArrowSchema, FerruleCreateInfo, SparkDsCreateInfo};

use super::arguments::{self, sized, text, texts};
use super::call::{handle, into_handle, status};
use super::extension::with_settings;
use super::table::SPARK_VERSION;
use crate::export::{Export, Instance, Library, for_spark};
use crate::{Operation, Options, Result, ensure};

/// What a source handle points at.
pub(super) struct Source {
    pub(super) export: &'static Export,
    pub(super) instance: Arc<Instance>,
}

impl Source {
    /// A host goes by the capabilities, but a read-only source must not depend on that.
    pub(super) fn permit(&self, operation: Operation) -> Result<()> {
        ensure!(
            self.instance.allows(operation),
            "`{}` does not support {operation} with these options",
            self.export.name
        );
        Ok(())
    }
}

pub(super) unsafe extern "C" fn create<L: Library>(
    info: *const SparkDsCreateInfo,
    capabilities: *mut u64,
    out: *mut *mut c_void,
) -> c_int {
    // SAFETY: the arguments are passed on, and `more` may be NULL.
    unsafe { create_with::<L>(info, ptr::null(), capabilities, out) }
}

pub(super) unsafe extern "C" fn create_with<L: Library>(
    info: *const SparkDsCreateInfo,
    more: *const FerruleCreateInfo,
    capabilities: *mut u64,
    out: *mut *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the arguments live for the call.
        let (name, mut options) = unsafe {
            let info = sized(info)?;
            let keys = texts(info.option_keys, info.num_options)?;
            let values = texts(info.option_values, info.num_options)?;
            let options = Options::from_iter(keys.into_iter().zip(values));
            (text(info.name)?, with_settings(options, more)?)
        };
        if let Some(&(major, minor)) = SPARK_VERSION.get() {
            options = options.with_spark_version(major, minor);
        }
        L::prepare()?;
        let export = Export::find(L::EXPORTS, name)?;
        let instance = (export.create)(&options)?;
        let allowed = export.capabilities(&*instance);
        // SAFETY: the outputs are writable.
        unsafe {
            capabilities.write(allowed);
            out.write(into_handle(Source { export, instance }));
        }
        Ok(())
    })
}

pub(super) unsafe extern "C" fn schema(source: *mut c_void, out: *mut ArrowSchema) -> c_int {
    status(|| {
        // SAFETY: the handle is open.
        let source = unsafe { handle::<Source>(source) };
        let schema = source.export.schema(&*source.instance)?;
        // SAFETY: the output is writable.
        unsafe { arguments::write_schema(&schema, out) }
    })
}

pub(super) unsafe extern "C" fn complete_schema(
    source: *mut c_void,
    given: *mut ArrowSchema,
    out: *mut ArrowSchema,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the schema lives for the call.
        let (source, given) = unsafe { (handle::<Source>(source), arguments::schema(given)?) };
        let Some(complete) = source.export.complete_schema else {
            return Ok(());
        };
        let schema = for_spark(complete(&*source.instance, &given)?)?;
        // SAFETY: the output is writable.
        unsafe { arguments::write_schema(&schema, out) }
    })
}
