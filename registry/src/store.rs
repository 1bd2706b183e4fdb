//! The files that this process writes: its private folders, and the packages unpacked in them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use once_cell::sync::OnceCell;
use tempfile::TempDir;

use crate::archive::Archive;
use crate::{Error, Location, PackageReader, Platform};

pub(crate) struct Store {
    temp_folder: PathBuf,
    platform: Platform,
    by_checksum: DashMap<String, Arc<OnceCell<Arc<Unpacked>>>>,
}

/// A package's library and the files beside it, which are removed on drop.
#[derive(Debug)]
pub(crate) struct Unpacked {
    pub library: PathBuf,
    /// The library's path in the package.
    pub entry: String,
    _folder: TempDir,
}

/// A new folder that only this user can enter, so that no file in it is anyone else's.
pub fn private_folder(parent: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
        .prefix("ferrule-")
        .tempdir_in(parent.canonicalize()?)
}

impl Store {
    pub fn new(temp_folder: PathBuf, platform: Platform) -> Self {
        Self {
            temp_folder,
            platform,
            by_checksum: DashMap::new(),
        }
    }

    pub fn private_folder(&self) -> io::Result<TempDir> {
        private_folder(&self.temp_folder)
    }

    /// Runs `unpack` once for a checksum, and again if it fails. Other threads wait for it.
    pub fn get_or_insert(
        &self,
        checksum: &str,
        unpack: impl FnOnce() -> Result<Unpacked, Error>,
    ) -> Result<Arc<Unpacked>, Error> {
        let cell = self
            .by_checksum
            .entry(checksum.to_owned())
            .or_default()
            .clone();
        cell.get_or_try_init(|| unpack().map(Arc::new)).cloned()
    }

    pub fn remove(&self, checksum: &str) {
        self.by_checksum.remove(checksum);
    }

    pub fn clear(&self) {
        self.by_checksum.clear();
    }

    /// Writes `<private folder>/<checksum>/`, which appears only once it is whole.
    pub fn unpack(&self, package: &File, location: &Location) -> Result<Unpacked, Error> {
        self.with_library(package, location, |archive, entry| {
            let private = self.private_folder()?;
            let (partial, whole) = (
                private.path().join("partial"),
                private.path().join(&location.checksum),
            );
            let file_name = archive.unpack(entry, &partial)?;
            fs::rename(partial, &whole)?;
            Ok(Unpacked {
                library: whole.join(file_name),
                entry: entry.to_owned(),
                _folder: private,
            })
        })
    }

    /// The library alone, in a file without a name, to be read and not loaded.
    pub fn extract(&self, package: &File, location: &Location) -> Result<File, Error> {
        self.with_library(package, location, |archive, entry| {
            let mut file = tempfile::tempfile_in(&self.temp_folder)?;
            archive.extract(entry, &mut file).map(|()| file)
        })
    }

    fn with_library<T>(
        &self,
        package: &File,
        location: &Location,
        write: impl FnOnce(&mut Archive<'_>, &str) -> io::Result<T>,
    ) -> Result<T, Error> {
        PackageReader::new(package, &location.path)?.write_library(
            self.platform.as_str(),
            &self.temp_folder,
            write,
        )
    }
}
