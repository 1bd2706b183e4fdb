//! The sinks through which a library hands bytes to the host.

use std::ffi::c_void;

use crate::fault::{Fault, refuse};
use crate::interface::Partitions;

/// The longest Java array that every JVM can allocate.
const MAX_LENGTH: i64 = i32::MAX as i64 - 8;

/// What the sinks of one call have received. They cannot fail, so the first refusal waits here.
#[derive(Default)]
pub(super) struct Sinks {
    /// Partitions or keys, of which a call may give any number.
    items: Vec<Vec<u8>>,
    /// States, offsets or messages, of which a call may give one.
    values: Vec<Vec<u8>>,
    refusal: Option<(bool, String)>,
}

impl Sinks {
    pub fn as_context(&mut self) -> *mut c_void {
        std::ptr::from_mut(self).cast()
    }

    /// What [`set_value`] was given. `sink` is the name that the library knows it by.
    pub fn value(&mut self, sink: &str) -> Result<Option<Vec<u8>>, Fault> {
        if let Some((false, problem)) = &self.refusal {
            refuse!("`{sink}` was given {problem}");
        }
        if self.values.len() > 1 {
            refuse!(
                "`{sink}` was called {} times, but takes one value",
                self.values.len()
            );
        }
        Ok(self.values.pop())
    }

    /// The same for [`add_item`].
    pub fn items(self, sink: &str) -> Result<Vec<Vec<u8>>, Fault> {
        if let Some((true, problem)) = &self.refusal {
            refuse!("`{sink}` was given {problem}");
        }
        Ok(self.items)
    }

    /// The same for items that are text.
    pub fn texts(self, sink: &str) -> Result<Vec<String>, Fault> {
        let texts = self.items(sink)?.into_iter().map(String::from_utf8);
        (texts.collect::<Result<_, _>>())
            .map_err(|_| Fault::new(format!("`{sink}` was given text that is not UTF-8")))
    }

    pub fn into_partitions(mut self) -> Result<Partitions, Fault> {
        let state = self.value("set_state")?.unwrap_or_default();
        Ok(Partitions::new(state, self.items("add_partition")?))
    }
}

/// # Safety
///
/// As for [`receive`].
pub(super) unsafe extern "C" fn add_item(context: *mut c_void, data: *const u8, length: i64) {
    // SAFETY: the caller's promise.
    unsafe { receive(true, context, data, length) }
}

/// # Safety
///
/// As for [`receive`].
pub(super) unsafe extern "C" fn set_value(context: *mut c_void, data: *const u8, length: i64) {
    // SAFETY: the caller's promise.
    unsafe { receive(false, context, data, length) }
}

/// # Safety
///
/// The interface contract: `context` is the [`Sinks`] of the call that is running on this thread,
/// and a non-NULL `data` has `length` bytes.
unsafe fn receive(is_item: bool, context: *mut c_void, data: *const u8, length: i64) {
    // SAFETY: the caller's promise. The host does not touch the sinks until the call returns.
    let Some(sinks) = (unsafe { context.cast::<Sinks>().as_mut() }) else {
        return;
    };
    let list = if is_item {
        &mut sinks.items
    } else {
        &mut sinks.values
    };
    let problem = match length {
        0 => return list.push(Vec::new()),
        1..=MAX_LENGTH if data.is_null() => format!("NULL data of length {length}"),
        1..=MAX_LENGTH => {
            // SAFETY: the caller's promise.
            let bytes = unsafe { std::slice::from_raw_parts(data, length as usize) };
            return list.push(bytes.to_vec());
        }
        _ => format!("the length {length}, outside 0 to {MAX_LENGTH}"),
    };
    sinks.refusal.get_or_insert((is_item, problem));
}
