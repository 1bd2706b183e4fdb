//! A batch as an `ArrowArray` in which every offset is 0.
//!
//! The export in arrow-rs keeps the offset of a boolean slice, allocates several times for each
//! column, and aborts if a buffer's owner panics when dropped. This one points into the batch from
//! a few flat [`Tables`].

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use ferrule_abi::ArrowArray;

use super::guard::drop_guarded;
use crate::Result;
use crate::conform::Output;
use crate::layout::{Node, Tables};

/// Exports the requested columns of `batch` as a struct array.
pub(super) fn export(batch: Output) -> Result<ArrowArray> {
    let columns = batch.positions.iter().map(|&at| &*batch.columns[at]);
    let (root, tables) = Tables::of(columns, batch.rows)?;
    let Tables {
        nodes,
        buffers,
        made,
        ..
    } = tables;

    let mut arrays = Vec::<ArrowArray>::new();
    arrays.resize_with(nodes.len(), ArrowArray::default);
    let first = arrays.as_mut_ptr();
    let owner = Arc::new(Owner {
        children: (0..nodes.len()).map(|i| first.wrapping_add(i)).collect(),
        buffers,
        _arrays: arrays,
        _made: made,
        _columns: batch.columns,
    });
    for (node, &slot) in nodes.iter().zip(&owner.children) {
        // SAFETY: the slot is in `_arrays`, which is reached only through these pointers.
        unsafe { slot.write(node.link(&owner)) };
    }
    Ok(root.link(&owner))
}

/// All that the arrays of one batch point at. Each array has a share of it, because a consumer
/// may move a child out and keep it after releasing the parent.
struct Owner {
    children: Vec<*mut ArrowArray>,
    buffers: Vec<*const c_void>,
    _arrays: Vec<ArrowArray>,
    _made: Vec<Buffer>,
    _columns: Vec<ArrayRef>,
}

// SAFETY: the pointers lead into the owner's own fields, which any thread may drop.
unsafe impl Send for Owner {}
// SAFETY: once the batch is exported, a share is used only to drop it.
unsafe impl Sync for Owner {}

impl Node {
    fn link(&self, owner: &Arc<Owner>) -> ArrowArray {
        ArrowArray {
            length: self.length as i64,
            null_count: self.null_count as i64,
            offset: 0,
            n_buffers: self.buffers.len() as i64,
            n_children: self.children.len() as i64,
            buffers: owner.buffers[self.buffers.clone()].as_ptr().cast_mut(),
            children: owner.children[self.children.clone()].as_ptr().cast_mut(),
            dictionary: ptr::null_mut(),
            release: Some(release),
            private_data: Arc::into_raw(owner.clone()).cast_mut().cast(),
        }
    }
}

unsafe extern "C" fn release(array: *mut ArrowArray) {
    // SAFETY: `Node::link` made the array, and its share keeps the tables alive until it is
    // dropped below. A child that was moved out has no `release`.
    let share = unsafe {
        let array = array.replace(ArrowArray::default());
        for index in 0..array.n_children as usize {
            let child = *array.children.add(index);
            if let Some(release) = (*child).release {
                release(child);
            }
        }
        Arc::from_raw(array.private_data.cast::<Owner>())
    };
    drop_guarded(share);
}
