//! The type that Spark is told for each Arrow type.

use std::sync::Arc;

use arrow_schema::DataType::{self, *};
use arrow_schema::extension::{EXTENSION_TYPE_METADATA_KEY, EXTENSION_TYPE_NAME_KEY};
use arrow_schema::{Field, FieldRef, IntervalUnit, TimeUnit};

use crate::{Context, Result, bail};

const MAX_DIGITS: i16 = 38;

/// The field that Spark sees for one of [`InferSchema::schema`](crate::InferSchema::schema).
///
/// Fails, naming the column, if Spark has no type for it.
///
/// ```
/// # use ferrule_sdk::{prelude::*, spark_field};
/// let size = spark_field(&Field::new("size", DataType::UInt64, false))?;
/// assert_eq!(size.data_type(), &DataType::Decimal128(20, 0));
/// # Result::<()>::Ok(())
/// ```
pub fn spark_field(field: &Field) -> Result<Field> {
    field_at(field.name(), field)
}

fn field_at(path: &str, field: &Field) -> Result<Field> {
    let data_type = type_at(path, field.data_type())?;
    let mut metadata = field.metadata().clone();
    if &data_type != field.data_type() {
        // An extension type is defined on the storage that the field had.
        metadata.remove(EXTENSION_TYPE_NAME_KEY);
        metadata.remove(EXTENSION_TYPE_METADATA_KEY);
    }
    let nullable = field.is_nullable() || has_own_nulls(field.data_type());
    Ok(Field::new(field.name(), data_type, nullable).with_metadata(metadata))
}

/// Whether the type says that it has nulls, which are then in no bitmap of the array.
fn has_own_nulls(data_type: &DataType) -> bool {
    match data_type {
        Null => true,
        Dictionary(_, values) => has_own_nulls(values),
        RunEndEncoded(_, values) => values.is_nullable() || has_own_nulls(values.data_type()),
        _ => false,
    }
}

fn type_at(path: &str, data_type: &DataType) -> Result<DataType> {
    let child = |name: &str, field: &Field| field_at(&format!("{path}.{name}"), field);
    let refusal = || format!("column `{path}` is {data_type}, for which Spark has no type");
    Ok(match data_type {
        Null | Boolean | Int8 | Int16 | Int32 | Int64 | Float32 | Float64 => data_type.clone(),
        Interval(IntervalUnit::YearMonth | IntervalUnit::MonthDayNano) => data_type.clone(),
        UInt8 => Int16,
        UInt16 => Int32,
        UInt32 => Int64,
        UInt64 => Decimal128(20, 0),
        Float16 => Float32,
        &Decimal32(precision, scale)
        | &Decimal64(precision, scale)
        | &Decimal128(precision, scale)
        | &Decimal256(precision, scale) => spark_decimal(precision, scale).with_context(refusal)?,
        Utf8 | LargeUtf8 | Utf8View => Utf8,
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Binary,
        Date32 | Date64 => Date32,
        Timestamp(_, zone) => Timestamp(TimeUnit::Microsecond, zone.clone()),
        Time32(_) | Time64(_) => Time64(TimeUnit::Nanosecond),
        Duration(_) | Interval(IntervalUnit::DayTime) => Duration(TimeUnit::Microsecond),
        Dictionary(_, values) => type_at(path, values)?,
        RunEndEncoded(_, values) => type_at(path, values.data_type())?,
        List(item)
        | LargeList(item)
        | FixedSizeList(item, _)
        | ListView(item)
        | LargeListView(item) => List(child("element", item)?.into()),
        Struct(fields) => {
            let field = |field: &FieldRef| child(field.name(), field);
            Struct(fields.iter().map(field).collect::<Result<_>>()?)
        }
        Map(entries, _) => match entries.data_type() {
            Struct(pair) if pair.len() == 2 => {
                let key = child("key", &pair[0])?.with_nullable(false);
                let pair = vec![key, child("value", &pair[1])?];
                let entries = Field::new_struct(entries.name(), pair, false);
                Map(Arc::new(entries), false)
            }
            _ => bail!(refusal()),
        },
        Union(..) => bail!("{}: make it a struct", refusal()),
    })
}

/// Spark's decimals have at most 38 digits, and a scale from 0 to their precision. A wider one
/// keeps its scale, and then only its values that fit can be read.
pub(super) fn spark_decimal(precision: u8, scale: i8) -> Option<DataType> {
    let (precision, fraction) = (i16::from(precision), i16::from(scale.max(0)));
    let zeros = fraction - i16::from(scale);
    let digits = (precision + zeros).max(fraction).clamp(1, MAX_DIGITS);
    (fraction <= MAX_DIGITS && zeros < MAX_DIGITS).then_some(Decimal128(digits as u8, scale.max(0)))
}
