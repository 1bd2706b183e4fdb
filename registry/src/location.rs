//! Where a data source is: as the driver found it, and as a file on this node.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{ABI_VERSION, Error};

/// The outcome of a lookup. It names one build, on the driver and on every executor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The data source, as its library spells it.
    pub name: String,
    /// The package or the installed library, on the driver.
    pub path: PathBuf,
    /// The SHA-256 of that file, in lower-case hex.
    pub checksum: String,
    /// Whether it is a package.
    pub packaged: bool,
}

/// A library file on this node that has passed its checksum.
#[derive(Debug)]
pub struct LocalLibrary<'a> {
    /// The canonical path to load.
    pub path: PathBuf,
    pub(crate) location: &'a Location,
    /// Its path in the package, if it came from one.
    pub(crate) entry: Option<String>,
}

/// Each of a loader's refusals, as the error for where the library came from.
impl LocalLibrary<'_> {
    /// The file does not open, or is no data source.
    pub fn invalid(&self, reason: String) -> Error {
        let path = self.shown_path();
        match self.entry.clone() {
            Some(library) => Error::InvalidPackagedLibrary {
                path,
                library,
                reason,
            },
            None => Error::InvalidLibrary { path, reason },
        }
    }

    /// The library reports another ABI version.
    pub fn unsupported(&self, version: i32) -> Error {
        let (path, version, supported) = (
            self.shown_path(),
            version.to_string(),
            ABI_VERSION.to_string(),
        );
        match self.entry {
            Some(_) => Error::PackageVersion {
                path,
                version,
                supported,
            },
            None => Error::LibraryVersion {
                path,
                version,
                supported,
            },
        }
    }

    /// Another build was loaded from this path.
    pub fn replaced(&self, loaded_checksum: String) -> Error {
        Error::LibraryReplaced {
            path: self.shown_path(),
            loaded_checksum,
            checksum: self.location.checksum.clone(),
        }
    }

    fn shown_path(&self) -> String {
        if self.entry.is_some() {
            &self.location.path
        } else {
            &self.path
        }
        .display()
        .to_string()
    }
}
