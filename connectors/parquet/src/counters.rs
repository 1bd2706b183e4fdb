//! What the SQL tab shows of this source.

use ferrule_sdk::Counter;

/// Those that partition pruning leaves, and those that it rules out.
pub const FILES_READ: Counter = Counter::of_scans(c"number of files read");
pub const FILES_SKIPPED: Counter = Counter::of_scans(c"number of files skipped");
pub const ROW_GROUPS_READ: Counter = Counter::of_scans(c"number of row groups read");
pub const ROW_GROUPS_SKIPPED: Counter = Counter::of_scans(c"number of row groups skipped");
/// Within the row groups that are read.
pub const PAGES_SKIPPED: Counter = Counter::of_scans(c"number of pages skipped");
pub const ROW_GROUPS_CUT: Counter = Counter::of_writes(c"number of row groups cut short by memory");

pub const ALL: &[Counter] = &[
    FILES_READ,
    FILES_SKIPPED,
    ROW_GROUPS_READ,
    ROW_GROUPS_SKIPPED,
    PAGES_SKIPPED,
    ROW_GROUPS_CUT,
];
