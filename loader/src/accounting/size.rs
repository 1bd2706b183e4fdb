//! The bytes of a batch. Arrow's C structs do not say what was allocated, only what is used.

use arrow_data::ArrayData;

use crate::batch::INLINE_VIEW_BYTES;
use crate::raw::{Array, Layout};

/// Of one array without its children, once its first `slots` values have passed the checks.
pub(crate) fn checked_bytes(array: &Array<'_>, layout: Layout, slots: usize) -> usize {
    let data = match layout {
        _ if slots == 0 => 0,
        Layout::Bytes(4) => span(array.values, slots, |it| i32::from_ne_bytes(it).into()),
        Layout::Bytes(_) => span(array.values, slots, i64::from_ne_bytes),
        Layout::Views => viewed_bytes(array),
        _ => 0,
    };
    array.validity.map_or(0, <[u8]>::len) + array.values.len() + data
}

fn span<const N: usize>(offsets: &[u8], slots: usize, decode: fn([u8; N]) -> i64) -> usize {
    let offsets = offsets.as_chunks().0;
    (decode(offsets[slots]) - decode(offsets[0])) as usize
}

/// Many batches may view one buffer, such as a page of a file, so each counts only its own part.
fn viewed_bytes(array: &Array<'_>) -> usize {
    let whole: usize = array.view_buffers.iter().map(|buffer| buffer.len()).sum();
    if whole == 0 {
        return 0;
    }
    let outside = |&[a, b, c, d, ..]: &[u8; 16]| match u32::from_ne_bytes([a, b, c, d]) {
        ..=INLINE_VIEW_BYTES => 0,
        length => length as usize,
    };
    whole.min(array.values.as_chunks().0.iter().map(outside).sum())
}

/// Of an array that the host has built, with its children.
pub(crate) fn data_bytes(data: &ArrayData) -> usize {
    let buffers = data.buffers().iter().map(|buffer| buffer.len());
    let children = data.child_data().iter().map(data_bytes);
    data.nulls().map_or(0, |nulls| nulls.buffer().len()) + buffers.chain(children).sum::<usize>()
}
