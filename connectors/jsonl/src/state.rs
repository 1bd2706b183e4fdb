//! What a folder remembers between writes.

use std::collections::BTreeMap;
use std::path::Path;

use ferrule_sdk::{Context, Epoch, Result, ensure};
use fs_err as fs;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::disk;

/// The version of all that the sink keeps in a folder.
const VERSION: u32 = 1;

pub const FILE_NAME: &str = "state.json";

#[derive(Serialize, Deserialize)]
pub struct State {
    version: u32,
    /// Is in the name of each data file, which tells those from files that others put here.
    id: String,
    /// The last published epoch of each streaming query.
    epochs: BTreeMap<String, u64>,
}

impl State {
    pub fn new() -> Self {
        Self {
            version: VERSION,
            id: format!("{:08x}", Uuid::new_v4().as_fields().0),
            epochs: BTreeMap::new(),
        }
    }

    pub fn load(path: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct AnyVersion {
            version: u32,
        }

        let Some(json) = disk::if_present(fs::read(path))? else {
            return Ok(None);
        };
        let damaged = || format!("{path:?} is damaged: restore it, or write to another folder");
        let AnyVersion { version } = serde_json::from_slice(&json).with_context(damaged)?;
        ensure!(
            version == VERSION,
            "{path:?} has format version {version}, but this connector knows only {VERSION}: \
             use a newer connector"
        );
        serde_json::from_slice(&json).with_context(damaged)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(disk::write_whole(path, &serde_json::to_vec(self)?)?)
    }

    /// Adds an epoch, and says whether it is new.
    pub fn advance(&mut self, epoch: &Epoch) -> bool {
        let last = self.epochs.get(&epoch.query_id);
        let is_new = last.is_none_or(|&last| epoch.id > last);
        if is_new {
            self.epochs.insert(epoch.query_id.clone(), epoch.id);
        }
        is_new
    }

    /// A name that has never been used. A reader that listed a file before it was replaced then
    /// fails, where it would otherwise read new bytes up to the old length.
    pub fn new_file_name(&self) -> String {
        format!("part-{}-{}.jsonl", Uuid::now_v7().simple(), self.id)
    }

    /// Whether `name` is one that [`Self::new_file_name`] gives.
    pub fn is_file_name(&self, name: &str) -> bool {
        let stem = name.strip_prefix("part-");
        let stem = stem.and_then(|it| it.strip_suffix(".jsonl"));
        stem.and_then(|it| it.split_once('-'))
            .is_some_and(|(unique, id)| id == self.id && Uuid::try_parse(unique).is_ok())
    }
}
