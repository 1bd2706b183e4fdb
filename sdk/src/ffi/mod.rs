//! The library's side of the C interface, and all of the crate's `unsafe`.
//!
//! Every `unsafe fn` here has one contract: its pointers come from a host that follows the
//! interface, as `ferrule_abi` describes it.

mod arguments;
mod array;
mod call;
mod domain;
mod extension;
mod guard;
mod host;
mod import;
mod logger;
mod planning;
mod read;
mod source;
mod stream;
mod stream_read;
mod table;
mod task;
mod write;

pub use extension::extend;
pub(crate) use guard::{drop_guarded, guard};
pub(crate) use host::count_in_plan;
pub use table::init;
pub use task::Task;
pub(crate) use task::TaskLease;
