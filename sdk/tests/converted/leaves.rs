//! Random arrays without children, in each Arrow type that can stand for a Spark type.

use fastrand::Rng;
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::*;
use ferrule_sdk::arrow_buffer::{NullBuffer, i256};
use ferrule_sdk::arrow_schema::{DataType::*, IntervalUnit, TimeUnit::*};
use ferrule_sdk::prelude::{Arc, DataType};

use crate::shape::Cell;

const MILLIS_PER_DAY: i128 = 86_400_000;

/// A stored type, the least and the greatest value that converts, and what one of it is worth.
type Form = (DataType, i128, i128, i128);

/// A slot that is not `live` gets a value that would not convert, where there is one.
pub fn leaf(
    rng: &mut Rng,
    wanted: &DataType,
    live: &[bool],
    nulls: Option<NullBuffer>,
) -> (ArrayRef, Vec<Cell>) {
    if matches!(wanted, Utf8 | Binary) {
        return bytes(rng, wanted, live.len(), nulls);
    }
    let forms = forms(wanted);
    let (stored, least, greatest, worth) = rng.choice(forms).unwrap();
    // Some types are finer than Spark's.
    let step = match stored {
        Timestamp(Nanosecond, _) | Duration(Nanosecond) => 1000,
        Date64 => MILLIS_PER_DAY,
        _ => 1,
    };
    let mut number = |&is_live: &bool| match rng.u8(..8) {
        _ if !is_live => (greatest * step + 1, 0),
        0 => (least * step, least * worth),
        1 => (greatest * step, greatest * worth),
        _ => {
            let number = rng.i128(least..=greatest);
            (number * step, number * worth)
        }
    };
    let (values, meanings): (Vec<_>, Vec<_>) = live.iter().map(&mut number).unzip();
    let cell = |meaning: i128| match wanted {
        Float32 | Float64 => Cell::Integer((meaning as f64 / 8.0).to_bits().into()),
        _ => Cell::Integer(meaning),
    };
    let cells = meanings.into_iter().map(cell).collect();
    (numbers(&stored, &values, nulls), cells)
}

fn forms(wanted: &DataType) -> Vec<Form> {
    let bits = |stored, bits: u32| (stored, -(1 << (bits - 1)), (1 << (bits - 1)) - 1, 1);
    let unsigned = |stored, bits: u32| (stored, 0, (1 << bits) - 1, 1);
    let around_zero = |stored, greatest: i128, worth| (stored, -greatest, greatest, worth);
    let units = |stored: &dyn Fn(_) -> DataType| {
        let most = i128::from(i64::MAX);
        vec![
            around_zero(stored(Second), most / 1_000_000, 1_000_000),
            around_zero(stored(Millisecond), most / 1000, 1000),
            bits(stored(Microsecond), 64),
            around_zero(stored(Nanosecond), most / 1000, 1),
        ]
    };
    match wanted {
        Boolean => vec![unsigned(Boolean, 1)],
        Int8 => vec![bits(Int8, 8)],
        Int16 => vec![bits(Int16, 16), unsigned(UInt8, 8)],
        Int32 => vec![bits(Int32, 32), unsigned(UInt16, 16)],
        Int64 => vec![bits(Int64, 64), unsigned(UInt32, 32)],
        Float32 => vec![bits(Float32, 24), bits(Float16, 11)],
        Float64 => vec![bits(Float64, 53)],
        Decimal128(20, 0) => vec![
            unsigned(UInt64, 64),
            around_zero(Decimal128(17, -3), 10_i128.pow(17) - 1, 1000),
        ],
        Decimal128(..) => [Decimal32, Decimal64, Decimal128, Decimal256]
            .map(|width| around_zero(width(9, 2), 999_999_999, 1))
            .into(),
        Date32 => vec![bits(Date32, 32), bits(Date64, 32)],
        Timestamp(_, zone) => {
            units(&|unit| Timestamp(unit, zone.as_ref().map(|_| "+05:45".into())))
        }
        Duration(_) => {
            let day_time = around_zero(Interval(IntervalUnit::DayTime), 1 << 50, 1000);
            [units(&Duration), vec![day_time]].concat()
        }
        Time64(_) => vec![
            (Time32(Second), 0, 86_399, 1_000_000_000),
            (Time32(Millisecond), 0, MILLIS_PER_DAY - 1, 1_000_000),
            (Time64(Microsecond), 0, MILLIS_PER_DAY * 1000 - 1, 1000),
        ],
        _ => vec![bits(wanted.clone(), 32)],
    }
}

