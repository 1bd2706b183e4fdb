//! Reads a package that has no defect.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::archive::Archive;
use crate::manifest::Defect;

/// An open package whose manifest and index have passed every rule.
pub struct PackageReader<'a> {
    archive: Archive<'a>,
    path: &'a Path,
    names: Vec<String>,
    libraries: BTreeMap<String, String>,
    manifest: serde_json::Value,
}

impl<'a> PackageReader<'a> {
    /// Reads the manifest of `file`. Errors name it by `path`.
    pub fn new(file: &'a File, path: &'a Path) -> Result<Self, Error> {
        let invalid = |reason| Defect::Invalid(reason).to_error(path);
        let mut archive = Archive::open(file).map_err(invalid)?;
        let manifest = archive.manifest().map_err(invalid)?;
        Ok(Self {
            archive,
            path,
            names: manifest.names,
            manifest: manifest.json,
            libraries: manifest.libraries.map_err(|defect| defect.to_error(path))?,
        })
    }

    /// The whole manifest.
    pub fn manifest(&self) -> &serde_json::Value {
        &self.manifest
    }

    /// The data sources, as the library spells them.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The library's path in the package, by platform.
    pub fn libraries(&self) -> &BTreeMap<String, String> {
        &self.libraries
    }

    /// Writes a platform's library, and all that is in or below its folder, into `folder`. Returns
    /// the library's path.
    pub fn unpack(&mut self, platform: &str, folder: &Path) -> Result<PathBuf, Error> {
        self.write_library(platform, folder, |archive, entry| {
            Ok(folder.join(archive.unpack(entry, folder)?))
        })
    }

    /// Hands `write` the entry of a platform's library. Its errors name `folder` as the place.
    pub(crate) fn write_library<T>(
        &mut self,
        platform: &str,
        folder: &Path,
        write: impl FnOnce(&mut Archive<'_>, &str) -> io::Result<T>,
    ) -> Result<T, Error> {
        let path = self.path.display().to_string();
        let Some(entry) = self.libraries.get(platform) else {
            return Err(Error::PackagePlatform {
                path,
                platform: platform.to_owned(),
                platforms: Vec::from_iter(self.libraries.keys().cloned()).join(", "),
            });
        };
        write(&mut self.archive, entry).map_err(|error| Error::InvalidPackagedLibrary {
            path,
            library: entry.clone(),
            reason: format!("cannot unpack it into {}: {error}", folder.display()),
        })
    }
}
