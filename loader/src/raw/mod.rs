//! Owners of Arrow's C structs: the only code that follows a pointer inside one.
//!
//! # What is trusted
//!
//! Counts and NULL pointers are checked here. Two things cannot be: that a non-NULL pointer is
//! live until its struct is released, and that a buffer is as long as its array's type and length
//! say. They are the producer's side of the Arrow C data interface, called *the Arrow contract* in
//! the comments of this module.

mod array;
mod export;
mod lender;
mod relay;
mod schema;
mod stream;

use std::ffi::{CStr, c_char};

pub use array::OwnedArray;
pub(crate) use array::{Array, ArrayNode, Layout};
pub(crate) use export::{Producer, export_stream};
pub(crate) use lender::Lender;
pub(crate) use schema::{OwnedSchema, SchemaNode};
pub(crate) use stream::OwnedStream;

use crate::fault::{Fault, refuse};
use crate::in_jvm;

/// What a library's callbacks need of the thread that calls them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Callbacks {
    Plain,
    /// They may use JNI, and so leave local references or a pending exception behind.
    Jni,
}

impl Callbacks {
    fn run<T>(self, callback: impl FnOnce() -> T) -> Result<T, Fault> {
        match self {
            Self::Plain => Ok(callback()),
            Self::Jni => in_jvm(|_| Ok(callback())),
        }
    }

    /// Calls `release` on its own struct, unless that is released already.
    ///
    /// # Safety
    ///
    /// `release` is the callback of `target`, and nothing uses the struct's contents afterwards.
    unsafe fn release<T>(self, release: Option<unsafe extern "C" fn(*mut T)>, target: &mut T) {
        let Some(release) = release else { return };
        // SAFETY: the caller's promise.
        if let Err(fault) = self.run(|| unsafe { release(target) }) {
            log::warn!("A native data source failed to release its data: {fault}");
        }
    }
}

/// Copies a message that a library owns.
///
/// # Safety
///
/// `text` is NULL or a NUL-terminated string.
pub(crate) unsafe fn copy_message(text: *const c_char) -> Option<String> {
    // SAFETY: not NULL, so NUL-terminated by the caller's promise.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?;
    Some(text.to_string_lossy().into_owned())
}

/// Borrows the children of a schema or an array.
///
/// # Safety
///
/// `list` and `count` come from one struct that is under the Arrow contract for `'a`.
unsafe fn children<'a, T>(list: *mut *mut T, count: i64) -> Result<Vec<&'a T>, Fault> {
    let Ok(count) = usize::try_from(count) else {
        refuse!("has {count} children");
    };
    if count > 0 && list.is_null() {
        refuse!("has {count} children, but its `children` pointer is NULL");
    }
    let child = |index| {
        // SAFETY: the list has `count` entries, each NULL or a live struct.
        let child = unsafe { list.add(index).read().as_ref() };
        child.ok_or_else(|| Fault::new(format!("has a NULL pointer as child {index}")))
    };
    (0..count).map(child).collect()
}
