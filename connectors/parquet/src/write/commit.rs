//! The driver's steps, in an order that is safe to stop at any point.
//!
//! 1. A pending journal names the new files.
//! 2. They are published.
//! 3. An overwrite cancels the other pending journals, and notes what is old.
//! 4. The journal becomes committed. This is the step that readers of this connector see.
//! 5. The old files are removed, and then the journal.
//!
//! Two overwrites cannot remove each other's files: each lists the folder after its step 1, so one
//! finds the other's journal, and then either cancels it or finds that it has committed.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::Duration;

use bytes::Bytes;
use ferrule_sdk::{Context, Result, bail, ensure, log};

use super::Destination;
use super::journal::{self, Journal, MAX_LISTINGS, State};
use crate::store::{Entry, Location, Staged, Storage};

const SUCCESS: &str = "_SUCCESS";
const OVERTAKEN: &str = "an overwrite of the same folder has cancelled this write";

pub struct Commit<'a>(pub &'a Destination);

/// What an overwrite finds in its folder.
#[derive(Default)]
struct Old {
    files: BTreeMap<String, u64>,
    /// The names of the files that other writes have staged.
    staged: BTreeSet<String>,
    /// The names of the files that cancelled writes were publishing.
    cancelled: Vec<String>,
    journals: Vec<String>,
}

