//! The metrics of a scan or a write: the host's, and then the library's own counters.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::TaskMemory;
use crate::fault::{Fault, refuse};
use crate::{Action, Error, Source};

/// Which way the rows go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// A batch or micro-batch scan.
    Read,
    /// A batch or streaming write.
    Write,
}

/// What a metric's values are, and so how those of several tasks combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A number, summed.
    Count,
    /// A size, summed.
    Bytes,
    /// A time, summed.
    Nanoseconds,
    /// A size, of which the largest counts.
    PeakBytes,
}

/// One line of a node in Spark's SQL tab.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metric {
    /// As it is shown. No other metric of the node has it.
    pub name: String,
    /// What its values are.
    pub unit: Unit,
}

/// A metric that a library declares.
pub(crate) struct Counter {
    pub metric: Metric,
    pub side: Side,
}

const OF_HOST: [(&str, Unit); 4] = [
    ("number of native batches", Unit::Count),
    ("size of native batches", Unit::Bytes),
    ("time in native code", Unit::Nanoseconds),
    ("peak native memory of a task", Unit::PeakBytes),
];

/// The values of one scan or write in one task, however many partitions that reads.
#[derive(Default)]
pub struct Meters {
    pub(super) memory: Arc<TaskMemory>,
    batches: AtomicU64,
    bytes: AtomicU64,
    nanoseconds: AtomicU64,
    counters: Vec<(Metric, AtomicU64)>,
}

/// Adds the time until it is dropped.
pub(crate) struct Stopwatch<'a>(&'a AtomicU64, Instant);

thread_local! {
    /// Of the scan that this thread is planning.
    static PLANNING: RefCell<Option<Arc<Meters>>> = const { RefCell::new(None) };
}

impl Source {
    /// Meters at zero, for a scan or a write in the task that has `memory`.
    pub fn meters(&self, side: Side, memory: Arc<TaskMemory>) -> Result<Meters, Error> {
        let declared = self.library.interface.counters(&self.subject.name);
        let meters = declared.and_then(|counters| Meters::new(counters, side, memory));
        meters.map_err(self.subject.failed_to(Action::Create))
    }
}

impl Meters {
    pub(super) fn new(
        declared: Vec<Counter>,
        side: Side,
        memory: Arc<TaskMemory>,
    ) -> Result<Self, Fault> {
        let mut meters = Self {
            memory,
            ..Self::default()
        };
        for Counter { metric, .. } in declared.into_iter().filter(|it| it.side == side) {
            if meters.read().any(|(other, _)| other.name == metric.name) {
                refuse!("it declares a second metric named `{}`", metric.name);
            }
            meters.counters.push((metric, AtomicU64::new(0)));
        }
        Ok(meters)
    }

    /// Each metric with its value, always in the same order.
    pub fn read(&self) -> impl Iterator<Item = (Metric, u64)> {
        let [batches, bytes, time] =
            [&self.batches, &self.bytes, &self.nanoseconds].map(|it| it.load(Relaxed));
        let of_host = OF_HOST.into_iter().map(|(name, unit)| Metric {
            name: name.to_owned(),
            unit,
        });
        let counters = self.counters.iter();
        (of_host.zip([batches, bytes, time, self.memory.peak()]))
            .chain(counters.map(|(metric, value)| (metric.clone(), value.load(Relaxed))))
    }

    /// Runs `plan`, and takes what a library counts on this thread meanwhile.
    pub fn while_planning<T>(self: &Arc<Self>, plan: impl FnOnce() -> T) -> T {
        struct Restore(Option<Arc<Meters>>);
        impl Drop for Restore {
            fn drop(&mut self) {
                PLANNING.set(self.0.take());
            }
        }
        let _outer = Restore(PLANNING.replace(Some(self.clone())));
        plan()
    }

    pub(crate) fn add_batch(&self, bytes: usize) {
        self.batches.fetch_add(1, Relaxed);
        self.bytes.fetch_add(bytes as u64, Relaxed);
    }

    pub(crate) fn time(&self) -> Stopwatch<'_> {
        Stopwatch(&self.nanoseconds, Instant::now())
    }

    /// A counter that the library has not declared for this side is ignored.
    pub(crate) fn count(&self, name: &[u8], amount: u64) {
        let mut counters = self.counters.iter();
        if let Some((_, value)) = counters.find(|(metric, _)| metric.name.as_bytes() == name) {
            let sum = |value: u64| Some(value.saturating_add(amount).min(i64::MAX as u64));
            _ = value.fetch_update(Relaxed, Relaxed, sum);
        }
    }
}

/// Does nothing unless this thread is planning a scan.
pub(crate) fn count_in_plan(name: &[u8], amount: u64) {
    // A library's thread may count while it ends.
    _ = PLANNING.try_with(|planning| {
        if let Some(meters) = &*planning.borrow() {
            meters.count(name, amount);
        }
    });
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        self.0
            .fetch_add(self.1.elapsed().as_nanos() as u64, Relaxed);
    }
}
