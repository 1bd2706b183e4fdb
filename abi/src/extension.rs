//! The second table, which holds all that Ferrule adds to Spark's interface.

use std::ffi::{CStr, c_char, c_int, c_void};

use crate::{ArrowSchema, SparkDsCreateInfo, SparkDsSink, SparkDsTaskContext};

/// The name under which a library may export a [`FerruleInit`].
pub const EXTENSION_SYMBOL: &CStr = c"ferrule_init";

/// The optional second entry point, called once, after `spark_ds_init` has succeeded. The table it
/// gives must live until exit. Other hosts never call it, so a library must work without.
///
/// Each `Ferrule*` struct starts with its size and grows only at its end. Either side may be the
/// newer one: a field that does not end within `size` counts as zero or NULL, which always means
/// "not offered", and fields that the reader does not know are ignored.
pub type FerruleInit =
    unsafe extern "C" fn(host: *const FerruleHost, library: *mut *const FerruleLibrary) -> c_int;

/// Counter unit: a number.
pub const FERRULE_UNIT_COUNT: i32 = 0;
/// Counter unit: a size.
pub const FERRULE_UNIT_BYTES: i32 = 1;
/// Counter unit: a time.
pub const FERRULE_UNIT_NANOSECONDS: i32 = 2;

/// Declares a counter of a source's scans, or with `of_writes` of its writes. Spark's SQL tab shows
/// it under `name`, which must not be empty. Call it only during the call that it was given to, on
/// that call's thread.
pub type FerruleDeclareCounter =
    unsafe extern "C" fn(context: *mut c_void, name: *const c_char, unit: i32, of_writes: bool);

/// What Ferrule offers a library beyond `SparkDsHost`. It lives until the process exits.
///
/// Any thread may call these. A `task` is the very pointer that `read` or `create_data_writer` got,
/// for as long as that is valid.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FerruleHost {
    /// The size of this struct.
    pub size: i64,
    /// Adds to a counter that `counters` has declared; other names and negative amounts are
    /// ignored. With a NULL `task`, it counts for the scan that the calling thread is planning.
    pub count: Option<
        unsafe extern "C" fn(task: *const SparkDsTaskContext, name: *const c_char, amount: i64),
    >,
    /// Counts memory that the library is about to use against the task's limit, and returns
    /// whether it may. It can block. Pass `optional` if the library can go on without the memory:
    /// the host then keeps some back for others. After any other refusal, the library should fail.
    ///
    /// The host counts a batch itself once `get_next` has returned it.
    pub reserve: Option<
        unsafe extern "C" fn(task: *const SparkDsTaskContext, bytes: i64, optional: bool) -> bool,
    >,
    /// Gives reserved bytes back. The rest go back when the stream is released or the data writer
    /// is closed.
    pub release: Option<unsafe extern "C" fn(task: *const SparkDsTaskContext, bytes: i64)>,
    /// Says where the next batch of the task's stream and those after it come from, for Spark's
    /// `input_file_name`: `length` bytes from `start` of the file at `uri`. A length of -1 is not
    /// known, and a NULL `uri` is no file.
    pub set_input_file: Option<
        unsafe extern "C" fn(
            task: *const SparkDsTaskContext,
            uri: *const c_char,
            start: i64,
            length: i64,
        ),
    >,
}

/// Settings, with keys in their exact letter case. A value may be a secret.
#[repr(C)]
#[derive(Debug)]
pub struct FerruleSettings {
    /// The size of this struct.
    pub size: i64,
    /// The keys, each once.
    pub keys: *const *const c_char,
    /// Their values, by position.
    pub values: *const *const c_char,
    /// The length of both lists.
    pub count: i64,
}

/// What `create_with` gets beyond the input of `create`.
///
/// The settings are those that `wanted_settings` names, and always `fs.defaultFS` and its
/// deprecated name `fs.default.name`. A key that is named in full and not set comes with its
/// default, if it has one.
#[repr(C)]
#[derive(Debug)]
pub struct FerruleCreateInfo {
    /// The size of this struct.
    pub size: i64,
    /// The SQL settings of the query's session. Any user can set any key here, Hadoop's too.
    pub session: *const FerruleSettings,
    /// The application's Hadoop configuration, with variables expanded and nothing of a session's.
    pub hadoop: *const FerruleSettings,
    /// How many tasks Spark's own file scans aim to keep busy, or 0 if that is not known.
    pub parallelism: i64,
}

