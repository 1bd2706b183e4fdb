//! Finds the files that Spark's reader would read.

use std::fs;
use std::path::{Path, PathBuf};

use ferrule_sdk::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// The context of every error about a file or folder.
pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {path:?}")
}

/// Files with only a footer, in the order in which Spark prefers them for the schema.
const SUMMARIES: [&str; 2] = ["_common_metadata", "_metadata"];

/// A file as the driver saw it.
#[derive(Clone, Serialize, Deserialize)]
pub struct DataFile {
    pub path: PathBuf,
    pub length: u64,
}

#[derive(Default)]
pub struct Listing {
    data: Vec<DataFile>,
    summaries: Vec<PathBuf>,
}

impl Listing {
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        let mut listing = Self::default();
        for path in paths {
            listing.add_root(path).with_context(|| cannot_read(path))?;
        }
        // By text and not by component, as Spark sorts them: the first file gives the schema.
        let Self { data, summaries } = &mut listing;
        data.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        summaries.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Ok(listing)
    }

    pub fn schema_file(&self) -> Option<&PathBuf> {
        let summary = |name| self.summaries.iter().find(|path| path.ends_with(name));
        let first = self.data.first().map(|file| &file.path);
        SUMMARIES.into_iter().find_map(summary).or(first)
    }

    pub fn into_data_files(self) -> Vec<DataFile> {
        self.data
    }

    fn add_root(&mut self, root: &Path) -> Result<()> {
        let metadata = fs::metadata(root)?;
        if !metadata.is_dir() {
            ensure!(
                !is_hidden(root),
                "Spark ignores a file with such a name: rename it"
            );
            return self.add_file(root.to_owned(), &metadata);
        }
        for entry in fs::read_dir(root)? {
            let path = entry?.path();
            ensure!(
                !path.ends_with("_spark_metadata"),
                "the output of a streaming query, which has `_spark_metadata`, is not supported"
            );
            if SUMMARIES.iter().any(|name| path.ends_with(name)) {
                self.summaries.push(path);
            } else if !is_hidden(&path) {
                let metadata = fs::metadata(&path).with_context(|| cannot_read(&path))?;
                self.add_file(path, &metadata)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, metadata: &fs::Metadata) -> Result<()> {
        ensure!(
            !metadata.is_dir(),
            "{path:?} is a folder: subfolders and partition folders are not supported"
        );
        ensure!(metadata.is_file(), "{path:?} is not a regular file");
        // Spark skips a file of no bytes.
        if let length @ 1.. = metadata.len() {
            self.data.push(DataFile { path, length });
        }
        Ok(())
    }
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || (name.starts_with('_') && !name.contains('='))
        || name.ends_with("._COPYING_")
}
