//! The traits that a source has whether it reads or writes.

use arrow_schema::Schema;

use crate::{Options, Result};

/// A data source with its options. It lives on the driver.
///
/// Spark makes a new one for each schema inference, scan, write and check of capabilities, so keep
/// [`new`](Self::new) cheap and leave input and output to the other traits.
pub trait DataSource: Sized + Send + Sync + 'static {
    /// Checks and keeps the options.
    fn new(options: &Options) -> Result<Self>;
}

/// A source that knows its schema. Without this trait, the user must give one to read.
pub trait InferSchema: DataSource {
    /// The source's columns. Spark does not ask if the user gave a schema.
    fn schema(&self) -> Result<Schema>;
}
