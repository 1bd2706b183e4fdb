//! What a conformance run may do, and how much.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use ferrule_loader::Options;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::Check;
use crate::{Error, Result};

/// The settings of [`Checks`](super::Checks), in a form that can be sent to another process.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// All options of the destination for writes. Without one nothing is written.
    pub scratch: Option<Options>,
    /// Whether a streaming source may be told that its rows have been processed.
    pub commit_offsets: bool,
    /// The checks to leave out.
    pub skipped: Vec<Check>,
    /// Where each read is cut short.
    pub max_rows: usize,
    /// After how long a check tries no more variants. A read is cut short after a quarter of it.
    pub effort: Duration,
    /// Where checkpoints are made, and removed again.
    pub folder: PathBuf,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            scratch: None,
            commit_offsets: false,
            skipped: Vec::new(),
            max_rows: 100_000,
            effort: Duration::from_secs(10),
            folder: std::env::temp_dir(),
        }
    }
}

impl Settings {
    /// Refuses a scratch destination that may hold the data which is `read`. Only the library
    /// knows what its options mean, so this catches the likely slips and no more.
    pub fn validate(&self, read: &Options) -> Result<()> {
        let Some(scratch) = &self.scratch else {
            return Ok(());
        };
        let is_part = |part: &Options, all: &Options| {
            part.iter().all(|(key, value)| all.get(key) == Some(value))
        };
        let written = paths_of(scratch);
        let overlaps = |read: &PathBuf| {
            written
                .iter()
                .any(|it| it.starts_with(read) || read.starts_with(it))
        };
        let problem = if is_part(scratch, read) {
            "it has no option that sets it apart from those for reading"
        } else if *read != Options::default() && is_part(read, scratch) {
            "it has all the options for reading, with the same values"
        } else if paths_of(read).iter().any(overlaps) {
            "its `path` is the one that is read, or one lies inside the other"
        } else {
            return Ok(());
        };
        Err(Error(format!(
            "the scratch destination may hold the data that is read: {problem}. Its rows are \
             replaced, so name another; to check only writes, give no options for reading"
        )))
    }
}

/// What `path` may mean: libraries differ in whether it has percent escapes.
fn paths_of(options: &Options) -> Vec<PathBuf> {
    let Some(text) = options.get("path") else {
        return Vec::new();
    };
    let text = text.strip_prefix("file:").unwrap_or(text);
    let readings = [text, &percent_decode_str(text).decode_utf8_lossy()].map(std::path::absolute);
    Vec::from_iter(readings.into_iter().flatten().map(|path| resolve(&path)))
}

/// Follows the links in as much of it as exists.
fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        match part {
            Component::ParentDir => drop(path.pop()),
            _ => path.push(part),
        }
        path.canonicalize().unwrap_or(path)
    })
}
