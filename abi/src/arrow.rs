//! The structs of the Arrow C data and stream interfaces, as plain data.
//!
//! Unlike their twins in arrow-rs, these have public fields and no `Drop`, so that a host can
//! examine one before it believes it.

use std::ffi::{c_char, c_int, c_void};

/// The bit of [`ArrowSchema::flags`] that gives a dictionary's order a meaning.
pub const ARROW_FLAG_DICTIONARY_ORDERED: i64 = 1;
/// The bit of [`ArrowSchema::flags`] that allows nulls.
pub const ARROW_FLAG_NULLABLE: i64 = 2;
/// The bit of [`ArrowSchema::flags`] that says that each map's keys are sorted.
pub const ARROW_FLAG_MAP_KEYS_SORTED: i64 = 4;

/// A field and its type.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ArrowSchema {
    /// The type, as a format string.
    pub format: *const c_char,
    /// The field's name. May be NULL.
    pub name: *const c_char,
    /// Length-prefixed keys and values. May be NULL.
    pub metadata: *const c_char,
    /// `ARROW_FLAG_*` bits.
    pub flags: i64,
    /// The length of `children`.
    pub n_children: i64,
    /// The fields of a nested type.
    pub children: *mut *mut ArrowSchema,
    /// The value type, if the field is dictionary-encoded.
    pub dictionary: *mut ArrowSchema,
    /// Frees the schema and sets itself to NULL.
    pub release: Option<unsafe extern "C" fn(schema: *mut ArrowSchema)>,
    /// The producer's own.
    pub private_data: *mut c_void,
}

/// The buffers of one array.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ArrowArray {
    /// The number of slots.
    pub length: i64,
    /// The number of null slots, or -1 if they were not counted.
    pub null_count: i64,
    /// The slots to skip in each buffer. Hosts require 0.
    pub offset: i64,
    /// The length of `buffers`.
    pub n_buffers: i64,
    /// The length of `children`.
    pub n_children: i64,
    /// The buffers that the type's layout has, validity first.
    pub buffers: *mut *const c_void,
    /// The arrays beneath a nested one.
    pub children: *mut *mut ArrowArray,
    /// The values, if the array is dictionary-encoded.
    pub dictionary: *mut ArrowArray,
    /// Frees the array and sets itself to NULL.
    pub release: Option<unsafe extern "C" fn(array: *mut ArrowArray)>,
    /// The producer's own.
    pub private_data: *mut c_void,
}

/// A sequence of struct arrays with one schema.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ArrowArrayStream {
    /// Writes the schema of every batch to `out`.
    pub get_schema:
        Option<unsafe extern "C" fn(stream: *mut ArrowArrayStream, out: *mut ArrowSchema) -> c_int>,
    /// Writes the next batch to `out`, or a released array at the end.
    pub get_next:
        Option<unsafe extern "C" fn(stream: *mut ArrowArrayStream, out: *mut ArrowArray) -> c_int>,
    /// Describes the last failure. The text lives until the next call on the stream.
    pub get_last_error:
        Option<unsafe extern "C" fn(stream: *mut ArrowArrayStream) -> *const c_char>,
    /// Frees the stream and sets itself to NULL. Its arrays may outlive it.
    pub release: Option<unsafe extern "C" fn(stream: *mut ArrowArrayStream)>,
    /// The producer's own.
    pub private_data: *mut c_void,
}
