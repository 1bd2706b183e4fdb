//! Opens each library once.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use once_cell::sync::OnceCell;

use crate::interface::{self, EntryPoint, Interface, SharedObject};
use crate::{LoadError, SparkVersion};

/// The libraries of this process. There must be only one, or a library is initialised twice.
pub struct Loader {
    spark: SparkVersion,
    opened: DashMap<PathBuf, Arc<OnceCell<Opened>>>,
    /// By the address of the entry point.
    linked: DashMap<usize, Result<Arc<Library>, LoadError>>,
}

/// A file that the system has loaded. That cannot be undone, so a refusal is final too.
struct Opened {
    checksum: String,
    library: Result<Arc<Library>, LoadError>,
}

/// An initialised library of either interface.
pub struct Library {
    pub(crate) interface: &'static dyn Interface,
    pub(crate) spark: SparkVersion,
}

impl Loader {
    /// A loader for libraries that serve this Spark.
    pub fn new(spark: SparkVersion) -> Self {
        Self {
            spark,
            opened: DashMap::new(),
            linked: DashMap::new(),
        }
    }

    /// The library in the file at a canonical `path`, whose content has `checksum`. The log
    /// names `origin` before any of the library's code runs.
    ///
    /// A file that does not open is tried again on the next call. Callers wait for another thread
    /// that is opening the same file, but not for other files.
    pub fn open(
        &self,
        path: &Path,
        checksum: &str,
        origin: &dyn Display,
    ) -> Result<Arc<Library>, LoadError> {
        let cell = self.opened.entry(path.to_owned()).or_default().clone();
        let opened = cell.get_or_try_init(|| {
            log::info!("Loading a native library from {origin}, checksum {checksum}");
            let object = SharedObject::open(path)?;
            let library = interface::initialise(&object, &self.spark).map(|it| self.library(it));
            Ok::<_, LoadError>(Opened {
                checksum: checksum.to_owned(),
                library,
            })
        })?;
        if opened.checksum != checksum {
            return Err(LoadError::Replaced(opened.checksum.clone()));
        }
        opened.library.clone()
    }

    /// The library that is part of this program, as a connector is of its own tests.
    pub fn link(&self, entry: EntryPoint) -> Result<Arc<Library>, LoadError> {
        let initialise = || entry.initialise(&self.spark).map(|it| self.library(it));
        let linked = self.linked.entry(entry.address());
        linked.or_insert_with(initialise).clone()
    }

    fn library(&self, interface: &'static dyn Interface) -> Arc<Library> {
        let spark = self.spark.clone();
        Arc::new(Library { interface, spark })
    }
}
