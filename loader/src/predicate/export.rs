//! A domain as a library receives it, and as a plan shows it.

use std::fmt;
use std::sync::Arc;

use arrow_array::ffi::FFI_ArrowArray;
use arrow_array::types::{Decimal128Type, DecimalType};
use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Decimal128Array, Float32Array, Float64Array,
    Int8Array, Int16Array, Int32Array, Int64Array, RecordBatch, StructArray, make_array,
};
use arrow_schema::DataType;
use chrono::{DateTime, NaiveDate};

use super::domain::Domain;
use super::ranges::{Cut, Key, Ranges, Side};
use crate::Fault;
use crate::raw::{OwnedArray, OwnedSchema};
use crate::schema::{Type, export_field};

/// A plan shows this many ranges of a domain.
const SHOWN_RANGES: usize = 5;

impl<'a> Cut<'a> {
    /// `None` if it is no bound.
    fn key(&self) -> Option<&Key<'a>> {
        if let Self::At(key, _) = self {
            Some(key)
        } else {
            None
        }
    }

    fn is_on(&self, side: Side) -> bool {
        matches!(self, Self::At(_, own) if *own == side)
    }
}

impl Domain<'_> {
    /// `None` stands for all values.
    pub fn export_ranges(&self, zone: &str) -> Result<Option<(OwnedArray, OwnedSchema)>, Fault> {
        let Some(ranges) = self.to_arrow(zone)? else {
            return Ok(None);
        };
        let schema = OwnedSchema::export(ranges.schema_ref())?;
        Ok(Some((
            FFI_ArrowArray::new(&StructArray::from(ranges).into_data()).into(),
            schema,
        )))
    }

    pub(super) fn to_arrow(&self, zone: &str) -> Result<Option<RecordBatch>, Fault> {
        if self.ranges == Ranges::all() {
            return Ok(None);
        }
        let field = export_field(self.column.field, &zone.into());
        let (lows, highs): (Vec<_>, Vec<_>) =
            self.ranges.0.iter().map(|(low, high)| (low, high)).unzip();
        let flags = |cuts: &[&Cut<'_>], side| -> ArrayRef {
            Arc::new(BooleanArray::from(Vec::from_iter(
                cuts.iter().map(|cut| cut.is_on(side)),
            )))
        };
        Ok(Some(RecordBatch::try_from_iter_with_nullable([
            ("low", bounds(&lows, field.data_type())?, true),
            ("high", bounds(&highs, field.data_type())?, true),
            ("low_inclusive", flags(&lows, Side::Below), false),
            ("high_inclusive", flags(&highs, Side::Above), false),
        ])?))
    }
}

fn bounds(cuts: &[&Cut<'_>], data_type: &DataType) -> Result<ArrayRef, Fault> {
    macro_rules! collect {
        ($array:ty, |$key:ident| $value:expr) => {
            <$array>::from_iter(cuts.iter().map(|cut| cut.key().map(|$key| $value))).into_data()
        };
    }
    let data = match data_type {
        DataType::Boolean => collect!(BooleanArray, |key| key.number() != 0),
        DataType::Int8 => collect!(Int8Array, |key| key.number() as i8),
        DataType::Int16 => collect!(Int16Array, |key| key.number() as i16),
        DataType::Int32 | DataType::Date32 => collect!(Int32Array, |key| key.number() as i32),
        DataType::Float32 => collect!(Float32Array, |key| key.float() as f32),
        DataType::Float64 => collect!(Float64Array, |key| key.float()),
        DataType::Decimal128(..) => collect!(Decimal128Array, |key| key.number()),
        DataType::Utf8 | DataType::Binary => collect!(BinaryArray, |key| key.bytes()),
        _ => collect!(Int64Array, |key| key.number() as i64),
    };
    Ok(make_array(
        data.into_builder().data_type(data_type.clone()).build()?,
    ))
}

/// Such as `price: {1.50, [10.00, *), null}`.
impl fmt::Display for Domain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = |cut: &Cut<'_>| {
            cut.key()
                .map_or("*".to_owned(), |key| show(key, &self.column.field.ty))
        };
        let range = |(low, high): &(Cut<'_>, Cut<'_>)| match low.key() {
            Some(key) if Some(key) == high.key() => bound(low),
            _ => {
                let start = if low.is_on(Side::Below) { '[' } else { '(' };
                let end = if high.is_on(Side::Above) { ']' } else { ')' };
                format!("{start}{}, {}{end}", bound(low), bound(high))
            }
        };
        let mut parts = Vec::from_iter(self.ranges.0.iter().take(SHOWN_RANGES).map(range));
        let more = self.ranges.0.len() - parts.len();
        parts.extend((more > 0).then(|| format!("... {more} more")));
        parts.extend(self.nan_allowed.then(|| "NaN".to_owned()));
        parts.extend(self.null_allowed.then(|| "null".to_owned()));
        write!(
            f,
            "{}: {{{}}}",
            self.column.names.join("."),
            parts.join(", ")
        )
    }
}

fn show(key: &Key<'_>, ty: &Type) -> String {
    let number = key.number();
    let instant = || DateTime::from_timestamp_micros(number as i64);
    let shown = match *ty {
        Type::Boolean => Some((number != 0).to_string()),
        Type::Float => Some(format!("{:?}", key.float() as f32)),
        Type::Double => Some(format!("{:?}", key.float())),
        Type::Decimal { precision, scale } => Some(Decimal128Type::format_decimal(
            number,
            precision,
            scale.cast_signed(),
        )),
        Type::String(_) => Some(format!("'{:.100}'", String::from_utf8_lossy(key.bytes()))),
        Type::Binary(_) => Some(format!("'{:.100}'", key.bytes().escape_ascii().to_string())),
        Type::Date => NaiveDate::from_epoch_days(number as i32).map(|date| date.to_string()),
        Type::Timestamp => instant().map(|instant| instant.to_string()),
        Type::TimestampNtz => instant().map(|instant| instant.naive_utc().to_string()),
        _ => None,
    };
    shown.unwrap_or_else(|| number.to_string())
}
