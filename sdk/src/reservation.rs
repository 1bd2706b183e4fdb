//! Memory that a source tells the host about.

use crate::{Result, Task, ensure};

/// Bytes that count against a task's memory limit until they are given back, this is dropped, or
/// the task is done with its partition. It allocates nothing: grow it before you allocate.
///
/// The host counts the batches that a source returns. Reserve what else is large, such as buffers,
/// caches and the batches that a writer keeps. Hosts other than Ferrule grant everything.
///
/// ```
/// # use ferrule_sdk::prelude::*;
/// # let task = Task::new(0, 0);
/// let mut memory = Reservation::new(&task);
/// if !memory.try_grow(64 << 20) {
///     memory.grow(1 << 20)?;
/// }
/// let buffer = vec![0_u8; memory.bytes()];
/// # anyhow::Ok(())
/// ```
#[derive(Debug)]
pub struct Reservation {
    task: Task,
    bytes: usize,
}

impl Reservation {
    /// An empty one. Any thread may have it.
    pub fn new(task: &Task) -> Self {
        Self {
            task: task.clone(),
            bytes: 0,
        }
    }

    /// How much is reserved.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Reserves memory that the source cannot do without. Return the error: the host adds the
    /// limit to it, and the setting that raises it.
    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        ensure!(self.add(bytes, false), "cannot reserve {bytes} bytes");
        Ok(())
    }

    /// Reserves memory that the source can do without, and returns whether it may have it. The
    /// host keeps some back for those who cannot.
    #[must_use]
    pub fn try_grow(&mut self, bytes: usize) -> bool {
        self.add(bytes, true)
    }

    /// Gives back `bytes`, or all if it has fewer.
    pub fn shrink(&mut self, bytes: usize) {
        let bytes = bytes.min(self.bytes);
        self.bytes -= bytes;
        if bytes > 0 {
            self.task.release(bytes);
        }
    }

    /// Shrinks to `bytes`, or does as [`try_grow`](Self::try_grow).
    #[must_use]
    pub fn try_resize(&mut self, bytes: usize) -> bool {
        self.shrink(self.bytes.saturating_sub(bytes));
        self.try_grow(bytes - self.bytes)
    }

    fn add(&mut self, bytes: usize, is_optional: bool) -> bool {
        let Some(total) = self.bytes.checked_add(bytes) else {
            return false;
        };
        let is_granted = bytes == 0 || self.task.reserve(bytes, is_optional);
        if is_granted {
            self.bytes = total;
        }
        is_granted
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink(self.bytes);
    }
}
