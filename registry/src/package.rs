//! A package file, as far as a lookup needs to know it.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::archive::Archive;
use crate::manifest::{Defect, Manifest};
use crate::{ABI_VERSION, Error};

/// What one version of a package's manifest says. Reading it does not hash the file.
pub(crate) struct Package {
    pub path: PathBuf,
    /// Each data source in lower case, and as the manifest spells it.
    pub names: Vec<(String, String)>,
    pub defect: Option<Defect>,
}

impl Package {
    pub fn read(path: &Path) -> Self {
        let manifest = File::open(path)
            .map_err(|error| error.to_string())
            .and_then(|file| Archive::open(&file)?.manifest());
        let Manifest { names, libraries } = manifest.unwrap_or_else(|reason| Manifest {
            names: Vec::new(),
            libraries: Err(Defect::Invalid(reason)),
        });
        Self {
            path: path.to_owned(),
            names: names
                .into_iter()
                .map(|name| (name.to_lowercase(), name))
                .collect(),
            defect: libraries.err(),
        }
    }

    /// The manifest's spelling of a lower-case name.
    pub fn spelling(&self, name: &str) -> Option<&str> {
        self.names
            .iter()
            .find(|(lower, _)| lower == name)
            .map(|(_, spelled)| spelled.as_str())
    }
}

impl Defect {
    pub fn to_error(&self, package: &Path) -> Error {
        let path = package.display().to_string();
        match self {
            Self::Invalid(reason) => Error::InvalidPackage {
                path,
                reason: reason.clone(),
            },
            Self::Version(version) => Error::PackageVersion {
                path,
                version: version.to_string(),
                supported: ABI_VERSION.to_string(),
            },
        }
    }
}