/// Scan feature: `advise` has something to say. Spark then plans a batch scan while it optimizes
/// the query, also one that is only explained.
pub const FERRULE_SCAN_ADVISES: u64 = 1;
/// Scan feature: a batch read keeps to a schema whose structs lack some of their fields, also inside
/// arrays and in the values of maps.
pub const FERRULE_SCAN_PRUNES_FIELDS: u64 = 2;

/// How much the partitions of a scan hold. The host sets each number to -1, for "not known".
///
/// Spark chooses how to join by the size, which is the first of `bytes`, `bytes_of_all_columns` and
/// `rows` that is known.
#[repr(C)]
#[derive(Debug)]
pub struct FerruleEstimate {
    /// The size of this struct.
    pub size: i64,
    /// The rows.
    pub rows: i64,
    /// Not 0 if there are never more than `rows`. Only then is Spark told the number, since it drops
    /// limits, sorts and aggregates that so few rows do not need.
    pub rows_are_upper_bound: i64,
    /// The bytes of the columns that are read.
    pub bytes: i64,
    /// The bytes of all columns, such as the lengths of files. The host takes the share of the
    /// columns that are read, going by their types.
    pub bytes_of_all_columns: i64,
}

/// A library's further functions. Each is optional, and `last_error` describes their failures too.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FerruleLibrary {
    /// The size of this table.
    pub size: i64,
    /// Called in place of `create`, which other hosts still need.
    pub create_with: Option<
        unsafe extern "C" fn(
            info: *const SparkDsCreateInfo,
            more: *const FerruleCreateInfo,
            capabilities: *mut u64,
            out: *mut *mut c_void,
        ) -> c_int,
    >,
    /// Gives `add_key` each key that `create_with` should get for the source `name`, with no NUL.
    /// A key that ends in `.` stands for all that start with it and are set. It is asked often,
    /// from any thread, and must give the same keys each time.
    pub wanted_settings: Option<
        unsafe extern "C" fn(
            name: *const c_char,
            add_key: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// Takes the schema that a user gave to a batch read, and may put one with those columns in
    /// another order, or with more, in `out`. Leaving `out` alone keeps the schema as it is. The
    /// library may move `given`.
    pub complete_schema: Option<
        unsafe extern "C" fn(
            source: *mut c_void,
            given: *mut ArrowSchema,
            out: *mut ArrowSchema,
        ) -> c_int,
    >,
    /// Sets the `FERRULE_SCAN_*` bits of the source `name` in `out`, which starts as 0. It is asked
    /// often, from any thread, and must give the same bits each time.
    pub scan_features: Option<unsafe extern "C" fn(name: *const c_char, out: *mut u64) -> c_int>,
    /// Follows `prune_columns` if the query needs only some fields of the structs in those columns.
    /// `schema` is the one that `read` will get. The library may move it.
    pub prune_fields:
        Option<unsafe extern "C" fn(reader: *mut c_void, schema: *mut ArrowSchema) -> c_int>,
    /// Follows `partitions`, and tells Spark's optimizer about them. It may fill in `estimate`, and
    /// give `add_filter_column` the name of each top-level column whose domain would rule out
    /// partitions. When a join or a subquery limits such a column while the query runs, a second
    /// reader plans the scan again with that domain.
    pub advise: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            estimate: *mut FerruleEstimate,
            add_filter_column: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// Follows `partitions`, once for each. It gives `add_host` the name of each machine on which
    /// that partition is best read. Spark may still read it anywhere.
    pub partition_hosts: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            index: i64,
            add_host: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// The same for the partitions that `stream_partitions` has just given.
    pub stream_partition_hosts: Option<
        unsafe extern "C" fn(
            reader: *mut c_void,
            index: i64,
            add_host: SparkDsSink,
            context: *mut c_void,
        ) -> c_int,
    >,
    /// Gives `declare` each counter of the source `name`. It is asked often, from any thread, and
    /// must give the same counters each time.
    pub counters: Option<
        unsafe extern "C" fn(
            name: *const c_char,
            declare: FerruleDeclareCounter,
            context: *mut c_void,
        ) -> c_int,
    >,
}
