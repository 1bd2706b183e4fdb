//! The entry point and the function table.

use std::ffi::{CStr, c_char, c_int, c_void};

use crate::arguments::*;
use crate::{ArrowArray, ArrowArrayStream, ArrowSchema};

/// The name under which a library exports its [`SparkDsInit`].
pub const INIT_SYMBOL: &CStr = c"spark_ds_init";

/// The entry point, called once per process. The table it gives must live until exit.
pub type SparkDsInit =
    unsafe extern "C" fn(host: *const SparkDsHost, library: *mut *const SparkDsLibrary) -> c_int;

/// Hands bytes to the host, which copies them. Valid during the call that passed it, on that
/// call's thread, with that call's `context`.
pub type SparkDsSink = unsafe extern "C" fn(context: *mut c_void, data: *const u8, length: i64);

/// A library's functions. Those of an operation that it lacks are NULL.
///
/// Every library has `create` and `close`. Beyond those, an operation needs:
/// - batch read: `create_reader`, `partitions`, `close_reader` and `read`;
/// - streaming read: `create_stream_reader`, `initial_offset`, `latest_offset`,
///   `stream_partitions`, `close_stream_reader` and `read`;
/// - either write: `create_writer`, and all from `commit` to `close_data_writer`.
///
/// A table may be cut short: a slot exists only if it ends within `size`. A schema passed in may
/// be moved by the library; the host releases it otherwise.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct SparkDsLibrary {
    /// The size of this table.
    pub size: i64,
    /// The version of the interface that the library implements.
    pub abi_version: i32,
    /// Describes this thread's last failure. Optional.
    pub last_error: Option<unsafe extern "C" fn() -> *const c_char>,
    /// Makes a source from its options, and reports its capability bits.
    pub create: Option<
        unsafe extern "C" fn(
            info: *const SparkDsCreateInfo,
            capabilities: *mut u64,
            out: *mut *mut c_void,
        ) -> c_int,
    >,
    /// Infers the schema. Optional.
    pub schema: Option<unsafe extern "C" fn(source: *mut c_void, out: *mut ArrowSchema) -> c_int>,
    /// Starts a batch scan of the full schema. The reader outlives the source.
    pub create_reader: Option<
        unsafe extern "C" fn(
            source: *mut c_void,
            schema: *mut ArrowSchema,
            info: *const SparkDsReaderInfo,
            out: *mut *mut c_void,
        ) -> c_int,
    >,
    /// Starts a run of a streaming query.
    pub create_stream_reader: Option<
        unsafe extern "C" fn(
            source: *mut c_void,
            schema: *mut ArrowSchema,
            info: *const SparkDsStreamReaderInfo,
            out: *mut *mut c_void,
        ) -> c_int,
    >,
    /// Starts a write, just before its tasks.
    pub create_writer: Option<
        unsafe extern "C" fn(
            source: *mut c_void,
            schema: *mut ArrowSchema,
            info: *const SparkDsWriteInfo,
            set_state: SparkDsSink,
            context: *mut c_void,
            out: *mut *mut c_void,
        ) -> c_int,
    >,
    /// Frees a source.
    pub close: Option<unsafe extern "C" fn(source: *mut c_void)>,
    /// Offers a row limit. Optional.
    pub push_limit:
        Option<unsafe extern "C" fn(reader: *mut c_void, limit: i32, applied: *mut bool) -> c_int>,
    /// Names the top-level columns that will be read, possibly none. Optional.
    pub prune_columns: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            columns: *const *const c_char,
            count: i64,
        ) -> c_int,
    >,
    /// Splits the scan into partitions, with one state for all of them.
    pub partitions: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            info: *const SparkDsPartitionsInfo,
            add_partition: SparkDsSink,
            set_state: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// Frees a reader.
    pub close_reader: Option<unsafe extern "C" fn(reader: *mut c_void)>,
    /// Says where a new query starts, as one line of JSON.
    pub initial_offset: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            info: *const SparkDsInitialOffsetInfo,
            set_offset: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// Says where the next micro-batch ends.
    pub latest_offset: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            info: *const SparkDsLatestOffsetInfo,
            set_offset: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// Splits a micro-batch into partitions.
    pub stream_partitions: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            info: *const SparkDsStreamPartitionsInfo,
            add_partition: SparkDsSink,
            set_state: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// Reports that a micro-batch is done. Optional.
    pub commit_offset: Option<
        unsafe extern "C" fn(reader: *mut c_void, info: *const SparkDsCommitOffsetInfo) -> c_int,
    >,
    /// Frees a stream reader.
    pub close_stream_reader: Option<unsafe extern "C" fn(reader: *mut c_void)>,
    /// Opens one partition on an executor. May repeat or overlap for one partition.
    pub read: Option<
        unsafe extern "C" fn(
            task: *const SparkDsTaskContext,
            info: *const SparkDsReadInfo,
            out: *mut ArrowArrayStream,
        ) -> c_int,
    >,
    /// Publishes a write.
    pub commit: Option<
        unsafe extern "C" fn(writer: *mut c_void, info: *const SparkDsFinishWriteInfo) -> c_int,
    >,
    /// Discards a write, also after a failed `commit`.
    pub abort: Option<
        unsafe extern "C" fn(writer: *mut c_void, info: *const SparkDsFinishWriteInfo) -> c_int,
    >,
    /// Frees a writer.
    pub close_writer: Option<unsafe extern "C" fn(writer: *mut c_void)>,
    /// Starts one task's part of a write.
    pub create_data_writer: Option<
        unsafe extern "C" fn(
            task: *const SparkDsTaskContext,
            info: *const SparkDsDataWriterInfo,
            out: *mut *mut c_void,
        ) -> c_int,
    >,
    /// Takes a batch, which the library may move and keep.
    pub write: Option<unsafe extern "C" fn(writer: *mut c_void, batch: *mut ArrowArray) -> c_int>,
    /// Ends a task's part, with a message for `commit`.
    pub commit_data_writer: Option<
        unsafe extern "C" fn(
            writer: *mut c_void,
            info: *const SparkDsFinishDataWriterInfo,
            set_message: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// Discards a task's part.
    pub abort_data_writer: Option<
        unsafe extern "C" fn(
            writer: *mut c_void,
            info: *const SparkDsFinishDataWriterInfo,
        ) -> c_int,
    >,
    /// Frees a data writer.
    pub close_data_writer: Option<unsafe extern "C" fn(writer: *mut c_void)>,
    /// Sets the limit of each micro-batch. Required with `SPARK_DS_ADMISSION_CONTROL`.
    pub default_read_limit:
        Option<unsafe extern "C" fn(reader: *mut c_void, limit: *mut SparkDsReadLimit) -> c_int>,
    /// Offers filters by which to skip data. Optional.
    pub push_domains: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            domains: *const *const SparkDsDomain,
            count: i64,
            used: *mut bool,
        ) -> c_int,
    >,
}
