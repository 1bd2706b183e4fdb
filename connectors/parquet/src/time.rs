//! Time zones, dates and times as Spark's users write them.

use std::str::FromStr;

use ferrule_sdk::{Context, Options, Result};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use regex_lite::Captures;

use crate::pattern::pattern;

pub const SESSION_ZONE: &str = "spark.sql.session.timeZone";

/// The abbreviations that Java takes for a zone.
const SHORT_IDS: &str = "\
    ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo \
    AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare \
    CNT=America/St_Johns CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa \
    ECT=Europe/Paris EST=-05:00 HST=-10:00 IET=America/Indiana/Indianapolis IST=Asia/Kolkata \
    JST=Asia/Tokyo MIT=Pacific/Apia MST=-07:00 NET=Asia/Yerevan NST=Pacific/Auckland \
    PLT=Asia/Karachi PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles \
    SST=Pacific/Guadalcanal VST=Asia/Ho_Chi_Minh";

/// The zone that Spark takes `id` for.
pub fn zone(id: &str) -> Result<TimeZone> {
    let offset_form = pattern!(r"^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?(\d\d?)(?::?(\d\d))?)?$");
    let mut short_ids = SHORT_IDS.split(' ');
    let long = short_ids.find_map(|entry| entry.strip_prefix(id)?.strip_prefix('='));
    let id = long.unwrap_or(id);
    if ["Z", "UT", "UTC", "GMT", "Etc/UTC", "Etc/GMT"].contains(&id) {
        return Ok(TimeZone::UTC);
    }
    let Some(parts) = offset_form.captures(id) else {
        return TimeZone::get(id).ok().context("there is no such time zone");
    };
    let part = |index| number::<i32>(&parts, index).unwrap_or(0);
    let seconds = part(2) * 3600 + part(3) * 60 + part(4);
    let sign = if &parts[1] == "-" { -1 } else { 1 };
    Ok(TimeZone::fixed(Offset::from_seconds(sign * seconds)?))
}

/// The zone of the times in folder names and options.
pub fn zone_of_query(options: &Options) -> Result<TimeZone> {
    match (
        options.text("timeZone"),
        options.session().text(SESSION_ZONE),
    ) {
        (Some(id), _) => zone(id).context("option `timeZone` is not valid"),
        (_, Some(id)) => zone(id).with_context(|| format!("cannot use `{SESSION_ZONE}`")),
        _ => Ok(TimeZone::UTC),
    }
}

/// A date and time of day, with the zone that its text named, if any.
pub struct WallTime {
    pub local: DateTime,
    zone: Option<TimeZone>,
}

impl WallTime {
    /// Knows the usual ones of the forms that Spark casts to a timestamp, from `2024` to
    /// `2024-07-01T10:30:00.5+02:00`.
    pub fn parse(text: &str) -> Option<Self> {
        let date_form = pattern!(r"^(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](.+))?)?)?$");
        let zoned_form = pattern!(r"^(.+:.+:.+)(Z|[+-](?:0\d|1[0-7]):[0-5]\d)$");

        let parts = date_form.captures(text)?;
        let part = |index| number(&parts, index).unwrap_or(1);
        let date = Date::new(number(&parts, 1)?, part(2), part(3)).ok()?;
        let rest = parts.get(4).map_or("0", |rest| rest.as_str());
        let (time, zone) = match zoned_form.captures(rest) {
            Some(parts) => (time_of_day(&parts[1])?, Some(zone(&parts[2]).ok()?)),
            None => (time_of_day(rest)?, None),
        };
        let local = date.to_datetime(time);
        Some(Self { local, zone })
    }

    /// Since 1970, as if the zone were UTC.
    pub fn local_micros(&self) -> i64 {
        self.local.duration_since(EPOCH).as_nanos().div_euclid(1000) as i64
    }

    /// Since 1970. As in Java, a time that the clocks skip or repeat has the offset from before.
    pub fn micros(&self, default_zone: &TimeZone) -> i64 {
        let zone = self.zone.as_ref().unwrap_or(default_zone);
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) =
            zone.to_ambiguous_timestamp(self.local).offset();
        self.local_micros() - i64::from(offset.seconds()) * 1_000_000
    }
}

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// From `7` to `07:30:00.123456789`.
pub fn time_of_day(text: &str) -> Option<Time> {
    let time_form = pattern!(r"^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d{1,9}))?)?)?$");
    let parts = time_form.captures(text)?;
    let part = |index| number(&parts, index).unwrap_or(0);
    let fraction = parts.get(4).map_or("", |digits| digits.as_str());
    let nanos = format!("{fraction:0<9}").parse().ok()?;
    Time::new(part(1), part(2), part(3), nanos).ok()
}

fn number<T: FromStr>(parts: &Captures, index: usize) -> Option<T> {
    parts.get(index)?.as_str().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(text: &str, id: &str) -> i64 {
        WallTime::parse(text).unwrap().micros(&zone(id).unwrap()) / 1_000_000
    }

    #[test]
    fn zones_have_javas_names() {
        for id in ["+8", "+08", "+0800", "+8:00", "GMT+8", "UTC+08:00", "CTT"] {
            assert_eq!(seconds("1970-01-02 08", id), 86_400, "{id}");
        }
        assert_eq!(seconds("1970", "-01:02:03"), 3723);
        assert_eq!(seconds("1970-01-01T01:00:00+01:00", "PST"), 0);
        assert!(zone("Mars/Olympus").is_err());
    }

    #[test]
    fn times_reach_from_the_year_0_to_9999() {
        assert_eq!(seconds("0000-01-01", "UTC"), -62_167_219_200);
        assert_eq!(seconds("9999-12-31 23:59:59", "-01:00"), 253_402_304_399);
        let just_before = WallTime::parse("1969-12-31 23:59:59.9999999").unwrap();
        assert_eq!(just_before.local_micros(), -1);
    }
}
