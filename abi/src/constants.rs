//! Versions, capability bits and enumerations.

/// The version of the interface that is described here.
pub const SPARK_DS_ABI_VERSION: i32 = 1;

/// Log level: an error.
pub const SPARK_DS_LOG_ERROR: i32 = 1;
/// Log level: a warning.
pub const SPARK_DS_LOG_WARN: i32 = 2;
/// Log level: information. An unknown level counts as this one.
pub const SPARK_DS_LOG_INFO: i32 = 3;
/// Log level: debugging.
pub const SPARK_DS_LOG_DEBUG: i32 = 4;
/// Log level: tracing.
pub const SPARK_DS_LOG_TRACE: i32 = 5;

/// Capability: batch reads.
pub const SPARK_DS_BATCH_READ: u64 = 1;
/// Capability: streaming reads.
pub const SPARK_DS_MICRO_BATCH_READ: u64 = 2;
/// Capability: batch writes.
pub const SPARK_DS_BATCH_WRITE: u64 = 4;
/// Capability: streaming writes.
pub const SPARK_DS_STREAMING_WRITE: u64 = 8;
/// Capability: a batch write may replace the data.
pub const SPARK_DS_BATCH_TRUNCATE: u64 = 16;
/// Capability: a streaming write may replace the data.
pub const SPARK_DS_STREAMING_TRUNCATE: u64 = 32;
/// Capability: a streaming read honours read limits.
pub const SPARK_DS_ADMISSION_CONTROL: u64 = 64;

/// Read kind: a partition of a batch scan.
pub const SPARK_DS_READ_BATCH: i32 = 0;
/// Read kind: a partition of a micro-batch.
pub const SPARK_DS_READ_MICRO_BATCH: i32 = 1;

/// Limit kind: everything that is there.
pub const SPARK_DS_READ_ALL_AVAILABLE: i32 = 0;
/// Limit kind: at most `max_rows` rows.
pub const SPARK_DS_READ_MAX_ROWS: i32 = 1;

/// Write mode: add to the data.
pub const SPARK_DS_WRITE_APPEND: i32 = 0;
/// Write mode: replace the data.
pub const SPARK_DS_WRITE_TRUNCATE: i32 = 1;
