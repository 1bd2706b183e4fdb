//! Libraries that are installed on this node under a conventional file name.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::env::split_paths;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::lock;

const STEM: &str = "spark_datasource_";

/// File systems round modification times, so a folder this fresh can change and keep its time.
const TIME_GRANULARITY: Duration = Duration::from_secs(2);

/// The folders to search, in order.
pub(crate) struct SearchPath(Vec<Folder>);

struct Folder {
    path: PathBuf,
    /// The sources that the folder held at this modification time. System folders are large, and
    /// every lookup of any format comes here.
    listing: Mutex<(Option<SystemTime>, Vec<String>)>,
}

impl SearchPath {
    pub fn new(java_library_path: &OsStr, program_path: &OsStr) -> Self {
        let prefixes = split_paths(program_path).filter(|folder| folder.ends_with("bin"));
        let mut folders: Vec<Folder> = Vec::new();
        for path in
            split_paths(java_library_path).chain(prefixes.map(|bin| bin.with_file_name("lib")))
        {
            if path.is_absolute() && folders.iter().all(|folder| folder.path != path) {
                folders.push(Folder {
                    path,
                    listing: Mutex::default(),
                });
            }
        }
        Self(folders)
    }

    /// The files for a lower-case name, the winner first.
    pub fn files(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let folders = if is_valid_name(name) {
            &self.0[..]
        } else {
            &[]
        };
        folders
            .iter()
            .map(|folder| folder.path.join(file_name(name)))
            .filter(|path| path.is_file())
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().flat_map(Folder::names).collect()
    }
}

impl Folder {
    fn names(&self) -> Vec<String> {
        let Ok(modified) = fs::metadata(&self.path).and_then(|metadata| metadata.modified()) else {
            return Vec::new();
        };
        let mut listing = lock(&self.listing);
        if listing.0 != Some(modified) {
            let age = modified.elapsed().unwrap_or_else(|ahead| ahead.duration());
            *listing = (
                (age > TIME_GRANULARITY).then_some(modified),
                list(&self.path),
            );
        }
        listing.1.clone()
    }
}

fn list(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| installed_name(&entry.file_name()))
        .collect()
}

/// The data source that an installed library with this file name provides.
pub fn installed_name(file_name: &OsStr) -> Option<String> {
    let name = file_name
        .to_str()?
        .strip_prefix(DLL_PREFIX)?
        .strip_prefix(STEM)?
        .strip_suffix(DLL_SUFFIX)?;
    is_valid_name(name).then(|| name.to_owned())
}

pub(crate) fn file_name(name: &str) -> String {
    format!("{DLL_PREFIX}{STEM}{name}{DLL_SUFFIX}")
}

/// Also keeps a user's text from being read as a path.
fn is_valid_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}
