//! The C interface: `spark_ds_init` and its table.

mod argument;
mod host;
mod layout;
mod sink;

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};
use std::sync::Arc;

use argument::{CStrings, argument, c_string};
use ferrule_abi as abi;
pub(crate) use host::is_interrupted;
use sink::Sinks;

use super::{
    Interface, Partitions, ReaderHandle, SharedObject, SourceHandle, check_version, required,
};
use crate::fault::{Fault, refuse};
use crate::raw::{Callbacks, OwnedSchema, OwnedStream, copy_message};
use crate::task::Task;
use crate::{LoadError, Options, SparkVersion};

/// The host's copy of a library's table, with NULL in the slots that the library cut off.
pub(super) struct CLibrary(abi::SparkDsLibrary);

impl CLibrary {
    /// `None` if the library does not export this interface.
    pub(super) fn initialise(
        object: &SharedObject,
        spark: &SparkVersion,
    ) -> Result<Option<Self>, LoadError> {
        // SAFETY: the interface contract.
        let init =
            unsafe { object.function::<abi::SparkDsInit>(abi::INIT_SYMBOL.to_bytes_with_nul()) };
        init.map(|init| Self::from_init(init, spark)).transpose()
    }

    fn from_init(init: abi::SparkDsInit, spark: &SparkVersion) -> Result<Self, LoadError> {
        let mut table = ptr::null();
        // SAFETY: the interface contract, with a host that lives until exit.
        let status = unsafe { init(host::leak(spark), &raw mut table) };
        if status != 0 {
            return Err(LoadError::Invalid(format!(
                "`spark_ds_init` failed with code {status}"
            )));
        }
        if table.is_null() {
            return Err(LoadError::Invalid(
                "`spark_ds_init` gave no function table".to_owned(),
            ));
        }
        // SAFETY: every table starts with its size.
        let size = unsafe { table.cast::<i64>().read() };
        if size < 16 {
            return Err(LoadError::Invalid(format!(
                "its function table has {size} bytes, fewer than 16"
            )));
        }
        let length = (size as usize).min(layout::LONGEST_TABLE) / 8 * 8;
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

        let mut copy = abi::SparkDsLibrary::default();
        let known = length.min(size_of_val(&copy));
        // SAFETY: both have `known` bytes, which end on a slot boundary. Any address is a valid slot.
        unsafe { ptr::copy_nonoverlapping(table.cast::<u8>(), (&raw mut copy).cast(), known) };
        Ok(Self(copy))
    }

    /// Must directly follow the call, on its thread.
    fn check(&self, function: &str, status: c_int) -> Result<(), Fault> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the interface contract. The text is copied before any other call.
        let description = self
            .0
            .last_error
            .and_then(|last_error| unsafe { copy_message(last_error()) });
        Err(Fault::status(function, status, description))
    }
}

impl Interface for CLibrary {
    fn create(
        &self,
        name: &str,
        options: &Options,
    ) -> Result<Box<dyn SourceHandle<'_> + '_>, Fault> {
        let (create, close) = (
            required(self.0.create, "create")?,
            required(self.0.close, "close")?,
        );
        let name = c_string(name)?;
        let (keys, values) = (
            CStrings::new(options.keys())?,
            CStrings::new(options.values())?,
        );
        let info = argument!(abi::SparkDsCreateInfo {
            name: name.as_ptr(),
            option_keys: keys.pointers.as_ptr(),
            option_values: values.pointers.as_ptr(),
            num_options: keys.pointers.len() as i64,
        });
        let (mut capabilities, mut out) = (0, ptr::null_mut());
        // SAFETY: the interface contract; all arguments outlive the call.
        self.check("create", unsafe {
            create(&*info, &raw mut capabilities, &raw mut out)
        })?;
        let handle = Handle::new("create", out, close)?;
        Ok(Box::new(CSource {
            library: self,
            handle,
            capabilities,
        }))
    }

