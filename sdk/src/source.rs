//! The traits that a source has whether it reads or writes.

use std::fmt::{self, Display};

use arrow_schema::Schema;

use crate::{Counter, Options, Result};

/// A data source with its options. It lives on the driver.
///
/// Spark makes a new one for each schema inference, scan, write and check of capabilities, so keep
/// [`new`](Self::new) cheap and leave input and output to the other traits.
pub trait DataSource: Sized + Send + Sync + 'static {
    /// The settings that the source wants in [`Options::session`] and [`Options::hadoop`]. A key
    /// that ends in `.` stands for all that start with it.
    ///
    /// They reach only the driver. Put what a task needs of them in its state.
    const SETTINGS: &'static [&'static str] = &[];

    /// What the source counts, for Spark's SQL tab.
    const COUNTERS: &'static [Counter] = &[];

    /// Checks and keeps the options.
    fn new(options: &Options) -> Result<Self>;

    /// Whether these options allow an operation whose trait the source implements. If not, Spark
    /// refuses the query. A "yes" adds nothing to what the traits say.
    ///
    /// ```
    /// # use ferrule_sdk::prelude::*;
    /// struct Store {
    ///     read_only: bool,
    /// }
    ///
    /// impl DataSource for Store {
    ///     fn new(options: &Options) -> Result<Self> {
    ///         Ok(Self { read_only: options.flag("readOnly")?.unwrap_or(false) })
    ///     }
    ///
    ///     fn supports(&self, operation: Operation) -> bool {
    ///         !(self.read_only && operation.writes())
    ///     }
    /// }
    /// ```
    fn supports(&self, _operation: Operation) -> bool {
        true
    }
}

/// Something that a query can ask of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// See [`BatchRead`](crate::BatchRead).
    BatchRead,
    /// See [`StreamRead`](crate::StreamRead).
    StreamRead,
    /// A batch write in any mode.
    BatchWrite,
    /// A batch write that replaces the rows. It also needs [`Self::BatchWrite`].
    BatchOverwrite,
    /// A streaming write in any mode.
    StreamWrite,
    /// A streaming write in the output mode `complete`. It also needs [`Self::StreamWrite`].
    StreamOverwrite,
}

impl Operation {
    /// Whether it is a write of any kind.
    pub fn writes(self) -> bool {
        !matches!(self, Self::BatchRead | Self::StreamRead)
    }
}

impl Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::BatchRead => "batch reads",
            Self::StreamRead => "streaming reads",
            Self::BatchWrite => "batch writes",
            Self::BatchOverwrite => "batch overwrites",
            Self::StreamWrite => "streaming writes",
            Self::StreamOverwrite => "streaming overwrites",
        })
    }
}

/// A source that knows its schema. Without this trait, the user must give one to read.
pub trait InferSchema: DataSource {
    /// The source's columns. Spark does not ask if the user gave a schema.
    ///
    /// Spark sees each as [`spark_field`](crate::spark_field) gives it.
    fn schema(&self) -> Result<Schema>;
}

/// A source that adds columns to a schema that the user gave, or puts them in another order, as
/// Spark's file sources do with partition columns.
///
/// Only Ferrule asks, and only in `spark.read.schema(...).load()`. A table's declared schema, and
/// that of a stream or a write, stay as they are, so a scan may still meet an incomplete one.
pub trait CompleteSchema: DataSource {
    /// All columns of `given`, which keep the types that the user gave them, and any further ones.
    /// A given column, or a part of one, may become nullable.
    fn complete_schema(&self, given: &Schema) -> Result<Schema>;
}
