//! The type and the value that Spark sees in the text after the `=` of a folder's name.

use ferrule_sdk::arrow_schema::{DataType, TimeUnit};
use ferrule_sdk::{Context, Options, Result, Value, bail, ensure};
use jiff::civil::Time;

use super::numbers::{self, Decimal};
use crate::options::spark_is_at_least;
use crate::pattern::pattern;
use crate::time::{self, WallTime};

const INFERENCE: &str = "spark.sql.sources.partitionColumnTypeInference.enabled";
const VALIDATION: &str = "spark.sql.sources.validatePartitionColumns";
const TIMESTAMP_TYPE: &str = "spark.sql.timestampType";
const PARSER_POLICY: &str = "spark.sql.legacy.timeParserPolicy";
const NEGATIVE_SCALES: &str = "spark.sql.legacy.allowNegativeScaleOfDecimal";

pub const SETTINGS: &[&str] = &[
    INFERENCE,
    VALIDATION,
    TIMESTAMP_TYPE,
    PARSER_POLICY,
    NEGATIVE_SCALES,
    time::SESSION_ZONE,
];

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";
const MICROS_PER_DAY: i64 = 86_400_000_000;

/// How one session reads folder names.
pub struct Dialect {
    infers: bool,
    validates: bool,
    timestamp_type: DataType,
    has_time_type: bool,
    has_lenient_dates: bool,
    has_negative_scales: bool,
    /// Spark 3 takes the two characters after `%` for a number with a sign.
    has_signed_escapes: bool,
    /// An unknown zone matters only to timestamps.
    zone: Result<jiff::tz::TimeZone>,
}

impl Dialect {
    pub fn new(options: &Options) -> Result<Self> {
        let session = options.session();
        let is = |key, value| {
            (session.text(key)).is_some_and(|it| it.trim().eq_ignore_ascii_case(value))
        };
        let zone_name = (!is(TIMESTAMP_TYPE, "TIMESTAMP_NTZ")).then(|| "UTC".into());
        Ok(Self {
            infers: session.flag(INFERENCE)?.unwrap_or(true),
            validates: session.flag(VALIDATION)?.unwrap_or(true),
            timestamp_type: DataType::Timestamp(TimeUnit::Microsecond, zone_name),
            has_time_type: spark_is_at_least(options, 4, 1),
            has_lenient_dates: is(PARSER_POLICY, "LEGACY"),
            has_negative_scales: session.flag(NEGATIVE_SCALES)?.unwrap_or(false),
            has_signed_escapes: !spark_is_at_least(options, 4, 0),
            zone: time::zone_of_query(options),
        })
    }

    /// Each `%XX` is one character, so the bytes of UTF-8 are not put together again.
    pub fn unescape(&self, text: &str) -> String {
        let escape = if self.has_signed_escapes {
            pattern!("%(?:[+0-9a-fA-F][0-9a-fA-F]|-0)")
        } else {
            pattern!("%[0-9a-fA-F]{2}")
        };
        let character = |found: &regex_lite::Captures| {
            char::from(u8::from_str_radix(&found[0][1..], 16).unwrap_or(0)).to_string()
        };
        escape.replace_all(text, character).into_owned()
    }

    /// The narrowest type for `raw`, or `None` if there is no telling what Spark would infer.
    pub fn infer(&self, raw: &str) -> Option<DataType> {
        if raw == NULL {
            Some(DataType::Null)
        } else if !self.infers {
            Some(DataType::Utf8)
        } else if raw.parse::<i32>().is_ok() {
            Some(DataType::Int32)
        } else if raw.parse::<i64>().is_ok() {
            Some(DataType::Int64)
        } else if let Some(whole) = Decimal::parse(raw).filter(|it| it.scale <= 0)
            && let Ok(precision @ ..=38) = u8::try_from(whole.precision())
        {
            let is_sure = whole.scale == 0 || !self.has_negative_scales;
            is_sure.then_some(DataType::Decimal128(precision, 0))
        } else if numbers::double(raw).is_some() {
            Some(DataType::Float64)
        } else if numbers::is_exotic(raw) {
            None
        } else {
            self.infer_time(raw)
        }
    }

    fn infer_time(&self, raw: &str) -> Option<DataType> {
        let text = &self.unescape(raw);
        let exists = || WallTime::parse(text).is_some();
        if pattern!(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$").is_match(text) && exists() {
            Some(self.timestamp_type.clone())
        } else if pattern!(r"^\d{4}-\d\d-\d\d$").is_match(raw) && exists() {
            Some(DataType::Date32)
        } else if self.has_time_type
            && pattern!(r"^\d\d:\d\d:\d\d(\.\d{1,6})?$").is_match(text)
            && time::time_of_day(text).is_some()
        {
            Some(DataType::Time64(TimeUnit::Nanosecond))
        } else {
            let has_signed_year = pattern!(r"^[+-]\d{4,}-\d\d-\d\d").is_match(text);
            let may_pass = self.has_lenient_dates && pattern!(r"^\s*\d+-\d+-\d").is_match(text);
            (!has_signed_year && !may_pass).then_some(DataType::Utf8)
        }
    }

