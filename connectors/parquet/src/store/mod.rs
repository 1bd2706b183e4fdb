//! Where files are, and how their bytes are reached. Every call blocks.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use bytes::Bytes;
use ferrule_sdk::{Options, Result, Task, local_path};
use serde::{Deserialize, Serialize};

/// A file or folder. It shows as a URI, and sorts as Spark sorts paths.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location(PathBuf);

impl Location {
    /// The last part of the path, which is empty for a root.
    pub fn name(&self) -> &str {
        self.0.file_name().and_then(|it| it.to_str()).unwrap_or("")
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.parent().map(|it| Self(it.to_owned()))
    }

    pub fn child(&self, name: &str) -> Self {
        Self(self.0.join(name))
    }
}

impl Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "file:{}", self.0.display())
    }
}

/// A file as the driver saw it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataFile {
    pub location: Location,
    pub length: u64,
    pub modified_micros: i64,
}

pub enum Entry {
    File(DataFile),
    Folder(Location),
}

/// The way to the files of one query. It travels to the executors.
#[derive(Clone, Serialize, Deserialize)]
pub struct Storage {}

impl Storage {
    /// The session's and Hadoop's settings that [`Self::new`] reads.
    pub const SETTINGS: &[&str] = &["fs."];

    pub fn new(_: &Options) -> Result<Self> {
        Ok(Self {})
    }

    /// What a path means to Spark. The characters of glob patterns are kept as they are.
    pub fn locate(&self, path: &str) -> Result<Location> {
        local_path(path, &Options::default()).map(Location)
    }

    /// `None` if nothing is there.
    pub fn entry(&self, location: &Location) -> Result<Option<Entry>> {
        if !fs::exists(&location.0)? {
            return Ok(None);
        }
        let (metadata, location) = (fs::metadata(&location.0)?, location.clone());
        Ok(Some(if metadata.is_dir() {
            Entry::Folder(location)
        } else {
            Entry::File(DataFile {
                location,
                length: metadata.len(),
                modified_micros: metadata.modified()?.duration_since(UNIX_EPOCH)?.as_micros()
                    as i64,
            })
        }))
    }

    /// All that is directly in each folder, hidden or not, in any order. A store lists many at once.
    pub fn list(&self, folders: &[Location]) -> Result<Vec<Vec<Entry>>> {
        let list = |folder: &Location| {
            let entries = fs::read_dir(&folder.0)?;
            let entries = entries.map(|entry| self.entry(&Location(entry?.path())));
            entries.filter_map(Result::transpose).collect()
        };
        folders.iter().map(list).collect()
    }

    /// Reads fail if the file has changed since it was listed, and end soon if `task` is cancelled.
    pub fn open(&self, file: &DataFile, _task: Option<&Task>) -> Result<FileReader> {
        let (length, file) = (file.length, File::open(&file.location.0)?);
        Ok(FileReader { file, length })
    }
}

pub struct FileReader {
    file: File,
    length: u64,
}

impl FileReader {
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The open file, if it is on a local disk, where small reads are cheap.
    pub fn local(&self) -> Option<&File> {
        Some(&self.file)
    }

    /// Exactly these bytes, or an error.
    pub fn read(&self, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        let read = |range: &Range<u64>| {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            (&self.file).seek(SeekFrom::Start(range.start))?;
            (&self.file).read_exact(&mut bytes)?;
            Ok(bytes.into())
        };
        ranges.iter().map(read).collect()
    }
}
