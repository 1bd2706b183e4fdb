//! The file that a stream's rows come from, for Spark's `input_file_name` and its kin.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// Some bytes of a file.
#[derive(Debug, PartialEq, Eq)]
pub struct InputFile {
    /// Empty for rows that are from no file.
    pub uri: String,
    /// At least 0.
    pub start: i64,
    /// At least 0, or -1 if it is not known.
    pub length: i64,
}

/// Holds what a library has said until the thread that takes the next batch can tell Spark.
#[derive(Default)]
pub(crate) struct InputFileSlot {
    /// Spares most batches the lock.
    has_news: AtomicBool,
    was_used: AtomicBool,
    news: Mutex<Option<InputFile>>,
}

impl InputFileSlot {
    pub fn set(&self, uri: String, start: i64, length: i64) {
        let (start, length) = (start.max(0), length.max(-1));
        *self.news.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(InputFile { uri, start, length });
        self.was_used.store(true, Ordering::Relaxed);
        self.has_news.store(true, Ordering::Release);
    }

    /// The task may go on with rows of another source.
    pub fn end(&self) {
        if self.was_used.load(Ordering::Relaxed) {
            self.set(String::new(), 0, -1);
            self.was_used.store(false, Ordering::Relaxed);
        }
    }

    pub fn take(&self) -> Option<InputFile> {
        if !self.has_news.load(Ordering::Relaxed) || !self.has_news.swap(false, Ordering::Acquire) {
            return None;
        }
        let mut news = self.news.lock().unwrap_or_else(PoisonError::into_inner);
        news.take()
    }
}
