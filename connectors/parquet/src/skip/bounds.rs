//! When the stored minimum and maximum of a leaf can be believed, and what they are to Spark.

use std::sync::Arc;

use ferrule_sdk::Value;
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::{ArrayRef, ArrowPrimitiveType, PrimitiveArray};
use ferrule_sdk::arrow_schema::DataType;
use parquet::basic::{ColumnOrder, Type as Physical};
use parquet::data_type::AsBytes;
use parquet::file::page_index::column_index::{ColumnIndexMetaData, PrimitiveColumnIndex};
use parquet::schema::types::ColumnDescriptor;

use crate::file::{Cast, Footer, Meaning, Reading};

/// Which statistics of a leaf are right, and in the order of the values that it is read as.
pub struct Trust {
    pub bounds: bool,
    /// Also those in the deprecated fields, for which everything was compared as signed.
    pub legacy_bounds: bool,
    pub null_counts: bool,
}

impl Trust {
    pub fn new(footer: &Footer, leaf: usize, reading: &Reading) -> Self {
        use Physical::*;

        let column = footer.file().schema_descr().column(leaf);
        let (physical, meaning) = (column.physical_type(), Meaning::of(column.self_type()));
        let is_unsigned = matches!(meaning, Meaning::Unsigned { bits: 32.. });
        let is_decimal = matches!(meaning, Meaning::Decimal { .. });
        let reads_unsigned = matches!(reading.decoded, DataType::UInt32 | DataType::UInt64);
        let reads_decimal = matches!(reading.decoded, DataType::Decimal128(..));
        let is_cpp_before = |version| cpp_version(footer.writer()).is_some_and(|it| it < version);

        let is_in_order = match physical {
            _ if matches!(meaning, Meaning::Other | Meaning::Void) => false,
            BOOLEAN | FLOAT | DOUBLE => true,
            INT32 | INT64 => is_unsigned == reads_unsigned,
            // Writers have compared these in several ways.
            INT96 => false,
            BYTE_ARRAY => !is_decimal,
            FIXED_LEN_BYTE_ARRAY => !is_decimal || (reads_decimal && !is_cpp_before(4)),
        };
        let is_signed = !is_unsigned && !matches!(physical, BYTE_ARRAY | FIXED_LEN_BYTE_ARRAY);
        let has_known_order = match footer.file().column_order(leaf) {
            ColumnOrder::TYPE_DEFINED_ORDER(_) | ColumnOrder::IEEE_754_TOTAL_ORDER => true,
            ColumnOrder::UNDEFINED => is_signed,
            _ => false,
        };
        Self {
            bounds: is_in_order && has_known_order,
            legacy_bounds: is_signed,
            // It counted no nulls in a column that it was given as a dictionary.
            null_counts: !is_cpp_before(6),
        }
    }
}

/// The major version of Arrow's C++ writer, which pyarrow uses.
fn cpp_version(writer: &str) -> Option<u32> {
    let (_, version) = writer.strip_prefix("parquet-cpp")?.split_once("version ")?;
    version.split('.').next()?.parse().ok()
}

/// A page's bounds in the plain encoding, as those of a chunk are.
pub fn of_page(index: &ColumnIndexMetaData, page: usize) -> Option<(&[u8], &[u8])> {
    use ColumnIndexMetaData::*;

    fn plain<T: AsBytes>(index: &PrimitiveColumnIndex<T>, page: usize) -> Option<(&[u8], &[u8])> {
        let (min, max) = (index.min_value(page)?, index.max_value(page)?);
        Some((min.as_bytes(), max.as_bytes()))
    }

    match index {
        BOOLEAN(index) => plain(index, page),
        INT32(index) => plain(index, page),
        INT64(index) => plain(index, page),
        FLOAT(index) => plain(index, page),
        DOUBLE(index) => plain(index, page),
        BYTE_ARRAY(index) | FIXED_LEN_BYTE_ARRAY(index) => {
            index.min_value(page).zip(index.max_value(page))
        }
        INT96(_) => None,
    }
}

/// The bounds after the conversion that the values get, if that keeps the values between them.
pub fn convert(
    min: &[u8],
    max: &[u8],
    column: &ColumnDescriptor,
    reading: &Reading,
) -> Option<(Value, Value)> {
    let (min, max) = (value(min, column, reading)?, value(max, column, reading)?);
    // Rebasing keeps the order of dates, but folds some days' timestamps onto each other.
    if let (Some(rebase @ Cast::RebaseTimestamps(_)), &Value::Timestamp(micros)) =
        (reading.casts.last(), &min)
    {
        rebase.undo(micros.into())?;
    }
    Some((min, max))
}

fn value(bytes: &[u8], column: &ColumnDescriptor, reading: &Reading) -> Option<Value> {
    use DataType::*;

    let decoded = &reading.decoded;
    let integer = || integer(bytes, column);
    let array = match decoded {
        Boolean => return Some(Value::Boolean(*bytes.first()? != 0)),
        // A bound may be cut, even inside a character.
        Utf8View | BinaryView | FixedSizeBinary(_) => return Some(bytes.into()),
        Float32 => one::<Float32Type>(f32::from_le_bytes(bytes.try_into().ok()?), decoded),
        Float64 => one::<Float64Type>(f64::from_le_bytes(bytes.try_into().ok()?), decoded),
        Int8 => one::<Int8Type>(integer()?.try_into().ok()?, decoded),
        Int16 => one::<Int16Type>(integer()?.try_into().ok()?, decoded),
        Int32 => one::<Int32Type>(integer()? as i32, decoded),
        Int64 => one::<Int64Type>(integer()? as i64, decoded),
        UInt32 => one::<UInt32Type>(integer()? as u32, decoded),
        UInt64 => one::<UInt64Type>(integer()? as u64, decoded),
        Date32 => one::<Date32Type>(integer()? as i32, decoded),
        Timestamp(..) => one::<TimestampMicrosecondType>(integer()? as i64, decoded),
        Decimal128(..) => one::<Decimal128Type>(integer()?, decoded),
        _ => return None,
    };
    Value::at(&reading.convert(array).ok()?, 0).ok()?
}

fn one<T: ArrowPrimitiveType>(value: T::Native, data_type: &DataType) -> ArrayRef {
    Arc::new(PrimitiveArray::<T>::from_value(value, 1).with_data_type(data_type.clone()))
}

fn integer(bytes: &[u8], column: &ColumnDescriptor) -> Option<i128> {
    match column.physical_type() {
        Physical::INT32 => Some(i32::from_le_bytes(bytes.try_into().ok()?).into()),
        Physical::INT64 => Some(i64::from_le_bytes(bytes.try_into().ok()?).into()),
        _ if bytes.len() != column.type_length() as usize => None,
        _ => {
            let (first, rest) = bytes.split_first()?;
            let append = |number, &byte| number << 8 | i128::from(byte);
            Some(rest.iter().fold(first.cast_signed().into(), append))
        }
    }
}
