//! Single values out of Arrow arrays, to compare and to show.

mod show;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use ordered_float::OrderedFloat;

/// One value of a Spark type.
///
/// Values of one kind compare as in Spark: NaN equals itself and is above all other numbers, -0.0
/// equals 0.0, and strings go by their bytes. It shows as text, with `{:#}` putting a string in
/// quotes, and serializes as plain JSON would have it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are those of Spark's types")]
pub enum Value {
    Null,
    Boolean(bool),
    /// Of any width.
    Integer(i64),
    Float(OrderedFloat<f32>),
    Double(OrderedFloat<f64>),
    Decimal {
        unscaled: i128,
        scale: i8,
    },
    Text(String),
    Binary(Vec<u8>),
    /// Days since 1970.
    Date(i32),
    /// Microseconds since 1970 in UTC.
    Timestamp(i64),
    /// Microseconds since 1970 in no zone.
    TimestampNtz(i64),
    /// Nanoseconds since midnight.
    Time(i64),
    /// Of any of the three kinds.
    Interval {
        months: i32,
        days: i32,
        micros: i64,
    },
    Array(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Struct(Vec<(String, Value)>),
}

/// The values of each row of a batch that the harness has returned.
///
/// # Panics
///
/// For a batch from elsewhere, with an Arrow type that Spark never gives a library.
pub fn rows(batch: &RecordBatch) -> impl Iterator<Item = Vec<Value>> {
    (0..batch.num_rows()).map(|index| row(batch, index))
}

pub(crate) fn row(batch: &RecordBatch, index: usize) -> Vec<Value> {
    let columns = batch.columns().iter();
    columns.map(|column| Value::of(column, index)).collect()
}

impl Value {
    pub(crate) fn of(array: &dyn Array, row: usize) -> Self {
        macro_rules! at {
            ($ty:ty) => {
                array.as_primitive::<$ty>().value(row)
            };
        }
        let all =
            |array: &dyn Array| Vec::from_iter((0..array.len()).map(|it| Self::of(array, it)));
        let interval = |months, days, micros| Self::Interval {
            months,
            days,
            micros,
        };
        match array.data_type() {
            _ if array.is_null(row) => Self::Null,
            DataType::Null => Self::Null,
            DataType::Boolean => array.as_boolean().value(row).into(),
            DataType::Int8 => at!(Int8Type).into(),
            DataType::Int16 => at!(Int16Type).into(),
            DataType::Int32 => at!(Int32Type).into(),
            DataType::Int64 => at!(Int64Type).into(),
            DataType::Float32 => at!(Float32Type).into(),
            DataType::Float64 => at!(Float64Type).into(),
            &DataType::Decimal128(_, scale) => Self::Decimal {
                unscaled: at!(Decimal128Type),
                scale,
            },
            DataType::Utf8 => array.as_string::<i32>().value(row).into(),
            DataType::Binary => array.as_binary::<i32>().value(row).into(),
            DataType::Date32 => Self::Date(at!(Date32Type)),
            DataType::Timestamp(TimeUnit::Microsecond, zone) => match zone {
                Some(_) => Self::Timestamp(at!(TimestampMicrosecondType)),
                None => Self::TimestampNtz(at!(TimestampMicrosecondType)),
            },
            DataType::Time64(TimeUnit::Nanosecond) => Self::Time(at!(Time64NanosecondType)),
            DataType::Duration(TimeUnit::Microsecond) => {
                interval(0, 0, at!(DurationMicrosecondType))
            }
            DataType::Interval(IntervalUnit::YearMonth) => {
                interval(at!(IntervalYearMonthType), 0, 0)
            }
            DataType::Interval(IntervalUnit::MonthDayNano) => {
                let parts = at!(IntervalMonthDayNanoType);
                interval(parts.months, parts.days, parts.nanoseconds / 1000)
            }
            DataType::List(_) => Self::Array(all(&array.as_list::<i32>().value(row))),
            DataType::Map(..) => {
                let entries = array.as_map().value(row);
                let (keys, values) = (all(entries.column(0)), all(entries.column(1)));
                Self::Map(keys.into_iter().zip(values).collect())
            }
            DataType::Struct(fields) => Self::Struct(
                (fields.iter().zip(array.as_struct().columns()))
                    .map(|(field, values)| (field.name().clone(), Self::of(values, row)))
                    .collect(),
            ),
            other => panic!("Spark never gives a library the Arrow type {other}"),
        }
    }

    /// The entries of a map have no order that a source must keep.
    pub(crate) fn sort_maps(&mut self) {
        match self {
            Self::Array(elements) => elements.iter_mut().for_each(Self::sort_maps),
            Self::Struct(fields) => fields.iter_mut().for_each(|(_, value)| value.sort_maps()),
            Self::Map(entries) => {
                entries.iter_mut().for_each(|(_, value)| value.sort_maps());
                entries.sort();
            }
            _ => {}
        }
    }
}

macro_rules! from {
    ($($variant:ident: $($ty:ty),*;)*) => {$($(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

from! {
    Boolean: bool;
    Integer: i8, i16, i32, i64;
    Float: f32;
    Double: f64;
    Text: &str, String;
    Binary: &[u8], Vec<u8>;
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
