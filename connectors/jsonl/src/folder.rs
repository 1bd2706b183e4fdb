//! The output folder: its lock, its layout, and whose files are in it.

use std::fs::TryLockError;
use std::path::{Path, PathBuf};

use ferrule_sdk::{Result, WriteMode, bail, ensure};
use fs_err::{self as fs, DirEntry, File};

use crate::disk;
use crate::state::{self, State};

/// The sink's own subfolder. Spark's readers skip names that start with `_`.
pub const PRIVATE: &str = "_native_jsonl";

/// A folder that no other writer has, for as long as this value lives.
pub struct Folder {
    root: PathBuf,
    /// The system's lock on an open file ends with the process, however that ends.
    lock: File,
}

/// A name in the folder.
pub struct Entry {
    pub name: String,
    pub kind: Kind,
}

#[derive(PartialEq)]
pub enum Kind {
    /// A data file of the sink.
    File,
    /// A link that the sink has made for an overwrite.
    Link,
    /// Anything that the sink did not write. It is never touched.
    Foreign,
}

impl Folder {
    /// Creates the folder if there is none.
    pub fn lock(root: &Path) -> Result<Self> {
        disk::create_folder(&root.join(PRIVATE))?;
        let lock = File::create(root.join(PRIVATE).join("lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                bail!("another write to {root:?} is running: wait for its end, or stop it")
            }
            Err(TryLockError::Error(error)) => bail!("cannot lock {:?}: {error}", lock.path()),
        }
        let root = root.to_owned();
        Ok(Self { root, lock })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn private(&self, name: &str) -> PathBuf {
        self.root.join(PRIVATE).join(name)
    }

    /// Reads the state, or starts one.
    pub fn state(&self) -> Result<State> {
        let path = self.private(state::FILE_NAME);
        if let Some(state) = State::load(&path)? {
            return Ok(state);
        }
        let state = State::new();
        state.save(&path)?;
        Ok(state)
    }

    /// All names, in the order in which a reader's listing has them.
    pub fn entries(&self, state: &State) -> Result<Vec<Entry>> {
        let describe = |entry: DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let kind = if !state.is_file_name(&name) {
                Kind::Foreign
            } else if entry.file_type()?.is_file() {
                Kind::File
            } else if entry.file_type()?.is_symlink()
                && fs::read_link(entry.path())?.starts_with(PRIVATE)
            {
                Kind::Link
            } else {
                Kind::Foreign
            };
            Ok(Entry { name, kind })
        };
        let entries = fs::read_dir(&self.root)?;
        entries.map(|entry| describe(entry?)).collect()
    }

    /// The names of the sink's data files. Fails if something else in the folder would make a
    /// reader get other rows than a write in this mode should leave.
    pub fn files_to_write_beside(&self, state: &State, mode: WriteMode) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for Entry { name, kind } in self.entries(state)? {
            if kind == Kind::Foreign {
                self.check_foreign(&name, mode)?;
            } else {
                files.push(name);
            }
        }
        Ok(files)
    }

    fn check_foreign(&self, name: &str, mode: WriteMode) -> Result<()> {
        let path = self.root.join(name);
        let is_hidden = name.starts_with('.') || (name.starts_with('_') && !name.contains('='));
        let is_partition = !is_hidden && name.contains('=') && path.is_dir();
        ensure!(
            !is_partition && name != "_spark_metadata",
            "Spark would not read new files beside {path:?}: write to another folder"
        );
        ensure!(
            is_hidden || mode == WriteMode::Append,
            "an overwrite would have to remove {path:?}, which this sink did not write: \
             move that away, or write to another folder"
        );
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing is not enough while a process that the JVM has just forked shares the file.
        let _ = self.lock.unlock();
    }
}
