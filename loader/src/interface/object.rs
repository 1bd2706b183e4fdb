//! A shared library in the process.

use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::Path;

use crate::LoadError;

/// An open library. It is never unloaded: its threads, thread-local destructors or language
/// runtime may outlive anything that the host knows of.
pub(crate) struct SharedObject(ManuallyDrop<libloading::Library>);

impl SharedObject {
    /// Opens the file at an absolute path and runs its initialisers.
    pub(crate) fn open(path: &Path) -> Result<Self, LoadError> {
        if is_truncated_elf(path) {
            return Err(LoadError::Invalid(
                "the file is cut short; copy or build it again".to_owned(),
            ));
        }
        let library = open_in_own_scope(path)
            .map_err(|error| LoadError::Invalid(error.source().unwrap_or(&error).to_string()))?;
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

/// `dlopen` maps segments without comparing them to the file's length, so a half-copied library
/// would end the process with SIGBUS. It reports every other defect itself.
fn is_truncated_elf(path: &Path) -> bool {
    use object::read::elf::{FileHeader, ProgramHeader};
    let reaches_past_end = || {
        let file = std::fs::File::open(path).ok()?;
        let length = file.metadata().ok()?.len();
        let data = object::ReadCache::new(file);
        let header = object::elf::FileHeader64::<object::Endianness>::parse(&data).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, &data).ok()?;
        Some(
            segments
                .iter()
                .map(|segment| segment.file_range(endian))
                .any(|(start, size)| start.saturating_add(size) > length),
        )
    };
    reaches_past_end().unwrap_or(false)
}
