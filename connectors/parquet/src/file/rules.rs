//! The options and settings that decide what the contents of a file mean.

use std::str::FromStr;

use ferrule_sdk::{Options, Result};
use serde::{Deserialize, Serialize};

const CASE_SENSITIVE: &str = "spark.sql.caseSensitive";
const TIME_ZONE: &str = "spark.sql.session.timeZone";
const BINARY_AS_STRING: &str = "spark.sql.parquet.binaryAsString";
pub(super) const INT96_AS_TIMESTAMP: &str = "spark.sql.parquet.int96AsTimestamp";
pub(super) const INT96_CONVERSION: &str = "spark.sql.parquet.int96TimestampConversion";
const INFER_NTZ: &str = "spark.sql.parquet.inferTimestampNTZ.enabled";
pub(super) const NANOS_AS_LONG: &str = "spark.sql.legacy.parquet.nanosAsLong";
const FIELD_IDS: &str = "spark.sql.parquet.fieldId.read.enabled";
pub(super) const IGNORE_MISSING_IDS: &str = "spark.sql.parquet.fieldId.read.ignoreMissing";
const IGNORE_VARIANT: &str = "spark.sql.parquet.ignoreVariantAnnotation";
const RESPECT_UNKNOWN: &str = "spark.sql.parquet.reader.respectUnknownTypeAnnotation.enabled";
const NULL_STRUCTS: &str = "spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing";
const DATETIME_MODE: &str = "spark.sql.parquet.datetimeRebaseModeInRead";
const INT96_MODE: &str = "spark.sql.parquet.int96RebaseModeInRead";
pub(super) const DATETIME_OPTION: &str = "datetimeRebaseMode";
pub(super) const INT96_OPTION: &str = "int96RebaseMode";

/// What is assumed of a host that does not tell its version.
const NEWEST_SPARK: (u32, u32) = (4, 3);

#[derive(Clone, Serialize, Deserialize)]
pub struct Rules {
    pub case_sensitive: bool,
    pub(super) spark: (u32, u32),
    pub(super) binary_as_string: bool,
    pub(super) int96_as_timestamp: bool,
    /// Whether Spark would shift the INT96 values of other writers by the session's zone.
    pub(super) shifts_int96: bool,
    pub(super) infers_ntz: bool,
    pub(super) nanos_as_long: bool,
    pub(super) infers_variant: bool,
    pub(super) infers_void: bool,
    pub(super) uses_field_ids: bool,
    pub(super) ignores_missing_ids: bool,
    /// Whether a struct is null when a file has none of the fields that are asked of it.
    pub(super) nulls_unmatched_structs: bool,
    pub(super) datetime_mode: RebaseMode,
    pub(super) int96_mode: RebaseMode,
}

/// Which calendar is assumed for a file that does not tell.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum RebaseMode {
    Corrected,
    Legacy,
    Exception,
}

impl Rules {
    /// The session's settings that [`Self::new`] reads.
    pub const SETTINGS: &[&str] = &[
        CASE_SENSITIVE,
        TIME_ZONE,
        BINARY_AS_STRING,
        INT96_AS_TIMESTAMP,
        INT96_CONVERSION,
        INFER_NTZ,
        NANOS_AS_LONG,
        FIELD_IDS,
        IGNORE_MISSING_IDS,
        IGNORE_VARIANT,
        RESPECT_UNKNOWN,
        NULL_STRUCTS,
        DATETIME_MODE,
        INT96_MODE,
    ];

    pub fn new(options: &Options) -> Result<Self> {
        let session = options.session();
        let spark = options.spark_version().unwrap_or(NEWEST_SPARK);
        let flag = |key, default| session.flag(key).map(|it| it.unwrap_or(default));
        let mode = |option, setting| -> Result<_> {
            let default = match spark {
                (..4, _) => RebaseMode::Exception,
                _ => RebaseMode::Corrected,
            };
            let chosen = options.get(option)?.or(session.get(setting)?);
            Ok(chosen.unwrap_or(default))
        };
        let is_in_utc = session.text(TIME_ZONE).is_some_and(is_utc);
        Ok(Self {
            spark,
            case_sensitive: flag(CASE_SENSITIVE, false)?,
            binary_as_string: flag(BINARY_AS_STRING, false)?,
            int96_as_timestamp: flag(INT96_AS_TIMESTAMP, true)?,
            shifts_int96: flag(INT96_CONVERSION, false)? && !is_in_utc,
            infers_ntz: flag(INFER_NTZ, true)?,
            nanos_as_long: flag(NANOS_AS_LONG, false)?,
            infers_variant: spark >= (4, 1) && !flag(IGNORE_VARIANT, false)?,
            // The first releases of 4.1 lack the setting, and behave as if it were on.
            infers_void: spark >= (4, 1) && flag(RESPECT_UNKNOWN, spark == (4, 1))?,
            uses_field_ids: flag(FIELD_IDS, false)?,
            ignores_missing_ids: flag(IGNORE_MISSING_IDS, false)?,
            nulls_unmatched_structs: spark < (4, 1) || flag(NULL_STRUCTS, false)?,
            datetime_mode: mode(DATETIME_OPTION, DATETIME_MODE)?,
            int96_mode: mode(INT96_OPTION, INT96_MODE)?,
        })
    }

    pub fn is_same_name(&self, left: &str, right: &str) -> bool {
        if self.case_sensitive {
            left == right
        } else if left.is_ascii() && right.is_ascii() {
            left.eq_ignore_ascii_case(right)
        } else {
            left.to_lowercase() == right.to_lowercase()
        }
    }
}

impl FromStr for RebaseMode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.to_uppercase() {
            "CORRECTED" => Ok(Self::Corrected),
            "LEGACY" => Ok(Self::Legacy),
            "EXCEPTION" => Ok(Self::Exception),
            _ => Err("it must be CORRECTED, LEGACY or EXCEPTION"),
        }
    }
}

pub(super) fn is_utc(zone: &str) -> bool {
    let name = zone.strip_prefix("Etc/").unwrap_or(zone);
    matches!(name, "UTC" | "GMT" | "Z" | "+00:00")
}
