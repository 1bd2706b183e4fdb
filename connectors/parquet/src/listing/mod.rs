//! Finds the files under the paths of a query, as Spark's reader does.

mod filter;
mod glob;
mod stream_log;
mod walk;

use std::iter;

use ferrule_sdk::{Context, Options, Result, ensure};

use self::filter::Hidden;
pub use self::filter::{FileFilter, SUMMARIES, holds_rows};
use self::walk::Walk;
use crate::opener::{Opener, cannot_read};
use crate::store::{DataFile, Entry, Location};
use crate::{options, parallel};

pub const SETTINGS: &[&str] = &[filter::HIDDEN_NAMES, stream_log::IGNORE];

/// The files that are directly in one folder, by name.
pub struct Folder {
    pub location: Location,
    pub files: Vec<DataFile>,
}

pub struct Listing {
    /// What the paths stand for. A path that is given twice is here twice.
    pub roots: Vec<Entry>,
    /// Each folder once, in a fixed order, with the files that are not hidden. None is empty.
    pub folders: Vec<Folder>,
    /// Whether the log of a streaming sink chose the files.
    pub is_from_log: bool,
}

impl Listing {
    pub fn new(opener: &Opener, options: &Options) -> Result<Self> {
        let paths = options::paths(options)?;
        let roots = parallel::map(&paths, |path| resolve(opener, path))?;
        let roots = Vec::from_iter(roots.into_iter().flatten());
        let mut walk = Walk::new(opener, Hidden::new(options)?);
        walk.visit(&roots)?;

        let ignores_log = options.session().flag(stream_log::IGNORE)? == Some(true);
        let mut is_from_log = false;
        if let ([path], [Entry::Folder(root)], false) = (&*paths, &*roots, ignores_log) {
            // Spark does not look for a log behind a pattern.
            is_from_log = walk.logs.contains(&root.child(stream_log::FOLDER))
                && *root == opener.storage.locate(path)?;
            if is_from_log {
                walk.keep_committed(root)?;
            }
        }
        Ok(Self {
            roots,
            folders: walk.into_folders(),
            is_from_log,
        })
    }
}

fn resolve(opener: &Opener, path: &str) -> Result<Vec<Entry>> {
    let location = opener.storage.locate(path)?;
    let found = glob::resolve(&opener.storage, &location);
    let mut found = found.with_context(|| cannot_read(&location))?;
    ensure!(!found.is_empty(), "path does not exist: {location}");
    found.retain(|root| ancestors(root.location()).all(|it| it.name() != stream_log::FOLDER));
    found.sort_by_cached_key(|root| root.location().to_string());
    Ok(found)
}

/// From `location` itself up to the root.
pub fn ancestors(location: &Location) -> impl Iterator<Item = Location> + use<> {
    iter::successors(Some(location.clone()), Location::parent)
}

/// Hadoop's local file system keeps these out of every listing.
fn is_checksum(location: &Location) -> bool {
    let name = location.name();
    name.starts_with('.') && name.ends_with(".crc") && location.to_string().starts_with("file:")
}
