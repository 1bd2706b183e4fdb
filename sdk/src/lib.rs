//! Write a Spark data source in safe Rust.
//!
//! Implement [`DataSource`] and a trait for each thing that the source can do ([`InferSchema`],
//! [`BatchRead`], [`StreamRead`], [`BatchWrite`], [`StreamWrite`]), name it in [`export!`], and build
//! the crate as a `cdylib`.
//!
//! ```
//! use std::sync::Arc;
//!
//! use ferrule_sdk::arrow_array::{RecordBatch, StringArray};
//! use ferrule_sdk::arrow_schema::{DataType, Field, Schema, SchemaRef};
//! use ferrule_sdk::{BatchRead, Batches, DataSource, InferSchema, Options, Plan, Result, Scan, Task};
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
//!         let words = StringArray::from_iter_values(line.split(' ').collect::<Vec<_>>());
//!         let batch = RecordBatch::try_from_iter([("word", Arc::new(words) as _)])?;
//!         Ok(std::iter::once(Ok(batch)))
//!     }
//! }
//!
//! ferrule_sdk::export!("words" => Words);
//! # fn main() {}
//! ```
//!
//! An error or a panic fails the query, with its message and causes, and leaves the library usable.
//! The macros of [`log`] write to Spark's log, from any thread.

mod conform;
mod domain;
mod erased;
mod export;
#[allow(unsafe_code)]
mod ffi;
mod options;
mod path;
mod probe;
mod read;
mod source;
mod stream;
mod value;
mod wire;
mod write;

pub use anyhow::{Context, Error, Result, anyhow, bail, ensure};
pub use {arrow_array, arrow_buffer, arrow_schema, log};

pub use conform::check_column;
pub use domain::{Domain, Statistics, ValueRange};
pub use ffi::Task;
pub use options::Options;
pub use path::local_path;
pub use read::{BatchRead, Batches, Plan, Scan};
pub use source::{DataSource, InferSchema};
pub use stream::{ReadLimit, StreamRead, StreamReader, StreamScan};
pub use value::Value;
pub use write::{Abort, BatchWrite, Epoch, StreamWrite, TaskWriter, WriteJob, WriteMode, Writer};

/// What the expansion of [`export!`] needs. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use ferrule_abi::{SparkDsHost, SparkDsLibrary};

    pub use crate::export::{Export, Library};
    pub use crate::ffi::init;
    pub use crate::probe::{Lacks, Probe};
}
