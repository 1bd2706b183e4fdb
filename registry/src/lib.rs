//! Finds native data sources by name, and puts the right file in place for a loader.
//!
//! A process has one [`Registry`]. Each Spark session has a [`Session`], which turns a name into a
//! [`Location`]: a checksum, and where the driver saw it. A location travels with the tasks, and
//! [`Registry::materialize`] turns it into a file on whichever node runs them.
//!
//! Nothing here loads a library.

mod archive;
mod checksum;
mod configured;
mod error;
mod installed;
mod location;
mod manifest;
mod pack;
mod package;
mod platform;
mod pool;
mod registry;
mod session;
mod store;

pub use error::Error;
pub use location::{LocalLibrary, Location};
pub use pack::pack;
pub use platform::Platform;
pub use pool::POOL_SIZE;
pub use registry::{Environment, Registry};
pub use session::{Session, SessionSettings};

/// The newest version of the data source interface that packages may ask for.
const ABI_VERSION: i32 = 1;
