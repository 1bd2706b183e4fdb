//! A source's own metrics.

use std::ffi::CStr;

use ferrule_abi::{FERRULE_UNIT_BYTES, FERRULE_UNIT_COUNT, FERRULE_UNIT_NANOSECONDS};

use crate::{Task, ffi};

/// A sum that Spark's SQL tab shows on each scan or each write of a source, if the source lists it
/// in [`DataSource::COUNTERS`](crate::DataSource::COUNTERS). Hosts other than Ferrule ignore it.
///
/// ```
/// # use ferrule_sdk::prelude::*;
/// const REQUESTS: Counter = Counter::of_scans(c"number of requests");
/// const FETCHED: Counter = Counter::of_scans(c"size of responses").in_bytes();
///
/// fn note(task: &Task, response: &[u8]) {
///     REQUESTS.add(task, 1);
///     FETCHED.add(task, response.len() as u64);
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub(crate) name: &'static CStr,
    pub(crate) unit: i32,
    pub(crate) is_of_writes: bool,
}

impl Counter {
    /// A counter of batch and streaming reads, shown as `name`.
    pub const fn of_scans(name: &'static CStr) -> Self {
        Self {
            name,
            unit: FERRULE_UNIT_COUNT,
            is_of_writes: false,
        }
    }

    /// A counter of batch and streaming writes, shown as `name`.
    pub const fn of_writes(name: &'static CStr) -> Self {
        Self {
            is_of_writes: true,
            ..Self::of_scans(name)
        }
    }

    /// Has it shown as a size.
    pub const fn in_bytes(mut self) -> Self {
        self.unit = FERRULE_UNIT_BYTES;
        self
    }

    /// Has it shown as a time.
    pub const fn in_nanoseconds(mut self) -> Self {
        self.unit = FERRULE_UNIT_NANOSECONDS;
        self
    }

    /// Counts in a task, from any thread. A cancelled task counts nothing, so do not leave it to
    /// a `Drop`.
    pub fn add(&self, task: &Task, amount: u64) {
        task.count(self.name, amount);
    }

    /// Counts on the driver. It has an effect only during a scan's `plan`, on that call's thread.
    pub fn add_while_planning(&self, amount: u64) {
        ffi::count_in_plan(self.name, amount);
    }
}
