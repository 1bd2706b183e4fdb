//! SHA-256 checksums, computed once for each version of a file.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};

const REMEMBERED_FILES: usize = 4096;
const READ_SIZE: usize = 256 << 10;

/// What changes when a file is replaced or written to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileVersion {
    length: u64,
    modified: Option<SystemTime>,
    /// Device, inode and change time. Unlike `modified`, no copying tool can preserve the last.
    #[cfg(unix)]
    inode: (u64, u64, i64, i64),
}

impl FileVersion {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (
                metadata.dev(),
                metadata.ino(),
                metadata.ctime(),
                metadata.ctime_nsec(),
            ),
        }
    }
}

/// Shared by all sessions and tasks. Threads that want the same file wait for one to hash it.
pub(crate) struct Checksums(Cache<(PathBuf, FileVersion), String>);

impl Checksums {
    pub fn new() -> Self {
        Self(Cache::new(REMEMBERED_FILES))
    }

    pub fn of_path(&self, path: &Path) -> io::Result<String> {
        self.of_file(path, &File::open(path)?)
    }

    /// The checksum of a file that was opened at `path`, whatever is there now.
    pub fn of_file(&self, path: &Path, file: &File) -> io::Result<String> {
        let key = (path.to_owned(), FileVersion::of(&file.metadata()?));
        self.0.get_or_insert_with(&key, || checksum(file))
    }
}

/// The identity of a package or library: the SHA-256 of the whole file, in lower-case hex.
pub fn checksum(mut file: &File) -> io::Result<String> {
    file.rewind()?;
    let mut reader = BufReader::with_capacity(READ_SIZE, file);
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}
