//! The changes that a write is made of. Each is atomic for one file.
//!
//! A file is staged under a hidden name beside its final one. On a disk, that holds its bytes and is
//! renamed. On S3, the bytes wait in an upload that is not yet completed, and the hidden object holds
//! the upload's id, so that whoever finds it can abort the upload.

use std::fs::{self, File};
use std::io::{self, Write};

use bytes::Bytes;
use ferrule_sdk::{Context, Result, Task, bail, ensure};
use serde::{Deserialize, Serialize};

use super::location::Place;
use super::s3::{Parts, Upload};
use super::{DataFile, Location, Storage, local};

impl Location {
    /// Where this file waits to be published.
    pub fn staging(&self) -> Self {
        let folder = self.parent().unwrap_or_else(|| self.clone());
        folder.child(&format!(".{}.staged", self.name()))
    }

    /// The name of the file that waits here, if this is such a place.
    pub fn staged_name(&self) -> Option<&str> {
        self.name().strip_prefix('.')?.strip_suffix(".staged")
    }
}

/// A file that is being written, which no reader sees.
pub struct StagedFile {
    location: Location,
    sink: Sink,
}

enum Sink {
    Local(File),
    S3(Box<Upload>),
}

/// A whole file, stored durably, which [`Storage::publish`] makes visible.
#[derive(Clone, Serialize, Deserialize)]
pub struct Staged {
    pub location: Location,
    parts: Option<Parts>,
}

impl StagedFile {
    pub fn finish(self) -> Result<Staged> {
        let parts = match self.sink {
            Sink::Local(file) => file.sync_all().map(|()| None)?,
            Sink::S3(upload) => Some(upload.finish()?),
        };
        let location = self.location;
        Ok(Staged { location, parts })
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.sink {
            Sink::Local(file) => file.write(bytes),
            Sink::S3(upload) => upload.write(bytes).map_err(io::Error::other),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Storage {
    /// Creates the folder and those above it, where they are missing.
    pub fn create_folder(&self, folder: &Location) -> Result<()> {
        match &folder.0 {
            Place::Local(path) => local::create_folder(path),
            Place::S3(_) => Ok(()),
        }
        .with_context(|| format!("cannot create {folder}"))
    }

    /// Fails if the settings ask for files that are kept in a way that is not supported.
    pub fn check_write(&self, folder: &Location) -> Result<()> {
        match &folder.0 {
            Place::Local(_) => Ok(()),
            Place::S3(object) => self.s3.check_write(&object.bucket),
        }
    }

    /// Fails if emptying `folder` would remove more than Spark's overwrite does.
    pub fn check_overwrite(&self, folder: &Location) -> Result<()> {
        ensure!(
            folder.parent().is_some(),
            "{folder} is a root, which is never overwritten: write to a folder in it"
        );
        // Spark replaces the link, and keeps the folder that it leads to.
        ensure!(
            !matches!(&folder.0, Place::Local(path) if path.is_symlink()),
            "{folder} is a symbolic link: overwrite the folder that it leads to, or remove the link"
        );
        Ok(())
    }

    /// Makes the folder's changes so far outlast a loss of power.
    pub fn sync(&self, folder: &Location) -> Result<()> {
        match &folder.0 {
            Place::Local(path) => local::sync_folder(path),
            Place::S3(_) => Ok(()),
        }
        .with_context(|| format!("cannot sync {folder}"))
    }

    pub fn stage(&self, location: &Location, task: Option<&Task>) -> Result<StagedFile> {
        let sink = match location.staging().0 {
            Place::Local(path) => Sink::Local(File::create_new(path)?),
            Place::S3(record) => {
                let key = location.object().map_or("", |it| &it.key);
                let upload = Upload::start(self.bucket(&record, task)?, key, &record.key)?;
                Sink::S3(Box::new(upload))
            }
        };
        let location = location.clone();
        Ok(StagedFile { location, sink })
    }

    /// Publishes files of one folder, in any order.
    pub fn publish(&self, files: &[Staged]) -> Result<()> {
        let mut uploads = Vec::new();
        for Staged { location, parts } in files {
            match (&location.0, location.staging().0, parts) {
                (Place::Local(path), Place::Local(staging), _) => fs::rename(staging, path)
                    .with_context(|| {
                        format!("cannot publish {location} (the driver and the executors must share the folder)")
                    })?,
                (Place::S3(object), Place::S3(record), Some(parts)) => {
                    uploads.push((object, record.key, parts));
                }
                _ => bail!("{location} was not staged"),
            }
        }
        match uploads.first() {
            Some((object, ..)) => self.bucket(object, None)?.complete(&uploads),
            None => Ok(()),
        }
    }

    /// Discards what is staged for these files of one folder, if anything is.
    pub fn discard(&self, folder: &Location, names: &[String]) -> Result<()> {
        let staging = |name: &String| folder.child(name).staging().name().to_owned();
        let records: Vec<_> = names.iter().map(staging).collect();
        if let Place::S3(object) = &folder.0 {
            let bucket = self.bucket(object, None)?;
            bucket.abort(object, names.iter().zip(&records))?;
        }
        self.remove(folder, &records)
    }

    /// Removes the files at these paths from `folder`, if they are there.
    pub fn remove(&self, folder: &Location, paths: &[String]) -> Result<()> {
        match &folder.0 {
            Place::Local(path) => local::remove(path, paths),
            Place::S3(object) => self.bucket(object, None)?.remove(object, paths),
        }
        .with_context(|| format!("cannot remove files from {folder}"))
    }

    /// Removes the folders beneath `folder` that are empty now that the files of `removed`, as
    /// [`Self::files_under`] gave them, are gone.
    pub fn prune(&self, folder: &Location, removed: &[(String, u64)]) -> Result<()> {
        match &folder.0 {
            Place::Local(path) => local::prune(path),
            Place::S3(object) => self.bucket(object, None)?.remove_markers(object, removed),
        }
        .with_context(|| format!("cannot remove folders from {folder}"))
    }

    /// A small file and its bytes, or `None` if it is not there.
    pub fn get(&self, location: &Location) -> Result<Option<(DataFile, Bytes)>> {
        match &location.0 {
            Place::Local(path) => local::get(path),
            Place::S3(object) => self.bucket(object, None)?.get(object),
        }
        .with_context(|| format!("cannot read {location}"))
    }

    /// Writes a small file, which appears whole or not at all.
    pub fn put(&self, location: &Location, bytes: Bytes) -> Result<()> {
        match &location.0 {
            Place::Local(path) => local::put(path, &bytes),
            Place::S3(object) => self.bucket(object, None)?.put(&object.key, bytes),
        }
        .with_context(|| format!("cannot write {location}"))
    }

    /// Like [`Self::put`], but does nothing unless the file is still `seen`. Of several calls at
    /// once, one wins. The new bytes must have another length than the old.
    ///
    /// Only `true` is sure: a request may be refused because its own first try took effect.
    pub fn replace(&self, seen: &DataFile, bytes: Bytes) -> Result<bool> {
        match &seen.location.0 {
            Place::Local(path) => local::replace(path, seen, &bytes),
            Place::S3(object) => self.bucket(object, None)?.replace(object, seen, bytes),
        }
        .with_context(|| format!("cannot write {}", seen.location))
    }
}
