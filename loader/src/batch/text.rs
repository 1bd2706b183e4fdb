//! Keeps Spark's string functions inside the buffers.
//!
//! Strings are not validated, which would read bytes that many queries never touch. But `substring`
//! and others believe a character's first byte, and so read past a string that ends inside one.
//! That leaves a buffer only at its end, so the strings are examined only if such an end is cut.

use super::mask::{self, Mask};
use super::values::INLINE_VIEW_BYTES;
use crate::fault::{Fault, refuse};

/// Takes checked offsets, and the data up to the last of them.
pub(super) fn check_strings<const N: usize>(
    offsets: &[[u8; N]],
    decode: impl Fn([u8; N]) -> usize,
    data: &[u8],
    valid: Option<Mask<'_>>,
) -> Result<(), Fault> {
    if !is_cut(data) {
        return Ok(());
    }
    check_each(offsets.len() - 1, valid, |slot| {
        &data[decode(offsets[slot])..decode(offsets[slot + 1])]
    })
}

/// Takes checked views. The last may hold its string at the very end of the views' own buffer.
pub(super) fn check_string_views(
    views: &[[u8; 16]],
    buffers: &[&[u8]],
    valid: Option<Mask<'_>>,
) -> Result<(), Fault> {
    if !is_cut(views.as_flattened()) && !buffers.iter().copied().any(is_cut) {
        return Ok(());
    }
    check_each(views.len(), valid, |slot| viewed(&views[slot], buffers))
}

/// The bytes of a checked view.
pub(super) fn viewed<'a>(view: &'a [u8; 16], buffers: &[&'a [u8]]) -> &'a [u8] {
    let word = |index: usize| u32::from_ne_bytes(view.as_chunks().0[index]) as usize;
    let start = if word(0) <= INLINE_VIEW_BYTES as usize {
        &view[4..]
    } else {
        &buffers[word(2)][word(3)..]
    };
    &start[..word(0)]
}

fn check_each<'a>(
    slots: usize,
    valid: Option<Mask<'_>>,
    string: impl Fn(usize) -> &'a [u8],
) -> Result<(), Fault> {
    match (0..slots).find(|&slot| mask::contains(valid, slot) && is_cut(string(slot))) {
        Some(slot) => {
            refuse!("has a string in slot {slot} that is not UTF-8: it ends inside a character")
        }
        None => Ok(()),
    }
}

/// A first byte has as many leading ones as its character has bytes.
fn is_cut(bytes: &[u8]) -> bool {
    let mut from_the_end = bytes.iter().rev().zip(1..=3);
    from_the_end.any(|(byte, bytes_left)| (bytes_left + 1..=4).contains(&byte.leading_ones()))
}
