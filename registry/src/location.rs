//! Where a data source is: as the driver found it, and as a file on this node.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::store::Unpacked;

/// The outcome of a lookup. It names one build, on the driver and on every executor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The data source, as its library spells it.
    pub name: String,
    /// How the session came by the file.
    pub origin: Origin,
    /// The package or the installed library, on the driver.
    pub path: PathBuf,
    /// The SHA-256 of that file, in lower-case hex.
    pub checksum: String,
    /// Where the driver serves the package to executors that have no copy.
    pub url: Option<String>,
}

/// How a session comes by a data source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// A package that was added as a file.
    AddedFile,
    /// A jar with a manifest at its root.
    Jar,
    /// A package under `spark.sql.dataSource.native.paths`.
    Configured,
    /// A library on the search path.
    Installed,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AddedFile => "added file",
            Self::Jar => "jar",
            Self::Configured => "configured package",
            Self::Installed => "installed library",
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {}", self.origin, self.path.display())
    }
}

impl Location {
    pub(crate) fn file_name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string()
    }

    pub(crate) fn package_not_found(&self, reason: String) -> Error {
        Error::PackageNotFound {
            file_name: self.file_name(),
            checksum: self.checksum.clone(),
            reason,
        }
    }
}

/// A library file on this node that has passed its checksum.
#[derive(Debug)]
pub struct LocalLibrary<'a> {
    /// The canonical path to load.
    pub path: PathBuf,
    pub(crate) location: &'a Location,
    /// Keeps the files of a package in place.
    pub(crate) unpacked: Option<Arc<Unpacked>>,
}

/// Each of a loader's refusals, as the error for where the library came from.
impl LocalLibrary<'_> {
    /// The file does not open, or is no data source.
    pub fn invalid(&self, reason: String) -> Error {
        let entry = self.unpacked.as_ref().map(|it| it.entry.as_str());
        Error::invalid_library(self.shown_path(), entry, reason)
    }

    /// The library reports another ABI version.
    pub fn unsupported(&self, version: i32) -> Error {
        Error::unsupported_version(self.shown_path(), self.unpacked.is_some(), version)
    }

    /// Another build was loaded from this path.
    pub fn replaced(&self, loaded_checksum: String) -> Error {
        Error::LibraryReplaced {
            path: self.shown_path().display().to_string(),
            loaded_checksum,
            checksum: self.location.checksum.clone(),
        }
    }

    fn shown_path(&self) -> &Path {
        if self.unpacked.is_some() {
            &self.location.path
        } else {
            &self.path
        }
    }
}
