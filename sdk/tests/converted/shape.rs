//! Random Spark types, and the values that their arrays hold.

use fastrand::Rng;
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_schema::{DataType::*, IntervalUnit, TimeUnit};
use ferrule_sdk::prelude::*;

/// A value, whichever way it is stored. Times are in Spark's unit, and a map is a list of structs.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Null,
    Integer(i128),
    Bytes(Vec<u8>),
    List(Vec<Cell>),
    Struct(Vec<Cell>),
}

/// A field as Spark would request it.
pub fn random_field(rng: &mut Rng, name: &str, depth: u8) -> Field {
    let data_type = match rng.u8(..if depth == 0 { 1 } else { 5 }) {
        0 | 1 => random_leaf(rng),
        2 => List(random_field(rng, "element", depth - 1).into()),
        3 => {
            let names = &["a", "b", "c"][..rng.usize(..4)];
            let fields = names.iter().map(|name| random_field(rng, name, depth - 1));
            Struct(fields.collect())
        }
        _ => {
            let key = Field::new("key", rng.choice([Utf8, Int64, Date32]).unwrap(), false);
            let pair = vec![key, random_field(rng, "value", depth - 1)];
            Map(Field::new_struct("entries", pair, false).into(), false)
        }
    };
    let nullable = data_type == Null || rng.u8(..3) > 0;
    Field::new(name, data_type, nullable)
}

fn random_leaf(rng: &mut Rng) -> DataType {
    let leaves = [
        Null,
        Boolean,
        Int8,
        Int16,
        Int32,
        Int64,
        Float32,
        Float64,
        Decimal128(9, 2),
        Decimal128(20, 0),
        Utf8,
        Binary,
        Date32,
        Timestamp(TimeUnit::Microsecond, None),
        Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        Duration(TimeUnit::Microsecond),
        Time64(TimeUnit::Nanosecond),
        Interval(IntervalUnit::YearMonth),
        Interval(IntervalUnit::MonthDayNano),
    ];
    rng.choice(leaves).unwrap()
}

/// The values of an array that the loader has accepted.
pub fn cells(array: &dyn Array) -> Vec<Cell> {
    let nulls = array.logical_nulls();
    let is_null = |row| nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
    let cell = |row| {
        if is_null(row) {
            Cell::Null
        } else {
            cell(array, row)
        }
    };
    (0..array.len()).map(cell).collect()
}

fn cell(array: &dyn Array, row: usize) -> Cell {
    fn get<T: ArrowPrimitiveType>(array: &dyn Array, row: usize) -> T::Native {
        array.as_primitive::<T>().value(row)
    }

    Cell::Integer(match array.data_type() {
        List(_) => return Cell::List(cells(&array.as_list::<i32>().value(row))),
        Map(..) => return Cell::List(cells(&array.as_map().value(row))),
        Struct(_) => {
            let fields = array.as_struct().columns().iter();
            return Cell::Struct(fields.flat_map(|it| cells(&it.slice(row, 1))).collect());
        }
        Duration(_) => get::<DurationMicrosecondType>(array, row).into(),
        Time64(_) => get::<Time64NanosecondType>(array, row).into(),
        Interval(IntervalUnit::YearMonth) => get::<IntervalYearMonthType>(array, row).into(),
        Interval(_) => get::<IntervalMonthDayNanoType>(array, row).days.into(),
        _ => match Value::at(array, row).unwrap().unwrap() {
            Value::String(text) => return Cell::Bytes(text.into()),
            Value::Binary(bytes) => return Cell::Bytes(bytes),
            Value::Boolean(flag) => flag.into(),
            Value::Integer(number) | Value::Timestamp(number) => number.into(),
            Value::Date(days) => days.into(),
            Value::Float(number) => number.to_bits().into(),
            Value::Decimal { unscaled, .. } => unscaled,
            other => panic!("{other:?}"),
        },
    })
}
