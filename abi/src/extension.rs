//! The second table, which holds all that Ferrule adds to Spark's interface.

use std::ffi::{CStr, c_char, c_int, c_void};

use crate::{ArrowSchema, SparkDsCreateInfo, SparkDsSink};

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

/// What Ferrule offers a library beyond `SparkDsHost`. It lives until the process exits.
#[repr(C)]
#[derive(Debug)]
pub struct FerruleHost {
    /// The size of this struct.
    pub size: i64,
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
}
