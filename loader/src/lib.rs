//! Opens native data sources and checks all that they return.
//!
//! [`Loader`] opens each library once, whichever of the two interfaces it speaks. A [`Source`] is
//! one name in a library: it infers schemas and plans scans on the driver, and opens a
//! [`PartitionStream`] in each task. The stream's batches pass every check before their addresses
//! are handed out, because the readers of those addresses check nothing.
//!
//! `unsafe` lives in two modules: `raw` owns Arrow's C structs, and `interface` calls libraries.

mod batch;
mod error;
mod fault;
mod inspect;
#[allow(unsafe_code)]
mod interface;
mod jvm;
mod library;
mod options;
#[allow(unsafe_code)]
mod raw;
mod schema;
mod source;
mod stream;
mod table;
mod task;
mod version;

pub use batch::{Batch, BatchChecker};
pub use error::{Action, Error, LoadError};
pub use fault::{Fault, JavaCause};
pub use inspect::exported_interface;
pub use jvm::in_jvm;
pub use library::{Library, Loader};
pub use options::Options;
pub use raw::OwnedArray;
pub use schema::Schema;
pub use source::{Operation, ReadSpec, ScanPlan, ScanRequest, Source};
pub use stream::{Finish, PartitionStream};
pub use table::TableOptions;
pub use task::TaskInfo;
pub use version::SparkVersion;
