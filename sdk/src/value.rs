//! Single values, as filters have them.

use std::cmp::Ordering;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_schema::{DataType, Field, TimeUnit};
use serde::{Deserialize, Serialize};

use crate::{Context, Result, convert_column, spark_field};

/// A value that is not null.
///
/// Values compare as in Spark: NaN equals itself and is above all numbers, -0.0 equals 0.0, and
/// strings go by their UTF-8 bytes. A string also compares with bytes, since statistics may cut one
/// in the middle of a character. Otherwise, values of different kinds or scales have no order.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// A `boolean`.
    Boolean(bool),
    /// A `tinyint`, `smallint`, `int` or `bigint`.
    Integer(i64),
    /// A `double`, or a `float` made wider.
    Float(f64),
    /// A `decimal`, worth `unscaled` / 10^`scale`.
    Decimal {
        /// The digits.
        unscaled: i128,
        /// How many of them follow the point.
        scale: i8,
    },
    /// A `string`.
    String(String),
    /// A `binary`.
    Binary(Vec<u8>),
    /// A `date`, in days since 1970-01-01.
    Date(i32),
    /// A `timestamp` or `timestamp_ntz`, in microseconds since 1970.
    Timestamp(i64),
}

impl Value {
    /// The value at `index` as Spark would see it, or `None` if it is null.
    ///
    /// Fails if it does not [convert](convert_column), or is of a type that has no `Value`.
    ///
    /// ```
    /// # use ferrule_sdk::arrow_array::{DurationSecondArray, UInt32Array};
    /// # use ferrule_sdk::Value;
    /// let sizes = UInt32Array::from(vec![Some(7), None]);
    /// assert_eq!(Value::at(&sizes, 0)?, Some(Value::Integer(7)));
    /// assert_eq!(Value::at(&sizes, 1)?, None);
    /// assert!(Value::at(&DurationSecondArray::from(vec![7]), 0).is_err());
    /// # ferrule_sdk::Result::<()>::Ok(())
    /// ```
    ///
    /// # Panics
    /// If `index` is out of bounds.
    pub fn at(array: &dyn Array, index: usize) -> Result<Option<Self>> {
        if array.is_null(index) {
            return Ok(None);
        }
        if let Some(value) = Self::of_spark_type(array, index) {
            return Ok(Some(value));
        }
        let field = spark_field(&Field::new("value", array.data_type().clone(), true))?;
        let converted = convert_column(&field, &array.slice(index, 1))?;
        if converted.logical_null_count() > 0 {
            return Ok(None);
        }
        let refusal = || format!("there is no `Value` for the type {}", array.data_type());
        Self::of_spark_type(&converted, 0)
            .map(Some)
            .with_context(refusal)
    }

    /// For a slot that is not null. `None` if the array has another type than a `Value` stands for.
    pub(crate) fn of_spark_type(array: &dyn Array, index: usize) -> Option<Self> {
        fn get<T: ArrowPrimitiveType>(array: &dyn Array, index: usize) -> T::Native {
            array.as_primitive::<T>().value(index)
        }

        Some(match array.data_type() {
            DataType::Boolean => array.as_boolean().value(index).into(),
            DataType::Int8 => get::<Int8Type>(array, index).into(),
            DataType::Int16 => get::<Int16Type>(array, index).into(),
            DataType::Int32 => get::<Int32Type>(array, index).into(),
            DataType::Int64 => get::<Int64Type>(array, index).into(),
            DataType::Float32 => get::<Float32Type>(array, index).into(),
            DataType::Float64 => get::<Float64Type>(array, index).into(),
            &DataType::Decimal128(_, scale @ 0..) => Self::Decimal {
                unscaled: get::<Decimal128Type>(array, index),
                scale,
            },
            DataType::Utf8 => array.as_string::<i32>().value(index).into(),
            DataType::LargeUtf8 => array.as_string::<i64>().value(index).into(),
            DataType::Utf8View => array.as_string_view().value(index).into(),
            DataType::Binary => array.as_binary::<i32>().value(index).into(),
            DataType::LargeBinary => array.as_binary::<i64>().value(index).into(),
            DataType::BinaryView => array.as_binary_view().value(index).into(),
            DataType::Date32 => Self::Date(get::<Date32Type>(array, index)),
            DataType::Timestamp(TimeUnit::Microsecond, _) => {
                Self::Timestamp(get::<TimestampMicrosecondType>(array, index))
            }
            _ => return None,
        })
    }

    /// Whether this is a NaN.
    pub fn is_nan(&self) -> bool {
        matches!(self, Self::Float(number) if number.is_nan())
    }

    fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::String(text) => Some(text.as_bytes()),
            Self::Binary(bytes) => Some(bytes),
            _ => None,
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        use Value::*;

        match (self, other) {
            (Boolean(a), Boolean(b)) => Some(a.cmp(b)),
            (Integer(a), Integer(b)) | (Timestamp(a), Timestamp(b)) => Some(a.cmp(b)),
            (Date(a), Date(b)) => Some(a.cmp(b)),
            (Float(a), Float(b)) => a.partial_cmp(b).or(Some(a.is_nan().cmp(&b.is_nan()))),
            (
                Decimal { unscaled: a, scale },
                Decimal {
                    unscaled: b,
                    scale: other_scale,
                },
            ) => (scale == other_scale).then(|| a.cmp(b)),
            _ => Some(self.bytes()?.cmp(other.bytes()?)),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

macro_rules! convert {
    ($($variant:ident: $($from:ty),+;)+) => {$($(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}

convert! {
    Boolean: bool;
    Integer: i8, i16, i32, i64;
    Float: f32, f64;
    String: &str, String;
    Binary: &[u8], Vec<u8>;
}
