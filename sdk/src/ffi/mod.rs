//! The library's side of the C interface, and all of the crate's `unsafe`.
//!
//! Every `unsafe fn` here has one contract: its pointers come from a host that follows the
//! interface, as `ferrule_abi` describes it.

mod arguments;
mod array;
mod guard;
mod logger;
mod stream;
mod table;
mod task;

pub use table::init;
pub use task::Task;
