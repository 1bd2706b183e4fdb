//! Opens files, and passes over those that the query wants ignored.

use ferrule_sdk::{Context, Options, Result, Task, log};
use serde::{Deserialize, Serialize};

use crate::file::{ParquetFile, Rules};
use crate::options::flag;
use crate::store::{DataFile, Location, Storage};

const IGNORE_CORRUPT: &str = "spark.sql.files.ignoreCorruptFiles";
const IGNORE_MISSING: &str = "spark.sql.files.ignoreMissingFiles";

pub const SETTINGS: &[&str] = &[IGNORE_CORRUPT, IGNORE_MISSING];

/// The context of every error about a file or folder.
pub fn cannot_read(location: &Location) -> String {
    format!("cannot read {location}")
}

#[derive(Serialize, Deserialize)]
pub struct Opener {
    pub storage: Storage,
    pub rules: Rules,
    pub ignore_missing: bool,
    ignore_corrupt: bool,
}

impl Opener {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            storage: Storage::new(options)?,
            rules: Rules::new(options)?,
            ignore_missing: flag(options, "ignoreMissingFiles", IGNORE_MISSING)?,
            ignore_corrupt: flag(options, "ignoreCorruptFiles", IGNORE_CORRUPT)?,
        })
    }

    /// Reads the footer. `None` if the file is to be ignored.
    pub fn open(&self, file: &DataFile, task: Option<&Task>) -> Result<Option<ParquetFile>> {
        let reader = self.storage.open(file, task);
        match reader.and_then(|reader| ParquetFile::open(reader, &self.rules)) {
            Ok(opened) => Ok(Some(opened)),
            Err(error) if self.ignores(file, task) => {
                log::warn!("Ignoring {}: {error:#}", file.location);
                Ok(None)
            }
            Err(error) => self.blame(file, Err(error)),
        }
    }

    /// Names `file` in an error.
    pub fn blame<T>(&self, file: &DataFile, result: Result<T>) -> Result<T> {
        result.with_context(|| {
            let context = cannot_read(&file.location);
            if self.ignore_corrupt {
                context + " (`ignoreCorruptFiles` skips only files that do not end as Parquet does)"
            } else {
                context
            }
        })
    }

    /// Whether the query ignores what is missing, and `location` certainly is.
    pub fn ignores_as_missing(&self, location: &Location) -> bool {
        self.ignore_missing && matches!(self.storage.entry(location), Ok(None))
    }

    /// Looks at the file again, because an error may as well come from the network, or from
    /// something that only Spark can read.
    fn ignores(&self, file: &DataFile, task: Option<&Task>) -> bool {
        self.ignores_as_missing(&file.location)
            || (self.ignore_corrupt && matches!(self.ends_as_parquet(file, task), Ok(false)))
    }

    fn ends_as_parquet(&self, file: &DataFile, task: Option<&Task>) -> Result<bool> {
        let magic = file.length.saturating_sub(4)..file.length;
        let magic = self.storage.open(file, task)?.read(&[magic])?.concat();
        // Two marks and the footer's length are the least that a file has.
        Ok(file.length >= 12 && (magic == b"PAR1" || magic == b"PARE"))
    }
}