/// Values that are too wide are cut. A float is an eighth of its value.
pub fn numbers(stored: &DataType, values: &[i128], nulls: Option<NullBuffer>) -> ArrayRef {
    macro_rules! array {
        ($arrow:ty, $native:expr) => {{
            let values = values.iter().copied().map($native).collect();
            Arc::new(PrimitiveArray::<$arrow>::new(values, nulls).with_data_type(stored.clone()))
        }};
        ($arrow:ty) => {
            array!($arrow, |n| n as <$arrow as ArrowPrimitiveType>::Native)
        };
    }
    type Half = <Float16Type as ArrowPrimitiveType>::Native;

    match stored {
        Boolean => Arc::new(BooleanArray::new(
            values.iter().map(|&n| n == 1).collect(),
            nulls,
        )),
        Int8 => array!(Int8Type),
        Int16 => array!(Int16Type),
        Int32 => array!(Int32Type),
        Int64 => array!(Int64Type),
        UInt8 => array!(UInt8Type),
        UInt16 => array!(UInt16Type),
        UInt32 => array!(UInt32Type),
        UInt64 => array!(UInt64Type),
        Float16 => array!(Float16Type, |n| Half::from_f32(n as f32 / 8.0)),
        Float32 => array!(Float32Type, |n| n as f32 / 8.0),
        Float64 => array!(Float64Type, |n| n as f64 / 8.0),
        Decimal32(..) => array!(Decimal32Type),
        Decimal64(..) => array!(Decimal64Type),
        Decimal128(..) => array!(Decimal128Type),
        Decimal256(..) => array!(Decimal256Type, i256::from_i128),
        Date32 => array!(Date32Type),
        Date64 => array!(Date64Type),
        Timestamp(Second, _) => array!(TimestampSecondType),
        Timestamp(Millisecond, _) => array!(TimestampMillisecondType),
        Timestamp(Microsecond, _) => array!(TimestampMicrosecondType),
        Timestamp(Nanosecond, _) => array!(TimestampNanosecondType),
        Duration(Second) => array!(DurationSecondType),
        Duration(Millisecond) => array!(DurationMillisecondType),
        Duration(Microsecond) => array!(DurationMicrosecondType),
        Duration(Nanosecond) => array!(DurationNanosecondType),
        Time32(Second) => array!(Time32SecondType),
        Time32(_) => array!(Time32MillisecondType),
        Time64(Microsecond) => array!(Time64MicrosecondType),
        Time64(_) => array!(Time64NanosecondType),
        Interval(IntervalUnit::YearMonth) => array!(IntervalYearMonthType),
        Interval(IntervalUnit::DayTime) => array!(IntervalDayTimeType, |n| {
            IntervalDayTime::new((n / MILLIS_PER_DAY) as i32, (n % MILLIS_PER_DAY) as i32)
        }),
        _ => array!(IntervalMonthDayNanoType, |n| {
            IntervalMonthDayNano::new(1, n as i32, 2000)
        }),
    }
}

fn bytes(
    rng: &mut Rng,
    wanted: &DataType,
    length: usize,
    nulls: Option<NullBuffer>,
) -> (ArrayRef, Vec<Cell>) {
    let form = rng.u8(..if wanted == &Binary { 4 } else { 3 });
    let width = rng.usize(..3);
    let mut text = |_| match form {
        3 => String::from_iter((0..width).map(|_| rng.alphabetic())),
        _ => String::from_iter((0..rng.usize(..7)).map(|_| rng.char(..))),
    };
    let texts = Vec::from_iter((0..length).map(&mut text));
    let is_valid = |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    let values = (0..length).map(|row| is_valid(row).then_some(&texts[row]));
    let array: ArrayRef = match (wanted, form) {
        (Utf8, 0) => Arc::new(StringArray::from_iter(values)),
        (Utf8, 1) => Arc::new(LargeStringArray::from_iter(values)),
        (Utf8, _) => Arc::new(StringViewArray::from_iter(values)),
        (_, 0) => Arc::new(BinaryArray::from_iter(values)),
        (_, 1) => Arc::new(LargeBinaryArray::from_iter(values)),
        (_, 2) => Arc::new(BinaryViewArray::from_iter(values)),
        _ => Arc::new(
            FixedSizeBinaryArray::try_from_sparse_iter_with_size(values, width as i32).unwrap(),
        ),
    };
    let cells = texts.into_iter().map(|text| Cell::Bytes(text.into()));
    (array, cells.collect())
}
