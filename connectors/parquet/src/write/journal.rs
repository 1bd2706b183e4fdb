//! The file that makes a commit atomic for this connector's readers.
//!
//! It is in the folder only while its write commits, or after the driver died doing so. It starts
//! as pending and is decided once: committed by its write, or cancelled by anyone.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use bytes::Bytes;
use ferrule_sdk::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::store::{Entry, Location, Storage};

const VERSION: u32 = 1;
const PREFIX: &str = "_ferrule-commit-";
const SUFFIX: &str = ".json";
/// How often a folder is listed in the hope that it holds still.
pub const MAX_LISTINGS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Pending,
    Committed,
    Cancelled,
}

#[derive(Serialize, Deserialize)]
pub struct Journal {
    version: u32,
    pub state: State,
    /// The names of the new files, which count only once it is committed.
    pub adds: Vec<String>,
    /// The paths and lengths of the files that have not counted since then.
    pub removes: BTreeMap<String, u64>,
}

/// The id of the write whose journal has this name.
pub fn id_in(name: &str) -> Option<&str> {
    name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)
}

pub fn name(id: &str) -> String {
    format!("{PREFIX}{id}{SUFFIX}")
}

impl Journal {
    pub fn begin(storage: &Storage, location: &Location, adds: Vec<String>) -> Result<()> {
        let journal = Self {
            version: VERSION,
            state: State::Pending,
            adds,
            removes: BTreeMap::new(),
        };
        storage.put(location, journal.bytes()?)
    }

    pub fn read(storage: &Storage, location: &Location) -> Result<Option<Self>> {
        let found = storage.get(location)?;
        found.map(|it| Self::parse(location, &it.1)).transpose()
    }

    /// Gives the journal `state` if it is pending. Returns it as it then is, whoever decided.
    pub fn decide(
        storage: &Storage,
        location: &Location,
        state: State,
        removes: BTreeMap<String, u64>,
    ) -> Result<Option<Self>> {
        let Some((seen, bytes)) = storage.get(location)? else {
            return Ok(None);
        };
        let journal = Self::parse(location, &bytes)?;
        if journal.state != State::Pending {
            return Ok(Some(journal));
        }
        let decided = Self {
            state,
            removes,
            ..journal
        };
        let replaced = storage.replace(&seen, decided.bytes()?);
        if matches!(replaced, Ok(true)) {
            return Ok(Some(decided));
        }
        // A request may fail and still take effect, so only the file can tell.
        let now = Self::read(storage, location).with_context(|| {
            format!("the outcome is unknown: look at `state` in {location} before you write again")
        })?;
        if now.as_ref().is_some_and(|it| it.state == State::Pending) {
            replaced?;
            bail!("the store did not take the change to {location}");
        }
        Ok(now)
    }

    fn bytes(&self) -> Result<Bytes> {
        Ok(serde_json::to_vec_pretty(self)?.into())
    }

    fn parse(location: &Location, bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = || format!("the journal {location} is damaged");
        let Versioned { version } = serde_json::from_slice(bytes).with_context(damaged)?;
        ensure!(
            version == VERSION,
            "the journal {location} has version {version}, which needs a newer native_parquet"
        );
        serde_json::from_slice(bytes).with_context(damaged)
    }
}

pub fn list(storage: &Storage, folder: &Location) -> Result<Vec<Entry>> {
    Ok(storage.list(slice::from_ref(folder))?.remove(0))
}

/// What counts in each folder: without the new files of writes that have not committed, and without
/// the old files of those that have.
pub fn list_committed(storage: &Storage, folders: &[Location]) -> Result<Vec<Vec<Entry>>> {
    let listings = folders.iter().zip(storage.list(folders)?);
    listings
        .map(|(folder, entries)| committed(storage, folder, entries))
        .collect()
}

fn committed(storage: &Storage, folder: &Location, mut entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let mut known_commits = BTreeSet::new();
    for _ in 0..MAX_LISTINGS {
        let (mut journals, mut is_current) = (Vec::new(), true);
        let locations = entries.iter().map(Entry::location);
        for location in locations.filter(|it| id_in(it.name()).is_some()) {
            let journal = Journal::read(storage, location)?;
            // A listing is sure to have all files of a write only if it began after the commit.
            is_current &= journal.as_ref().is_some_and(|it| {
                it.state != State::Committed || !known_commits.insert(location.name().to_owned())
            });
            journals.extend(journal);
        }
        if is_current {
            let hidden = hidden_names(storage, folder, &journals)?;
            entries.retain(|entry| !hidden.contains(entry.location().name()));
            return Ok(entries);
        }
        entries = list(storage, folder)?;
    }
    bail!("writes keep changing {folder}: run the query again")
}

fn hidden_names<'a>(
    storage: &Storage,
    folder: &Location,
    journals: &'a [Journal],
) -> Result<BTreeSet<&'a str>> {
    let (mut hidden, mut removed) = (BTreeSet::new(), BTreeSet::new());
    for journal in journals {
        if journal.state == State::Committed {
            removed.extend(journal.removes.iter().map(|it| (it.0.as_str(), *it.1)));
        } else {
            hidden.extend(journal.adds.iter().map(String::as_str));
        }
    }
    if removed.is_empty() {
        return Ok(hidden);
    }
    let replaced: BTreeSet<_> = removed.iter().map(|(path, _)| first_part(path)).collect();
    for (path, length) in storage.files_under(folder)? {
        // Another program may have written under an old name since then.
        let is_hidden = path.starts_with(['_', '.']) && !path.contains('/');
        ensure!(
            is_hidden
                || !replaced.contains(first_part(&path))
                || removed.contains(&(&path, length)),
            "{} was written among the files that an interrupted overwrite had replaced: remove the \
             files that {PREFIX}*{SUFFIX} lists under `removes`, and then that journal",
            folder.child(&path)
        );
    }
    hidden.extend(replaced);
    Ok(hidden)
}

fn first_part(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}
