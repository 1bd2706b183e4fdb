//! Opens native data sources and checks all that they return.
//!
//! [`Loader`] opens each library once, whichever of the two interfaces it speaks. A [`Source`] is
//! one name in a library. On the driver it infers schemas, plans scans, and makes a
//! [`MicroBatchReader`] or a [`Writer`]. In a task it opens a [`PartitionStream`] or a
//! [`DataWriter`]. A stream's batches pass every check before their addresses are handed out,
//! because the readers of those addresses check nothing.
//!
//! `unsafe` lives in two modules: `raw` owns Arrow's C structs, and `interface` calls libraries.

mod accounting;
mod advice;
mod batch;
mod complete;
mod error;
mod fault;
mod hand_off;
mod input_file;
mod inspect;
#[allow(unsafe_code)]
mod interface;
mod jvm;
mod library;
mod micro_batch;
mod options;
mod predicate;
#[allow(unsafe_code)]
mod raw;
mod rows;
mod scan;
mod schema;
mod secrets;
mod settings;
mod source;
mod stream;
mod table;
mod task;
mod version;
mod write;

pub use accounting::{
    MemoryLimit, MemoryPool, MemorySettings, Meters, Metric, Side, TaskMemory, Unit,
};
pub use advice::{Advice, ScanFeatures};
pub use batch::{ArrowColumns, Batch, BatchChecker, SharedBatch};
pub use error::{Action, Error, LoadError};
pub use fault::{Fault, JavaCause};
pub use hand_off::HandOff;
pub use input_file::InputFile;
pub use inspect::exported_interface;
pub use interface::{EntryPoint, Message, Partitions};
pub use jvm::in_jvm;
pub use library::{Library, Loader};
pub use micro_batch::{InitialOffset, MicroBatchReader};
pub use options::Options;
pub use predicate::{FilterWriter, Value as Constant};
pub use raw::OwnedArray;
pub use rows::{BatchBuilder, BatchLimits, Dictionaries};
pub use scan::{ReadSpec, ScanPlan, ScanRequest};
pub use schema::Schema;
pub use secrets::{Secrets, hide_from_log};
pub use settings::{HostSettings, WantedSettings};
pub use source::{Capabilities, Operation, Source};
pub use stream::{Finish, PartitionStream};
pub use table::TableOptions;
pub use task::{Task, TaskInfo};
pub use version::SparkVersion;
pub use write::{BATCH_EPOCH, DataWriter, WriteRequest, WriteSpec, Writer};
