//! What all sessions and tasks of a process share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use crate::checksum::Checksums;
use crate::installed::{self, SearchPath};
use crate::pool::Pool;
use crate::store::Store;
use crate::{Error, LocalLibrary, Location, Platform};

/// The facts of a process that decide where libraries are.
#[derive(Debug)]
pub struct Environment {
    /// Which of a package's libraries is used.
    pub platform: Platform,
    /// The JVM's `java.library.path`.
    pub library_path: OsString,
    /// The `PATH` variable.
    pub program_path: OsString,
    /// Where packages are unpacked.
    pub temp_folder: PathBuf,
}

/// The installed libraries, checksums and unpacked packages of one process.
pub struct Registry {
    platform: Platform,
    pub(crate) installed: SearchPath,
    pub(crate) checksums: Checksums,
    pub(crate) pool: Mutex<Pool>,
    store: Store,
}

impl Registry {
    /// Touches no file.
    pub fn new(environment: Environment) -> Self {
        Self {
            platform: environment.platform,
            installed: SearchPath::new(&environment.library_path, &environment.program_path),
            checksums: Checksums::new(),
            pool: Mutex::new(Pool::new()),
            store: Store::new(environment.temp_folder),
        }
    }

    /// The library of a location on this node, from a file that has the location's checksum.
    pub fn materialize<'a>(&self, location: &'a Location) -> Result<LocalLibrary<'a>, Error> {
        if location.packaged {
            return self
                .store
                .library(location, &self.platform, &self.checksums);
        }
        let candidates =
            std::iter::once(location.path.clone()).chain(self.installed.files(&location.name));
        let path = candidates
            .filter_map(|path| path.canonicalize().ok())
            .find(|path| {
                self.checksums
                    .of_path(path)
                    .is_ok_and(|checksum| checksum == location.checksum)
            })
            .ok_or_else(|| Error::LibraryNotFound {
                file_name: installed::file_name(&location.name),
                checksum: location.checksum.clone(),
                path: location.path.display().to_string(),
            })?;
        Ok(LocalLibrary {
            path,
            location,
            entry: None,
        })
    }

    /// Removes what was unpacked, at the end of the process.
    pub fn remove_files(&self) {
        self.store.clear();
    }
}
