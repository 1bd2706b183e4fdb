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

    /// Room to overwrite, which may hold the values of an earlier batch.
    pub fn at_least(&mut self, length: usize) -> &mut [T] {
        self.take_back();
        if self.values.len() < length {
            self.values.resize(length, T::default());
        }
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
    /// Returns where the last value ends.
    pub fn extend(&mut self, lengths: impl Iterator<Item = usize>) -> usize {
        let offsets = self.started();
        let mut end = offsets[offsets.len() - 1];
        offsets.extend(lengths.map(|length| {
            end += length as i32;
            end
        }));
        end as usize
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
