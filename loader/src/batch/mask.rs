//! Which slots of an array count.

use arrow_buffer::bit_chunk_iterator::UnalignedBitChunk;
use arrow_buffer::bit_iterator::BitSliceIterator;
use arrow_buffer::bit_util;

/// A bitmap with at least one unset bit. `None` in its place stands for all slots.
#[derive(Clone, Copy)]
pub(super) struct Mask<'a> {
    pub bits: &'a [u8],
    pub unset: usize,
}

impl<'a> Mask<'a> {
    pub fn new(bits: &'a [u8], len: usize) -> Option<Self> {
        let unset = len - UnalignedBitChunk::new(bits, 0, len).count_ones();
        (unset > 0).then(|| Self {
            bits: &bits[..len.div_ceil(8)],
            unset,
        })
    }

    pub fn intersect(self, other: Mask<'_>) -> Vec<u8> {
        self.bits
            .iter()
            .zip(other.bits)
            .map(|(left, right)| left & right)
            .collect()
    }
}

pub(super) fn contains(mask: Option<Mask<'_>>, slot: usize) -> bool {
    mask.is_none_or(|mask| bit_util::get_bit(mask.bits, slot))
}

pub(super) fn unset(mask: Option<Mask<'_>>) -> usize {
    mask.map_or(0, |mask| mask.unset)
}

/// The bitmap of the elements that belong to a valid list, unless all up to the last offset do.
/// The offsets must have been checked.
pub(super) fn reachable_elements(offsets: &[[u8; 4]], valid: Option<Mask<'_>>) -> Option<Vec<u8>> {
    let lists = offsets.len().checked_sub(1)?;
    let offset = |list: usize| i32::from_ne_bytes(offsets[list]) as usize;
    let ranges = || {
        let runs = valid
            .into_iter()
            .flat_map(|mask| BitSliceIterator::new(mask.bits, 0, lists));
        runs.chain(valid.is_none().then_some((0, lists)))
            .map(|(start, end)| offset(start)..offset(end))
    };
    if ranges().map(|range| range.len()).sum::<usize>() == offset(lists) {
        return None;
    }
    let mut bits = vec![0; offset(lists).div_ceil(8)];
    ranges()
        .flatten()
        .for_each(|element| bit_util::set_bit(&mut bits, element));
    Some(bits)
}
