//! The entry point and the functions of the table.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::sync::Arc;

use arrow_schema::Schema;
use ferrule_abi::*;

use super::arguments::{self, list, sized, text, texts};
use super::guard::{drop_guarded, guard};
use super::{Task, logger, stream};
use crate::conform::Conformed;
use crate::export::{Export, Instance, Library};
use crate::{Options, Result, Scan, ensure};

/// What a source handle points at.
#[derive(Clone)]
struct Source {
    export: &'static Export,
    instance: Arc<Instance>,
}

/// What a reader handle points at. It may outlive the source handle.
struct Reader {
    source: Source,
    scan: Scan,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The body of `spark_ds_init`.
///
/// # Safety
/// The caller follows the C interface.
pub unsafe fn init<L: Library>(host: *const SparkDsHost, out: *mut *const SparkDsLibrary) -> c_int {
    status(|| {
        // SAFETY: the pointer is the host's.
        let host = unsafe { sized(host) }?;
        ensure!(
            host.abi_version >= SPARK_DS_ABI_VERSION,
            "the host is too old"
        );
        // SAFETY: the host lives until exit, and `out` is writable.
        unsafe {
            logger::install(host);
            out.write(Table::<L>::FUNCTIONS);
        }
        Ok(())
    })
}

struct Table<L>(PhantomData<L>);

impl<L: Library> Table<L> {
    /// A host takes a NULL slot to mean that no source of the library has the operation.
    const FUNCTIONS: &'static SparkDsLibrary = &{
        // SAFETY: the table holds integers and optional functions, for which zero is `None`.
        let mut table: SparkDsLibrary = unsafe { std::mem::zeroed() };
        table.size = size_of::<SparkDsLibrary>() as i64;
        table.abi_version = SPARK_DS_ABI_VERSION;
        table.last_error = Some(last_error);
        table.create = Some(create::<L>);
        table.close = Some(close::<Source>);

        let mut exports = L::EXPORTS;
        while let [export, rest @ ..] = exports {
            if export.infer_schema.is_some() {
                table.schema = Some(schema);
            }
            if export.batch_read.is_some() {
                table.create_reader = Some(create_reader);
                table.prune_columns = Some(prune_columns);
                table.partitions = Some(partitions);
                table.close_reader = Some(close::<Reader>);
                table.read = Some(read::<L>);
            }
            exports = rest;
        }
        table
    };
}

fn status(work: impl FnOnce() -> Result<()>) -> c_int {
    let Err(message) = guard(work) else { return 0 };
    LAST_ERROR.set(message);
    1
}

fn into_handle<T>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

extern "C" fn last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

unsafe extern "C" fn close<T>(handle: *mut c_void) {
    // SAFETY: `into_handle` made it from a `T`, and the host closes it once.
    drop_guarded(unsafe { Box::from_raw(handle.cast::<T>()) });
}

unsafe extern "C" fn create<L: Library>(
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
        let export = Export::find(L::EXPORTS, name)?;
        let instance = (export.create)(&Options::from_iter(keys.into_iter().zip(values)))?;
        // SAFETY: the outputs are writable.
        unsafe {
            capabilities.write(export.capabilities());
            out.write(into_handle(Source { export, instance }));
        }
        Ok(())
    })
}

unsafe extern "C" fn schema(source: *mut c_void, out: *mut ArrowSchema) -> c_int {
    status(|| {
        // SAFETY: the handle is open.
        let source = unsafe { &*source.cast::<Source>() };
        let schema = source.export.schema(&*source.instance)?;
        // SAFETY: the output is writable.
        unsafe { arguments::write_schema(&schema, out) }
    })
}

unsafe extern "C" fn create_reader(
    source: *mut c_void,
    schema: *mut ArrowSchema,
    info: *const SparkDsReaderInfo,
    out: *mut *mut c_void,
) -> c_int {
    // SAFETY: the handle is open, the arguments live for the call, and the output is writable.
    status(|| unsafe {
        sized(info)?;
        let scan = Scan::new(arguments::schema(schema)?);
        let source = (*source.cast::<Source>()).clone();
        out.write(into_handle(Reader { source, scan }));
        Ok(())
    })
}

unsafe extern "C" fn prune_columns(
    reader: *mut c_void,
    columns: *const *const c_char,
    count: i64,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open and not in use elsewhere, and the names live for the call.
        let (reader, names) = unsafe { (&mut *reader.cast::<Reader>(), texts(columns, count)?) };
        let full = &reader.scan.full_schema;
        let fields = names.iter().map(|name| full.field_with_name(name).cloned());
        reader.scan.schema = Arc::new(Schema::new(fields.collect::<Result<Vec<_>, _>>()?));
        Ok(())
    })
}

unsafe extern "C" fn partitions(
    reader: *mut c_void,
    info: *const SparkDsPartitionsInfo,
    add_partition: SparkDsSink,
    set_state: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    // SAFETY: a sink is called during the call, on its thread, with its context.
    let send = |sink: SparkDsSink, bytes: &[u8]| unsafe {
        sink(context, bytes.as_ptr(), bytes.len() as i64);
    };
    status(|| {
        // SAFETY: the handle is open, and the argument lives for the call.
        let (Reader { source, scan }, _) = unsafe { (&*reader.cast::<Reader>(), sized(info)?) };
        let plan = source.export.plan(&*source.instance, scan)?;
        send(set_state, &plan.state);
        for partition in &plan.partitions {
            send(add_partition, partition);
        }
        Ok(())
    })
}

unsafe extern "C" fn read<L: Library>(
    task: *const SparkDsTaskContext,
    info: *const SparkDsReadInfo,
    out: *mut ArrowArrayStream,
) -> c_int {
    status(|| {
        // SAFETY: the arguments live for the call. The task lives until the stream is released,
        // and only the stream can keep it, since an author's `read` is generic in its lifetime.
        let (task, kind, schema, state, partition) = unsafe {
            let info = sized(info)?;
            let state = list(info.reader_state, info.reader_state_length)?;
            let partition = list(info.partition, info.partition_length)?;
            let schema = arguments::schema(info.schema)?;
            (Task::new(task)?, info.kind, schema, state, partition)
        };
        ensure!(kind == SPARK_DS_READ_BATCH, "unknown kind of read: {kind}");
        let batches = Export::read(L::EXPORTS, state, partition, schema.clone(), task)?;
        let stream = stream::export(Conformed::new(batches, schema, task)?);
        // SAFETY: the output is writable.
        unsafe { out.write(stream) };
        Ok(())
    })
}
