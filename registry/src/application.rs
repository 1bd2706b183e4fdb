//! One Spark context on one node: gets hold of the file that a location names.

use std::fs::{self, File};
use std::iter::once;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::download::{Download, RemoteFiles};
use crate::registry::Interface;
use crate::shipping::Outbox;
use crate::{
    Error, LocalLibrary, Location, Network, Origin, Registry, ServedCopy, Settings, installed,
};

/// A registry under the settings of one Spark context.
pub struct Application {
    pub(crate) registry: Arc<Registry>,
    pub(crate) settings: Settings,
    network: Arc<dyn Network>,
    outbox: Outbox,
    remote_files: RemoteFiles,
}

impl Application {
    /// Touches no file.
    pub fn new(registry: Arc<Registry>, settings: Settings, network: Box<dyn Network>) -> Self {
        Self {
            registry,
            settings,
            network: network.into(),
            outbox: Outbox::default(),
            remote_files: RemoteFiles::default(),
        }
    }

    /// The library of a location on this node, from a file that has the location's checksum.
    /// Every load passes through here, and so through the operator's settings.
    pub fn materialize<'a>(&self, location: &'a Location) -> Result<LocalLibrary<'a>, Error> {
        self.settings.check_allowed(location)?;
        if location.origin == Origin::Installed {
            return Ok(LocalLibrary {
                path: self.installed_library(location)?,
                location,
                unpacked: None,
            });
        }
        let store = &self.registry.store;
        let unpacked = store.get_or_insert(&location.checksum, || {
            self.with_package(location, |file| store.unpack(file, location))
        })?;
        Ok(LocalLibrary {
            path: unpacked.library.clone(),
            location,
            unpacked: Some(unpacked),
        })
    }

    /// Gives back the disk space of a library that the system did not load.
    pub fn discard(&self, library: &LocalLibrary<'_>) {
        self.registry.store.remove(&library.location.checksum);
    }

    /// Removes all that the registry has written, at the end of the process.
    pub fn remove_files(&self) {
        self.registry.store.clear();
        self.stop();
    }

    /// Removes what this application has served or downloaded, although its tables may linger.
    pub fn stop(&self) {
        self.outbox.remove_files();
        self.remote_files.remove_files();
    }

    /// The copy for executors, if there are any and the location is a package.
    pub(crate) fn serve(&self, location: &Location) -> Result<Option<Arc<ServedCopy>>, Error> {
        if !self.settings.has_executors || location.origin == Origin::Installed {
            return Ok(None);
        }
        let copy = |file: &File| {
            let copied = self
                .outbox
                .copy(file, location, &self.registry.store, &*self.network);
            copied.map_err(|error| {
                location
                    .package_not_found(format!("it cannot be copied for the executors: {error}"))
            })
        };
        self.outbox
            .get_or_insert(&location.checksum, || self.with_package(location, copy))
            .map(Some)
    }

    /// What `inspect` says of the library's bytes, if it may load. It runs once for a checksum.
    pub(crate) fn interface_of(
        &self,
        location: &Location,
        inspect: impl FnOnce(File) -> Interface,
    ) -> Interface {
        self.settings
            .check_allowed(location)
            .map_err(|error| error.to_string())?;
        let inspect = || self.read_library(location).map(inspect);
        let known = self
            .registry
            .interfaces
            .get_or_insert_with(&location.checksum, inspect);
        known.map_err(|error| error.to_string())?
    }

    fn read_library(&self, location: &Location) -> Result<File, Error> {
        if location.origin != Origin::Installed {
            return self.with_package(location, |file| self.registry.store.extract(file, location));
        }
        File::open(&location.path).map_err(|error| Error::InvalidLibrary {
            path: location.path.display().to_string(),
            reason: error.to_string(),
        })
    }

    /// The driver's copy of a file on another file system.
    pub(crate) fn remote_file(&self, uri: &str, name: &str) -> Result<PathBuf, String> {
        self.remote_files
            .get(uri, name, &self.registry.store, &self.network)
    }

    fn installed_library(&self, location: &Location) -> Result<PathBuf, Error> {
        once(location.path.clone())
            .chain(self.registry.installed.files(&location.name))
            .filter_map(|path| path.canonicalize().ok())
            .find(|path| {
                self.registry
                    .checksums
                    .of_path(path)
                    .is_ok_and(|checksum| checksum == location.checksum)
            })
            .ok_or_else(|| Error::LibraryNotFound {
                file_name: installed::file_name(&location.name),
                checksum: location.checksum.clone(),
                path: location.path.display().to_string(),
            })
    }

    /// Hands `consume` the first copy of a package that has the right checksum: one on this node,
    /// or else the driver's.
    fn with_package<T>(
        &self,
        location: &Location,
        consume: impl Fn(&File) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let attempt = |path: &Path| {
            let is_right = |file: &File| {
                self.registry
                    .checksums
                    .of_file(path, file)
                    .is_ok_and(|checksum| checksum == location.checksum)
            };
            let file = File::open(path).ok().filter(is_right)?;
            // The same open file, so only writing in place can have changed it meanwhile.
            Some(consume(&file)).filter(|_| is_right(&file))
        };
        if let Some(outcome) = self.local_copies(location).find_map(|path| attempt(&path)) {
            return outcome;
        }
        let Some(url) = &location.url else {
            return Err(location.package_not_found(
                "it has been replaced or removed, so create the DataFrame again".to_owned(),
            ));
        };
        let download = Download::prepare(&self.registry.store, &location.checksum)
            .and_then(|download| self.network.fetch(url, &download.path).map(|()| download))
            .map_err(|error| {
                location.package_not_found(format!("it cannot be fetched from the driver: {error}"))
            })?;
        attempt(&download.path).unwrap_or_else(|| {
            Err(location.package_not_found("the driver's copy has another checksum".to_owned()))
        })
    }

    /// Where Spark, YARN or Kubernetes may have put the package. A session's files are in a
    /// subfolder that has the same name as on the driver, but a clone of the session has another.
    fn local_copies(&self, location: &Location) -> impl Iterator<Item = PathBuf> {
        let Settings {
            files_root,
            working_folder,
            ..
        } = &self.settings;
        let session_folder = location
            .path
            .parent()
            .and_then(Path::file_name)
            .map(|name| files_root.join(name));
        let subfolders = once(files_root)
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let folders = session_folder
            .into_iter()
            .chain([files_root.clone(), working_folder.clone()])
            .chain(subfolders);
        once(location.path.clone())
            .chain(folders.map(|folder| folder.join(location.file_name())))
            .filter(|path| path.is_file())
    }
}
