//! Finds values in Spark's `UnsafeRow` format.
//!
//! A row, or a struct in one, is a bitmap of nulls in 8-byte words, an 8-byte slot for each field,
//! and then the values of variable length. An array starts with its length, and has slots as narrow
//! as its elements. The slot of a variable-length value holds its size, and its offset from the
//! start of the row, struct or array.

use std::hint::select_unpredictable;
use std::ops::Range;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer};

/// Where a null struct starts: beyond any page, so that all its fields read as zero.
pub(super) const ABSENT: u32 = u32::MAX;

const WORD: usize = 8;

/// Rows, back to back.
#[derive(Clone, Copy)]
pub(super) struct Page<'a>(pub &'a [u8]);

impl Page<'_> {
    pub fn read<const N: usize>(self, at: usize) -> [u8; N] {
        self.0
            .get(at..at + N)
            .and_then(|bytes| bytes.try_into().ok())
            .unwrap_or([0; N])
    }

    pub fn word(self, at: usize) -> u64 {
        u64::from_ne_bytes(self.read(at))
    }
}

/// The bytes before a row's values of variable length.
pub(super) fn fixed_size(fields: usize) -> usize {
    bitmap_size(fields) + fields * WORD
}

fn bitmap_size(count: usize) -> usize {
    count.div_ceil(64) * WORD
}

/// Some values of one column.
pub(super) struct Cells<'a> {
    pub page: Page<'a>,
    /// Where the row, struct or array of each starts.
    containers: &'a [u32],
    /// Where each slot is, less `shift`.
    slots: &'a [u32],
    shift: usize,
    /// Also those beneath a null struct.
    pub nulls: Option<NullBuffer>,
    /// Whether any is null by its own bit.
    pub has_own_nulls: bool,
}

impl<'a> Cells<'a> {
    /// Each field of the rows or structs at `starts`, of which `absent` marks the null ones.
    pub fn of_fields(
        page: Page<'a>,
        starts: &'a [u32],
        absent: Option<&'a NullBuffer>,
        fields: usize,
    ) -> impl Iterator<Item = Self> {
        // One byte of the bitmap from each row, and the bits that any of them has.
        let (mut bytes, mut any) = (Vec::new(), 0);
        (0..fields).map(move |field| {
            let bit = field % 8;
            if bit == 0 {
                bytes.clear();
                bytes.extend(
                    starts
                        .iter()
                        .map(|&start| page.read::<1>(start as usize + field / 8)[0]),
                );
                bytes.resize(starts.len().next_multiple_of(8), 0);
                any = bytes.iter().fold(0, |any, byte| any | byte);
            }
            let own = (any >> bit & 1 == 1).then(|| {
                let is_valid = bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&rows| !gather_bit(rows, bit));
                NullBuffer::new(BooleanBuffer::new(
                    Vec::from_iter(is_valid).into(),
                    0,
                    starts.len(),
                ))
            });
            Self {
                page,
                containers: starts,
                slots: starts,
                shift: bitmap_size(fields) + field * WORD,
                has_own_nulls: own.is_some(),
                nulls: NullBuffer::union(own.as_ref(), absent),
            }
        })
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The first bytes of each slot, which may be anything for a null.
    pub fn fixed<const N: usize>(&self) -> impl ExactSizeIterator<Item = [u8; N]> {
        let (page, shift) = (self.page, self.shift);
        self.slots
            .iter()
            .map(move |&slot| page.read(slot as usize + shift))
    }

    /// Where each value of variable length is. That of a null is empty, and no branch finds it.
    pub fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        let slots = self
            .fixed()
            .map(u64::from_ne_bytes)
            .zip(self.containers)
            .enumerate();
        // Every bitmap here starts at its first bit.
        let validity = self.nulls.as_ref().map_or(&[][..], NullBuffer::validity);
        slots.map(move |(index, (slot, &container))| {
            let start = container as usize + (slot >> 32) as usize;
            let is_valid = validity
                .get(index / 8)
                .is_none_or(|bits| bits >> (index % 8) & 1 == 1);
            select_unpredictable(is_valid, start..start + slot as u32 as usize, 0..0)
        })
    }

    /// Where each value starts, of a type whose values are never empty. `None` for a null.
    pub fn starts(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.spans()
            .map(|span| (!span.is_empty()).then_some(span.start))
    }
}

/// The same bit of eight bytes, as one byte.
pub(super) fn gather_bit(bytes: [u8; 8], bit: usize) -> u8 {
    let lowest_bits = u64::from_le_bytes(bytes) >> bit & 0x0101_0101_0101_0101;
    // Each term of the factor moves one byte's bit to its place in the top byte.
    (lowest_bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Gathers the elements of many arrays.
pub(super) struct Elements<'a> {
    page: Page<'a>,
    slot_size: usize,
    containers: Vec<u32>,
    slots: Vec<u32>,
    is_null: BooleanBufferBuilder,
}

impl<'a> Elements<'a> {
    pub fn new(page: Page<'a>, slot_size: usize) -> Self {
        Self {
            page,
            slot_size,
            containers: Vec::new(),
            slots: Vec::new(),
            is_null: BooleanBufferBuilder::new(0),
        }
    }

    /// Adds the array at `start`, and returns its length.
    pub fn push(&mut self, start: usize) -> usize {
        let count = self.page.word(start) as u32 as usize;
        let (bitmap, slots) = self.page.0[start + WORD..].split_at(bitmap_size(count));
        assert!(
            count * self.slot_size <= slots.len(),
            "an array is longer than its row"
        );
        let first = start + WORD + bitmap.len();
        self.is_null.append_packed_range(0..count, bitmap);
        self.containers
            .extend(std::iter::repeat_n(start as u32, count));
        self.slots
            .extend((0..count).map(|index| (first + index * self.slot_size) as u32));
        count
    }

    pub fn cells(&mut self) -> Cells<'_> {
        let nulls =
            Some(NullBuffer::new(!&self.is_null.finish())).filter(|nulls| nulls.null_count() > 0);
        Cells {
            page: self.page,
            containers: &self.containers,
            slots: &self.slots,
            shift: 0,
            has_own_nulls: nulls.is_some(),
            nulls,
        }
    }
}
