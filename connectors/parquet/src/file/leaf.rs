//! Which Spark types a Parquet leaf can be read as, and how.

use ferrule_sdk::Result;
use ferrule_sdk::arrow_array::ArrayRef;
use ferrule_sdk::arrow_schema::{DataType, IntervalUnit, TimeUnit};
use parquet::basic::{TimeUnit as Unit, Type as Physical};
use parquet::schema::types::Type;

use super::Rules;
use super::calendar::Rebase;
use super::cast::Cast;
use super::footer::Footer;
use super::stored::Meaning;

/// The way from one leaf to one type.
pub struct Reading {
    /// What the decoder is asked for.
    pub decoded: DataType,
    pub casts: Vec<Cast>,
    wanted: DataType,
}

impl Reading {
    /// `None` if the running Spark does not read `leaf` as `wanted`.
    pub fn new(leaf: &Type, wanted: &DataType, footer: &Footer, rules: &Rules) -> Option<Self> {
        let widens = rules.spark >= (4, 0);
        let (decoded, cast) = match *wanted {
            DataType::Decimal128(precision, scale) => decimal(leaf, precision, scale, widens)?,
            _ => plain(leaf, wanted, widens)?,
        };
        let mut casts = Vec::from_iter(cast);
        if decoded == DataType::Date32 {
            let rebase = Rebase::of_datetimes(footer, rules);
            casts.splice(..0, rebase.map(Cast::RebaseDates));
        } else if let DataType::Timestamp(_, Some(_)) = wanted {
            let rebase = match leaf.get_physical_type() {
                Physical::INT96 => Rebase::of_int96(footer, rules),
                _ => Rebase::of_datetimes(footer, rules),
            };
            casts.extend(rebase.map(Cast::RebaseTimestamps));
        }
        Some(Self {
            decoded,
            casts,
            wanted: wanted.clone(),
        })
    }

    pub fn convert(&self, decoded: ArrayRef) -> Result<ArrayRef> {
        let mut casts = self.casts.iter();
        casts.try_fold(decoded, |array, cast| cast.apply(&array, &self.wanted))
    }

    /// The type of what [`Self::convert`] returns. The SDK knows it as a form of the wanted one.
    pub fn output(&self) -> &DataType {
        match self.casts[..] {
            [] => &self.decoded,
            _ => &self.wanted,
        }
    }
}

/// What a leaf is decoded as when its annotation does not matter.
pub fn raw_type(leaf: &Type) -> DataType {
    match (leaf.get_physical_type(), leaf) {
        (Physical::BOOLEAN, _) => DataType::Boolean,
        (Physical::INT32, _) => DataType::Int32,
        (Physical::INT64, _) => DataType::Int64,
        (Physical::INT96, _) => DataType::Timestamp(TimeUnit::Microsecond, None),
        (Physical::FLOAT, _) => DataType::Float32,
        (Physical::DOUBLE, _) => DataType::Float64,
        (Physical::FIXED_LEN_BYTE_ARRAY, &Type::PrimitiveType { type_length, .. }) => {
            DataType::FixedSizeBinary(type_length)
        }
        // Views point into the pages and dictionaries, so no bytes are copied.
        _ => DataType::BinaryView,
    }
}

/// Spark mostly looks at the physical type alone, so a date can be read as an int, for instance.
fn plain(leaf: &Type, wanted: &DataType, widens: bool) -> Option<(DataType, Option<Cast>)> {
    use DataType::*;
    use Meaning::{Signed, Unsigned};
    use Physical::*;

    let direct = (wanted.clone(), None);
    let from = |decoded, cast| (decoded, Some(cast));
    Some(
        match (leaf.get_physical_type(), Meaning::of(leaf), wanted) {
            (BOOLEAN, _, Boolean) | (FLOAT, _, Float32) | (DOUBLE, _, Float64) => direct,
            (FLOAT, _, Float64) if widens => from(Float32, Cast::FloatToDouble),

            (INT32, _, Int32 | Date32)
            | (INT32, Signed { bits: 8 }, Int8)
            | (INT32, Signed { bits: ..=16 } | Unsigned { bits: 8 }, Int16) => direct,
            (INT32, _, Int8) => from(Int32, Cast::IntToByte),
            (INT32, _, Int16) => from(Int32, Cast::IntToShort),
            (INT32, _, Interval(IntervalUnit::YearMonth)) => from(Int32, Cast::IntToMonths),
            (INT32, Unsigned { bits: 32 }, Int64) => from(UInt32, Cast::UnsignedToLong),
            (INT32, _, Int64) if widens => from(Int32, Cast::IntToLong),
            (INT32, _, Float64) if widens => from(Int32, Cast::IntToDouble),
            (INT32, Meaning::Date, Timestamp(_, None)) if widens => {
                from(Date32, Cast::DateToTimestamp)
            }

            (INT64, _, Int64 | Duration(_)) => direct,
            (INT64, Meaning::Timestamp { unit, is_utc }, Timestamp(_, zone))
                if widens || zone.is_some() || !is_utc =>
            {
                match unit {
                    Unit::MILLIS => from(Int64, Cast::MillisToTimestamp),
                    Unit::MICROS => direct,
                    Unit::NANOS => return None,
                }
            }
            (INT64, Meaning::Time { unit, .. }, Time64(_)) => match unit {
                Unit::NANOS => direct,
                _ => (Time64(TimeUnit::Microsecond), None),
            },
            (INT96, _, Timestamp(_, zone)) if widens || zone.is_some() => direct,

            (BYTE_ARRAY, _, Utf8) => (Utf8View, None),
            (BYTE_ARRAY | FIXED_LEN_BYTE_ARRAY, _, Binary) => (raw_type(leaf), None),
            _ => return None,
        },
    )
}

fn decimal(
    leaf: &Type,
    precision: u8,
    scale: i8,
    widens: bool,
) -> Option<(DataType, Option<Cast>)> {
    use Meaning::*;
    use Physical::*;

    let physical = leaf.get_physical_type();
    // The digits that a stored value may have before the point, and the type that it is decoded as.
    let (whole_digits, stored_precision, stored_scale) = match (physical, Meaning::of(leaf)) {
        (_, Decimal { precision, scale }) => (precision.cast_signed() - scale, precision, scale),
        (INT64, Unsigned { .. }) if (precision, scale) == (20, 0) => {
            return Some((DataType::UInt64, Some(Cast::UnsignedToDecimal)));
        }
        (INT32, Plain | Signed { .. }) if widens => (10, 9, 0),
        (INT64, Plain | Signed { .. }) if widens => (20, 18, 0),
        _ => return None,
    };
    let keeps_layout = match physical {
        INT32 => precision <= 9,
        INT64 => precision <= 18,
        _ => true,
    };
    let is_lossless = scale >= stored_scale && precision.cast_signed() - scale >= whole_digits;
    let is_allowed = widens || (keeps_layout && scale == stored_scale);
    let is_decodable = !matches!(raw_type(leaf), DataType::FixedSizeBinary(17..));
    (is_lossless && is_allowed && is_decodable).then(|| {
        let factor = 10_i128.pow((scale - stored_scale) as u32);
        let differs = (precision, scale) != (stored_precision, stored_scale);
        let decoded = DataType::Decimal128(stored_precision, stored_scale);
        (decoded, differs.then_some(Cast::Rescale(factor)))
    })
}
