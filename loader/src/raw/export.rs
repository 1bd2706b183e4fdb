//! An `ArrowArrayStream` of the host's own, for an engine to call on any thread.

use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use ferrule_abi::{ArrowArray, ArrowArrayStream, ArrowSchema};

use crate::Error;

/// The same number on every platform.
const EIO: c_int = 5;

/// What is behind an exported stream, and is dropped by its release.
pub(crate) trait Producer: Send {
    fn schema(&self) -> Result<ArrowSchema, Error>;

    /// A released array marks the end.
    fn next(&self) -> Result<ArrowArray, Error>;
}

struct Exported {
    producer: Box<dyn Producer>,
    last_error: Option<CString>,
}

/// Whoever gets the stream must release it.
pub(crate) fn export_stream(producer: impl Producer + 'static) -> ArrowArrayStream {
    let exported = Box::new(Exported {
        producer: Box::new(producer),
        last_error: None,
    });
    ArrowArrayStream {
        get_schema: Some(get_schema),
        get_next: Some(get_next),
        get_last_error: Some(get_last_error),
        release: Some(release),
        private_data: Box::into_raw(exported).cast(),
    }
}

/// # Safety
///
/// As for every callback here, the consumer's side of Arrow's interface: `stream` is an unreleased
/// one from [`export_stream`] with no other call in progress, and `out` can be written.
unsafe fn answer<T: Default>(
    stream: *mut ArrowArrayStream,
    out: *mut T,
    produce: impl FnOnce(&dyn Producer) -> Result<T, Error>,
) -> c_int {
    // SAFETY: the caller's promise.
    let exported = unsafe { &mut *(*stream).private_data.cast::<Exported>() };
    let produce = || produce(&*exported.producer).map_err(|error| error.to_string());
    let outcome = catch_unwind(AssertUnwindSafe(produce))
        .unwrap_or_else(|_| Err("Ferrule panicked while it read a native data source".to_owned()));
    let (value, status) = match outcome {
        Ok(value) => (value, 0),
        Err(message) => {
            exported.last_error = CString::new(message.replace('\0', "\\0")).ok();
            (T::default(), EIO)
        }
    };
    // SAFETY: the caller's promise.
    unsafe { out.write(value) };
    status
}

unsafe extern "C" fn get_schema(stream: *mut ArrowArrayStream, out: *mut ArrowSchema) -> c_int {
    // SAFETY: the consumer's promise.
    unsafe { answer(stream, out, |producer| producer.schema()) }
}

unsafe extern "C" fn get_next(stream: *mut ArrowArrayStream, out: *mut ArrowArray) -> c_int {
    // SAFETY: the consumer's promise.
    unsafe { answer(stream, out, |producer| producer.next()) }
}

unsafe extern "C" fn get_last_error(stream: *mut ArrowArrayStream) -> *const c_char {
    // SAFETY: the consumer's promise.
    let exported = unsafe { &*(*stream).private_data.cast::<Exported>() };
    (exported.last_error.as_ref()).map_or(ptr::null(), |message| message.as_ptr())
}

unsafe extern "C" fn release(stream: *mut ArrowArrayStream) {
    // SAFETY: the consumer's promise. The struct is marked as released, so this runs once.
    let exported = unsafe {
        let private = stream.replace(ArrowArrayStream::default()).private_data;
        Box::from_raw(private.cast::<Exported>())
    };
    let _ = catch_unwind(AssertUnwindSafe(|| drop(exported)));
}
