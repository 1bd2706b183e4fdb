//! What the functions of the table share: the status, handles and sinks.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int, c_void};

use ferrule_abi::SparkDsSink;

use super::guard::{c_string, drop_guarded, guard};
use crate::Result;
use crate::erased::EncodedPlan;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub(super) fn status(work: impl FnOnce() -> Result<()>) -> c_int {
    let Err(message) = guard(work) else { return 0 };
    LAST_ERROR.set(c_string(&message));
    1
}

pub(super) extern "C" fn last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

pub(super) fn into_handle<T: Send>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

pub(super) unsafe fn handle<'call, T>(handle: *mut c_void) -> &'call mut T {
    // SAFETY: `into_handle` made it from a `T`, it is open, and calls on it never overlap.
    unsafe { &mut *handle.cast() }
}

pub(super) unsafe extern "C" fn close<T>(handle: *mut c_void) {
    // SAFETY: `into_handle` made it from a `T`, and the host closes it once.
    drop_guarded(unsafe { Box::from_raw(handle.cast::<T>()) });
}

/// The sink and its context must be arguments of the running call.
pub(super) unsafe fn send(sink: SparkDsSink, context: *mut c_void, bytes: &[u8]) {
    // SAFETY: the sink is called during its call, on its thread, and copies the bytes.
    unsafe { sink(context, bytes.as_ptr(), bytes.len() as i64) }
}

/// As [`send`].
pub(super) unsafe fn send_plan(
    add_partition: SparkDsSink,
    set_state: SparkDsSink,
    context: *mut c_void,
    plan: &EncodedPlan,
) {
    // SAFETY: the caller's promise is passed on.
    unsafe {
        send(set_state, context, &plan.state);
        for partition in &plan.partitions {
            send(add_partition, context, partition);
        }
    }
}
