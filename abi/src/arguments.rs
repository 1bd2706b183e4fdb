//! The structs that the host passes to a library.

use std::ffi::c_char;

use crate::{ArrowArray, ArrowSchema};

/// What the host offers a library. It lives until the process exits.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsHost {
    /// The size of this struct.
    pub size: i64,
    /// The newest version of the interface that the host speaks.
    pub abi_version: i32,
    /// The running Spark, such as `4.3.0`.
    pub spark_version: *const c_char,
    /// Writes to Spark's log, from any thread.
    pub log: Option<unsafe extern "C" fn(level: i32, message: *const c_char)>,
    /// Whether `log` would keep a message of this level.
    pub is_log_enabled: Option<unsafe extern "C" fn(level: i32) -> bool>,
}

/// The input of `create`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsCreateInfo {
    /// The size of this struct.
    pub size: i64,
    /// The data source, for a library that serves several.
    pub name: *const c_char,
    /// The options' keys, in lower case.
    pub option_keys: *const *const c_char,
    /// Their values, by position.
    pub option_values: *const *const c_char,
    /// The length of both lists.
    pub num_options: i64,
}

/// The input of `create_reader`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsReaderInfo {
    /// The size of this struct.
    pub size: i64,
}

/// The input of `partitions`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsPartitionsInfo {
    /// The size of this struct.
    pub size: i64,
}

/// The input of `initial_offset`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsInitialOffsetInfo {
    /// The size of this struct.
    pub size: i64,
}

/// The input of `commit_data_writer` and `abort_data_writer`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsFinishDataWriterInfo {
    /// The size of this struct.
    pub size: i64,
}

/// A superset of the values that one column has in matching rows.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsDomain {
    /// The size of this struct.
    pub size: i64,
    /// Field indices into the reader's full schema, through structs only.
    pub path: *const i32,
    /// The length of `path`.
    pub path_length: i64,
    /// Whether a null can match.
    pub null_allowed: bool,
    /// Whether NaN can match.
    pub nan_allowed: bool,
    /// Sorted, disjoint ranges of the other values that can match; NULL for all of them.
    /// A struct array of `low`, `high` (null if unbounded), `low_inclusive` and `high_inclusive`.
    pub ranges: *mut ArrowArray,
    /// The schema of `ranges`. The library may move both.
    pub ranges_schema: *mut ArrowSchema,
}

/// The input of `create_stream_reader`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsStreamReaderInfo {
    /// The size of this struct.
    pub size: i64,
    /// The source's checkpoint folder. Names that start with `_spark` are the host's.
    pub checkpoint_location: *const c_char,
}

/// How much one micro-batch may read.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsReadLimit {
    /// The size of this struct.
    pub size: i64,
    /// `SPARK_DS_READ_ALL_AVAILABLE` or `SPARK_DS_READ_MAX_ROWS`.
    pub kind: i32,
    /// At least 1, if `kind` limits rows.
    pub max_rows: i64,
}

/// The input of `latest_offset`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsLatestOffsetInfo {
    /// The size of this struct.
    pub size: i64,
    /// The offset that has been read up to.
    pub start: *const c_char,
    /// Never NULL.
    pub limit: *const SparkDsReadLimit,
    /// Where an `AvailableNow` run ends, or NULL.
    pub run_end: *const c_char,
}

/// The input of `stream_partitions`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsStreamPartitionsInfo {
    /// The size of this struct.
    pub size: i64,
    /// The offset before the micro-batch.
    pub start: *const c_char,
    /// Its last offset.
    pub end: *const c_char,
}

/// The input of `commit_offset`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsCommitOffsetInfo {
    /// The size of this struct.
    pub size: i64,
    /// Nothing up to this offset is asked for again.
    pub end: *const c_char,
}

/// The running task. It lives until its stream is released or its data writer closed.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsTaskContext {
    /// The size of this struct.
    pub size: i64,
    /// The task's stage.
    pub stage_id: i32,
    /// The stage's attempt, from 0.
    pub stage_attempt_number: i32,
    /// The index in the planned partitions; for a writer, the task's partition.
    pub partition_id: i32,
    /// The task's attempt, from 0.
    pub attempt_number: i32,
    /// Unique within the application.
    pub task_attempt_id: i64,
    /// Whether the work is no longer wanted. Any thread may ask.
    pub is_interrupted: Option<unsafe extern "C" fn(task: *const SparkDsTaskContext) -> bool>,
}

/// The input of `read`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsReadInfo {
    /// The size of this struct.
    pub size: i64,
    /// `SPARK_DS_READ_BATCH` or `SPARK_DS_READ_MICRO_BATCH`.
    pub kind: i32,
    /// The pruned schema, which the stream must have. The library may move it.
    pub schema: *mut ArrowSchema,
    /// What the reader gave `set_state`.
    pub reader_state: *const u8,
    /// Its length.
    pub reader_state_length: i64,
    /// What the reader gave `add_partition`.
    pub partition: *const u8,
    /// Its length.
    pub partition_length: i64,
}

/// The input of `create_writer`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsWriteInfo {
    /// The size of this struct.
    pub size: i64,
    /// `SPARK_DS_WRITE_APPEND` or `SPARK_DS_WRITE_TRUNCATE`.
    pub mode: i32,
    /// The streaming query, the same after a restart; NULL in a batch write.
    pub query_id: *const c_char,
}

/// The input of `create_data_writer`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsDataWriterInfo {
    /// The size of this struct.
    pub size: i64,
    /// The schema of every batch. The library may move it.
    pub schema: *mut ArrowSchema,
    /// What the writer gave `set_state`.
    pub writer_state: *const u8,
    /// Its length.
    pub writer_state_length: i64,
    /// The micro-batch, or -1 in a batch write.
    pub epoch_id: i64,
}

/// The input of `commit` and `abort`.
#[repr(C)]
#[derive(Debug)]
pub struct SparkDsFinishWriteInfo {
    /// The size of this struct.
    pub size: i64,
    /// The micro-batch, or -1 in a batch write.
    pub epoch_id: i64,
    /// Each partition's commit message; in `abort`, NULL for a missing one.
    pub messages: *const *const u8,
    /// Their lengths.
    pub message_lengths: *const i64,
    /// The length of both lists.
    pub num_messages: i64,
    /// 1 if the host refused the writer before any task ran.
    pub rejected: i64,
}
