//! An `ArrowArray` that the host must release, and its buffers as slices.

use std::ffi::c_void;

use arrow_data::ffi::FFI_ArrowArray;
use ferrule_abi::ArrowArray;

use super::Callbacks;
use crate::fault::{Fault, refuse};

/// An array for a library, or an unchecked one from it. Released on drop.
#[derive(Debug)]
pub struct OwnedArray {
    pub(super) raw: ArrowArray,
    pub(super) callbacks: Callbacks,
}

// SAFETY: Arrow lets any thread read and release an array. `Callbacks` attaches it where needed.
unsafe impl Send for OwnedArray {}

// SAFETY: a shared array is only read, and Arrow forbids its producer to change it.
unsafe impl Sync for OwnedArray {}

impl OwnedArray {
    /// For a library, which may move the array out.
    pub(crate) fn as_mut_ptr(&mut self) -> *mut ArrowArray {
        &raw mut self.raw
    }

    pub(crate) fn root(&self) -> ArrayNode<'_> {
        ArrayNode(&self.raw)
    }
}

impl From<FFI_ArrowArray> for OwnedArray {
    fn from(array: FFI_ArrowArray) -> Self {
        // SAFETY: both types are Arrow's `struct ArrowArray`, which may be moved. Ownership passes to `Self`.
        let raw = unsafe { std::mem::transmute::<FFI_ArrowArray, ArrowArray>(array) };
        Self {
            raw,
            callbacks: Callbacks::Plain,
        }
    }
}

impl Drop for OwnedArray {
    fn drop(&mut self) {
        // SAFETY: the array's own callback, and every `ArrayNode` has ended its borrow.
        unsafe { self.callbacks.release(self.raw.release, &mut self.raw) };
    }
}

/// The buffers and children that a type has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Layout {
    Null,
    Bits,
    /// Values of this many bytes.
    Fixed(usize),
    /// Offsets of this many bytes, into one data buffer.
    Bytes(usize),
    Views,
    List,
    /// This many fields.
    Struct(usize),
}

/// One array of an [`OwnedArray`], not yet examined.
#[derive(Clone, Copy)]
pub(crate) struct ArrayNode<'a>(&'a ArrowArray);

/// An array whose structure fits its layout. An empty one has no buffers.
#[derive(Default)]
pub(crate) struct Array<'a> {
    pub len: usize,
    /// The producer's count; `None` if it did not count.
    pub null_count: Option<usize>,
    pub validity: Option<&'a [u8]>,
    /// The bits, values, offsets or views.
    pub values: &'a [u8],
    /// The address of the data buffer, or for views that of the list of data buffers.
    pub data: usize,
    /// For views, the data buffers.
    pub view_buffers: Vec<&'a [u8]>,
    pub children: Vec<ArrayNode<'a>>,
}

impl<'a> Array<'a> {
    /// The data buffer of a [`Layout::Bytes`] array up to one of its offsets, once those are checked.
    pub(crate) fn data_up_to(&self, offset: usize) -> &'a [u8] {
        if self.data == 0 {
            return &[];
        }
        // SAFETY: by the Arrow contract the data buffer reaches each of the array's offsets.
        unsafe { std::slice::from_raw_parts(self.data as *const u8, offset) }
    }
}

impl<'a> ArrayNode<'a> {
    /// Checks the array's own fields against the layout that the stream's schema gives it.
    pub(crate) fn open(self, layout: Layout) -> Result<Array<'a>, Fault> {
        let raw = self.0;
        let &ArrowArray {
            length,
            null_count,
            offset,
            n_buffers,
            n_children,
            ..
        } = raw;
        if offset != 0 {
            refuse!(
                "is a slice with offset {offset}; the library must export arrays with offset 0"
            );
        }
        if !(0..=i64::from(i32::MAX)).contains(&length) {
            refuse!("has the length {length}, outside 0 to {}", i32::MAX);
        }
        if null_count < -1 {
            refuse!("has the null count {null_count}");
        }
        if n_buffers > 0 && raw.buffers.is_null() {
            refuse!("has {n_buffers} buffers, but its `buffers` pointer is NULL");
        }
        let expected = match layout {
            Layout::List => 1,
            Layout::Struct(fields) => fields as i64,
            _ => 0,
        };
        if n_children != expected {
            refuse!("has {n_children} children where its type has {expected}");
        }
        // SAFETY: both come from an array that stays unreleased for `'a`.
        let children = unsafe { super::children(raw.children, n_children) }?;
        let mut array = Array {
            len: length as usize,
            null_count: usize::try_from(null_count).ok(),
            children: children.into_iter().map(ArrayNode).collect(),
            ..Array::default()
        };
        if array.len > 0 {
            self.borrow_buffers(layout, &mut array)?;
        }
        Ok(array)
    }

    fn borrow_buffers(self, layout: Layout, array: &mut Array<'a>) -> Result<(), Fault> {
        let (len, count) = (array.len, self.0.n_buffers);
        let (expected, values_size) = match layout {
            Layout::Null => return Ok(()),
            Layout::Struct(_) => (1, 0),
            Layout::Bits => (2, len.div_ceil(8)),
            Layout::Fixed(width) => (2, len * width),
            Layout::List => (2, (len + 1) * 4),
            Layout::Bytes(width) => (3, (len + 1) * width),
            Layout::Views => (count.max(3), len * 16),
        };
        if count != expected {
            refuse!("has {count} buffers where its type has {expected}");
        }
        // SAFETY: not NULL, as `open` checked, and so `n_buffers` long by the Arrow contract.
        let buffers: &'a [*const c_void] =
            unsafe { std::slice::from_raw_parts(self.0.buffers, count as usize) };
        let borrow = |index: usize, size: usize| -> Option<&'a [u8]> {
            let start = buffers[index].cast::<u8>();
            // SAFETY: every caller below passes the size that the Arrow contract gives this
            // buffer. Bytes need no alignment.
            (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, size) })
        };
        let require = |index: usize, size: usize| match size {
            0 => Ok(&[][..]),
            _ => borrow(index, size)
                .ok_or_else(|| Fault::new(format!("is not empty, but its buffer {index} is NULL"))),
        };

        array.validity = borrow(0, len.div_ceil(8));
        if array.validity.is_none() && self.0.null_count != 0 {
            refuse!(
                "has the null count {}, but no validity buffer",
                self.0.null_count
            );
        }
        array.values = require(1, values_size)?;
        match layout {
            Layout::Bytes(_) => array.data = buffers[2] as usize,
            Layout::Views => {
                let data = &buffers[2..buffers.len() - 1];
                let sizes = require(buffers.len() - 1, data.len() * 8)?.as_chunks().0;
                let buffer = |(index, size): (usize, &[u8; 8])| {
                    let size = usize::try_from(i64::from_ne_bytes(*size)).unwrap_or(0);
                    borrow(2 + index, size).unwrap_or_default()
                };
                array.data = data.as_ptr() as usize;
                array.view_buffers = sizes.iter().enumerate().map(buffer).collect();
            }
            _ => {}
        }
        Ok(())
    }
}
