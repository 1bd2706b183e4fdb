//! A source of the C interface, which makes the handles of each operation.

use std::ptr;

use ferrule_abi as abi;

use super::argument::{CStrings, argument, c_string};
use super::micro_batch::CStreamReader;
use super::read::CReader;
use super::sink::{self, Sinks};
use super::write::CWriter;
use super::{CLibrary, Handle, call, slot};
use crate::interface::{ReaderHandle, SourceHandle, StreamReaderHandle, WriterHandle};
use crate::raw::{Callbacks, OwnedSchema};
use crate::{Fault, HostSettings, Operation, Options};

pub(super) struct CSource {
    handle: Handle,
    capabilities: u64,
}

impl CSource {
    pub fn create(
        library: &'static CLibrary,
        name: &str,
        options: &Options,
        settings: &HostSettings,
    ) -> Result<Self, Fault> {
        slot!(library, create)?;
        let c_name = c_string(name)?;
        let (keys, values) = (
            CStrings::new(options.keys())?,
            CStrings::new(options.values())?,
        );
        let info = argument!(abi::SparkDsCreateInfo {
            name: c_name.as_ptr(),
            option_keys: keys.pointers.as_ptr(),
            option_values: values.pointers.as_ptr(),
            num_options: keys.pointers.len() as i64,
        });
        let mut capabilities = 0;
        let handle = Handle::new(library, "create", slot!(library, close)?, |out| {
            // SAFETY: the texts outlive the call, and `out` is the place for the handle.
            unsafe { library.create_source(name, &info, settings, &mut capabilities, out) }
        })?;
        Ok(Self {
            handle,
            capabilities,
        })
    }

    fn has(&self, capability: u64) -> bool {
        self.capabilities & capability != 0
    }
}

macro_rules! require {
    ($library:expr, $($function:ident),*) => { $(slot!($library, $function)?;)* };
}

impl SourceHandle for CSource {
    fn supports(&self, operation: Operation) -> bool {
        self.has(match operation {
            Operation::BatchRead => abi::SPARK_DS_BATCH_READ,
            Operation::MicroBatchRead => abi::SPARK_DS_MICRO_BATCH_READ,
            Operation::BatchWrite => abi::SPARK_DS_BATCH_WRITE,
            Operation::StreamingWrite => abi::SPARK_DS_STREAMING_WRITE,
        })
    }

    fn require_functions(&self, operation: Operation) -> Result<(), Fault> {
        let library = self.handle.library;
        match operation {
            Operation::BatchRead => {
                require!(library, create_reader, partitions, read, close_reader);
            }
            Operation::MicroBatchRead => {
                require!(library, create_stream_reader, initial_offset, latest_offset);
                require!(library, stream_partitions, read, close_stream_reader);
                if self.has(abi::SPARK_DS_ADMISSION_CONTROL) {
                    require!(library, default_read_limit);
                }
            }
            Operation::BatchWrite | Operation::StreamingWrite => {
                require!(library, create_writer, commit, abort, create_data_writer);
                require!(library, write, commit_data_writer, abort_data_writer);
                require!(library, close_data_writer, close_writer);
            }
        }
        Ok(())
    }

    fn can_truncate(&self, operation: Operation) -> bool {
        self.has(match operation {
            Operation::StreamingWrite => abi::SPARK_DS_STREAMING_TRUNCATE,
            _ => abi::SPARK_DS_BATCH_TRUNCATE,
        })
    }

    fn schema(&mut self) -> Result<Option<OwnedSchema>, Fault> {
        let library = self.handle.library;
        if library.table.schema.is_none() {
            return Ok(None);
        }
        let mut out = OwnedSchema::empty(Callbacks::Plain);
        // SAFETY: the interface contract, with a live source and a zeroed output.
        unsafe { call!(library, schema(self.handle.raw(), out.as_mut_ptr())) }?;
        Ok(Some(out))
    }

    fn complete_schema(&mut self, mut given: OwnedSchema) -> Result<Option<OwnedSchema>, Fault> {
        let library = self.handle.library;
        let Some(complete) = library.extension.complete_schema else {
            return Ok(None);
        };
        let mut out = OwnedSchema::empty(Callbacks::Plain);
        // SAFETY: the interface contract, with a live source and a zeroed output. `given` notices
        // if it is moved.
        let status = unsafe { complete(self.handle.raw(), given.as_mut_ptr(), out.as_mut_ptr()) };
        library.check("complete_schema", status)?;
        Ok((!out.is_released()).then_some(out))
    }

    fn create_reader(&mut self, mut schema: OwnedSchema) -> Result<Box<dyn ReaderHandle>, Fault> {
        let (library, source) = (self.handle.library, self.handle.raw());
        self.require_functions(Operation::BatchRead)?;
        let info = argument!(abi::SparkDsReaderInfo {});
        let handle = Handle::new(
            library,
            "create_reader",
            slot!(library, close_reader)?,
            |out| {
                // SAFETY: the interface contract, with a live source. `schema` notices if it is moved.
                unsafe {
                    call!(
                        library,
                        create_reader(source, schema.as_mut_ptr(), &*info, out)
                    )
                }
            },
        )?;
        Ok(Box::new(CReader(handle)))
    }

    fn create_stream_reader(
        &mut self,
        mut schema: OwnedSchema,
        checkpoint: &str,
    ) -> Result<Box<dyn StreamReaderHandle>, Fault> {
        let (library, source) = (self.handle.library, self.handle.raw());
        self.require_functions(Operation::MicroBatchRead)?;
        let has_limits = self.has(abi::SPARK_DS_ADMISSION_CONTROL);
        let checkpoint = c_string(checkpoint)?;
        let info = argument!(abi::SparkDsStreamReaderInfo {
            checkpoint_location: checkpoint.as_ptr()
        });
        let close = slot!(library, close_stream_reader)?;
        let handle = Handle::new(library, "create_stream_reader", close, |out| {
            // SAFETY: the interface contract, with a live source. `schema` notices if it is moved.
            unsafe {
                call!(
                    library,
                    create_stream_reader(source, schema.as_mut_ptr(), &*info, out)
                )
            }
        })?;
        Ok(Box::new(CStreamReader { handle, has_limits }))
    }

    fn create_writer(
        &mut self,
        mut schema: OwnedSchema,
        overwrite: bool,
        query_id: Option<&str>,
    ) -> Result<(Box<dyn WriterHandle>, Vec<u8>), Fault> {
        let (library, source) = (self.handle.library, self.handle.raw());
        self.require_functions(Operation::BatchWrite)?;
        let query_id = query_id.map(c_string).transpose()?;
        let info = argument!(abi::SparkDsWriteInfo {
            mode: if overwrite {
                abi::SPARK_DS_WRITE_TRUNCATE
            } else {
                abi::SPARK_DS_WRITE_APPEND
            },
            query_id: query_id.as_ref().map_or(ptr::null(), |id| id.as_ptr()),
        });
        let mut sinks = Sinks::default();
        let (schema, context) = (schema.as_mut_ptr(), sinks.as_context());
        let handle = Handle::new(
            library,
            "create_writer",
            slot!(library, close_writer)?,
            |out| {
                // SAFETY: the interface contract, with a live source. The sink expects this context.
                unsafe {
                    call!(
                        library,
                        create_writer(source, schema, &*info, sink::set_value, context, out)
                    )
                }
            },
        )?;
        let mut writer = CWriter(handle);
        let state = sinks.value("set_state").inspect_err(|_| writer.reject())?;
        Ok((Box::new(writer), state.unwrap_or_default()))
    }
}
