//! Passes a library's buffers on to a sink, where they are valid Arrow of the write's type.

use std::ops::Range;

use arrow_buffer::Buffer;

use super::{Column, OFFSET_SIZE, Values};
use crate::rows::MAX_SIZE;
use crate::rows::selection::{Selection, Slots};
use crate::rows::strings::is_utf8;
use crate::rows::vector::{Content, Spans};

/// Turns bytes of a batch into a buffer that keeps the batch alive.
pub(crate) type Share<'a> = &'a dyn Fn(&[u8]) -> Buffer;

impl Column {
    /// The column's buffers but for its bitmap, unless the values have to be copied.
    pub(super) fn shareable(&self, from: &Selection<'_>, share: Share<'_>) -> Option<Vec<Buffer>> {
        let run = match &from.slots {
            Slots::Run(run) if !run.is_empty() => run,
            _ => return None,
        };
        match (&self.values, from.content) {
            (_, &Content::Numbers(bytes, width))
                if self.data_type.primitive_width() == Some(width) =>
            {
                let values = &bytes[run.start * width..run.end * width];
                is_aligned(values, width).then(|| vec![share(values)])
            }
            (Values::Bytes(_), &Content::Bytes(spans, data)) => {
                // What nulls hide is not in the batch's size, so it may be past any 32-bit offset.
                let stretch = from.stretch.clone().filter(|it| it.len() <= MAX_SIZE)?;
                let (offsets, bytes) = (offsets(spans, run, &stretch, share), &data[stretch]);
                // A copy leaves out what nulls hide, and refuses any other bytes that are not text.
                let is_valid = !self.is_text || is_utf8(bytes, offsets.typed_data());
                is_valid.then(|| vec![offsets, share(bytes)])
            }
            // The elements beneath a null have not been checked.
            (Values::Array(_) | Values::Map(_), &Content::Lists(spans, _)) => {
                Some(vec![offsets(spans, run, &from.adjacent()?, share)])
            }
            _ => None,
        }
    }
}

/// Of the values at `run`, which fill `stretch`: 32 bits wide and from 0.
fn offsets(
    spans: Spans<'_>,
    run: &Range<usize>,
    stretch: &Range<usize>,
    share: Share<'_>,
) -> Buffer {
    match spans {
        Spans::Offsets32(all)
            if stretch.start == 0 && is_aligned(all.as_flattened(), OFFSET_SIZE) =>
        {
            share(all[run.start..=run.end].as_flattened())
        }
        _ => {
            let starts = run.clone().map(|slot| spans.get(slot).start);
            let offsets = starts.chain([stretch.end]);
            Vec::from_iter(offsets.map(|offset| (offset - stretch.start) as i32)).into()
        }
    }
}

fn is_aligned(bytes: &[u8], width: usize) -> bool {
    bytes.as_ptr().addr().is_multiple_of(width)
}