impl Commit<'_> {
    pub fn publish(&self, files: &[Staged], overwrites: bool) -> Result<()> {
        let Destination {
            storage, folder, ..
        } = self.0;
        if !overwrites {
            check_append(storage, folder)?;
        }
        let names = files.iter().map(|it| it.location.name().to_owned());
        Journal::begin(storage, &self.journal(), names.collect())?;
        storage.sync(folder)?;
        (storage.publish(files))
            .context("an overwrite of the same folder may have cancelled this write")?;
        storage.sync(folder)?;

        let old = if overwrites {
            self.find_old()?
        } else {
            Old::default()
        };
        let decided = Journal::decide(
            storage,
            &self.journal(),
            State::Committed,
            old.files.clone(),
        )?;
        ensure!(
            decided.is_some_and(|it| it.state == State::Committed),
            OVERTAKEN
        );
        (storage.sync(folder))
            .context("the rows are published, but a loss of power could undo that")?;

        if overwrites {
            self.remove(old).context(
                "the rows are published, but other readers than native_parquet still see old ones \
                 too: run the overwrite again",
            )?;
        }
        // The write has succeeded. A failure now would invite a second one.
        if let Err(error) = self.finish() {
            log::warn!("the write to {folder} is complete, but left files behind: {error:#}");
        }
        Ok(())
    }

    /// Takes back all that this write did, unless it has committed.
    pub fn abort(&self) -> Result<()> {
        let Destination {
            storage, folder, ..
        } = self.0;
        let journal = Journal::decide(storage, &self.journal(), State::Cancelled, BTreeMap::new())?;
        self.discard_attempts()?;
        if let Some(journal) = journal.filter(|it| it.state == State::Cancelled) {
            storage.remove(folder, &journal.adds)?;
            self.remove_journals(&[journal::name(&self.0.id)])?;
        }
        Ok(())
    }

    fn journal(&self) -> Location {
        self.0.folder.child(&journal::name(&self.0.id))
    }

    /// Lists until two listings agree, with every other journal decided between them. A single one
    /// could have only some of the files of another write.
    fn find_old(&self) -> Result<Old> {
        let Destination {
            storage,
            folder,
            id,
            ..
        } = self.0;
        let mut previous = None;
        for _ in 0..MAX_LISTINGS {
            let mut old = Old::default();
            for (path, length) in storage.files_under(folder)? {
                let staged = folder.child(&path).staged_name().map(str::to_owned);
                match staged.filter(|it| it.starts_with("part-") && !path.contains('/')) {
                    _ if path.contains(id) => {}
                    Some(name) => _ = old.staged.insert(name),
                    None if journal::id_in(&path).is_some() => old.journals.push(path),
                    None => _ = old.files.insert(path, length),
                }
            }
            old.journals.sort();
            for name in &old.journals {
                old.cancelled.extend(self.cancel(name)?);
            }
            let listing = Some((old.files.clone(), old.journals.clone()));
            if listing == previous {
                return Ok(old);
            }
            previous = listing;
        }
        bail!("other writes keep changing {folder}: run the overwrite again")
    }

    /// Returns the files that another write was adding, unless it has committed.
    fn cancel(&self, name: &str) -> Result<Vec<String>> {
        let (storage, other) = (&self.0.storage, self.0.folder.child(name));
        let is_pending = |location: &Location| -> Result<bool> {
            Ok(Journal::read(storage, location)?.is_some_and(|it| it.state == State::Pending))
        };
        // The earlier of two overwrites gives way for a moment, or each might cancel the other.
        if journal::id_in(name) > Some(&self.0.id) {
            for _ in 0..20 {
                if !is_pending(&other)? {
                    break;
                }
                thread::sleep(Duration::from_millis(100));
            }
        }
        ensure!(is_pending(&self.journal())?, OVERTAKEN);
        let journal = Journal::decide(storage, &other, State::Cancelled, BTreeMap::new())?;
        let cancelled = journal.filter(|it| it.state == State::Cancelled);
        // Anyone may have written the journal, and these names will be removed.
        let is_its_own = |file: &String| {
            !file.contains(['/', '\\']) && journal::id_in(name).is_some_and(|id| file.contains(id))
        };
        let adds = cancelled.into_iter().flat_map(|it| it.adds);
        Ok(adds.filter(is_its_own).collect())
    }

    fn remove(&self, old: Old) -> Result<()> {
        let Destination {
            storage, folder, ..
        } = self.0;
        // A cancelled write may have published more since the listing. After this it cannot.
        storage.discard(folder, &Vec::from_iter(old.staged))?;
        let mut paths = Vec::from_iter(old.files.keys().cloned());
        paths.extend(old.cancelled);
        storage.remove(folder, &paths)?;
        storage.prune(folder, &Vec::from_iter(old.files))?;
        self.remove_journals(&old.journals)
    }

    fn finish(&self) -> Result<()> {
        let Destination {
            storage, folder, ..
        } = self.0;
        if self.0.format.marks_success {
            storage.put(&folder.child(SUCCESS), Bytes::new())?;
        }
        self.discard_attempts()?;
        storage.remove(folder, &[journal::name(&self.0.id)])
    }

    /// The files that a journal hides must be gone for good before it goes.
    fn remove_journals(&self, names: &[String]) -> Result<()> {
        self.0.storage.sync(&self.0.folder)?;
        self.0.storage.remove(&self.0.folder, names)
    }

    /// Discards all that this write still has staged, also for attempts that Spark never heard from.
    fn discard_attempts(&self) -> Result<()> {
        let Destination {
            storage,
            folder,
            id,
            ..
        } = self.0;
        let entries = journal::list(storage, folder)?;
        let staged = entries.iter().filter_map(|it| it.location().staged_name());
        let own: Vec<_> = staged
            .filter(|it| it.contains(id))
            .map(str::to_owned)
            .collect();
        storage.discard(folder, &own)
    }
}

/// Fails if Spark would not read files that are added to the folder itself.
pub fn check_append(storage: &Storage, folder: &Location) -> Result<()> {
    for entry in journal::list(storage, folder)? {
        let Entry::Folder(child) = entry else {
            continue;
        };
        let name = child.name();
        let is_partition = name.contains('=');
        if ["_spark_metadata", "_delta_log"].contains(&name) {
            bail!(
                "{folder} has the log `{name}`, and readers see only the files that it names: \
                 append to another folder"
            );
        }
        if name.starts_with('.') || (name.starts_with('_') && !is_partition) {
            continue;
        }
        let is_in_partition = |(path, length): &(String, u64)| {
            let folders = path.rsplit_once('/').map_or("", |it| it.0);
            *length > 0 && (is_partition || folders.contains('='))
        };
        ensure!(
            !storage.files_under(&child)?.iter().any(is_in_partition),
            "{folder} has partition folders (in `{name}`), and readers would not see files beside \
             them: append to one partition's folder, without its columns"
        );
    }
    Ok(())
}
