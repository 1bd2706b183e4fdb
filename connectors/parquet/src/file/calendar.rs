//! The hybrid Julian calendar of old writers, whose dates Spark rebases to keep their names.

use ferrule_sdk::{Result, bail};

use super::footer::Footer;
use super::rules::{DATETIME_OPTION, INT96_OPTION, RebaseMode, Rules, is_utc};

pub const MICROS_PER_DAY: i64 = 86_400_000_000;
/// 1582-10-15, from which on the calendars agree about dates.
pub const FIRST_COMMON_DAY: i32 = -141_427;
/// 1900-01-01T00:00:00Z, from which on they also agree about every time zone.
pub const FIRST_COMMON_MICROSECOND: i64 = -2_208_988_800_000_000;

/// What becomes of the values from before the calendars agree.
#[derive(Clone, Copy, PartialEq)]
pub enum Rebase {
    Legacy {
        is_in_utc: bool,
    },
    /// Nobody has told the calendar, which this option would do.
    Undecided {
        option: &'static str,
    },
}

impl Rebase {
    /// `None` if a file's dates and 64-bit timestamps are right as they are.
    pub fn of_datetimes(footer: &Footer, rules: &Rules) -> Option<Self> {
        let mode = recorded_mode(footer, "3.0.0", "org.apache.spark.legacyDateTime");
        Self::new(mode.unwrap_or(rules.datetime_mode), DATETIME_OPTION, footer)
    }

    pub fn of_int96(footer: &Footer, rules: &Rules) -> Option<Self> {
        let mode = recorded_mode(footer, "3.1.0", "org.apache.spark.legacyINT96");
        Self::new(mode.unwrap_or(rules.int96_mode), INT96_OPTION, footer)
    }

    fn new(mode: RebaseMode, option: &'static str, footer: &Footer) -> Option<Self> {
        let zone = footer.value("org.apache.spark.timeZone");
        let is_in_utc = zone.is_some_and(is_utc);
        match mode {
            RebaseMode::Corrected => None,
            RebaseMode::Legacy => Some(Self::Legacy { is_in_utc }),
            RebaseMode::Exception => Some(Self::Undecided { option }),
        }
    }

    pub fn day(self, day: i32) -> Result<i32> {
        match self {
            _ if day >= FIRST_COMMON_DAY => Ok(day),
            Self::Legacy { .. } => Ok(day + days_to_add(day.into()) as i32),
            Self::Undecided { option } => undecided("a date before 1582-10-15", option),
        }
    }

    pub fn microsecond(self, micros: i64) -> Result<i64> {
        match self {
            _ if micros >= FIRST_COMMON_MICROSECOND => Ok(micros),
            Self::Legacy { is_in_utc: true } => {
                Ok(micros + days_to_add(micros.div_euclid(MICROS_PER_DAY)) * MICROS_PER_DAY)
            }
            // The result would depend on how two of Java's libraries see the zone's history.
            Self::Legacy { .. } => bail!(
                "it has a timestamp before 1900 in the legacy calendar, and the file does not name \
                 UTC as its time zone (use Spark's own reader, or rewrite the file with it)"
            ),
            Self::Undecided { option } => undecided("a timestamp before 1900", option),
        }
    }
}

fn undecided<T>(value: &str, option: &str) -> Result<T> {
    bail!(
        "it has {value}, and the file does not tell its calendar (set option `{option}` to \
         CORRECTED, or to LEGACY if Spark 2 or an old Hive wrote it)"
    )
}

fn recorded_mode(footer: &Footer, first_modern: &str, legacy_mark: &str) -> Option<RebaseMode> {
    // Spark compares its versions as text too.
    let is_old = footer.value("org.apache.spark.version")? < first_modern;
    Some(if is_old || footer.value(legacy_mark).is_some() {
        RebaseMode::Legacy
    } else {
        RebaseMode::Corrected
    })
}

/// The calendars drift apart by a day on 1 March of three in four century years.
fn days_to_add(day: i64) -> i64 {
    const JULIAN_MARCH_OF_YEAR_0: i64 = -719_470;
    const DAYS_PER_CENTURY: i64 = 36_525;

    if day >= FIRST_COMMON_DAY.into() {
        return 0;
    }
    let century = (day - JULIAN_MARCH_OF_YEAR_0).div_euclid(DAYS_PER_CENTURY);
    2 - century + century.div_euclid(4)
}
