//! The C interface: `spark_ds_init` and its table.

mod accounting;
mod argument;
mod extension;
mod host;
mod layout;
mod micro_batch;
mod planning;
mod read;
mod sink;
mod source;
mod write;

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};
use std::sync::Arc;

use arrow_schema::SchemaRef;
use ferrule_abi as abi;
pub(crate) use host::is_interrupted;

use super::{DataWriterHandle, Interface, SharedObject, SourceHandle, check_version};
use crate::accounting::Counter;
use crate::fault::{Fault, refuse};
use crate::raw::{OwnedStream, copy_message};
use crate::task::Task;
use crate::{
    HostSettings, LoadError, Options, ReadSpec, ScanFeatures, SparkVersion, WantedSettings,
};

/// A function of the table that the interface requires at this point.
macro_rules! slot {
    ($library:expr, $function:ident) => {
        $crate::interface::required($library.table.$function, stringify!($function))
    };
}
use slot;

/// Calls a function of the table, and turns a failure into a fault. Needs an `unsafe` block.
macro_rules! call {
    ($library:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match $crate::interface::c::slot!($library, $function) {
            Ok(function) => $library.check(stringify!($function), function($($argument),*)),
            Err(missing) => Err(missing),
        }
    };
}
use call;

/// The host's copy of a library's tables, with NULL in the slots that the library cut off.
pub(super) struct CLibrary {
    table: abi::SparkDsLibrary,
    extension: abi::FerruleLibrary,
}

impl CLibrary {
    /// `None` if the library does not export this interface.
    pub(super) fn initialise(
        object: &SharedObject,
        spark: &SparkVersion,
    ) -> Result<Option<Self>, LoadError> {
        // SAFETY: the interface contract.
        let init =
            unsafe { object.function::<abi::SparkDsInit>(abi::INIT_SYMBOL.to_bytes_with_nul()) };
        // SAFETY: the interface contract.
        let extend = unsafe { object.function(abi::EXTENSION_SYMBOL.to_bytes_with_nul()) };
        init.map(|init| Self::from_init(init, extend, spark))
            .transpose()
    }

    pub(super) fn from_init(
        init: abi::SparkDsInit,
        extend: Option<abi::FerruleInit>,
        spark: &SparkVersion,
    ) -> Result<Self, LoadError> {
        let mut table = ptr::null();
        // SAFETY: the interface contract, with a host that lives until exit.
        let size = unsafe {
            let status = init(host::leak(spark), &raw mut table);
            table_size("spark_ds_init", status, table, 16)?
        };
        let length = size.min(layout::LONGEST_TABLE) / 8 * 8;
        // SAFETY: by the interface contract the table has `size` bytes.
        let (version, slots) = unsafe {
            let version = table.cast::<i32>().add(2).read();
            (
                version,
                std::slice::from_raw_parts(table.cast::<usize>().add(2), length / 8 - 2),
            )
        };
        check_version(version)?;
        layout::refuse_pre_release(slots)?;

        Ok(Self {
            // SAFETY: by the interface contract the table has `size` bytes.
            table: unsafe { copy_table(table, size) },
            extension: extend
                .map(extension::initialise)
                .transpose()?
                .unwrap_or_default(),
        })
    }

    /// Must directly follow the call, on its thread.
    fn check(&self, function: &str, status: c_int) -> Result<(), Fault> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the interface contract. The text is copied before any other call.
        let description = self
            .table
            .last_error
            .and_then(|last_error| unsafe { copy_message(last_error()) });
        Err(Fault::status(function, status, description))
    }
}

impl Interface for CLibrary {
    fn completes_schemas(&self) -> bool {
        self.extension.complete_schema.is_some()
    }

    fn counters(&self, name: &str) -> Result<Vec<Counter>, Fault> {
        self.ask_for_counters(name)
    }

    fn wanted_settings(&self, name: &str) -> Result<Option<WantedSettings>, Fault> {
        self.ask_for_settings(name)
    }

    fn scan_features(&self, name: &str) -> Result<ScanFeatures, Fault> {
        planning::features(self, name)
    }

    fn create(
        &'static self,
        name: &str,
        options: &Options,
        settings: &HostSettings,
    ) -> Result<Box<dyn SourceHandle>, Fault> {
        let source = source::CSource::create(self, name, options, settings)?;
        Ok(Box::new(source))
    }

    fn read(
        &self,
        task: &Arc<Task>,
        spec: &ReadSpec,
        state: &[u8],
        partition: &[u8],
    ) -> Result<OwnedStream, Fault> {
        read::open(self, task, spec, state, partition)
    }

    fn create_data_writer(
        &'static self,
        task: &Arc<Task>,
        schema: SchemaRef,
        state: &[u8],
        epoch: i64,
    ) -> Result<Box<dyn DataWriterHandle>, Fault> {
        Ok(Box::new(write::CDataWriter::create(
            self, task, &schema, state, epoch,
        )?))
    }
}

/// The size of the table that the entry point `init` has given, if all is well.
///
/// # Safety
///
/// After a `status` of 0, `table` is NULL or starts with its size.
unsafe fn table_size<T>(
    init: &str,
    status: c_int,
    table: *const T,
    least: usize,
) -> Result<usize, LoadError> {
    let problem = if status != 0 {
        format!("`{init}` failed with code {status}")
    } else if table.is_null() {
        format!("`{init}` gave no function table")
    } else {
        // SAFETY: the caller's promise.
        match unsafe { table.cast::<i64>().read() } {
            size if size >= least as i64 => return Ok(size as usize),
            size => format!("the function table of `{init}` has {size} bytes, fewer than {least}"),
        }
    };
    Err(LoadError::Invalid(problem))
}

/// The slots that both sides know, and NULL for the rest.
///
/// # Safety
///
/// `table` has `size` bytes, and `T` holds only integers and optional functions.
unsafe fn copy_table<T: Default>(table: *const T, size: usize) -> T {
    let mut copy = T::default();
    let known = size.min(size_of::<T>()) / 8 * 8;
    // SAFETY: both have `known` bytes, which end on a slot boundary. Any address is a valid slot.
    unsafe { ptr::copy_nonoverlapping(table.cast::<u8>(), (&raw mut copy).cast(), known) };
    copy
}

type Close = unsafe extern "C" fn(*mut c_void);

/// A library's live handle and the function that closes it.
struct Handle {
    library: &'static CLibrary,
    raw: NonNull<c_void>,
    close: Close,
}

// SAFETY: the interface contract: the calls on a handle may change thread.
unsafe impl Send for Handle {}

impl Handle {
    /// `create` calls the library's `creator` with the place for the new handle.
    fn new(
        library: &'static CLibrary,
        creator: &str,
        close: Close,
        create: impl FnOnce(*mut *mut c_void) -> Result<(), Fault>,
    ) -> Result<Self, Fault> {
        let mut out = ptr::null_mut();
        create(&raw mut out)?;
        let Some(raw) = NonNull::new(out) else {
            refuse!("`{creator}` succeeded but gave a NULL handle");
        };
        Ok(Self {
            library,
            raw,
            close,
        })
    }

    fn raw(&self) -> *mut c_void {
        self.raw.as_ptr()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and only this drop closes it.
        unsafe { (self.close)(self.raw()) };
    }
}
