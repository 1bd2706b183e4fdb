//! What one stream or data writer adds to its task's memory and meters.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use super::memory::{Need, Shortage};
use super::meters::Meters;
use crate::Fault;

#[derive(Default)]
pub(crate) struct Account {
    pub meters: Arc<Meters>,
    live_charges: AtomicUsize,
    /// The last answer of [`Self::may_hold_more`].
    is_next_promised: AtomicBool,
    /// By the library.
    reserved: AtomicU64,
    /// The first refusal of memory that the library could not do without.
    refused: OnceLock<Shortage>,
}

/// The memory of a batch that the host holds, counted until this is dropped. That may be on any
/// thread, and after the stream or the task has ended.
pub(crate) struct Charge {
    account: Arc<Account>,
    /// [`ENDED`] once it no longer counts.
    bytes: AtomicU64,
}

const ENDED: u64 = u64::MAX;

impl Account {
    pub fn new(meters: Arc<Meters>) -> Self {
        Self {
            meters,
            live_charges: AtomicUsize::new(0),
            is_next_promised: AtomicBool::new(false),
            reserved: AtomicU64::new(0),
            refused: OnceLock::new(),
        }
    }

    /// Never fails while the account has no other charge: no work is possible without one batch.
    /// Nor for a batch that was promised.
    pub fn charge(self: &Arc<Self>, bytes: usize) -> Result<Charge, Fault> {
        let is_only = self.live_charges.fetch_add(1, Relaxed) == 0;
        let need = match is_only || self.is_next_promised.load(Relaxed) {
            true => Need::Vital,
            false => Need::Required,
        };
        let mut charge = Charge::new(self);
        let taken = self.meters.memory.take(bytes as u64, need);
        taken.map_err(|shortage| {
            Fault::new("Spark has not let go of earlier batches").caused_by(shortage)
        })?;
        *charge.bytes.get_mut() = bytes as u64;
        Ok(charge)
    }

    /// Whether one who holds `held` bytes of batches, and could do with fewer, may take the next.
    /// That stops at a quarter of the limit, and leaves room for twice the `latest` batch.
    ///
    /// A yes is a promise: nobody knows the next batch's size, and reading ahead must not fail a
    /// task that would succeed without it.
    pub fn may_hold_more(&self, held: u64, latest: u64) -> bool {
        const PLENTY: u64 = 64 << 20;
        let may = held < PLENTY && self.meters.memory.has_room(3 * held, 2 * latest);
        self.is_next_promised.store(may, Relaxed);
        may
    }

    /// A charge of no bytes yet, for the one batch that a writer fills.
    pub fn empty_charge(self: &Arc<Self>) -> Charge {
        self.live_charges.fetch_add(1, Relaxed);
        Charge::new(self)
    }

    /// For the library. Of what the rest of the task leaves free, it gets at most half as optional.
    pub fn reserve(&self, bytes: u64, is_optional: bool) -> bool {
        let need = match is_optional {
            true => Need::Optional {
                headroom: self.reserved.load(Relaxed).saturating_add(bytes),
            },
            false => Need::Required,
        };
        let taken = match bytes {
            0 => Ok(()),
            _ => self.meters.memory.take(bytes, need),
        };
        match &taken {
            Ok(()) => _ = self.reserved.fetch_add(bytes, Relaxed),
            Err(shortage) if !is_optional => _ = self.refused.set(shortage.clone()),
            Err(_) => {}
        }
        taken.is_ok()
    }

    /// For the library, which cannot release more than it has reserved.
    pub fn release(&self, bytes: u64) {
        let shrunk = |reserved: u64| Some(reserved.saturating_sub(bytes));
        let (Ok(before) | Err(before)) = self.reserved.fetch_update(Relaxed, Relaxed, shrunk);
        self.meters.memory.give_back(before.min(bytes));
    }

    /// Reservations end with the library's stream or data writer.
    pub fn end_reservations(&self) {
        self.release(u64::MAX);
    }

    /// Puts a library's failure down to the memory that it was refused, if it was.
    pub fn explain(&self, fault: Fault) -> Fault {
        match self.refused.get() {
            Some(shortage) => fault.caused_by(shortage.clone()),
            None => fault,
        }
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.end_reservations();
    }
}

impl Charge {
    fn new(account: &Arc<Account>) -> Self {
        Self {
            account: account.clone(),
            bytes: AtomicU64::new(0),
        }
    }

    /// As if it were dropped now.
    pub fn end(&self) {
        let bytes = self.bytes.swap(ENDED, Relaxed);
        if bytes != ENDED {
            self.account.meters.memory.give_back(bytes);
            self.account.live_charges.fetch_sub(1, Relaxed);
        }
    }

    /// For the one batch of a writer, which is never refused and whose buffers never shrink.
    pub fn grow_to(&mut self, bytes: usize) {
        let counted = self.bytes.get_mut();
        let more = (bytes as u64).saturating_sub(*counted);
        if more > 0 && self.account.meters.memory.take(more, Need::Vital).is_ok() {
            *counted += more;
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.end();
    }
}

impl fmt::Debug for Charge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Charge").field(&self.bytes).finish()
    }
}
