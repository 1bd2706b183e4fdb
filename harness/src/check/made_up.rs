//! Rows of any schema for the writes, so that none of the user's data is copied anywhere.
//!
//! The values are tame: the checks are about commits, and not about what a sink can store.

use std::sync::Arc;

use arrow_array::builder::OffsetBufferBuilder;
use arrow_array::types::*;
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, ListArray, MapArray, NullArray, PrimitiveArray,
    RecordBatch, RecordBatchOptions, StringArray, StructArray,
};
use arrow_schema::{DataType, Field, IntervalUnit, SchemaRef};

use crate::Result;

/// A variant that is null, and the metadata of one that has no keys.
const VARIANT: [&[u8]; 2] = [&[0], &[1, 0, 0]];

/// A row for each number. The first column is never null, since it may be a key.
pub(super) fn rows(schema: &SchemaRef, numbers: std::ops::Range<i32>) -> Result<RecordBatch> {
    let numbers = Vec::from_iter(numbers.map(Some));
    let column = |(at, field): (usize, &Arc<Field>)| match at {
        0 => values(field.data_type(), &numbers),
        _ => with_nulls(field, &numbers),
    };
    let columns = schema
        .fields()
        .iter()
        .enumerate()
        .map(column)
        .collect::<Result<_>>()?;
    let options = RecordBatchOptions::new().with_row_count(Some(numbers.len()));
    Ok(RecordBatch::try_new_with_options(
        schema.clone(),
        columns,
        &options,
    )?)
}

fn with_nulls(field: &Field, numbers: &[Option<i32>]) -> Result<ArrayRef> {
    let is_kept = |number: &i32| !field.is_nullable() || number % 4 != 3;
    let numbers = Vec::from_iter(numbers.iter().map(|number| number.filter(is_kept)));
    values(field.data_type(), &numbers)
}

fn values(ty: &DataType, numbers: &[Option<i32>]) -> Result<ArrayRef> {
    macro_rules! each {
        (|$number:ident| $value:expr) => {
            numbers.iter().map(|number| number.map(|$number| $value))
        };
    }
    macro_rules! primitive {
        ($arrow:ty, $($value:tt)*) => {{
            let array = PrimitiveArray::<$arrow>::from_iter(each!($($value)*));
            Arc::new(array.with_data_type(ty.clone()))
        }};
    }
    let nulls = || Some(numbers.iter().map(Option::is_some).collect());
    // Each list and each map has one entry.
    let entries = Vec::from_iter(numbers.iter().copied().filter(Option::is_some));
    let offsets = || {
        let mut offsets = OffsetBufferBuilder::new(numbers.len());
        numbers
            .iter()
            .for_each(|it| offsets.push_length(it.is_some().into()));
        offsets.finish()
    };
    Ok(match ty {
        DataType::Boolean => Arc::new(BooleanArray::from_iter(each!(|n| n % 2 == 0))),
        DataType::Int8 => primitive!(Int8Type, |n| n as i8),
        DataType::Int16 => primitive!(Int16Type, |n| n as i16),
        DataType::Int32 => primitive!(Int32Type, |n| n),
        DataType::Int64 => primitive!(Int64Type, |n| n.into()),
        DataType::Float32 => primitive!(Float32Type, |n| (n % 10_000) as f32 + 0.5),
        DataType::Float64 => primitive!(Float64Type, |n| f64::from(n) + 0.5),
        &DataType::Decimal128(precision, _) => {
            primitive!(Decimal128Type, |n| i128::from(n)
                % 10_i128.pow(precision.into()))
        }
        DataType::Utf8 => Arc::new(StringArray::from_iter(each!(|n| format!("r{n}")))),
        DataType::Binary => Arc::new(BinaryArray::from_iter(each!(|n| n.to_be_bytes()))),
        DataType::Date32 => primitive!(Date32Type, |n| n % 20_000),
        DataType::Timestamp(..) => primitive!(TimestampMicrosecondType, |n| seconds(n, 6)),
        DataType::Duration(_) => primitive!(DurationMicrosecondType, |n| seconds(n % 86_400, 6)),
        DataType::Time64(_) => primitive!(Time64NanosecondType, |n| seconds(n % 86_400, 9)),
        DataType::Interval(IntervalUnit::YearMonth) => {
            primitive!(IntervalYearMonthType, |n| n % 1200)
        }
        DataType::Interval(_) => {
            primitive!(IntervalMonthDayNanoType, |n| IntervalMonthDayNano::new(
                n % 12,
                n % 28,
                0
            ))
        }
        DataType::List(element) => {
            let elements = values(element.data_type(), &entries)?;
            Arc::new(ListArray::try_new(
                element.clone(),
                offsets(),
                elements,
                nulls(),
            )?)
        }
        DataType::Map(entry, _) => {
            let pairs = StructArray::from(values(entry.data_type(), &entries)?.to_data());
            Arc::new(MapArray::try_new(
                entry.clone(),
                offsets(),
                pairs,
                nulls(),
                false,
            )?)
        }
        DataType::Struct(fields) => {
            let constant = |bytes| Arc::new(BinaryArray::from(vec![bytes; numbers.len()])) as _;
            let children = match fields
                .iter()
                .any(|it| it.metadata().contains_key("variant"))
            {
                true => VARIANT.map(constant).into(),
                false => {
                    (fields.iter().map(|it| with_nulls(it, numbers))).collect::<Result<_>>()?
                }
            };
            let (fields, rows) = (fields.clone(), numbers.len());
            Arc::new(StructArray::try_new_with_length(
                fields,
                children,
                nulls(),
                rows,
            )?)
        }
        _ => Arc::new(NullArray::new(numbers.len())),
    })
}

fn seconds(count: i32, digits: u32) -> i64 {
    i64::from(count) * 10_i64.pow(digits)
}
