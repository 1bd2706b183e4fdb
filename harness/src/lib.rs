//! Runs a native Spark data source through Ferrule's loader, without Spark.
//!
//! The source is called as in a real query, and what it returns passes the same checks. In a
//! connector's own tests, [`source!`] finds it with no library built:
//!
//! ```no_run
//! # use ferrule_sdk::{DataSource, Options};
//! # struct Numbers;
//! # impl DataSource for Numbers {
//! #     fn new(_: &Options) -> ferrule_sdk::Result<Self> { Ok(Self) }
//! # }
//! ferrule_sdk::export!("numbers" => Numbers);
//!
//! # fn main() -> ferrule_harness::Result<()> {
//! let source = ferrule_harness::source!("numbers")?.option("end", 3);
//! assert_eq!(source.read()?.num_rows(), 3);
//! source.check()?;
//! # Ok(())
//! # }
//! ```
//!
//! | To test | Start with |
//! |---|---|
//! | a library file | [`Library::open`] |
//! | columns, filters and limits | [`Source::scan`] |
//! | a streaming read | [`Source::stream`] |
//! | a write | [`Source::append`], [`Source::write`] |
//! | the rules that all sources must keep | [`Source::check`], [`Source::checks`] |
//!
//! The library's log goes to the test's output. `RUST_LOG` sets its level.

mod check;
mod ddl;
mod error;
mod filter;
mod library;
mod metrics;
mod partition;
mod scan;
mod source;
mod stream;
mod task;
mod value;
mod write;

pub use check::{Check, Checks, Handover, Outcome, Report, Settings, Verdict};
pub use ddl::{parse_schema, type_names};
pub use error::{Error, Result};
#[doc(hidden)]
pub use ferrule_loader::EntryPoint;
pub use ferrule_loader::{Advice, Capabilities};
pub use filter::{Column, Filter, col};
pub use library::Library;
pub use partition::Partition;
pub use scan::{Plan, Scan};
pub use source::Source;
pub use stream::Stream;
pub use task::KillSwitch;
pub use value::{Value, rows};
pub use write::{TaskWriter, Write, Writer};
pub use {arrow_array, arrow_schema};
