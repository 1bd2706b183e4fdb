//! Which names are hidden, and which files the options leave out.

use ferrule_sdk::{Context, Options, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use regex_lite::Regex;

use super::glob::Glob;
use crate::options::spark_is_at_least;
use crate::pattern::pattern;
use crate::store::DataFile;
use crate::time::{WallTime, zone_of_query};

pub const HIDDEN_NAMES: &str = "spark.sql.files.ignoredPathSegmentRegex";

/// Files with only a footer, in the order in which Spark prefers them for the schema.
pub const SUMMARIES: [&str; 2] = ["_common_metadata", "_metadata"];

/// Spark lists all that starts like a summary, and takes no rows from it.
pub fn holds_rows(name: &str) -> bool {
    name.contains('=') || !starts_like_a_summary(name)
}

fn starts_like_a_summary(name: &str) -> bool {
    SUMMARIES.iter().any(|summary| name.starts_with(summary))
}

/// The names of files and folders that a listing passes over.
pub enum Hidden {
    DotOrUnderscore,
    Matching(Regex),
    Nothing,
}

impl Hidden {
    pub fn new(options: &Options) -> Result<Self> {
        let given = options.text("ignoredPathSegmentRegex");
        let given = given.or(options.session().text(HIDDEN_NAMES));
        Ok(match given.filter(|_| spark_is_at_least(options, 4, 3)) {
            None | Some("^[._]") => Self::DotOrUnderscore,
            Some("") => Self::Nothing,
            Some(text) => {
                let refusal = "`ignoredPathSegmentRegex` is not valid, or has syntax that only Java \
                               knows: use plain classes, groups, repetitions and anchors";
                // These are valid here too, and mean something else.
                let differs = pattern!(r"\[:|[*+?}]\+|\\[<>vbB]|\(\?[a-zA-Z-]*[uUx]");
                ensure!(!differs.is_match(text), refusal);
                Self::Matching(Regex::new(text).context(refusal)?)
            }
        })
    }

    pub fn hides(&self, name: &str) -> bool {
        if starts_like_a_summary(name) {
            return false;
        }
        let is_partition = name.starts_with('_') && name.contains('=');
        let matches = match self {
            Self::DotOrUnderscore => name.starts_with(['.', '_']),
            Self::Matching(regex) => regex.is_match(name),
            Self::Nothing => false,
        };
        name.ends_with("._COPYING_") || (matches && !is_partition)
    }
}

/// The options that pick files. The others still count when partitions are discovered.
pub struct FileFilter {
    name: Option<Glob>,
    after: Option<Moment>,
    before: Option<Moment>,
}

impl FileFilter {
    pub fn new(options: &Options) -> Result<Self> {
        let name = options.text("pathGlobFilter").map(Glob::new).transpose();
        Ok(Self {
            name: name.context("option `pathGlobFilter` is not valid")?,
            after: Moment::new(options, "modifiedAfter")?,
            before: Moment::new(options, "modifiedBefore")?,
        })
    }

    pub fn accepts(&self, file: &DataFile) -> bool {
        (self.name.as_ref()).is_none_or(|glob| glob.matches(file.location.name()))
            && (self.after.as_ref()).is_none_or(|moment| moment.micros_until(file) > 0)
            && (self.before.as_ref()).is_none_or(|moment| moment.micros_until(file) < 0)
    }
}

struct Moment {
    micros: i64,
    zone: TimeZone,
}

impl Moment {
    fn new(options: &Options, key: &str) -> Result<Option<Self>> {
        let Some(text) = options.text(key) else {
            return Ok(None);
        };
        let time = WallTime::parse(text.trim()).with_context(|| {
            format!("option `{key}` is not valid: write a time such as 2024-07-01T10:30:00")
        })?;
        let zone = zone_of_query(options)?;
        let micros = time.micros(&zone);
        Ok(Some(Self { micros, zone }))
    }

    /// Spark has a file's time in milliseconds. It adds the zone's offset to it, although the
    /// option's time is an instant already, and the same files must be picked here.
    fn micros_until(&self, file: &DataFile) -> i64 {
        let modified = file.modified_micros.div_euclid(1000) * 1000;
        let instant = Timestamp::from_microsecond(modified).unwrap_or_default();
        let offset = i64::from(self.zone.to_offset(instant).seconds()) * 1_000_000;
        modified.saturating_add(offset - self.micros)
    }
}
