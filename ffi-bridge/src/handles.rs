//! The numbers by which Java names what lives in Rust.

use std::any::Any;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use dashmap::DashMap;

use crate::error::{Error, Result};

/// A handle is never a pointer and never used twice, so a stale, closed or mistyped one is an error
/// and not a crash. A call in progress keeps its object alive through a close.
#[derive(Default)]
pub struct Handles {
    last: AtomicI64,
    live: DashMap<i64, Arc<dyn Any + Send + Sync>>,
}

impl Handles {
    pub fn insert(&self, object: impl Any + Send + Sync) -> i64 {
        let handle = self.last.fetch_add(1, Ordering::Relaxed) + 1;
        self.live.insert(handle, Arc::new(object));
        handle
    }

    pub fn get<T: Any + Send + Sync>(&self, handle: i64) -> Result<Arc<T>> {
        let object = self.live.get(&handle).map(|object| object.clone());
        object
            .and_then(|object| object.downcast().ok())
            .ok_or_else(|| stale(handle))
    }

    /// For an object that takes one call at a time, through [`Self::with_exclusive`].
    pub fn insert_exclusive(&self, object: impl Any + Send) -> i64 {
        self.insert(Mutex::new(object))
    }

    pub fn with_exclusive<O: Any + Send, T>(
        &self,
        handle: i64,
        call: impl FnOnce(&mut O) -> Result<T>,
    ) -> Result<T> {
        let object = self.get::<Mutex<O>>(handle)?;
        // After a panic, the object must still be able to abort.
        call(&mut object.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn close(&self, handle: i64) -> Result<()> {
        self.live
            .remove(&handle)
            .map(drop)
            .ok_or_else(|| stale(handle))
    }
}

fn stale(handle: i64) -> Error {
    Error::Internal(format!("the handle {handle} is not open"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_or_mistyped_handle_is_an_error() {
        let handles = Handles::default();
        let first = handles.insert("first");
        assert!(handles.get::<u8>(first).is_err());
        let in_use = handles.get::<&str>(first).unwrap();
        handles.close(first).unwrap();
        assert_ne!(handles.insert("second"), first);
        assert!(handles.get::<&str>(first).is_err());
        assert!(handles.close(first).is_err());
        assert!(handles.close(0).is_err());
        assert_eq!(*in_use, "first");
    }
}
