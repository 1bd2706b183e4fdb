//! Arrow buffers over memory that a shared owner keeps alive.

use std::panic::AssertUnwindSafe;
use std::ptr::NonNull;
use std::sync::Arc;

use arrow_buffer::Buffer;
use arrow_buffer::alloc::Allocation;
use arrow_data::{ArrayData, ArrayDataBuilder};

use crate::{Batch, Fault};

/// Makes buffers that each hold a reference to one batch.
pub(crate) struct Lender(Arc<dyn Allocation>);

impl Lender {
    pub(crate) fn new(batch: Arc<Batch>) -> Self {
        // A batch never changes, so a panic cannot leave it half changed.
        Self(Arc::new(AssertUnwindSafe(batch)))
    }

    /// `bytes` must be borrowed from this lender's batch.
    pub(crate) fn lend(&self, bytes: &[u8]) -> Buffer {
        if bytes.is_empty() {
            return Buffer::default();
        }
        let start = NonNull::from(bytes).cast();
        // SAFETY: a batch neither moves nor changes its buffers, and the new one keeps it alive.
        unsafe { Buffer::from_custom_allocation(start, bytes.len(), self.0.clone()) }
    }

    /// Finishes an array of a checked batch without reading its values again. Only a buffer that
    /// is not aligned for its type is copied.
    pub(crate) fn build(array: ArrayDataBuilder) -> Result<ArrayData, Fault> {
        // SAFETY: the batch's checks cover lengths and offsets. They do not cover UTF-8, which
        // `SharedBatch::column` leaves to whoever reads the bytes as text.
        Ok(unsafe { array.align_buffers(true).skip_validation(true) }.build()?)
    }
}
