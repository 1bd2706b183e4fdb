//! Dates and times in ISO 8601, over all of Spark's range.

use std::fmt::{self, Display, Formatter};

use chrono::{Datelike, NaiveDate};

/// The calendar repeats after 400 years. Spark's dates reach further than chrono's.
const DAYS_IN_CYCLE: i64 = 146_097;
const MICROS_IN_SECOND: i64 = 1_000_000;
const MICROS_IN_DAY: i64 = 86_400 * MICROS_IN_SECOND;

/// Days since 1970-01-01.
pub struct Date(pub i64);

/// Microseconds since 1970-01-01T00:00.
pub struct DateTime(pub i64);

impl Display for Date {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let date = NaiveDate::from_epoch_days(self.0.rem_euclid(DAYS_IN_CYCLE) as i32);
        let date = date.expect("the first cycle is in range");
        match i64::from(date.year()) + 400 * self.0.div_euclid(DAYS_IN_CYCLE) {
            year @ 0..=9999 => write!(out, "{year:04}")?,
            year => write!(out, "{year:+05}")?,
        }
        write!(out, "-{:02}-{:02}", date.month(), date.day())
    }
}

impl Display for DateTime {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let date = Date(self.0.div_euclid(MICROS_IN_DAY));
        let micros = self.0.rem_euclid(MICROS_IN_DAY);
        let (seconds, fraction) = (micros / MICROS_IN_SECOND, micros % MICROS_IN_SECOND);
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        write!(
            out,
            "{date}T{hour:02}:{minute:02}:{second:02}.{fraction:06}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_of_the_range_are_written_as_java_writes_them() {
        assert_eq!(Date(i32::MIN.into()).to_string(), "-5877641-06-23");
        assert_eq!(Date(-719_529).to_string(), "-0001-12-31");
        assert_eq!(Date(i32::MAX.into()).to_string(), "+5881580-07-11");
        assert_eq!(DateTime(-1).to_string(), "1969-12-31T23:59:59.999999");
        let last = DateTime(i64::MAX);
        assert_eq!(last.to_string(), "+294247-01-10T04:00:54.775807");
    }
}
