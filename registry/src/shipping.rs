//! How a package gets from the driver to executors that have no copy of it.
//!
//! The driver serves a copy, and an executor fetches it when a task needs it. Adding the copy to
//! Spark's files instead would send it to every executor of every later job, and it could never be
//! removed: a job that is already running would fail on each executor that joins it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use once_cell::sync::OnceCell;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::TempDir;

use crate::store::Store;
use crate::{Location, lock};

/// What Spark does for the registry between nodes.
pub trait Network: Send + Sync {
    /// Lets executors fetch the files below a folder, and returns the folder's URL.
    fn serve(&self, folder: &Path) -> io::Result<String>;

    /// Copies what is at a URL, of the driver or of a Hadoop file system, to a new file.
    fn fetch(&self, url: &str, file: &Path) -> io::Result<()>;
}

/// The driver's copy of one build of a package, named `<file name>.<checksum>`. It is served until
/// it is dropped, whatever happens to the original.
#[derive(Debug)]
pub struct ServedCopy {
    pub(crate) url: String,
    _folder: TempDir,
}

/// The copies that one application serves.
#[derive(Default)]
pub(crate) struct Outbox {
    /// The served folder and its URL.
    root: OnceCell<(TempDir, String)>,
    by_checksum: Mutex<HashMap<String, Arc<Mutex<Weak<ServedCopy>>>>>,
}

impl Outbox {
    /// The copy of a checksum that is in use, or else the one that `make` gives. Threads that want
    /// the same one wait for it.
    pub fn get_or_insert<E>(
        &self,
        checksum: &str,
        make: impl FnOnce() -> Result<ServedCopy, E>,
    ) -> Result<Arc<ServedCopy>, E> {
        let slot = {
            let mut slots = lock(&self.by_checksum);
            slots.retain(|_, slot| Arc::strong_count(slot) > 1 || lock(slot).strong_count() > 0);
            slots.entry(checksum.to_owned()).or_default().clone()
        };
        let mut slot = lock(&slot);
        let copy = slot.upgrade().map_or_else(|| make().map(Arc::new), Ok)?;
        *slot = Arc::downgrade(&copy);
        Ok(copy)
    }

    pub fn copy(
        &self,
        mut package: &File,
        location: &Location,
        store: &Store,
        network: &dyn Network,
    ) -> io::Result<ServedCopy> {
        let (root, root_url) = self.root.get_or_try_init(|| {
            let root = store.private_folder()?;
            network.serve(root.path()).map(|url| (root, url))
        })?;
        // A folder of its own, so that dropping an earlier copy of this build cannot remove it.
        let folder = TempDir::with_prefix_in("copy-", root)?;
        let name = format!("{}.{}", location.file_name(), location.checksum);
        package.rewind()?;
        io::copy(
            &mut package,
            &mut File::create_new(folder.path().join(&name))?,
        )?;
        let folder_name = folder.path().file_name().unwrap_or_default().display();
        let url = format!(
            "{root_url}/{folder_name}/{}",
            utf8_percent_encode(&name, NON_ALPHANUMERIC)
        );
        Ok(ServedCopy {
            url,
            _folder: folder,
        })
    }

    pub fn remove_files(&self) {
        if let Some((root, _)) = self.root.get() {
            // What cannot be removed at exit stays.
            let _ = std::fs::remove_dir_all(root);
        }
    }
}