    fn read(
        &self,
        task: &Arc<Task>,
        mut schema: OwnedSchema,
        state: &[u8],
        partition: &[u8],
    ) -> Result<OwnedStream, Fault> {
        let read = required(self.0.read, "read")?;
        let info = argument!(abi::SparkDsReadInfo {
            kind: abi::SPARK_DS_READ_BATCH,
            schema: schema.as_mut_ptr(),
            reader_state: state.as_ptr(),
            reader_state_length: state.len() as i64,
            partition: partition.as_ptr(),
            partition_length: partition.len() as i64,
        });
        let mut stream = OwnedStream::empty(Callbacks::Plain, task);
        // SAFETY: the interface contract. The stream keeps the task alive for as long as it must be.
        self.check("read", unsafe {
            read(task.as_context(), &*info, stream.as_mut_ptr())
        })?;
        Ok(stream)
    }
}

/// A library's handle and the function that closes it.
struct Handle {
    raw: NonNull<c_void>,
    close: unsafe extern "C" fn(*mut c_void),
}

impl Handle {
    fn new(
        creator: &str,
        raw: *mut c_void,
        close: unsafe extern "C" fn(*mut c_void),
    ) -> Result<Self, Fault> {
        let Some(raw) = NonNull::new(raw) else {
            refuse!("`{creator}` succeeded but gave a NULL handle");
        };
        Ok(Self { raw, close })
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and only this drop closes it.
        unsafe { (self.close)(self.raw.as_ptr()) };
    }
}

struct CSource<'library> {
    library: &'library CLibrary,
    handle: Handle,
    capabilities: u64,
}

impl<'library> SourceHandle<'library> for CSource<'library> {
    fn schema(&mut self) -> Result<Option<OwnedSchema>, Fault> {
        let Some(infer) = self.library.0.schema else {
            return Ok(None);
        };
        let mut schema = OwnedSchema::empty(Callbacks::Plain);
        // SAFETY: the interface contract, with a live source and a zeroed output.
        self.library.check("schema", unsafe {
            infer(self.handle.raw.as_ptr(), schema.as_mut_ptr())
        })?;
        Ok(Some(schema))
    }

    fn create_reader(
        &mut self,
        mut schema: OwnedSchema,
    ) -> Result<Option<Box<dyn ReaderHandle + 'library>>, Fault> {
        if self.capabilities & abi::SPARK_DS_BATCH_READ == 0 {
            return Ok(None);
        }
        let (library, table) = (self.library, &self.library.0);
        let create = required(table.create_reader, "create_reader")?;
        let close = required(table.close_reader, "close_reader")?;
        required(table.partitions, "partitions")?;
        required(table.read, "read")?;
        let info = argument!(abi::SparkDsReaderInfo {});
        let mut out = ptr::null_mut();
        // SAFETY: the interface contract, with a live source. `schema` notices if it is moved.
        let status = unsafe {
            create(
                self.handle.raw.as_ptr(),
                schema.as_mut_ptr(),
                &*info,
                &raw mut out,
            )
        };
        library.check("create_reader", status)?;
        Ok(Some(Box::new(CReader {
            library,
            handle: Handle::new("create_reader", out, close)?,
        })))
    }
}

struct CReader<'library> {
    library: &'library CLibrary,
    handle: Handle,
}

impl ReaderHandle for CReader<'_> {
    fn prune_columns(&mut self, columns: &[String]) -> Result<bool, Fault> {
        if let Some(prune) = self.library.0.prune_columns {
            let names = CStrings::new(columns.iter().map(String::as_str))?;
            // SAFETY: the interface contract, with a live reader; the names outlive the call.
            let status = unsafe {
                prune(
                    self.handle.raw.as_ptr(),
                    names.pointers.as_ptr(),
                    columns.len() as i64,
                )
            };
            self.library.check("prune_columns", status)?;
        }
        // `read` is given the pruned schema, and must keep to it in any case.
        Ok(true)
    }

    fn partitions(&mut self) -> Result<Partitions, Fault> {
        let partitions = required(self.library.0.partitions, "partitions")?;
        let info = argument!(abi::SparkDsPartitionsInfo {});
        let mut sinks = Sinks::default();
        // SAFETY: the interface contract, with a live reader. Both sinks expect this context.
        let status = unsafe {
            partitions(
                self.handle.raw.as_ptr(),
                &*info,
                sink::add_partition,
                sink::set_state,
                sinks.as_context(),
            )
        };
        self.library.check("partitions", status)?;
        sinks.finish()
    }
}
