//! The functions of a source handle.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use ferrule_abi::{ArrowSchema, SparkDsCreateInfo};

use super::arguments::{self, sized, text, texts};
use super::call::{handle, into_handle, status};
use crate::export::{Export, Instance, Library};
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
    status(|| {
        // SAFETY: the arguments live for the call.
        let (name, keys, values) = unsafe {
            let info = sized(info)?;
            let keys = texts(info.option_keys, info.num_options)?;
            let values = texts(info.option_values, info.num_options)?;
            (text(info.name)?, keys, values)
        };
        L::prepare()?;
        let export = Export::find(L::EXPORTS, name)?;
        let instance = (export.create)(&Options::from_iter(keys.into_iter().zip(values)))?;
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
