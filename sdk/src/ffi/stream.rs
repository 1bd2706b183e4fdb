//! A partition as an `ArrowArrayStream`.
//!
//! The export in arrow-rs would let a panic reach the host, and rewords errors.

use std::ffi::{CString, c_char, c_int};
use std::{mem, ptr};

use ferrule_abi::{ArrowArray, ArrowArrayStream, ArrowSchema};

use super::guard::{c_string, drop_guarded, guard};
use super::{arguments, array};
use crate::Result;
use crate::conform::Conformed;

/// The stream interface reports failures as `errno` values. This one is the same everywhere.
const EIO: c_int = 5;

/// A stream's private data. A failure is final, so that no later call can look like the end.
type State = Result<Conformed, CString>;

pub(super) fn export(batches: Conformed) -> ArrowArrayStream {
    ArrowArrayStream {
        get_schema: Some(get_schema),
        get_next: Some(get_next),
        get_last_error: Some(get_last_error),
        release: Some(release),
        private_data: Box::into_raw(Box::new(State::Ok(batches))).cast(),
    }
}

unsafe fn state<'call>(stream: *mut ArrowArrayStream) -> &'call mut State {
    // SAFETY: `export` made the stream, it is not released, and its calls never overlap.
    unsafe { &mut *(*stream).private_data.cast() }
}

fn status(state: &mut State, work: impl FnOnce(&mut Conformed) -> Result<()>) -> c_int {
    let Ok(batches) = state else { return EIO };
    let Err(message) = guard(|| work(batches)) else {
        return 0;
    };
    drop_guarded(mem::replace(state, Err(c_string(&message))));
    EIO
}

unsafe extern "C" fn get_schema(stream: *mut ArrowArrayStream, out: *mut ArrowSchema) -> c_int {
    // SAFETY: the stream is live, and the output is writable.
    unsafe {
        status(state(stream), |batches| {
            arguments::write_schema(batches.schema(), out)
        })
    }
}

unsafe extern "C" fn get_next(stream: *mut ArrowArrayStream, out: *mut ArrowArray) -> c_int {
    // SAFETY: the stream is live.
    status(unsafe { state(stream) }, |batches| {
        let array = match batches.next()? {
            Some(batch) => array::export(batch)?,
            None => ArrowArray::default(),
        };
        // SAFETY: the output is writable.
        unsafe { out.write(array) };
        Ok(())
    })
}

unsafe extern "C" fn get_last_error(stream: *mut ArrowArrayStream) -> *const c_char {
    // SAFETY: the stream is live.
    match unsafe { state(stream) } {
        Ok(_) => ptr::null(),
        Err(message) => message.as_ptr(),
    }
}

unsafe extern "C" fn release(stream: *mut ArrowArrayStream) {
    // SAFETY: `export` boxed the state, and clearing the stream keeps it from being freed twice.
    let state = unsafe {
        let stream = stream.replace(ArrowArrayStream::default());
        Box::from_raw(stream.private_data.cast::<State>())
    };
    drop_guarded(state);
}
