//! A batch as an `ArrowArray` in which every offset is 0.
//!
//! The export in arrow-rs keeps the offset of a boolean slice, allocates several times for each
//! column, and aborts if a buffer's owner panics when dropped. This one points into the batch from
//! a few flat [`Tables`].

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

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
    let pointer = Box::into_raw(Box::new(Owner {
        shares: AtomicUsize::new(1 + nodes.len()),
        children: (0..nodes.len()).map(|i| first.wrapping_add(i)).collect(),
        buffers,
        _arrays: arrays,
        _made: made,
        _columns: batch.columns,
    }));
    // SAFETY: no array exists yet that could be released.
    let owner = unsafe { &*pointer };
    let link = |node: &Node| ArrowArray {
        length: node.length as i64,
        null_count: node.null_count as i64,
        offset: 0,
        n_buffers: node.buffers.len() as i64,
        n_children: node.children.len() as i64,
        buffers: owner.buffers[node.buffers.clone()].as_ptr().cast_mut(),
        children: owner.children[node.children.clone()].as_ptr().cast_mut(),
        dictionary: ptr::null_mut(),
        release: Some(release),
        private_data: pointer.cast(),
    };
    for (node, &slot) in nodes.iter().zip(&owner.children) {
        // SAFETY: the slot is in `_arrays`, which is reached only through these pointers.
        unsafe { slot.write(link(node)) };
    }
    Ok(link(&root))
}

/// All that the arrays of one batch point at. Whichever thread releases the last of them drops it.
struct Owner {
    /// One for each array, because a consumer may move a child out and keep it after releasing the
    /// parent. Not an `Arc`, which would cost two atomic operations for each column of each batch.
    shares: AtomicUsize,
    children: Vec<*mut ArrowArray>,
    buffers: Vec<*const c_void>,
    _arrays: Vec<ArrowArray>,
    _made: Vec<Buffer>,
    _columns: Vec<ArrayRef>,
}

unsafe extern "C" fn release(array: *mut ArrowArray) {
    // SAFETY: `export` made the array, whose share keeps the owner alive until it is given up here.
    unsafe {
        let owner = (*array).private_data.cast::<Owner>();
        let count = clear(array);
        if (*owner).shares.fetch_sub(count, Ordering::AcqRel) == count {
            drop_guarded(Box::from_raw(owner));
        }
    }
}

/// Marks an array and all that it still holds as released, and counts them.
unsafe fn clear(array: *mut ArrowArray) -> usize {
    // SAFETY: the array is live, and so are its owner's tables.
    unsafe {
        let array = array.replace(ArrowArray::default());
        let children = (0..array.n_children as usize).map(|index| *array.children.add(index));
        // A child that was moved out has no `release`.
        let held = children.filter(|&child| (*child).release.is_some());
        1 + held.map(|child| clear(child)).sum::<usize>()
    }
}
