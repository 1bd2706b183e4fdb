//! The slots of a [`Vector`] that some rows reach, with dictionaries and constants looked through.

use std::hint::select_unpredictable;
use std::ops::Range;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer, bit_util};

use super::page::{ABSENT, gather_bit};
use super::vector::{Content, Nulls, Spans, Vector, item};
use crate::fault::{Fault, refuse};

#[derive(Clone)]
pub(super) enum Slots {
    Run(Range<usize>),
    Picked(Vec<u32>),
}

impl Slots {
    pub fn len(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::Picked(picked) => picked.len(),
        }
    }

    /// A chain, which is consumed by one tight loop for either kind.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let (run, picked) = match self {
            Self::Run(run) => (run.clone(), &[][..]),
            Self::Picked(picked) => (0..0, &picked[..]),
        };
        run.chain(picked.iter().map(|&slot| slot as usize))
    }

    /// Fails unless a vector of `len` slots has all but the `absent` ones.
    fn within(self, len: usize, absent: Option<&NullBuffer>) -> Result<Self, Fault> {
        let mut picked = match self {
            Self::Run(ref run) if run.end <= len => return Ok(self),
            Self::Run(run) => Vec::from_iter(run.map(|slot| slot as u32)),
            Self::Picked(picked) => picked,
        };
        for_each_null(absent, |index| picked[index] = ABSENT);
        let len = len.min(ABSENT as usize) as u32;
        if picked.iter().filter(|&&slot| slot >= len).count() > null_count(absent) {
            refuse!("refers to a value that its vector or dictionary does not have");
        }
        Ok(Self::Picked(picked))
    }
}

/// One value for each slot. Those that are not null lie within the vector's buffers.
pub(super) struct Selection<'a> {
    pub content: &'a Content<'a>,
    pub slots: Slots,
    /// Also those beneath a null struct. It starts at its first bit.
    pub nulls: Option<NullBuffer>,
    /// Whether any is null although its parent is not.
    pub has_own_nulls: bool,
    /// The bytes or elements of all values of variable length.
    pub extent: usize,
    /// Where those are, if Arrow's offsets put them in order. It includes what nulls hide.
    pub stretch: Option<Range<usize>>,
    pub children: Vec<Selection<'a>>,
}

impl<'a> Selection<'a> {
    /// Has no children yet. `absent` marks the slots beneath a null struct.
    pub fn new(
        mut vector: &'a Vector<'a>,
        mut slots: Slots,
        absent: Option<&NullBuffer>,
    ) -> Result<Self, Fault> {
        let mut nulls = absent.cloned();
        loop {
            slots = slots.within(vector.len, nulls.as_ref())?;
            nulls = NullBuffer::union(own_nulls(vector.nulls, &slots).as_ref(), nulls.as_ref());
            let (positions, values) = match &vector.content {
                Content::Repeated(value) => (vec![0; slots.len()], value),
                Content::Dictionary(ids, values) => {
                    let id = |slot| u32::from_ne_bytes(item(ids, slot));
                    (slots.iter().map(id).collect(), values)
                }
                _ => break,
            };
            (slots, vector) = (Slots::Picked(positions), values);
        }
        let mut selection = Self {
            content: &vector.content,
            slots,
            has_own_nulls: null_count(nulls.as_ref()) > null_count(absent),
            nulls,
            extent: 0,
            stretch: None,
            children: Vec::new(),
        };
        selection.measure()?;
        Ok(selection)
    }

