//! The sinks through which a library hands bytes to the host.

use std::ffi::c_void;

use crate::fault::{Fault, refuse};
use crate::interface::Partitions;

/// The longest Java array that every JVM can allocate.
const MAX_LENGTH: i64 = i32::MAX as i64 - 8;

/// What the sinks of one call have received. They cannot fail, so the first refusal waits here.
#[derive(Default)]
pub(super) struct Sinks {
    partitions: Vec<Vec<u8>>,
    states: Vec<Vec<u8>>,
    refusal: Option<Fault>,
}

impl Sinks {
    pub fn as_context(&mut self) -> *mut c_void {
        std::ptr::from_mut(self).cast()
    }

    pub fn finish(mut self) -> Result<Partitions, Fault> {
        if let Some(fault) = self.refusal {
            return Err(fault);
        }
        if self.states.len() > 1 {
            refuse!(
                "`set_state` was called {} times, but a reader has one state",
                self.states.len()
            );
        }
        Ok(Partitions {
            state: self.states.pop().unwrap_or_default(),
            partitions: self.partitions,
        })
    }
}

/// # Safety
///
/// As for [`receive`].
pub(super) unsafe extern "C" fn add_partition(context: *mut c_void, data: *const u8, length: i64) {
    // SAFETY: the caller's promise.
    unsafe {
        receive("add_partition", context, data, length, |sinks| {
            &mut sinks.partitions
        })
    }
}

/// # Safety
///
/// As for [`receive`].
pub(super) unsafe extern "C" fn set_state(context: *mut c_void, data: *const u8, length: i64) {
    // SAFETY: the caller's promise.
    unsafe {
        receive("set_state", context, data, length, |sinks| {
            &mut sinks.states
        })
    }
}

/// # Safety
///
/// The interface contract: `context` is the [`Sinks`] of the call that is running on this thread,
/// and a non-NULL `data` has `length` bytes.
unsafe fn receive(
    sink: &str,
    context: *mut c_void,
    data: *const u8,
    length: i64,
    list: fn(&mut Sinks) -> &mut Vec<Vec<u8>>,
) {
    // SAFETY: the caller's promise. The host does not touch the sinks until the call returns.
    let Some(sinks) = (unsafe { context.cast::<Sinks>().as_mut() }) else {
        return;
    };
    let problem = match length {
        0 => return list(sinks).push(Vec::new()),
        1..=MAX_LENGTH if data.is_null() => format!("NULL data of length {length}"),
        1..=MAX_LENGTH => {
            // SAFETY: the caller's promise.
            let bytes = unsafe { std::slice::from_raw_parts(data, length as usize) };
            return list(sinks).push(bytes.to_vec());
        }
        _ => format!("the length {length}, outside 0 to {MAX_LENGTH}"),
    };
    sinks
        .refusal
        .get_or_insert_with(|| Fault::new(format!("`{sink}` was given {problem}")));
}
