//! Write a Spark data source in safe Rust.
//!
//! Implement [`DataSource`] and a trait for each thing that the source can do ([`InferSchema`],
//! [`BatchRead`], [`StreamRead`], [`BatchWrite`], [`StreamWrite`]), name it in [`export!`], and build
//! the crate as a `cdylib`.
//!
//! ```standalone_crate
//! use ferrule_sdk::prelude::*;
//!
//! struct Words {
//!     text: String,
//! }
//!
//! impl DataSource for Words {
//!     fn new(options: &Options) -> Result<Self> {
//!         Ok(Self { text: options.required("text")? })
//!     }
//! }
//!
//! impl InferSchema for Words {
//!     fn schema(&self) -> Result<Schema> {
//!         Ok(Schema::new(vec![Field::new("word", DataType::Utf8, false)]))
//!     }
//! }
//!
//! impl BatchRead for Words {
//!     type State = ();
//!     type Partition = String;
//!
//!     fn plan(&self, _: &Scan) -> Result<Plan<(), String>> {
//!         Ok(Plan::new((), self.text.lines().map(String::from)))
//!     }
//!
//!     fn read((): (), line: String, _: SchemaRef, _: Task) -> Result<impl Batches> {
//!         let batch = record_batch!(("word", Utf8, Vec::from_iter(line.split(' '))))?;
//!         Ok(std::iter::once(Ok(batch)))
//!     }
//! }
//!
//! export!("words" => Words);
//! # fn main() {}
//! ```
//!
//! A source may use any Arrow type but a union. The SDK tells Spark the nearest one that it has
//! ([`spark_field`]), and converts each batch exactly or fails with the column's name. A batch that
//! needs nothing is not copied.
//!
//! An error or a panic fails the query, with its message and causes, and leaves the library usable.
//! The macros of [`log`] write to Spark's log, from any thread.
//!
//! The crate `ferrule-harness` runs a connector through Ferrule's loader under `cargo test`. To call
//! one method alone, build its inputs with [`Options::from_iter`], [`Scan::new`], [`Domain::new`],
//! [`Task::new`], [`WriteJob::new`] and the like.

mod advice;
mod conform;
mod convert;
mod counter;
mod domain;
mod erased;
mod export;
#[allow(unsafe_code)]
mod ffi;
mod layout;
mod macros;
mod once;
mod options;
mod path;
mod probe;
mod read;
mod reservation;
mod settings;
mod source;
mod stream;
mod value;
mod wire;
mod write;

pub use anyhow::{Context, Error, Result, anyhow, bail, ensure};
pub use {arrow_array, arrow_buffer, arrow_schema, log};

pub use advice::{Advice, Advise};
pub use convert::{check_column, convert_column, spark_field};
pub use counter::Counter;
pub use domain::{Domain, Statistics, ValueRange};
pub use ffi::Task;
pub use options::Options;
pub use path::{local_glob, local_path};
pub use read::{BatchRead, Batches, Plan, Scan};
pub use reservation::Reservation;
pub use settings::Settings;
pub use source::{CompleteSchema, DataSource, InferSchema, Operation};
pub use stream::{ReadLimit, StreamRead, StreamReader, StreamScan};
pub use value::Value;
pub use write::{Abort, BatchWrite, Epoch, StreamWrite, TaskWriter, WriteJob, WriteMode, Writer};

/// All that a small connector needs, but for Arrow's concrete arrays.
pub mod prelude {
    pub use std::sync::Arc;

    pub use arrow_array::cast::AsArray;
    pub use arrow_array::{Array, ArrayRef, RecordBatch, record_batch};
    pub use arrow_schema::{DataType, Field, Schema, SchemaRef};

    pub use crate::{
        Abort, Advice, Advise, BatchRead, BatchWrite, Batches, CompleteSchema, Context, Counter,
        DataSource, Domain, Epoch, InferSchema, Operation, Options, Plan, ReadLimit, Reservation,
        Result, Scan, Statistics, StreamRead, StreamReader, StreamScan, StreamWrite, Task,
        TaskWriter, Value, ValueRange, WriteJob, WriteMode, Writer, anyhow, bail, ensure, export,
        log,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/writing-a-connector.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/metrics-and-memory.md")]
struct Accounting;

/// What the expansion of [`export!`] needs. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use ferrule_abi::{FerruleHost, FerruleLibrary, SparkDsHost, SparkDsLibrary};

    pub use crate::export::{Export, InitHook, Library};
    pub use crate::ffi::{extend, init};
    pub use crate::probe::{Lacks, Probe};
}
