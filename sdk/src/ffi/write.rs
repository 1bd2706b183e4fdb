//! The functions of a write, on the driver and in a task.

use std::collections::HashMap;
use std::ffi::{c_int, c_void};
use std::mem;

use arrow_schema::SchemaRef;
use ferrule_abi::*;

use super::arguments::{self, list, optional_text, sized};
use super::call::{handle, into_handle, send, status};
use super::guard::guard;
use super::source::Source;
use super::{TaskLease, import};
use crate::erased::{AnyTaskWriter, AnyWriter};
use crate::export::{Export, Library};
use crate::once::Ending;
use crate::{Abort, Context, Epoch, Operation, Result, WriteJob, WriteMode, bail, ensure, wire};

/// What a writer handle points at.
pub(super) struct Writer {
    writer: Box<dyn AnyWriter>,
    query_id: Option<String>,
    /// By the epoch, of which a host that follows the interface has only one.
    endings: HashMap<i64, Ending>,
}

/// What a data writer handle points at.
pub(super) struct DataWriter {
    /// Dropped before the writer, whose `Drop` may wait for a thread that watches the task.
    task: TaskLease,
    writer: Box<AnyTaskWriter>,
    schema: SchemaRef,
    /// Whether a `write` has failed, so that rows may be missing.
    has_failed: bool,
    ending: Ending<Vec<u8>>,
}

fn epoch(query_id: Option<&str>, id: i64) -> Result<Option<Epoch>> {
    let epoch = |query_id: &str| {
        let id = id.try_into().context("the host passed no epoch")?;
        Ok(Epoch::new(query_id, id))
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
        let (source, schema, mode, query_id) = unsafe {
            let (info, schema) = (sized(info)?, arguments::schema(schema)?);
            let query_id = optional_text(info.query_id)?;
            (handle::<Source>(source), schema, info.mode, query_id)
        };
        let Source { export, instance } = &*source;
        let writing = export.writing(query_id)?;
        let (write, overwrite) = match query_id {
            None => (Operation::BatchWrite, Operation::BatchOverwrite),
            Some(_) => (Operation::StreamWrite, Operation::StreamOverwrite),
        };
        source.permit(write)?;
        let mode = match mode {
            SPARK_DS_WRITE_APPEND => WriteMode::Append,
            SPARK_DS_WRITE_TRUNCATE if writing.can_overwrite => {
                source.permit(overwrite)?;
                WriteMode::Overwrite
            }
            _ => bail!("`{}` can only append", export.name),
        };
        // The interface does not tell an executor the query's id.
        let prefix = wire::encode(&query_id, export.state_prefix()?)?;
        let mut writer = (writing.writer)(&**instance, &WriteJob::new(schema, mode), query_id)?;
        let state = state_or_reject(&mut *writer, prefix)?;
        let writer = Writer {
            writer,
            query_id: query_id.map(String::from),
            endings: HashMap::new(),
        };
        // SAFETY: the sink is this call's, and the output is writable.
        unsafe {
            send(set_state, context, &state);
            out.write(into_handle(writer));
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
            log::error!("while aborting a write, {message}");
        }
        bail!(failure)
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
        let (this, info, messages) = unsafe {
            let info = sized(info)?;
            (handle::<Writer>(writer), info, messages(info)?)
        };
        let messages: Option<_> = messages.into_iter().collect();
        let messages = messages.context("the host left out a task's message")?;
        let epoch = epoch(this.query_id.as_deref(), info.epoch_id)?;
        let ending = this.endings.entry(info.epoch_id).or_default();
        ending
            .commit(|| this.writer.commit(messages, epoch))
            .copied()
    })
}

pub(super) unsafe extern "C" fn abort(
    writer: *mut c_void,
    info: *const SparkDsFinishWriteInfo,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the arguments live for the call.
        let (this, info, messages) = unsafe {
            let info = sized(info)?;
            (handle::<Writer>(writer), info, messages(info)?)
        };
        let abort = Abort {
            messages,
            // A write that ends before its tasks start has no epoch yet.
            epoch: epoch(this.query_id.as_deref(), info.epoch_id).unwrap_or(None),
            rejected: info.rejected != 0,
        };
        let ending = this.endings.entry(info.epoch_id).or_default();
        ending.abort(|| this.writer.abort(abort))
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
        L::prepare()?;
        let export = Export::of_state(L::EXPORTS, &mut state)?;
        let query_id: Option<String> = wire::decode(&mut state)?;
        let start = export.writing(query_id.as_deref())?.task_writer;
        let epoch = epoch(query_id.as_deref(), epoch_id)?;
        let writer = DataWriter {
            writer: start(state, schema.clone(), epoch, task.clone())?,
            task,
            schema,
            has_failed: false,
            ending: Ending::default(),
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
        ensure!(!this.ending.has_begun(), "the task's write has ended");
        // It stays set if anything below fails or panics.
        let had_failed = mem::replace(&mut this.has_failed, true);
        this.task.check_cancelled()?;
        // SAFETY: each batch has the schema that the data writer was made with.
        let batch = unsafe { import::batch(batch, this.schema.clone()) }?;
        this.writer.write(batch)?;
        this.has_failed = had_failed;
        Ok(())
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
        let (this, _) = unsafe { (handle::<DataWriter>(writer), sized(info)?) };
        let message = this.ending.commit(|| {
            // A writer that stopped because it was cancelled may lack rows too.
            this.task.check_cancelled()?;
            ensure!(
                !this.has_failed,
                "a batch failed, so the task cannot commit"
            );
            this.writer.commit()
        })?;
        // SAFETY: the sink is this call's.
        unsafe { send(set_message, context, message) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn abort_data_writer(
    writer: *mut c_void,
    info: *const SparkDsFinishDataWriterInfo,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the argument lives for the call.
        let (this, _) = unsafe { (handle::<DataWriter>(writer), sized(info)?) };
        this.ending.abort(|| this.writer.abort())
    })
}
