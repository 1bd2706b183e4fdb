//! Values of a fixed width: the arithmetic of each conversion, all of it checked.
//!
//! A type that Spark has must be the wanted one. One that Spark lacks becomes any wanted type of
//! its kind, as long as each value fits.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowPrimitiveType, Float16Type};
use arrow_array::{Array, ArrayRef, BooleanArray, make_array};
use arrow_buffer::{
    ArrowNativeType, BooleanBuffer, Buffer, IntervalDayTime, IntervalMonthDayNano, i256,
};
use arrow_data::ArrayData;
use arrow_schema::DataType::{self, *};
use arrow_schema::IntervalUnit;
use arrow_schema::TimeUnit::{self, *};

use super::schema::spark_decimal;
use super::{Kernel, Rows};

type Half = <Float16Type as ArrowPrimitiveType>::Native;

const SECONDS_PER_DAY: i64 = 86_400;

/// Whether the two types are the same to Spark.
pub(super) fn are_alike(found: &DataType, wanted: &DataType) -> bool {
    match (found, wanted) {
        (Timestamp(a, zone_a), Timestamp(b, zone_b)) => a == b && is_set(zone_a) == is_set(zone_b),
        _ => found == wanted,
    }
}

/// Picks rows and changes no value.
pub(super) fn copier(data_type: &DataType) -> Option<Kernel> {
    Some(match (data_type, data_type.primitive_width()) {
        (Boolean, _) => Box::new(booleans),
        (Interval(IntervalUnit::MonthDayNano), _) => each(Some::<IntervalMonthDayNano>),
        (Decimal128(..), _) => each(Some::<i128>),
        (Interval(IntervalUnit::DayTime), _) => return None,
        (_, Some(1)) => each(Some::<i8>),
        (_, Some(2)) => each(Some::<i16>),
        (_, Some(4)) => each(Some::<i32>),
        (_, Some(8)) => each(Some::<i64>),
        _ => return None,
    })
}

/// `None` if values of `found` cannot be returned for `wanted`.
pub(super) fn converter(found: &DataType, wanted: &DataType) -> Option<Kernel> {
    Some(match (found, wanted) {
        (UInt8, _) => unsigned::<u8>(wanted)?,
        (UInt16, _) => unsigned::<u16>(wanted)?,
        (UInt32, _) => unsigned::<u32>(wanted)?,
        (UInt64, _) => unsigned::<u64>(wanted)?,
        (Float16, Float32) => each(|value: Half| Some(value.to_f32())),
        (Float16, Float64) => each(|value: Half| Some(value.to_f64())),
        (&Decimal32(_, scale), _) => decimal(|value: i32| Some(value.into()), scale, wanted)?,
        (&Decimal64(_, scale), _) => decimal(|value: i64| Some(value.into()), scale, wanted)?,
        (&Decimal128(precision, scale), _) if spark_decimal(precision, scale)? != *found => {
            decimal(Some::<i128>, scale, wanted)?
        }
        (&Decimal256(_, scale), _) => decimal(i256::to_i128, scale, wanted)?,
        (Date64, Date32) => {
            each(|millis| i32::try_from(whole(millis, SECONDS_PER_DAY * 1000)?).ok())
        }
        (Timestamp(unit, found), Timestamp(Microsecond, wanted))
            if is_set(found) == is_set(wanted) =>
        {
            microseconds(unit)
        }
        (Duration(unit), Duration(Microsecond)) => microseconds(unit),
        (Interval(IntervalUnit::DayTime), Duration(Microsecond)) => {
            each(|IntervalDayTime { days, milliseconds }| {
                let millis = i64::from(days) * SECONDS_PER_DAY * 1000 + i64::from(milliseconds);
                millis.checked_mul(1000)
            })
        }
        (Time32(unit), Time64(Nanosecond)) => time_of_day::<i32>(unit),
        (Time64(unit), Time64(Nanosecond)) => time_of_day::<i64>(unit),
        _ => return None,
    })
}

