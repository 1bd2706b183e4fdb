//! What native code costs a task: its memory, and the metrics of Spark's SQL tab.
//!
//! A task has one [`TaskMemory`]. Each of its scans and its write has [`Meters`], and each stream
//! or data writer of those an [`Account`]. Nothing here locks or allocates for a batch.

mod account;
mod limit;
mod memory;
mod meters;
mod pool;
mod size;
#[cfg(test)]
mod tests;

pub(crate) use account::{Account, Charge};
pub use limit::{MemoryLimit, MemorySettings};
pub(crate) use memory::Shortage;
pub use memory::TaskMemory;
pub(crate) use meters::{Counter, count_in_plan};
pub use meters::{Meters, Metric, Side, Unit};
pub use pool::MemoryPool;
pub(crate) use size::{checked_bytes, data_bytes};
