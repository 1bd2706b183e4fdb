//! The C interface between a Spark host and a native data source, ABI version 1.
//!
//! This crate holds layouts and constants only: no behaviour and no dependencies. A library
//! exports [`INIT_SYMBOL`], which hands the host its [`SparkDsLibrary`]. It may also export
//! [`EXTENSION_SYMBOL`], for what Ferrule adds to that interface.
//!
//! These rules hold throughout:
//! - Each `SparkDs*` struct starts with its own size in bytes, so that it can grow.
//! - Text is UTF-8 and NUL-terminated. Arguments live for the call.
//! - A function that returns an `int` returns 0 on success.
//! - Calls on one handle never overlap, but may come from different threads.
//! - Each handle is closed once. After a failure, only its abort and its close follow.
//! - A driver and its executors share no memory: only the bytes given to a sink reach a task.

mod arguments;
mod arrow;
mod constants;
mod extension;
mod table;

pub use arguments::*;
pub use arrow::*;
pub use constants::*;
pub use extension::*;
pub use table::*;