    fn measure(&mut self) -> Result<(), Fault> {
        let available = match self.content {
            Content::Bytes(_, data) => data.len(),
            Content::Lists(_, children) => children.iter().map(|it| it.len).min().unwrap_or(0),
            Content::Views(..) => usize::MAX,
            _ => return Ok(()),
        };
        match (self.all_spans(), &self.slots) {
            // The checks of a library's batch have found its offsets in order.
            (spans @ (Spans::Offsets32(_) | Spans::Offsets64(_)), Slots::Run(run)) => {
                let whole = spans.get(run.start).start..spans.get(run.end).start;
                let mut hidden = 0;
                for_each_null(self.nulls.as_ref(), |index| {
                    hidden += spans.get(run.start + index).len();
                });
                self.extent = whole.len() - hidden;
                self.stretch = Some(whole);
            }
            _ => {
                let (extent, end) = self.spans().fold((0_usize, 0), |(extent, end), span| {
                    (extent.wrapping_add(span.len()), span.end.max(end))
                });
                if end > available {
                    refuse!("has a value that lies outside its vector");
                }
                self.extent = extent;
            }
        }
        Ok(())
    }

    fn all_spans(&self) -> Spans<'a> {
        match *self.content {
            Content::Bytes(spans, _) | Content::Lists(spans, _) => spans,
            Content::Views(views, _) => Spans::Views(views),
            _ => Spans::Offsets32(&[]),
        }
    }

    /// Where each value of variable length is. That of a null is empty, and no branch finds it.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.slots_and_spans().map(|(_, span)| span)
    }

    pub fn slots_and_spans(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let spans = self.all_spans();
        let validity = self.nulls.as_ref().map_or(&[][..], NullBuffer::validity);
        self.slots.iter().enumerate().map(move |(index, slot)| {
            let bits = validity.get(index / 8);
            let is_valid = bits.is_none_or(|bits| bits >> (index % 8) & 1 == 1);
            (slot, select_unpredictable(is_valid, spans.get(slot), 0..0))
        })
    }

    /// The stretch, if nulls hide none of it.
    pub fn adjacent(&self) -> Option<Range<usize>> {
        self.stretch.clone().filter(|it| it.len() == self.extent)
    }

    /// The slots of the lists' elements.
    pub fn elements(&self) -> Slots {
        self.adjacent().map(Slots::Run).unwrap_or_else(|| {
            let mut picked = Vec::with_capacity(self.extent);
            (self.spans()).for_each(|span| picked.extend(span.start as u32..span.end as u32));
            Slots::Picked(picked)
        })
    }
}

pub(super) fn for_each_null(nulls: Option<&NullBuffer>, action: impl FnMut(usize)) {
    if let Some(nulls) = nulls {
        (!nulls.inner()).set_indices().for_each(action);
    }
}

fn null_count(nulls: Option<&NullBuffer>) -> usize {
    nulls.map_or(0, NullBuffer::null_count)
}

/// The bits at `slots`, which are unset past the end.
pub(super) fn select_bits(bits: &[u8], slots: &Slots) -> BooleanBuffer {
    match slots {
        Slots::Run(run) => {
            let mut selected = BooleanBufferBuilder::new(run.len());
            selected.append_packed_range(run.clone(), bits);
            selected.finish()
        }
        Slots::Picked(picked) => BooleanBuffer::collect_bool(picked.len(), |index| {
            let slot = picked[index] as usize;
            slot / 8 < bits.len() && bit_util::get_bit(bits, slot)
        }),
    }
}

fn own_nulls(nulls: Nulls<'_>, slots: &Slots) -> Option<NullBuffer> {
    let is_valid = match (nulls, slots) {
        (Nulls::None, _) => return None,
        (Nulls::All, _) => BooleanBuffer::new_unset(slots.len()),
        (Nulls::Bits(bits), _) => select_bits(bits, slots),
        (Nulls::Bytes(bytes), Slots::Run(run)) => {
            let (whole, rest) = bytes[run.clone()].as_chunks();
            let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
            let eights = whole.iter().chain([&last]);
            let bits = Vec::from_iter(eights.map(|&eight| !gather_bit(eight, 0)));
            BooleanBuffer::new(bits.into(), 0, run.len())
        }
        (Nulls::Bytes(bytes), Slots::Picked(picked)) => {
            BooleanBuffer::collect_bool(picked.len(), |index| {
                bytes.get(picked[index] as usize) == Some(&0)
            })
        }
    };
    Some(NullBuffer::new(is_valid)).filter(|nulls| nulls.null_count() > 0)
}
