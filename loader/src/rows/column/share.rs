//! Passes a library's buffers on to a sink, where they already are what a copy would be.

use std::ops::Range;

use arrow_buffer::Buffer;

use super::{Column, NOT_TEXT, OFFSET_SIZE, Values};
use crate::fault::{Fault, refuse};
use crate::rows::selection::{Selection, Slots};
use crate::rows::strings::is_utf8;
use crate::rows::vector::{Content, Spans};

/// Turns bytes of a batch into a buffer that keeps the batch alive.
pub(crate) type Share<'a> = &'a dyn Fn(&[u8]) -> Buffer;

impl Column {
    /// The column's buffers but for its bitmap, unless the values have to be copied.
    pub(super) fn shareable(
        &self,
        from: &Selection<'_>,
        share: Share<'_>,
    ) -> Result<Option<Vec<Buffer>>, Fault> {
        let run = match &from.slots {
            Slots::Run(run) if !run.is_empty() => run,
            _ => return Ok(None),
        };
        Ok(match (&self.values, from.content, from.adjacent.clone()) {
            (_, &Content::Numbers(bytes, width), _)
                if self.data_type.primitive_width() == Some(width) =>
            {
                let values = &bytes[run.start * width..run.end * width];
                let is_ready = is_aligned(values, width) && has_zero_nulls(from, values, width);
                is_ready.then(|| vec![share(values)])
            }
            (Values::Bytes(_), &Content::Bytes(spans, data), Some(whole)) => {
                let offsets = offsets(from, spans, run, share);
                if self.is_text && !is_utf8(&data[whole.clone()], offsets.typed_data()) {
                    refuse!("{NOT_TEXT}");
                }
                Some(vec![offsets, share(&data[whole])])
            }
            (Values::Array(_) | Values::Map(_), &Content::Lists(spans, _), Some(_)) => {
                Some(vec![offsets(from, spans, run, share)])
            }
            _ => None,
        })
    }
}

/// Of adjacent values, 32 bits wide and from 0.
fn offsets(from: &Selection<'_>, spans: Spans<'_>, run: &Range<usize>, share: Share<'_>) -> Buffer {
    let first = spans.get(run.start).start;
    match spans {
        Spans::Offsets32(all) if first == 0 && is_aligned(all.as_flattened(), OFFSET_SIZE) => {
            share(all[run.start..=run.end].as_flattened())
        }
        _ => {
            let starts = run.clone().map(|slot| spans.get(slot).start - first);
            let offsets = starts.chain([from.extent]).map(|offset| offset as i32);
            Vec::from_iter(offsets).into()
        }
    }
}

fn is_aligned(bytes: &[u8], width: usize) -> bool {
    bytes.as_ptr().addr().is_multiple_of(width)
}

/// A sink may store its buffers as they are, so a value that a null hides must not reach it.
fn has_zero_nulls(from: &Selection<'_>, values: &[u8], width: usize) -> bool {
    let is_zero = |index: usize| values[index * width..][..width].iter().all(|&it| it == 0);
    (from.nulls.as_ref()).is_none_or(|nulls| (!nulls.inner()).set_indices().all(is_zero))
}
