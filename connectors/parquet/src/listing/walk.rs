//! Collects the files below some roots.

use std::collections::{HashMap, HashSet};
use std::{iter, mem, slice};

use ferrule_sdk::{Result, bail, ensure};

use super::filter::Hidden;
use super::{Folder, ancestors, is_checksum, stream_log};
use crate::opener::{Opener, cannot_read};
use crate::parallel;
use crate::store::{DataFile, Entry, Location};
use crate::write::list_committed;

/// Lists a tree level by level, so that a store gets many folders to list at once.
pub struct Walk<'a> {
    opener: &'a Opener,
    hidden: Hidden,
    files: HashMap<Location, Vec<DataFile>>,
    /// The logs of streaming sinks that were passed.
    pub logs: Vec<Location>,
}

impl<'a> Walk<'a> {
    pub fn new(opener: &'a Opener, hidden: Hidden) -> Self {
        Self {
            opener,
            hidden,
            files: HashMap::new(),
            logs: Vec::new(),
        }
    }

    /// A root folder is listed whatever its name is.
    pub fn visit(&mut self, roots: &[Entry]) -> Result<()> {
        let mut level = Vec::new();
        for root in roots {
            match root {
                Entry::Folder(folder) => level.push(folder.clone()),
                Entry::File(file) if self.hidden.hides(file.location.name()) => {}
                Entry::File(file) => self.add(file.clone()),
            }
        }
        let mut seen = HashSet::new();
        while !level.is_empty() {
            level.retain(|folder| seen.insert(folder.clone()));
            let contents = self.list(&level)?;
            for (folder, entries) in iter::zip(mem::take(&mut level), contents) {
                let files = self.files.entry(folder).or_default();
                for entry in entries {
                    let location = entry.location();
                    if location.name() == stream_log::FOLDER {
                        self.logs.push(location.clone());
                    }
                    if self.hidden.hides(location.name()) || is_checksum(location) {
                        continue;
                    }
                    match entry {
                        Entry::File(file) => files.push(file),
                        Entry::Folder(folder) => level.push(folder),
                    }
                }
            }
        }
        Ok(())
    }

    fn list(&self, folders: &[Location]) -> Result<Vec<Vec<Entry>>> {
        match (list_committed(&self.opener.storage, folders), folders) {
            (Ok(contents), _) => Ok(contents),
            (Err(_), [folder]) if self.opener.ignores_as_missing(folder) => Ok(vec![Vec::new()]),
            (Err(error), [folder]) => Err(error.context(cannot_read(folder))),
            (Err(_), _) if self.opener.ignore_missing => {
                let one = |folder: &_| Ok(self.list(slice::from_ref(folder))?.remove(0));
                parallel::map(folders, one)
            }
            (Err(error), _) => Err(error),
        }
    }

    fn add(&mut self, file: DataFile) {
        if let Some(folder) = file.location.parent() {
            self.files.entry(folder).or_default().push(file);
        }
    }

    /// Drops what the failed and running tasks of a streaming query have left in `root`.
    pub fn keep_committed(&mut self, root: &Location) -> Result<()> {
        let (storage, log) = (&self.opener.storage, root.child(stream_log::FOLDER));
        let mut unseen: HashSet<_> = stream_log::committed(storage, &log)?.into_iter().collect();
        for files in self.files.values_mut() {
            files.retain(|file| unseen.remove(&file.location));
        }
        // These may have been committed since their folder was listed.
        for location in unseen {
            ensure!(
                ancestors(&location).any(|it| it == *root),
                "{log} names {location}, which is in another folder; if the folder was moved, set \
                 `{}` to read all of its files",
                stream_log::IGNORE
            );
            match storage.entry(&location)? {
                Some(Entry::File(file)) => self.add(file),
                None if self.opener.ignore_missing => {}
                _ => bail!(
                    "{log} names {location}, which is gone; set the option `ignoreMissingFiles` to \
                     read the rest"
                ),
            }
        }
        Ok(())
    }

    pub fn into_folders(self) -> Vec<Folder> {
        let occupied = self.files.into_iter().filter(|it| !it.1.is_empty());
        let mut folders = Vec::from_iter(occupied.map(|(location, mut files)| {
            files.sort_unstable_by(|a, b| a.location.name().cmp(b.location.name()));
            files.dedup_by(|a, b| a.location == b.location);
            Folder { location, files }
        }));
        folders.sort_by_cached_key(|folder| folder.location.to_string());
        folders
    }
}
