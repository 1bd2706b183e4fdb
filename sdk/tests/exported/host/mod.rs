//! The least of a host. Its callbacks keep their state per thread, and so per test.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::{ptr, slice};

use ferrule_abi::*;
use ferrule_sdk::__private::{self, Library};
use ferrule_sdk::arrow_array::ffi::FFI_ArrowSchema;
use ferrule_sdk::arrow_schema::Schema;

thread_local! {
    pub static LOG: RefCell<Vec<(i32, String)>> = RefCell::default();
    pub static CANCELLED: Cell<bool> = Cell::default();
    /// The struct whose size the host understates.
    pub static SHORTENED: Cell<&'static str> = Cell::default();
}

fn size<T>() -> i64 {
    let name = std::any::type_name::<T>().rsplit("::").next();
    size_of::<T>() as i64 - i64::from(name == Some(SHORTENED.get()))
}

/// An argument that has only its size.
macro_rules! bare {
    ($info:ident) => {
        &$info {
            size: size::<$info>(),
        }
    };
}

fn text(pointer: *const c_char) -> String {
    // SAFETY: the library's text is NUL-terminated.
    unsafe { CStr::from_ptr(pointer) }.to_str().unwrap().into()
}

extern "C" fn log(level: i32, message: *const c_char) {
    LOG.with_borrow_mut(|log| log.push((level, text(message))));
}

extern "C" fn is_log_enabled(level: i32) -> bool {
    level <= SPARK_DS_LOG_INFO
}

extern "C" fn is_interrupted(_: *const SparkDsTaskContext) -> bool {
    CANCELLED.get()
}

pub fn init() -> Option<&'static SparkDsLibrary> {
    init_with(crate::spark_ds_init)
}

pub fn init_with(entry_point: SparkDsInit) -> Option<&'static SparkDsLibrary> {
    let host = Box::leak(Box::new(SparkDsHost {
        size: size::<SparkDsHost>(),
        abi_version: SPARK_DS_ABI_VERSION,
        spark_version: c"4.3.0".as_ptr(),
        log: Some(log),
        is_log_enabled: Some(is_log_enabled),
    }));
    let mut table = ptr::null();
    // SAFETY: the host is never freed, and neither is the table.
    unsafe { (entry_point(host, &mut table) == 0).then(|| &*table) }
}

/// Calls a function of the table.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: each use passes what the interface asks for.
        unsafe { $crate::host::init().unwrap().$function.unwrap()($($argument),*) }
    };
}

// These come after the macro, which they use.
mod arrays;
mod read;
mod stream_read;
mod write;

pub use arrays::{Stream, buffer_owned_by, import, take_child, unchecked_strings};
pub use read::{Filter, Planned};
pub use stream_read::StreamReader;
pub use write::Writer;

fn check(status: c_int) -> Result<(), String> {
    match status {
        0 => Ok(()),
        _ => Err(text(call!(last_error()))),
    }
}

fn c_strings<'a>(texts: impl Iterator<Item = &'a str>) -> (Vec<*const c_char>, Vec<CString>) {
    let owned: Vec<_> = texts.map(|text| CString::new(text).unwrap()).collect();
    (owned.iter().map(|text| text.as_ptr()).collect(), owned)
}

fn export(schema: &Schema) -> FFI_ArrowSchema {
    FFI_ArrowSchema::try_from(schema).unwrap()
}

fn raw(schema: &mut FFI_ArrowSchema) -> *mut ArrowSchema {
    ptr::from_mut(schema).cast()
}

#[derive(Debug)]
pub struct Source {
    handle: *mut c_void,
    pub capabilities: u64,
}

pub fn create(name: &str, options: &[(&str, &str)]) -> Result<Source, String> {
    let name = CString::new(name).unwrap();
    let (keys, _keys) = c_strings(options.iter().map(|option| option.0));
    let (values, _values) = c_strings(options.iter().map(|option| option.1));
    let info = SparkDsCreateInfo {
        size: size::<SparkDsCreateInfo>(),
        name: name.as_ptr(),
        option_keys: keys.as_ptr(),
        option_values: values.as_ptr(),
        num_options: options.len() as i64,
    };
    let (mut handle, mut capabilities) = (ptr::null_mut(), 0);
    check(call!(create(&info, &mut capabilities, &mut handle)))?;
    Ok(Source {
        handle,
        capabilities,
    })
}

impl Source {
    pub fn schema(&self) -> Result<Schema, String> {
        let mut schema = FFI_ArrowSchema::empty();
        check(call!(schema(self.handle, raw(&mut schema))))?;
        Ok(Schema::try_from(&schema).unwrap())
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        call!(close(self.handle));
    }
}

/// What the sinks of one call were given.
#[derive(Default)]
struct Received {
    /// A state, an offset or a message.
    value: Vec<u8>,
    partitions: Vec<Vec<u8>>,
}

/// Runs a call that takes a context for `set_value` and `add_partition`.
fn receive(call: impl FnOnce(*mut c_void) -> c_int) -> Result<Received, String> {
    let mut received = Received::default();
    check(call((&raw mut received).cast()))?;
    Ok(received)
}

extern "C" fn set_value(context: *mut c_void, data: *const u8, length: i64) {
    // SAFETY: `receive` made the context, and the bytes live for the call.
    unsafe { (*context.cast::<Received>()).value = copy(data, length) };
}

extern "C" fn add_partition(context: *mut c_void, data: *const u8, length: i64) {
    // SAFETY: as in `set_value`.
    unsafe {
        (*context.cast::<Received>())
            .partitions
            .push(copy(data, length))
    };
}

unsafe fn copy(data: *const u8, length: i64) -> Vec<u8> {
    // SAFETY: the caller has the bytes.
    unsafe { slice::from_raw_parts(data, length as usize) }.to_vec()
}

fn task(partition_id: i32) -> &'static SparkDsTaskContext {
    Box::leak(Box::new(SparkDsTaskContext {
        size: size::<SparkDsTaskContext>(),
        stage_id: 11,
        stage_attempt_number: 12,
        partition_id,
        attempt_number: 13,
        task_attempt_id: 14,
        is_interrupted: Some(is_interrupted),
    }))
}

/// What the macro would export for `L`. A program can have only one of those.
pub unsafe extern "C" fn entry_point<L: Library>(
    host: *const SparkDsHost,
    table: *mut *const SparkDsLibrary,
) -> c_int {
    // SAFETY: the caller's promise is passed on.
    unsafe { __private::init::<L>(host, table) }
}

/// The byte offsets of the functions that are not NULL.
pub fn set_slots(table: &SparkDsLibrary) -> BTreeSet<usize> {
    let words = ptr::from_ref(table).cast::<usize>();
    // SAFETY: from its 16th byte on, the table holds only pointers.
    let is_set = |&offset: &usize| unsafe { words.byte_add(offset).read() } != 0;
    (16..table.size as usize)
        .step_by(8)
        .filter(is_set)
        .collect()
}
