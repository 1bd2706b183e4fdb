//! An `ArrowArrayStream` that the host must release.

use std::ffi::c_int;
use std::sync::Arc;

use ferrule_abi::{ArrowArray, ArrowArrayStream};

use super::{Callbacks, OwnedArray, OwnedSchema, copy_message};
use crate::fault::{Fault, refuse};
use crate::task::Task;

/// A stream for a library to fill. Released on drop.
pub(crate) struct OwnedStream {
    /// Boxed, so that a library finds the stream at the address where it filled it.
    raw: Box<ArrowArrayStream>,
    callbacks: Callbacks,
    /// The library may use the task's context until the stream is released.
    task: Arc<Task>,
}

// SAFETY: a stream's callbacks may change thread as long as they never overlap, which `&mut self`
// ensures. `Callbacks` attaches the thread where needed.
unsafe impl Send for OwnedStream {}

impl OwnedStream {
    pub(crate) fn empty(callbacks: Callbacks, task: &Arc<Task>) -> Self {
        Self {
            raw: Box::default(),
            callbacks,
            task: task.clone(),
        }
    }

    /// Whoever writes through this pointer takes on the Arrow contract.
    pub(crate) fn as_mut_ptr(&mut self) -> *mut ArrowArrayStream {
        &raw mut *self.raw
    }

    pub(crate) fn schema(&mut self) -> Result<OwnedSchema, Fault> {
        let mut schema = OwnedSchema::empty(self.callbacks);
        self.call("get_schema", self.raw.get_schema, schema.as_mut_ptr())?;
        Ok(schema)
    }

    /// `None` only for the library's explicit end marker.
    pub(crate) fn next(&mut self) -> Result<Option<OwnedArray>, Fault> {
        let mut array = OwnedArray {
            raw: ArrowArray::default(),
            callbacks: self.callbacks,
        };
        self.call("get_next", self.raw.get_next, &raw mut array.raw)?;
        Ok(array.raw.release.is_some().then_some(array))
    }

    /// Refuses a stream that the library has not filled in, or only in part.
    pub(crate) fn require_callbacks(&self) -> Result<(), Fault> {
        let present = [
            ("release", self.raw.release.is_some()),
            ("get_schema", self.raw.get_schema.is_some()),
            ("get_next", self.raw.get_next.is_some()),
            ("get_last_error", self.raw.get_last_error.is_some()),
        ];
        match present.iter().find(|(_, present)| !present) {
            Some((missing, _)) => refuse!("`read` gave a stream whose `{missing}` is NULL"),
            None => Ok(()),
        }
    }

    fn call<T>(
        &mut self,
        name: &str,
        callback: Option<unsafe extern "C" fn(*mut ArrowArrayStream, *mut T) -> c_int>,
        out: *mut T,
    ) -> Result<(), Fault> {
        self.require_callbacks()?;
        let (Some(callback), Some(get_last_error)) = (callback, self.raw.get_last_error) else {
            refuse!("`read` gave a stream whose `{name}` is NULL");
        };
        let stream = self.as_mut_ptr();
        // SAFETY: the callback of an unreleased stream, with a zeroed output that the caller owns.
        let status = self.callbacks.run(|| unsafe { callback(stream, out) })?;
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the stream has just failed, and the text is copied before any other call on it.
        let description = self
            .callbacks
            .run(|| unsafe { copy_message(get_last_error(stream)) })?;
        Err(Fault::status(name, status, description))
    }
}

impl Drop for OwnedStream {
    fn drop(&mut self) {
        // SAFETY: the stream's own callback. Its arrays do not depend on it.
        unsafe { self.callbacks.release(self.raw.release, &mut self.raw) };
        self.task.account.end_reservations();
    }
}
