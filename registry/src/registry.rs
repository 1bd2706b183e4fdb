//! What all applications of a process share, because loaded libraries outlive a Spark context.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use quick_cache::sync::Cache;

use crate::Platform;
use crate::checksum::Checksums;
use crate::installed::SearchPath;
use crate::pool::Pool;
use crate::store::Store;

const REMEMBERED_INTERFACES: usize = 4096;

/// The interface that a library exports, or why it has none.
pub(crate) type Interface = Result<&'static str, String>;

/// The facts of a process that decide where libraries are.
#[derive(Debug)]
pub struct Environment {
    /// Which of a package's libraries is used.
    pub platform: Platform,
    /// The JVM's `java.library.path`.
    pub library_path: OsString,
    /// The `PATH` variable.
    pub program_path: OsString,
    /// Where packages are unpacked. It must allow executable files.
    pub temp_folder: PathBuf,
}

/// The installed libraries, checksums, short names and unpacked packages of one process.
pub struct Registry {
    pub(crate) installed: SearchPath,
    pub(crate) checksums: Checksums,
    /// By checksum.
    pub(crate) interfaces: Cache<String, Interface>,
    pub(crate) pool: Mutex<Pool>,
    pub(crate) store: Store,
}

impl Registry {
    /// Touches no file.
    pub fn new(environment: Environment) -> Self {
        Self {
            installed: SearchPath::new(&environment.library_path, &environment.program_path),
            checksums: Checksums::new(),
            interfaces: Cache::new(REMEMBERED_INTERFACES),
            pool: Mutex::new(Pool::new()),
            store: Store::new(environment.temp_folder, environment.platform),
        }
    }
}
