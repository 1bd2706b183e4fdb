//! A package file, as far as a session needs to know it.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::view::Candidate;
use crate::archive::Archive;
use crate::manifest::{Defect, Manifest};
use crate::{Error, Location, Registry, ServedCopy};

/// What one version of a file says in its manifest. Reading that does not hash the file.
pub(super) struct Package {
    pub file: Candidate,
    /// Each data source in lower case, and as the manifest spells it.
    pub names: Vec<(String, String)>,
    pub defect: Option<Defect>,
    /// Whether the log has said that another package hides this one.
    pub reported_hidden: Arc<AtomicBool>,
    /// The copy for executors, which the session keeps while it sees this version.
    pub copy: Mutex<Option<Arc<ServedCopy>>>,
}

impl Package {
    /// `earlier` is the last version at this path. Spark makes one just by changing permissions.
    pub fn read(file: Candidate, earlier: Option<&Self>) -> Self {
        let Manifest {
            names, libraries, ..
        } = read_manifest(&file.path).unwrap_or_else(|reason| Manifest {
            names: Vec::new(),
            libraries: Err(Defect::Invalid(reason)),
            json: serde_json::Value::Null,
        });
        Self {
            file,
            names: names
                .into_iter()
                .map(|name| (name.to_lowercase(), name))
                .collect(),
            defect: libraries.err(),
            reported_hidden: earlier
                .map(|it| it.reported_hidden.clone())
                .unwrap_or_default(),
            copy: Mutex::default(),
        }
    }

    /// The manifest's spelling of a lower-case name.
    pub fn spelling(&self, name: &str) -> Option<&str> {
        self.names
            .iter()
            .find(|(lower, _)| lower == name)
            .map(|(_, spelled)| spelled.as_str())
    }

    pub fn error(&self) -> Option<Error> {
        self.defect
            .as_ref()
            .map(|defect| defect.to_error(&self.file.path))
    }

    /// Hashes the file, if it is usable.
    pub fn locate(&self, registry: &Registry, name: &str) -> Result<Location, Defect> {
        if let Some(defect) = &self.defect {
            return Err(defect.clone());
        }
        let Candidate { path, origin, .. } = &self.file;
        let checksum = registry
            .checksums
            .of_path(path)
            .map_err(|error| Defect::Invalid(error.to_string()))?;
        Ok(Location {
            name: name.to_owned(),
            origin: *origin,
            path: path.clone(),
            checksum,
            url: None,
        })
    }
}

fn read_manifest(path: &Path) -> Result<Manifest, String> {
    // Opening a pipe would block.
    if !path.is_file() {
        return Err("it is a folder or a special file, not a zip file".to_owned());
    }
    Archive::open(&File::open(path).map_err(|error| error.to_string())?)?.manifest()
}