    /// `raw` in a column of this type, or `None` for null. A `time` is its nanoseconds.
    pub fn value(&self, raw: &str, data_type: &DataType) -> Result<Option<Value>> {
        if raw == NULL || data_type.is_null() {
            return Ok(None);
        }
        ensure!(
            !data_type.is_numeric() || !numbers::is_exotic(raw),
            "only the digits 0 to 9 are supported"
        );
        let int = || raw.parse::<i32>().ok();
        let value = match data_type {
            DataType::Utf8 => Some(self.unescape(raw).into()),
            DataType::Binary => Some(raw.as_bytes().into()),
            DataType::Boolean => raw.to_lowercase().parse::<bool>().ok().map(Value::from),
            // Spark lets these two overflow.
            DataType::Int8 => int().map(|it| (it as i8).into()),
            DataType::Int16 => int().map(|it| (it as i16).into()),
            DataType::Int32 => int().map(Value::from),
            DataType::Int64 => raw.parse::<i64>().ok().map(Value::from),
            DataType::Float32 => numbers::double(raw).map(|it| (it as f32).into()),
            DataType::Float64 => numbers::double(raw).map(Value::from),
            &DataType::Decimal128(precision, scale) => {
                (Decimal::parse(raw).map(|it| decimal(&it, precision, scale))).transpose()?
            }
            _ => Some(self.time_value(raw, data_type)?),
        };
        ensure!(value.is_some() || !self.validates, "it is not of that type");
        Ok(value)
    }

    /// Spark's casts know more forms than these, so a text in none of them is never taken for null.
    fn time_value(&self, raw: &str, data_type: &DataType) -> Result<Value> {
        let text = &self.unescape(raw);
        let wall_time = || {
            WallTime::parse(text)
                .context("it is not written like 2024-07-01 or 2024-07-01 10:30:00")
        };
        Ok(match data_type {
            DataType::Date32 => {
                // Spark does not unescape a date, and ignores what follows it.
                ensure!(
                    !pattern!("^[^ T]*%").is_match(raw),
                    "a date cannot have escapes"
                );
                Value::Date(wall_time()?.local_micros().div_euclid(MICROS_PER_DAY) as i32)
            }
            DataType::Timestamp(TimeUnit::Microsecond, None) => {
                Value::Timestamp(wall_time()?.local_micros())
            }
            DataType::Timestamp(TimeUnit::Microsecond, Some(_)) => {
                let zone = match &self.zone {
                    Ok(zone) => zone,
                    Err(error) => bail!("{error:#}"),
                };
                let time = wall_time()?;
                ensure!(
                    time.local.year() >= 1970 || zone.to_fixed_offset().is_ok(),
                    "time zone databases disagree before 1970; set the option `timeZone` to an offset"
                );
                Value::Timestamp(time.micros(zone))
            }
            DataType::Time64(TimeUnit::Nanosecond) => {
                let time = time::time_of_day(text).filter(|_| text.contains(':'));
                let time = time.context("it is not written like 10:30:00")?;
                Value::Integer(time.duration_since(Time::midnight()).as_nanos() as i64)
            }
            _ => bail!("a partition column cannot have that type"),
        })
    }
}

/// Spark does not rescale the number, and what it then returns depends on the query.
fn decimal(number: &Decimal, precision: u8, scale: i8) -> Result<Value> {
    ensure!(
        number.scale.max(0) == i32::from(scale),
        "it does not have exactly {scale} digits after the point"
    );
    let fits = number.precision() <= precision.into();
    let unscaled = number.unscaled().filter(|_| fits);
    let unscaled = unscaled.with_context(|| format!("it has more than {precision} digits"))?;
    Ok(Value::Decimal { unscaled, scale })
}

/// The type of a column that has values of two inferred types. Where a number could lose digits,
/// that is a string.
pub fn widen(a: DataType, b: DataType) -> DataType {
    use DataType::*;
    let digits = |data_type: &DataType| match *data_type {
        Int32 => Some(10),
        Int64 => Some(20),
        Decimal128(precision, _) => Some(precision),
        _ => None,
    };
    match (a, b) {
        (a, b) if a == b => a,
        (Null, other) | (other, Null) => other,
        (Int32, wider @ (Int64 | Float64)) | (wider @ (Int64 | Float64), Int32) => wider,
        (Date32, wider @ Timestamp(..)) | (wider @ Timestamp(..), Date32) => wider,
        (a, b) => (digits(&a).zip(digits(&b))).map_or(Utf8, |(a, b)| Decimal128(a.max(b), 0)),
    }
}
