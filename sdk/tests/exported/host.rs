//! The least of a host. Its callbacks keep their state per thread, and so per test.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::Arc;

use ferrule_abi::*;
use ferrule_sdk::arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use ferrule_sdk::arrow_array::{ArrayRef, RecordBatch, StructArray, make_array};
use ferrule_sdk::arrow_buffer::Buffer;
use ferrule_sdk::arrow_buffer::alloc::Allocation;
use ferrule_sdk::arrow_schema::{DataType, Schema};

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
    let host = Box::leak(Box::new(SparkDsHost {
        size: size::<SparkDsHost>(),
        abi_version: SPARK_DS_ABI_VERSION,
        spark_version: c"4.3.0".as_ptr(),
        log: Some(log),
        is_log_enabled: Some(is_log_enabled),
    }));
    let mut table = ptr::null();
    // SAFETY: the host is never freed, and neither is the table.
    unsafe { (crate::spark_ds_init(host, &mut table) == 0).then(|| &*table) }
}

/// Calls a function of the table.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: each use passes what the interface asks for.
        unsafe { init().unwrap().$function.unwrap()($($argument),*) }
    };
}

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

    /// Closes the source before it uses the reader.
    pub fn plan(self, schema: &Schema, columns: Option<&[usize]>) -> Result<Planned, String> {
        let mut full = FFI_ArrowSchema::try_from(schema).unwrap();
        let info = SparkDsReaderInfo {
            size: size::<SparkDsReaderInfo>(),
        };
        let mut reader = ptr::null_mut();
        check(call!(create_reader(
            self.handle,
            raw(&mut full),
            &info,
            &mut reader
        )))?;
        drop((self, full));

        let mut plan = Planned {
            schema: schema.clone(),
            state: Vec::new(),
            partitions: Vec::new(),
        };
        if let Some(columns) = columns {
            plan.schema = schema.project(columns).unwrap();
            let (names, _names) = c_strings(columns.iter().map(|&i| &**schema.field(i).name()));
            check(call!(prune_columns(
                reader,
                names.as_ptr(),
                names.len() as i64
            )))?;
        }
        let info = SparkDsPartitionsInfo {
            size: size::<SparkDsPartitionsInfo>(),
        };
        let context = (&raw mut plan).cast();
        let planned = check(call!(partitions(
            reader,
            &info,
            sink::<false>,
            sink::<true>,
            context
        )));
        call!(close_reader(reader));
        planned.map(|()| plan)
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        call!(close(self.handle));
    }
}

extern "C" fn sink<const IS_STATE: bool>(plan: *mut c_void, data: *const u8, length: i64) {
    // SAFETY: the context is the plan, and the bytes live for the call.
    let (plan, bytes) = unsafe {
        (
            &mut *plan.cast::<Planned>(),
            slice::from_raw_parts(data, length as usize),
        )
    };
    if IS_STATE {
        plan.state = bytes.to_vec();
    } else {
        plan.partitions.push(bytes.to_vec());
    }
}

#[derive(Debug)]
pub struct Planned {
    schema: Schema,
    pub state: Vec<u8>,
    pub partitions: Vec<Vec<u8>>,
}

impl Planned {
    pub fn read(&self, index: usize) -> Result<Stream, String> {
        let task = Box::leak(Box::new(SparkDsTaskContext {
            size: size::<SparkDsTaskContext>(),
            stage_id: 0,
            stage_attempt_number: 0,
            partition_id: index as i32,
            attempt_number: 0,
            task_attempt_id: 0,
            is_interrupted: Some(is_interrupted),
        }));
        let mut schema = FFI_ArrowSchema::try_from(&self.schema).unwrap();
        let info = SparkDsReadInfo {
            size: size::<SparkDsReadInfo>(),
            kind: SPARK_DS_READ_BATCH,
            schema: raw(&mut schema),
            reader_state: self.state.as_ptr(),
            reader_state_length: self.state.len() as i64,
            partition: self.partitions[index].as_ptr(),
            partition_length: self.partitions[index].len() as i64,
        };
        let mut stream = ArrowArrayStream::default();
        check(call!(read(task, &info, &mut stream)))?;
        Ok(Stream(stream))
    }
}

#[derive(Debug)]
pub struct Stream(ArrowArrayStream);

impl Stream {
    pub fn schema(&mut self) -> Schema {
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: the stream is live.
        let status = unsafe { self.0.get_schema.unwrap()(&mut self.0, raw(&mut schema)) };
        assert_eq!(status, 0);
        Schema::try_from(&schema).unwrap()
    }

    pub fn next_raw(&mut self) -> Result<Option<FFI_ArrowArray>, String> {
        let mut array = FFI_ArrowArray::empty();
        // SAFETY: the stream is live.
        unsafe {
            if self.0.get_next.unwrap()(&mut self.0, (&raw mut array).cast()) != 0 {
                return Err(text(self.0.get_last_error.unwrap()(&mut self.0)));
            }
        }
        Ok((!array.is_released()).then_some(array))
    }

    /// Releases the stream before the batches are used.
    pub fn collect(mut self) -> Result<Vec<RecordBatch>, String> {
        let data_type = DataType::Struct(self.schema().fields);
        let mut batches = Vec::new();
        while let Some(array) = self.next_raw()? {
            batches.push(StructArray::from(import(array, &data_type).to_data()).into());
        }
        Ok(batches)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is live.
        unsafe { self.0.release.unwrap()(&mut self.0) };
        assert!(self.0.release.is_none());
    }
}

/// Imports with arrow-rs, and checks all of the data.
pub fn import(array: FFI_ArrowArray, data_type: &DataType) -> ArrayRef {
    assert_no_offset(&array);
    // SAFETY: the array has this type.
    let data = unsafe { from_ffi_and_data_type(array, data_type.clone()) }.unwrap();
    data.validate_full().unwrap();
    make_array(data)
}

fn assert_no_offset(array: &FFI_ArrowArray) {
    assert_eq!(array.offset(), 0);
    (0..array.num_children()).for_each(|index| assert_no_offset(array.child(index)));
}

/// Moves a child out and releases the rest, as the C data interface allows.
pub fn take_child(parent: FFI_ArrowArray, index: usize) -> FFI_ArrowArray {
    assert!(index < parent.num_children());
    // SAFETY: both types are the interface's struct, and the child exists.
    unsafe {
        let children = (*(&raw const parent).cast::<ArrowArray>()).children;
        FFI_ArrowArray::from_raw((*children.add(index)).cast())
    }
}

/// Eight zero bytes that keep `owner` alive.
pub fn buffer_owned_by(owner: impl Allocation + 'static) -> Buffer {
    static ZERO: i64 = 0;
    let (bytes, owner) = (NonNull::from(&ZERO).cast(), Arc::new(owner));
    // SAFETY: the bytes are static.
    unsafe { Buffer::from_custom_allocation(bytes, 8, owner) }
}
