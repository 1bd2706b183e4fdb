//! The values of a string or binary column.

use std::ops::Range;

use arrow_buffer::Buffer;

use super::buffer::{Offsets, Reused};
use super::page::Page;

/// The bytes of a vector register, and so of a short string.
const SHORT: usize = 16;
/// How far the bytes grow at a time.
const SPARE: usize = 4096;

#[derive(Default)]
pub(super) struct Strings {
    offsets: Offsets,
    /// Longer than `size`, so that most copies need not grow it.
    data: Reused<u8>,
    size: usize,
}

impl Strings {
    pub fn extend(&mut self, page: Page<'_>, spans: impl Iterator<Item = Range<usize>>) {
        self.extend_from_starts(spans.map(|span| (&page.0[span.start..], span.len())));
    }

    /// Takes the bytes that start with each value, and its length.
    pub fn extend_from_starts<'a>(&mut self, values: impl Iterator<Item = (&'a [u8], usize)>) {
        let data = self.data.uncleared();
        self.size = self
            .offsets
            .extend_from_ends(values, |at, (source, length)| {
                let end = at + length;
                match (source.first_chunk::<SHORT>(), data.get_mut(at..at + SHORT)) {
                    // A copy of fixed size is one instruction, and any other is a call.
                    (Some(chunk), Some(target)) if length <= SHORT => target.copy_from_slice(chunk),
                    _ => {
                        if data.len() < end + SHORT {
                            data.resize(end + SPARE, 0);
                        }
                        data[at..end].copy_from_slice(&source[..length]);
                    }
                }
                end
            });
    }

    /// Whether each of the last `count` values is text.
    pub fn ends_in_utf8(&self, count: usize) -> bool {
        let starts = self.offsets.last(count);
        (starts.first()).is_none_or(|&first| is_utf8(&self.data[first as usize..self.size], starts))
    }

    /// The bytes of all values.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The offsets and the bytes. This is then empty.
    pub fn lend(&mut self) -> Vec<Buffer> {
        let size = std::mem::take(&mut self.size);
        vec![
            self.offsets.lend(),
            self.data.lend().slice_with_length(0, size),
        ]
    }
}

/// Whether each of the values at `starts` is text. `bytes` are those from the first start on.
pub(super) fn is_utf8(bytes: &[u8], starts: &[i32]) -> bool {
    let has_boundaries = |text: &str| {
        (starts.iter()).all(|start| text.is_char_boundary((start - starts[0]) as usize))
    };
    bytes.is_ascii() || simdutf8::basic::from_utf8(bytes).is_ok_and(has_boundaries)
}