fn unsigned<A: ArrowNativeType + Into<i128>>(wanted: &DataType) -> Option<Kernel> {
    Some(match wanted {
        Int8 => each(|value: A| i8::try_from(value.into()).ok()),
        Int16 => each(|value: A| i16::try_from(value.into()).ok()),
        Int32 => each(|value: A| i32::try_from(value.into()).ok()),
        Int64 => each(|value: A| i64::try_from(value.into()).ok()),
        _ => decimal(|value: A| Some(value.into()), 0, wanted)?,
    })
}

/// The scale stays, unless it is negative: digits with the wrong scale are more likely a mistake
/// than a wish to rescale.
fn decimal<A: ArrowNativeType>(
    widen: impl Fn(A) -> Option<i128> + Send + 'static,
    scale: i8,
    wanted: &DataType,
) -> Option<Kernel> {
    let limit = match *wanted {
        Decimal128(digits, it) if it == scale.max(0) => 10_u128.checked_pow(digits.into())?,
        _ => return None,
    };
    let factor = 10_i128.checked_pow(scale.min(0).unsigned_abs().into())?;
    Some(each(move |value| {
        let digits = widen(value)?.checked_mul(factor)?;
        (digits.unsigned_abs() < limit).then_some(digits)
    }))
}

fn microseconds(unit: &TimeUnit) -> Kernel {
    match nanoseconds_in(unit) / 1000 {
        0 => each(|nanos| whole(nanos, 1000)),
        factor => each(move |ticks: i64| ticks.checked_mul(factor)),
    }
}

fn time_of_day<A: ArrowNativeType + Into<i64>>(unit: &TimeUnit) -> Kernel {
    let factor = nanoseconds_in(unit);
    let day = 0..SECONDS_PER_DAY * nanoseconds_in(&Second);
    each(move |ticks: A| {
        ticks
            .into()
            .checked_mul(factor)
            .filter(|it| day.contains(it))
    })
}

fn nanoseconds_in(unit: &TimeUnit) -> i64 {
    match unit {
        Second => 1_000_000_000,
        Millisecond => 1_000_000,
        Microsecond => 1_000,
        Nanosecond => 1,
    }
}

fn whole(dividend: i64, divisor: i64) -> Option<i64> {
    (dividend % divisor == 0).then_some(dividend / divisor)
}

fn is_set(zone: &Option<Arc<str>>) -> bool {
    zone.as_ref().is_some_and(|zone| !zone.is_empty())
}

/// Converts each visible value, and fails at the first for which `convert` has no answer.
fn each<A: ArrowNativeType, B: ArrowNativeType>(
    convert: impl Fn(A) -> Option<B> + Send + 'static,
) -> Kernel {
    Box::new(move |array, rows, wanted| {
        let data = array.to_data();
        let values = rows.pick(data.buffer::<A>(0));
        let mut all_fit = true;
        let converted = Vec::from_iter(values.iter().map(|&value| {
            let converted = convert(value);
            all_fit &= converted.is_some();
            converted.unwrap_or_default()
        }));
        let is_bad = |&row: &usize| rows.is_visible(row) && convert(values[row]).is_none();
        if !all_fit && let Some(row) = (0..rows.len()).find(is_bad) {
            return Err(format!(
                "has the {} value {:?}, which {wanted} cannot hold exactly: \
                 the source must round it or choose another type",
                data.data_type(),
                values[row]
            ));
        }
        primitives(converted.into(), rows, wanted)
    })
}

fn primitives(values: Buffer, rows: &Rows, data_type: &DataType) -> Result<ArrayRef, String> {
    let data = ArrayData::builder(data_type.clone()).len(rows.len());
    let data = data.nulls(rows.nulls()).add_buffer(values).build();
    data.map(make_array)
        .map_err(|cause| format!("cannot be converted: {cause}"))
}

fn booleans(array: &dyn Array, rows: &Rows, _: &DataType) -> Result<ArrayRef, String> {
    let array = array.as_boolean();
    let values =
        BooleanBuffer::from_iter(rows.iter().map(|at| at.is_some_and(|at| array.value(at))));
    Ok(Arc::new(BooleanArray::new(values, rows.nulls())))
}
