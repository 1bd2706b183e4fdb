//! The packages that a session sees at one moment, and the cache that makes asking again cheap.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::PathBuf;
use std::sync::Arc;

use super::package::Package;
use super::{SessionFacts, added, configured};
use crate::checksum::FileVersion;
use crate::{Application, Origin};

/// A file that may be a package.
#[derive(PartialEq)]
pub(super) struct Candidate {
    pub path: PathBuf,
    pub version: FileVersion,
    pub origin: Origin,
    /// When it was added; `None` if it was there from the start.
    pub added_at: Option<i64>,
}

/// A path or URI that gave no package.
pub(super) struct Skipped {
    pub origin: Origin,
    pub entry: String,
    pub reason: String,
}

#[derive(Default)]
pub(super) struct Candidates {
    pub files: Vec<Candidate>,
    pub skipped: Vec<Skipped>,
}

impl Candidates {
    pub fn add(
        &mut self,
        origin: Origin,
        path: PathBuf,
        metadata: &Metadata,
        added_at: Option<i64>,
    ) {
        self.files.push(Candidate {
            path,
            version: FileVersion::of(metadata),
            origin,
            added_at,
        });
    }

    pub fn skip(&mut self, origin: Origin, entry: &str, reason: impl ToString) {
        self.skipped.push(Skipped {
            origin,
            entry: entry.to_owned(),
            reason: reason.to_string(),
        });
    }
}

pub(super) struct View {
    /// The added ones, the latest first, and then the configured ones in their order.
    pub packages: Vec<Arc<Package>>,
    pub skipped: Vec<Skipped>,
}

/// Holds only what the last lookup saw, and so no more than the session has.
#[derive(Default)]
pub(super) struct ViewCache {
    packages: HashMap<OsString, Arc<Package>>,
    /// So that each is logged when it arises, and not on every lookup.
    warnings: HashSet<String>,
}

impl ViewCache {
    /// Lists the files as they are now. Only one that has changed is read again.
    pub fn refresh(&mut self, application: &Application, facts: &SessionFacts) -> View {
        let mut candidates = added::list(application, facts);
        configured::list(&facts.paths, &mut candidates);
        let Candidates { files, skipped } = candidates;

        let mut known = std::mem::replace(&mut self.packages, HashMap::with_capacity(files.len()));
        let mut packages = Vec::with_capacity(files.len());
        for file in files {
            if self.packages.contains_key(file.path.as_os_str()) {
                continue;
            }
            let (path, package) = match known.remove_entry(file.path.as_os_str()) {
                Some((path, package)) if package.file == file => (path, package),
                earlier => {
                    let earlier = earlier.as_ref().map(|(_, package)| &**package);
                    (
                        file.path.clone().into(),
                        Arc::new(Package::read(file, earlier)),
                    )
                }
            };
            self.packages.insert(path, package.clone());
            packages.push(package);
        }

        let unusable = packages
            .iter()
            .filter_map(|package| package.error())
            .map(|error| format!("Ignoring a package. {error}"));
        let missing = skipped.iter().map(
            |Skipped {
                 origin,
                 entry,
                 reason,
             }| format!("Skipping the {origin} {entry}: {reason}"),
        );
        let warnings: HashSet<String> = unusable.chain(missing).collect();
        warnings
            .difference(&self.warnings)
            .for_each(|warning| log::warn!("{warning}"));
        self.warnings = warnings;
        View { packages, skipped }
    }
}
