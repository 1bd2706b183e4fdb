//! Values as text and as JSON.

use std::fmt::{self, Display, Formatter};

use arrow_array::temporal_conversions::{
    date32_to_datetime, time64ns_to_time, timestamp_us_to_datetime,
};
use arrow_array::types::{Decimal128Type, DecimalType};
use serde::{Serialize, Serializer};

use super::Value;

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Boolean(flag) => write!(f, "{flag}"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Float(number) => float(f, number.0),
            Self::Double(number) => float(f, number.0),
            Self::Decimal { unscaled, scale } => {
                f.write_str(&Decimal128Type::format_decimal(*unscaled, 38, *scale))
            }
            Self::Text(text) if f.alternate() => write!(f, "{text:?}"),
            Self::Text(text) => f.write_str(text),
            Self::Binary(bytes) => {
                f.write_str("0x")?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
            // Spark's dates and timestamps reach further than those of chrono.
            Self::Date(days) => match date32_to_datetime(*days) {
                Some(midnight) => write!(f, "{}", midnight.date()),
                None => write!(f, "{days} days from 1970"),
            },
            Self::Timestamp(micros) => write!(f, "{}Z", Self::TimestampNtz(*micros)),
            Self::TimestampNtz(micros) => match timestamp_us_to_datetime(*micros) {
                Some(moment) => write!(f, "{moment:?}"),
                None => write!(f, "{micros} microseconds from 1970-01-01T00:00:00"),
            },
            Self::Time(nanos) => match time64ns_to_time(*nanos) {
                Some(time) => write!(f, "{time}"),
                None => write!(f, "{nanos} nanoseconds from midnight"),
            },
            Self::Interval {
                months,
                days,
                micros,
            } => {
                let (unscaled, scale) = ((*micros).into(), 6);
                write!(
                    f,
                    "P{months}M{days}DT{}S",
                    Self::Decimal { unscaled, scale }
                )
            }
            Self::Array(elements) => write!(f, "[{}]", list(elements, |it| format!("{it:#}"))),
            Self::Map(entries) => {
                let entry = |(key, value): &(Self, Self)| format!("{key:#} -> {value:#}");
                write!(f, "{{{}}}", list(entries, entry))
            }
            Self::Struct(fields) => {
                let field = |(name, value): &(String, Self)| format!("{name}: {value:#}");
                write!(f, "{{{}}}", list(fields, field))
            }
        }
    }
}

fn float(f: &mut Formatter<'_>, number: impl fmt::Debug) -> fmt::Result {
    f.write_str(&format!("{number:?}").replace("inf", "Infinity"))
}

fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    Vec::from_iter(items.iter().map(show)).join(", ")
}

/// What JSON has no exact form for is a string. A map is a list of pairs, as its keys may be of any
/// type, and may repeat.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_none(),
            Self::Boolean(flag) => out.serialize_bool(*flag),
            Self::Integer(number) => out.serialize_i64(*number),
            Self::Float(number) if number.is_finite() => out.serialize_f32(number.0),
            Self::Double(number) if number.is_finite() => out.serialize_f64(number.0),
            Self::Array(elements) => out.collect_seq(elements),
            Self::Map(entries) => out.collect_seq(entries),
            Self::Struct(fields) => out.collect_map(fields.iter().map(|(name, it)| (name, it))),
            other => out.collect_str(other),
        }
    }
}
