//! A column that arrives whole, from a library's batch or from one of Spark's readers.
//!
//! Buffers are bytes, because neither origin promises that they are aligned.

use std::ops::Range;

use arrow_data::MAX_INLINE_VIEW_LEN;

/// The values of one column, where its producer has put them.
pub(crate) struct Vector<'a> {
    /// The slots that may be read.
    pub len: usize,
    pub nulls: Nulls<'a>,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Nulls<'a> {
    None,
    All,
    /// Arrow's bitmap, in which a null is 0.
    Bits(&'a [u8]),
    /// A byte for each slot, in which a null is 1.
    Bytes(&'a [u8]),
}

pub(crate) enum Content<'a> {
    /// Of any type, since all is null.
    Nothing,
    Bits(&'a [u8]),
    /// Integers, or the bits of floats, of this many bytes. A column may be wider or narrower.
    Numbers(&'a [u8], usize),
    /// Also for a column of floats.
    Doubles(&'a [u8]),
    Bytes(Spans<'a>, &'a [u8]),
    /// The views, and their data buffers.
    Views(&'a [[u8; 16]], Vec<&'a [u8]>),
    /// Over an array's elements, or over a map's keys and values.
    Lists(Spans<'a>, Vec<Vector<'a>>),
    Fields(Vec<Vector<'a>>),
    /// Each slot has the first value of this.
    Repeated(Box<Vector<'a>>),
    /// Each slot has the position of its value in this.
    Dictionary(&'a [[u8; 4]], Box<Vector<'a>>),
}

/// Where each value of variable length is.
#[derive(Clone, Copy)]
pub(crate) enum Spans<'a> {
    Offsets32(&'a [[u8; 4]]),
    Offsets64(&'a [[u8; 8]]),
    /// The starts and the lengths.
    Pairs32(&'a [[u8; 4]], &'a [[u8; 4]]),
    Pairs64(&'a [[u8; 8]], &'a [[u8; 8]]),
    /// Only the lengths: each starts at 0.
    Views(&'a [[u8; 16]]),
}

impl Vector<'_> {
    /// A column that a file does not have.
    pub const MISSING: Self = Self {
        len: usize::MAX,
        nulls: Nulls::All,
        content: Content::Nothing,
    };
}

impl Spans<'_> {
    /// May be anything for a null.
    #[inline(always)]
    pub fn get(self, slot: usize) -> Range<usize> {
        let narrow = |items, at| u32::from_ne_bytes(item(items, at)) as usize;
        let wide = |items, at| u64::from_ne_bytes(item(items, at)) as usize;
        let pair = |start: usize, length| start..start.saturating_add(length);
        match self {
            Self::Offsets32(offsets) => narrow(offsets, slot)..narrow(offsets, slot + 1),
            Self::Offsets64(offsets) => wide(offsets, slot)..wide(offsets, slot + 1),
            Self::Pairs32(starts, lengths) => pair(narrow(starts, slot), narrow(lengths, slot)),
            Self::Pairs64(starts, lengths) => pair(wide(starts, slot), wide(lengths, slot)),
            Self::Views(views) => 0..narrow(views.as_flattened().as_chunks().0, 4 * slot),
        }
    }
}

/// Zeros past the end, which is where the slot of a null may be.
#[inline(always)]
pub(super) fn item<const N: usize>(items: &[[u8; N]], at: usize) -> [u8; N] {
    items.get(at).copied().unwrap_or([0; N])
}

/// The bytes from where a checked view's value starts to the end of its buffer.
#[inline(always)]
pub(super) fn view_tail<'a>(
    views: &'a [[u8; 16]],
    slot: usize,
    length: usize,
    buffers: &[&'a [u8]],
) -> &'a [u8] {
    if length <= MAX_INLINE_VIEW_LEN as usize {
        let inline = views.as_flattened().get(16 * slot + 4..);
        return inline.unwrap_or_default();
    }
    let word = |index: usize| u32::from_ne_bytes(views[slot].as_chunks().0[index]) as usize;
    &buffers[word(2)][word(3)..]
}
