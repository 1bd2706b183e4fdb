//! Finds the files that Spark's reader would read.

use ferrule_sdk::{Context, Result, bail};

use crate::store::{DataFile, Entry, Storage};

pub fn files(storage: &Storage, paths: &[String]) -> Result<Vec<DataFile>> {
    let mut files = Vec::new();
    for path in paths {
        let root = storage.locate(path)?;
        let entry = storage.entry(&root)?;
        let entries = match entry.with_context(|| format!("{root} does not exist"))? {
            Entry::Folder(folder) => storage.list(&[folder])?.remove(0),
            file => vec![file],
        };
        for entry in entries {
            match entry {
                Entry::File(file) if file.location.name().starts_with(['.', '_']) => {}
                Entry::File(file) => files.push(file),
                Entry::Folder(folder) if folder.name().starts_with(['.', '_']) => {}
                Entry::Folder(folder) => bail!("{folder} is a folder, which is not supported"),
            }
        }
    }
    files.sort_by_cached_key(|file| file.location.to_string());
    Ok(files)
}
