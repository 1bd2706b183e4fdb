//! Writes through the C interface.

use std::ptr;
use std::sync::Arc;

use ferrule_abi as abi;

use super::argument::argument;
use super::sink::{self, Sinks};
use super::{CLibrary, Handle, call, slot};
use crate::Fault;
use crate::interface::{DataWriterHandle, Message, WriterHandle};
use crate::raw::{OwnedArray, OwnedSchema};
use crate::task::Task;
use crate::write::BATCH_EPOCH;

pub(super) struct CWriter(pub Handle);

/// Lends `finish` the argument of `commit` or `abort`.
fn with_info<T>(
    epoch: i64,
    messages: &[Message],
    finish: impl FnOnce(&mut abi::SparkDsFinishWriteInfo) -> T,
) -> T {
    let parts = |message: &Message| match message {
        Some(bytes) => (bytes.as_ptr(), bytes.len() as i64),
        None => (ptr::null(), 0),
    };
    let (pointers, lengths): (Vec<_>, Vec<_>) = messages.iter().map(parts).unzip();
    let mut info = argument!(abi::SparkDsFinishWriteInfo {
        epoch_id: epoch,
        messages: pointers.as_ptr(),
        message_lengths: lengths.as_ptr(),
        num_messages: messages.len() as i64,
    });
    finish(&mut info)
}

impl CWriter {
    /// Tells the library that the host refuses the writer which it has just made.
    pub fn reject(&mut self) {
        let aborted = with_info(BATCH_EPOCH, &[], |info| {
            info.rejected = 1;
            // SAFETY: the interface contract, with a live writer.
            unsafe { call!(self.0.library, abort(self.0.raw(), info)) }
        });
        if let Err(fault) = aborted {
            log::warn!("A native data source failed to abort a refused write: {fault}");
        }
    }
}

impl WriterHandle for CWriter {
    fn commit(&mut self, epoch: i64, messages: &[Message]) -> Result<(), Fault> {
        with_info(epoch, messages, |info| {
            // SAFETY: the interface contract, with a live writer; the messages outlive the call.
            unsafe { call!(self.0.library, commit(self.0.raw(), info)) }
        })
    }

    fn abort(&mut self, epoch: i64, messages: &[Message]) -> Result<(), Fault> {
        with_info(epoch, messages, |info| {
            // SAFETY: the interface contract, with a live writer; the messages outlive the call.
            unsafe { call!(self.0.library, abort(self.0.raw(), info)) }
        })
    }
}

pub(super) struct CDataWriter {
    /// Declared first, because the library may use the task until this is closed.
    handle: Handle,
    _task: Arc<Task>,
    committed: bool,
}

impl CDataWriter {
    pub fn create(
        library: &'static CLibrary,
        task: &Arc<Task>,
        schema: &arrow_schema::Schema,
        state: &[u8],
        epoch: i64,
    ) -> Result<Self, Fault> {
        let mut schema = OwnedSchema::export(schema)?;
        let info = argument!(abi::SparkDsDataWriterInfo {
            schema: schema.as_mut_ptr(),
            writer_state: state.as_ptr(),
            writer_state_length: state.len() as i64,
            epoch_id: epoch,
        });
        let close = slot!(library, close_data_writer)?;
        let handle = Handle::new(library, "create_data_writer", close, |out| {
            // SAFETY: the interface contract. The result keeps the task alive.
            unsafe { call!(library, create_data_writer(task.as_context(), &*info, out)) }
        })?;
        Ok(Self {
            handle,
            _task: task.clone(),
            committed: false,
        })
    }
}

impl DataWriterHandle for CDataWriter {
    fn write(&mut self, mut batch: OwnedArray) -> Result<(), Fault> {
        // SAFETY: the interface contract, with a live data writer. `batch` notices if it is moved.
        unsafe {
            call!(
                self.handle.library,
                write(self.handle.raw(), batch.as_mut_ptr())
            )
        }
    }

    fn commit(&mut self) -> Result<Vec<u8>, Fault> {
        let (library, writer) = (self.handle.library, self.handle.raw());
        let info = argument!(abi::SparkDsFinishDataWriterInfo {});
        let mut sinks = Sinks::default();
        // SAFETY: the interface contract, with a live data writer. The sink expects this context.
        unsafe {
            call!(
                library,
                commit_data_writer(writer, &*info, sink::set_value, sinks.as_context())
            )
        }?;
        self.committed = true;
        Ok(sinks.value("set_message")?.unwrap_or_default())
    }

    fn abort(self: Box<Self>) -> Result<(), Fault> {
        if self.committed {
            return Ok(());
        }
        let info = argument!(abi::SparkDsFinishDataWriterInfo {});
        // SAFETY: the interface contract, with a live data writer.
        unsafe {
            call!(
                self.handle.library,
                abort_data_writer(self.handle.raw(), &*info)
            )
        }
    }
}
