//! The libraries that this process has unpacked.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use once_cell::sync::OnceCell;
use tempfile::{NamedTempFile, TempDir};

use crate::archive::Archive;
use crate::checksum::Checksums;
use crate::manifest::Defect;
use crate::{Error, LocalLibrary, Location, Platform};

/// Unpacks each package once, into a new folder that only this user can enter. No file is ever
/// trusted for being there already.
pub(crate) struct Store {
    temp_folder: PathBuf,
    by_checksum: DashMap<String, Arc<OnceCell<Unpacked>>>,
}

struct Unpacked {
    library: PathBuf,
    entry: String,
    /// Removes the files on drop.
    _folder: TempDir,
}

impl Store {
    pub fn new(temp_folder: PathBuf) -> Self {
        Self {
            temp_folder,
            by_checksum: DashMap::new(),
        }
    }

    pub fn library<'a>(
        &self,
        location: &'a Location,
        platform: &Platform,
        checksums: &Checksums,
    ) -> Result<LocalLibrary<'a>, Error> {
        let cell = self
            .by_checksum
            .entry(location.checksum.clone())
            .or_default()
            .clone();
        let unpacked = cell.get_or_try_init(|| {
            let is_right = |file: &File| {
                checksums
                    .of_file(&location.path, file)
                    .is_ok_and(|it| it == location.checksum)
            };
            let missing = || Error::PackageNotFound {
                file_name: location
                    .path
                    .file_name()
                    .unwrap_or_default()
                    .display()
                    .to_string(),
                checksum: location.checksum.clone(),
            };
            let file = File::open(&location.path)
                .ok()
                .filter(is_right)
                .ok_or_else(missing)?;
            let unpacked = self.unpack(&file, location, platform);
            // The same open file, so only writing in place can have changed it since.
            if is_right(&file) {
                unpacked
            } else {
                Err(missing())
            }
        })?;
        Ok(LocalLibrary {
            path: unpacked.library.clone(),
            location,
            entry: Some(unpacked.entry.clone()),
        })
    }

    /// Removes all that was unpacked.
    pub fn clear(&self) {
        self.by_checksum.clear();
    }

    fn unpack(
        &self,
        file: &File,
        location: &Location,
        platform: &Platform,
    ) -> Result<Unpacked, Error> {
        let path = location.path.display().to_string();
        let invalid = |reason| Defect::Invalid(reason).to_error(&location.path);
        let mut archive = Archive::open(file).map_err(invalid)?;
        let libraries = archive
            .manifest()
            .map_err(invalid)?
            .libraries
            .map_err(|defect| defect.to_error(&location.path))?;
        let Some(entry) = libraries.get(platform.as_str()) else {
            let platforms = Vec::from_iter(libraries.into_keys()).join(", ");
            return Err(Error::PackagePlatform {
                path,
                platform: platform.as_str().to_owned(),
                platforms,
            });
        };
        self.write(&mut archive, entry, &location.checksum)
            .map_err(|error| Error::InvalidPackagedLibrary {
                path,
                library: entry.clone(),
                reason: format!(
                    "cannot unpack it into {}: {error}",
                    self.temp_folder.display()
                ),
            })
    }

    fn write(
        &self,
        archive: &mut Archive<'_>,
        entry: &str,
        checksum: &str,
    ) -> io::Result<Unpacked> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let private = builder.prefix("ferrule-").tempdir_in(&self.temp_folder)?;
        let folder = private.path().canonicalize()?.join(checksum);
        fs::create_dir(&folder)?;
        let mut file = NamedTempFile::new_in(&folder)?;
        archive.extract(entry, &mut file)?;
        let library = folder.join(
            Path::new(entry)
                .file_name()
                .ok_or(io::ErrorKind::InvalidFilename)?,
        );
        file.persist(&library)?;
        Ok(Unpacked {
            library,
            entry: entry.to_owned(),
            _folder: private,
        })
    }
}
