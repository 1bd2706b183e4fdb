//! What a conformance run may do, and how much.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ferrule_loader::Options;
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
        let is_nested = |(a, b): (PathBuf, PathBuf)| a.starts_with(&b) || b.starts_with(&a);
        let problem = if is_part(scratch, read) {
            "it has no option that sets it apart from those for reading"
        } else if *read != Options::default() && is_part(read, scratch) {
            "it has all the options for reading, with the same values"
        } else if path_of(read).zip(path_of(scratch)).is_some_and(is_nested) {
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

/// With the links resolved in as much of it as exists.
fn path_of(options: &Options) -> Option<PathBuf> {
    let path = options.get("path")?;
    let path = std::path::absolute(path.strip_prefix("file:").unwrap_or(path)).ok()?;
    let resolve = |start: &Path| {
        Some(
            start
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(start).ok()?),
        )
    };
    path.ancestors().find_map(resolve)
}
