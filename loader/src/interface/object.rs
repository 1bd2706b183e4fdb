//! A shared library in the process.

use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::Path;

use crate::LoadError;
use crate::inspect::is_truncated_elf;

/// An open library. It is never unloaded: its threads, thread-local destructors or language
/// runtime may outlive anything that the host knows of.
pub(crate) struct SharedObject(ManuallyDrop<libloading::Library>);

impl SharedObject {
    /// Opens the file at an absolute path and runs its initialisers.
    pub(crate) fn open(path: &Path) -> Result<Self, LoadError> {
        if is_truncated_elf(path) {
            return Err(LoadError::CannotOpen(
                "the file is cut short; copy or build it again".to_owned(),
            ));
        }
        let library = open_in_own_scope(path)
            .map_err(|error| LoadError::CannotOpen(error.source().unwrap_or(&error).to_string()))?;
        Ok(Self(ManuallyDrop::new(library)))
    }

    /// Finds an exported function.
    ///
    /// # Safety
    ///
    /// `F` is the function's pointer type.
    pub(crate) unsafe fn function<F: Copy>(&self, name: &[u8]) -> Option<F> {
        // SAFETY: the caller's promise. The pointer outlives `self`, as nothing is unloaded.
        unsafe { self.0.get::<F>(name) }.ok().map(|symbol| *symbol)
    }
}

/// `RTLD_NOW` turns a missing symbol into an error here instead of a crash in a task.
/// `RTLD_LOCAL` keeps two builds with the same symbols apart.
#[cfg(unix)]
fn open_in_own_scope(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: this runs the library's initialisers, which whoever named the source has chosen to trust.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
}

/// The altered search path finds dependencies beside the library, as `$ORIGIN` does elsewhere.
#[cfg(windows)]
fn open_in_own_scope(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
    // SAFETY: this runs the library's initialisers, which whoever named the source has chosen to trust.
    unsafe { Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(Into::into)
}
