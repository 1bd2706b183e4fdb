//! The native memory of one task, across its streams and its writer.

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::limit::MemoryLimit;
use super::pool::{Credit, MemoryPool};

/// Any thread may take and give back bytes, also after the task has ended.
#[derive(Default)]
pub struct TaskMemory {
    limit: Option<MemoryLimit>,
    credit: Option<Credit>,
    used: AtomicU64,
    peak: AtomicU64,
}

/// How badly bytes are needed.
#[derive(Clone, Copy)]
pub(super) enum Need {
    /// They are never refused.
    Vital,
    Required,
    /// They must leave `headroom` below the limit, for those who cannot do with less.
    Optional {
        headroom: u64,
    },
}

/// A refusal.
#[derive(Clone, Debug)]
pub(crate) struct Shortage {
    wanted: u64,
    used: u64,
    /// `None` if it was Spark's memory manager that refused.
    limit: Option<MemoryLimit>,
}

impl TaskMemory {
    /// Memory that stays within `limit`, and that `pool` must grant.
    pub fn new(limit: Option<MemoryLimit>, pool: Option<Box<dyn MemoryPool>>) -> Self {
        Self {
            limit,
            credit: pool.map(Credit::new),
            ..Self::default()
        }
    }

    /// The bytes that are counted now.
    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    /// The most bytes that were counted at once.
    pub fn peak(&self) -> u64 {
        self.peak.load(Relaxed)
    }

    pub(super) fn take(&self, bytes: u64, need: Need) -> Result<(), Shortage> {
        // No address space is this large, and sums below it cannot overflow.
        const UNLIMITED: u64 = 1 << 60;
        let limit = self.limit.map_or(UNLIMITED, |it| it.bytes.min(UNLIMITED));
        let ceiling = match need {
            Need::Vital => u64::MAX,
            Need::Required => limit,
            Need::Optional { headroom } => limit.saturating_sub(headroom),
        };
        let shortage = |used, limit| Shortage {
            wanted: bytes,
            used,
            limit,
        };
        let grown = |used: u64| used.checked_add(bytes).filter(|&total| total <= ceiling);
        let before = (self.used.fetch_update(Relaxed, Relaxed, grown))
            .map_err(|used| shortage(used, self.limit))?;
        if let Some(credit) = &self.credit
            && !credit.spend(bytes, matches!(need, Need::Vital))
        {
            self.used.fetch_sub(bytes, Relaxed);
            return Err(shortage(before, None));
        }
        if before + bytes > self.peak() {
            self.peak.fetch_max(before + bytes, Relaxed);
        }
        Ok(())
    }

    /// Whether the limit leaves `headroom`, and the pool would grant `bytes` now.
    pub(super) fn has_room(&self, headroom: u64, bytes: u64) -> bool {
        let would_grant = |it: &Credit| it.spend(bytes, false).then(|| it.refund(bytes)).is_some();
        (self.limit).is_none_or(|it| it.bytes.saturating_sub(self.used()) >= headroom)
            && self.credit.as_ref().is_none_or(would_grant)
    }

    pub(super) fn give_back(&self, bytes: u64) {
        self.used.fetch_sub(bytes, Relaxed);
        if let Some(credit) = &self.credit {
            credit.refund(bytes);
        }
    }
}

impl Shortage {
    /// What the user can raise.
    pub fn setting(&self) -> &'static str {
        self.limit
            .map_or("spark.memory.offHeap.size", MemoryLimit::setting)
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wanted, used, .. } = self;
        write!(f, "the task holds {used} bytes and needs {wanted} more, ")?;
        match self.limit {
            Some(limit) => write!(f, "but {limit}"),
            None => f.write_str("which Spark's off-heap memory does not have"),
        }
    }
}
