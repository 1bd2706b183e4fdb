//! Where files are, and how their bytes are reached. Every call blocks.

mod change;
mod local;
mod location;
mod s3;

use std::fs::File;
use std::ops::Range;

use bytes::Bytes;
use ferrule_sdk::{Context, Options, Result, Task, ensure};
use serde::{Deserialize, Serialize};

pub use self::change::{Staged, StagedFile};
pub use self::location::Location;
use self::location::{Object, Place};
use self::s3::Bucket;

const CHANGED: &str = "it has changed since the query was planned; run the query again";

/// A file as the driver saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    pub location: Location,
    pub length: u64,
    pub modified_micros: i64,
    /// Only on S3.
    pub e_tag: Option<String>,
}

#[derive(Debug)]
pub enum Entry {
    File(DataFile),
    Folder(Location),
}

impl Entry {
    pub fn location(&self) -> &Location {
        match self {
            Self::File(file) => &file.location,
            Self::Folder(location) => location,
        }
    }
}

/// The way to the files of one query. It travels to the executors, and may hold secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct Storage {
    default_file_system: String,
    s3: s3::Settings,
}

impl Storage {
    /// The session's and Hadoop's settings that [`Self::new`] reads.
    pub const SETTINGS: &[&str] = &["fs.s3a.", s3::KEY_STORE];

    pub fn new(options: &Options) -> Result<Self> {
        let default_file_system = options.default_file_system().unwrap_or("file:///");
        Ok(Self {
            default_file_system: default_file_system.to_owned(),
            s3: s3::Settings::new(options, &s3::environment)?,
        })
    }

    /// What a path means to Spark. The characters of glob patterns are kept as they are.
    pub fn locate(&self, path: &str) -> Result<Location> {
        Location::parse(path, &self.default_file_system)
    }

    /// `None` if nothing is there.
    pub fn entry(&self, location: &Location) -> Result<Option<Entry>> {
        match &location.0 {
            Place::Local(path) => local::entry(path),
            Place::S3(object) => self.bucket(object, None).and_then(|it| it.entry(object)),
        }
        .with_context(|| format!("cannot look at {location}"))
    }

    /// All that is directly in each folder, hidden or not, in any order. A store lists many at once.
    pub fn list(&self, folders: &[Location]) -> Result<Vec<Vec<Entry>>> {
        let mut listings = Vec::with_capacity(folders.len());
        let share_a_bucket = |a: &Location, b: &Location| {
            let objects = a.object().zip(b.object());
            objects.is_some_and(|(a, b)| a.bucket == b.bucket)
        };
        for run in folders.chunk_by(share_a_bucket) {
            let failed = || format!("cannot list {}", run[0]);
            match &run[0].0 {
                Place::Local(path) => listings.push(local::list(path).with_context(failed)?),
                Place::S3(first) => {
                    let objects = run.iter().filter_map(Location::object);
                    let bucket = self.bucket(first, None).with_context(failed)?;
                    listings.extend(bucket.list(objects)?);
                }
            }
        }
        Ok(listings)
    }

    /// All files beneath a folder, each with its path from there. A symbolic link counts as a file,
    /// and so does the marker of a folder on S3.
    pub fn files_under(&self, folder: &Location) -> Result<Vec<(String, u64)>> {
        match &folder.0 {
            Place::Local(path) => local::files_under(path),
            Place::S3(object) => self.bucket(object, None)?.files_under(object),
        }
        .with_context(|| format!("cannot list {folder}"))
    }

    /// Reads fail if the file has changed since it was listed, and end soon if `task` is cancelled.
    pub fn open(&self, file: &DataFile, task: Option<&Task>) -> Result<FileReader> {
        let source = match &file.location.0 {
            Place::Local(path) => Source::Local(local::open(path, file)?),
            Place::S3(object) => Source::S3 {
                bucket: Box::new(self.bucket(object, task)?),
                key: object.key.clone(),
                e_tag: file.e_tag.clone(),
            },
        };
        let length = file.length;
        Ok(FileReader {
            source,
            length,
            task: task.cloned(),
        })
    }

    fn bucket(&self, object: &Object, task: Option<&Task>) -> Result<Bucket> {
        Bucket::new(&self.s3, &object.bucket, task)
    }
}

impl Location {
    fn object(&self) -> Option<&Object> {
        match &self.0 {
            Place::Local(_) => None,
            Place::S3(object) => Some(object),
        }
    }
}

pub struct FileReader {
    source: Source,
    length: u64,
    task: Option<Task>,
}

enum Source {
    Local(File),
    S3 {
        bucket: Box<Bucket>,
        key: String,
        e_tag: Option<String>,
    },
}

impl FileReader {
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The task that reads it, or `None` on the driver.
    pub fn task(&self) -> Option<&Task> {
        self.task.as_ref()
    }

    /// The open file, if it is on a local disk, where small reads are cheap.
    pub fn local(&self) -> Option<&File> {
        match &self.source {
            Source::Local(file) => Some(file),
            Source::S3 { .. } => None,
        }
    }

    /// Exactly these bytes, or an error. On S3, ranges that lie close together share a request.
    pub fn read(&self, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        for Range { start, end } in ranges {
            let length = self.length;
            ensure!(
                start <= end && *end <= length,
                "it is truncated or corrupt: bytes {start} to {end} are not among its {length}"
            );
        }
        match &self.source {
            Source::Local(file) => ranges.iter().map(|it| local::read(file, it)).collect(),
            Source::S3 { bucket, key, e_tag } => bucket.read(key, e_tag.as_deref(), ranges),
        }
    }
}
