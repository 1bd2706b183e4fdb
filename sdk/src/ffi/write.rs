//! The functions of a write, on the driver and in a task.

use std::ffi::{c_int, c_void};

use arrow_schema::SchemaRef;
use ferrule_abi::*;

use super::arguments::{self, list, optional_text, sized};
use super::call::{handle, into_handle, send, status};
use super::guard::guard;
use super::source::Source;
use super::{TaskLease, import};
use crate::erased::{AnyTaskWriter, AnyWriter};
use crate::export::{Export, Library};
use crate::{Abort, Context, Epoch, Result, WriteJob, WriteMode, bail, wire};

/// What a writer handle points at.
pub(super) struct Writer {
    writer: Box<dyn AnyWriter>,
    query_id: Option<String>,
}

/// What a data writer handle points at.
pub(super) struct DataWriter {
    /// Dropped before the writer, whose `Drop` may wait for a thread that watches the task.
    task: TaskLease,
    writer: Box<AnyTaskWriter>,
    schema: SchemaRef,
}

fn epoch(query_id: Option<&str>, id: i64) -> Result<Option<Epoch>> {
    let epoch = |query_id: &str| {
        Ok(Epoch {
            query_id: query_id.to_owned(),
            id: id.try_into().context("the host passed no epoch")?,
        })
    };
    query_id.map(epoch).transpose()
}

pub(super) unsafe extern "C" fn create_writer(
    source: *mut c_void,
    schema: *mut ArrowSchema,
    info: *const SparkDsWriteInfo,
    set_state: SparkDsSink,
    context: *mut c_void,
    out: *mut *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the arguments live for the call.
        let (Source { export, instance }, schema, mode, query_id) = unsafe {
            let (info, schema) = (sized(info)?, arguments::schema(schema)?);
            let query_id = optional_text(info.query_id)?;
            (handle(source), schema, info.mode, query_id)
        };
        let writing = export.writing(query_id)?;
        let mode = match mode {
            SPARK_DS_WRITE_APPEND => WriteMode::Append,
            SPARK_DS_WRITE_TRUNCATE if writing.can_overwrite => WriteMode::Overwrite,
            _ => bail!("`{}` can only append", export.name),
        };
        // The interface does not tell an executor the query's id.
        let prefix = wire::encode(&query_id, export.state_prefix()?)?;
        let mut writer = (writing.writer)(&**instance, &WriteJob::new(schema, mode), query_id)?;
        let state = state_or_reject(&mut *writer, prefix)?;
        let query_id = query_id.map(String::from);
        // SAFETY: the sink is this call's, and the output is writable.
        unsafe {
            send(set_state, context, &state);
            out.write(into_handle(Writer { writer, query_id }));
        }
        Ok(())
    })
}

/// The host cannot abort a writer that it never got.
fn state_or_reject(writer: &mut dyn AnyWriter, prefix: Vec<u8>) -> Result<Vec<u8>> {
    guard(|| writer.state(prefix)).or_else(|failure| {
        let rejection = Abort {
            rejected: true,
            ..Abort::default()
        };
        if let Err(message) = guard(|| writer.abort(rejection)) {
            log::error!("while aborting a write, {}", message.to_string_lossy());
        }
        bail!("{}", failure.to_string_lossy())
    })
}

unsafe fn messages<'call>(info: &SparkDsFinishWriteInfo) -> Result<Vec<Option<&'call [u8]>>> {
    // SAFETY: both lists have this length, and each message that is not NULL has its own.
    unsafe {
        let messages = list(info.messages, info.num_messages)?;
        let lengths = list(info.message_lengths, info.num_messages)?;
        let read = |(&message, &length): (&*const u8, &i64)| {
            let present = !message.is_null();
            present.then(|| list(message, length)).transpose()
        };
        messages.iter().zip(lengths).map(read).collect()
    }
}

pub(super) unsafe extern "C" fn commit(
    writer: *mut c_void,
    info: *const SparkDsFinishWriteInfo,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the arguments live for the call.
        let (Writer { writer, query_id }, info, messages) = unsafe {
            let info = sized(info)?;
            (handle(writer), info, messages(info)?)
        };
        let messages: Option<_> = messages.into_iter().collect();
        let messages = messages.context("the host left out a task's message")?;
        writer.commit(messages, epoch(query_id.as_deref(), info.epoch_id)?)
    })
}

pub(super) unsafe extern "C" fn abort(
    writer: *mut c_void,
    info: *const SparkDsFinishWriteInfo,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the arguments live for the call.
        let (Writer { writer, query_id }, info, messages) = unsafe {
            let info = sized(info)?;
            (handle(writer), info, messages(info)?)
        };
        writer.abort(Abort {
            messages,
            // A write that ends before its tasks start has no epoch yet.
            epoch: epoch(query_id.as_deref(), info.epoch_id).unwrap_or(None),
            rejected: info.rejected != 0,
        })
    })
}

pub(super) unsafe extern "C" fn create_data_writer<L: Library>(
    task: *const SparkDsTaskContext,
    info: *const SparkDsDataWriterInfo,
    out: *mut *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the arguments live for the call. The task lives until the data writer is closed,
        // and its lease ends with the data writer or with this call.
        let (task, schema, mut state, epoch_id) = unsafe {
            let info = sized(info)?;
            let state = list(info.writer_state, info.writer_state_length)?;
            let schema = arguments::schema(info.schema)?;
            (TaskLease::new(task)?, schema, state, info.epoch_id)
        };
        let export = Export::of_state(L::EXPORTS, &mut state)?;
        let query_id: Option<String> = wire::decode(&mut state)?;
        let start = export.writing(query_id.as_deref())?.task_writer;
        let epoch = epoch(query_id.as_deref(), epoch_id)?;
        let writer = DataWriter {
            writer: start(state, schema.clone(), epoch, task.clone())?,
            task,
            schema,
        };
        // SAFETY: the output is writable.
        unsafe { out.write(into_handle(writer)) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn write(writer: *mut c_void, batch: *mut ArrowArray) -> c_int {
    status(|| {
        // SAFETY: the handle is open.
        let this = unsafe { handle::<DataWriter>(writer) };
        this.task.check_cancelled()?;
        // SAFETY: each batch has the schema that the data writer was made with.
        let batch = unsafe { import::batch(batch, this.schema.clone()) }?;
        this.writer.write(batch)
    })
}

pub(super) unsafe extern "C" fn commit_data_writer(
    writer: *mut c_void,
    info: *const SparkDsFinishDataWriterInfo,
    set_message: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the argument lives for the call.
        let (DataWriter { task, writer, .. }, _) = unsafe { (handle(writer), sized(info)?) };
        // A writer that stopped because it was cancelled may lack rows.
        task.check_cancelled()?;
        let message = writer.commit()?;
        // SAFETY: the sink is this call's.
        unsafe { send(set_message, context, &message) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn abort_data_writer(
    writer: *mut c_void,
    info: *const SparkDsFinishDataWriterInfo,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the argument lives for the call.
        let (DataWriter { writer, .. }, _) = unsafe { (handle(writer), sized(info)?) };
        writer.abort()
    })
}
