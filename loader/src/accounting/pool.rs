//! Memory from Spark's memory manager, fetched in steps so that few batches cost a call into Java.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

/// The least that is asked for.
const STEP: i64 = 1 << 20;
/// Unused bytes beyond this go back, so that the task's other operators can have them.
const MAX_SPARE: i64 = 4 * STEP;

/// A task's share of Spark's off-heap memory. Any thread may call it, also after the task's end,
/// when it takes back all that it has granted.
pub trait MemoryPool: Send + Sync {
    /// Returns how many of `bytes` were granted. May wait, or make other operators spill.
    fn acquire(&self, bytes: u64) -> u64;

    /// Takes back granted bytes.
    fn release(&self, bytes: u64);
}

/// No lock is held while the pool waits, since it may be waiting for another thread's refund.
pub(super) struct Credit {
    pool: Box<dyn MemoryPool>,
    /// Granted and not in use. Negative while a batch that cannot be refused is not covered.
    spare: AtomicI64,
}

impl Credit {
    pub fn new(pool: Box<dyn MemoryPool>) -> Self {
        let spare = AtomicI64::new(0);
        Self { pool, spare }
    }

    /// Returns whether the bytes were spent, as they always are if debt is allowed.
    pub fn spend(&self, bytes: u64, allows_debt: bool) -> bool {
        let bytes = bytes as i64;
        let covered = |spare: i64| (spare >= bytes).then(|| spare - bytes);
        while let Err(spare) = self.spare.fetch_update(Relaxed, Relaxed, covered) {
            let missing = (bytes - spare) as u64;
            let granted = self.pool.acquire(missing.next_multiple_of(STEP as u64));
            self.spare.fetch_add(granted as i64, Relaxed);
            if granted < missing {
                if allows_debt {
                    self.spare.fetch_sub(bytes, Relaxed);
                }
                self.return_surplus();
                return allows_debt;
            }
        }
        true
    }

    pub fn refund(&self, bytes: u64) {
        self.spare.fetch_add(bytes as i64, Relaxed);
        self.return_surplus();
    }

    fn return_surplus(&self) {
        let trimmed = |spare| (spare > MAX_SPARE).then_some(STEP);
        if let Ok(spare) = self.spare.fetch_update(Relaxed, Relaxed, trimmed) {
            self.pool.release((spare - STEP) as u64);
        }
    }
}
