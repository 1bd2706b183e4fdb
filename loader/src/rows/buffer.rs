//! Buffers that are filled, lent to a library, and filled again if it has let go of them.

use std::ops::{Deref, DerefMut};

use arrow_buffer::{ArrowNativeType, Buffer};

/// New memory for each batch would cost a page fault for every 4 KiB, more than all the rest.
#[derive(Default)]
pub(super) struct Reused<T> {
    values: Vec<T>,
    lent: Option<Buffer>,
}

impl<T: ArrowNativeType> Reused<T> {
    /// The values so far. This is then empty.
    pub fn lend(&mut self) -> Buffer {
        let buffer = Buffer::from_vec(std::mem::take(&mut **self));
        self.lent.insert(buffer).clone()
    }

    /// To overwrite: it may hold the values of an earlier batch.
    pub fn uncleared(&mut self) -> &mut Vec<T> {
        self.take_back();
        &mut self.values
    }

    /// Returns whether the values were lent.
    fn take_back(&mut self) -> bool {
        let Some(lent) = self.lent.take() else {
            return false;
        };
        // This fails for a batch that the library has kept.
        self.values = lent
            .into_vec()
            .unwrap_or_else(|kept| Vec::with_capacity(kept.len() / size_of::<T>()));
        true
    }
}

impl<T> Deref for Reused<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.values
    }
}

impl<T: ArrowNativeType> DerefMut for Reused<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        if self.take_back() {
            self.values.clear();
        }
        &mut self.values
    }
}

/// Where each value of variable length ends. A batch ends before these can overflow.
#[derive(Default)]
pub(super) struct Offsets(Reused<i32>);

impl Offsets {
    pub fn extend(&mut self, lengths: impl Iterator<Item = usize>) {
        self.extend_from_ends(lengths, |start, length| start + length);
    }

    /// `end_of` gets where each value starts. Returns where the last one ends.
    pub fn extend_from_ends<V>(
        &mut self,
        values: impl Iterator<Item = V>,
        mut end_of: impl FnMut(usize, V) -> usize,
    ) -> usize {
        let offsets = self.started();
        let mut end = offsets[offsets.len() - 1] as usize;
        offsets.extend(values.map(move |value| {
            end = end_of(end, value);
            end as i32
        }));
        offsets[offsets.len() - 1] as usize
    }

    /// Where each of the last `count` values starts.
    pub fn last(&self, count: usize) -> &[i32] {
        &self.0[self.0.len() - 1 - count..][..count]
    }

    pub fn lend(&mut self) -> Buffer {
        self.started();
        self.0.lend()
    }

    fn started(&mut self) -> &mut Vec<i32> {
        if self.0.is_empty() {
            self.0.push(0);
        }
        &mut self.0
    }
}
