//! Finds native data sources by name, and puts the right file in place for a loader.
//!
//! A process has one [`Registry`], each Spark context an [`Application`], and each Spark session a
//! [`Session`]. A session turns a name into a [`Location`]: a checksum, and where the driver saw
//! it. A location travels with the tasks, and [`Application::materialize`] turns it into a file on
//! whichever node runs them.
//!
//! Nothing here loads a library.

mod application;
mod archive;
mod checksum;
mod download;
mod error;
mod installed;
mod location;
mod manifest;
mod pack;
mod path;
mod platform;
mod pool;
mod reader;
mod registry;
mod session;
mod settings;
mod shipping;
mod store;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use application::Application;
pub use checksum::checksum;
pub use error::Error;
pub use installed::installed_name;
pub use location::{LocalLibrary, Location, Origin};
pub use pack::{PackageWriter, pack};
pub use path::{
    PACKAGE_EXTENSION, has_jar_extension, has_package_extension, local_path, paths_setting,
};
pub use platform::Platform;
pub use pool::POOL_SIZE;
pub use reader::PackageReader;
pub use registry::{Environment, Registry};
pub use session::{AddedFile, Found, ListedSource, PATHS_SETTING, Session, SessionFacts, Status};
pub use settings::Settings;
pub use shipping::{Network, ServedCopy};
pub use store::private_folder;

/// The newest version of the data source interface that packages may ask for.
const ABI_VERSION: i32 = 1;

/// A panic in one lookup must not end all later ones, and all that is locked here is a cache.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
