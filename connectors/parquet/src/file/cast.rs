//! The steps from the values that the decoder gives to those that Spark wants.

use std::sync::Arc;

use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::{ArrayRef, ArrowPrimitiveType};
use ferrule_sdk::arrow_schema::DataType;
use ferrule_sdk::{Context, Result};

use super::calendar::{FIRST_COMMON_DAY, FIRST_COMMON_MICROSECOND, MICROS_PER_DAY, Rebase};
use super::spark_type::describe;

/// Each gives the wanted type, except that `RebaseDates` gives dates.
#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    IntToByte,
    IntToShort,
    IntToLong,
    IntToDouble,
    IntToMonths,
    UnsignedToLong,
    UnsignedToDecimal,
    FloatToDouble,
    /// Multiplies the digits of a decimal by this.
    Rescale(i128),
    MillisToTimestamp,
    DateToTimestamp,
    RebaseDates(Rebase),
    RebaseTimestamps(Rebase),
}

impl Cast {
    pub fn apply(self, array: &ArrayRef, wanted: &DataType) -> Result<ArrayRef> {
        let misfit = || format!("it has a value that does not fit {}", describe(wanted));
        match self {
            Self::IntToByte => try_map::<Int32Type, Int8Type>(array, wanted, |it| {
                it.try_into().ok().with_context(misfit)
            }),
            Self::IntToShort => try_map::<Int32Type, Int16Type>(array, wanted, |it| {
                it.try_into().ok().with_context(misfit)
            }),
            Self::IntToLong => widen::<Int32Type, Int64Type>(array, wanted),
            Self::IntToDouble => widen::<Int32Type, Float64Type>(array, wanted),
            Self::IntToMonths => widen::<Int32Type, IntervalYearMonthType>(array, wanted),
            Self::UnsignedToLong => widen::<UInt32Type, Int64Type>(array, wanted),
            Self::UnsignedToDecimal => widen::<UInt64Type, Decimal128Type>(array, wanted),
            Self::FloatToDouble => widen::<Float32Type, Float64Type>(array, wanted),
            Self::Rescale(1) => {
                let decimals = array.as_primitive::<Decimal128Type>().clone();
                Ok(Arc::new(decimals.with_data_type(wanted.clone())))
            }
            Self::Rescale(factor) => {
                try_map::<Decimal128Type, Decimal128Type>(array, wanted, |it| {
                    it.checked_mul(factor).with_context(misfit)
                })
            }
            Self::MillisToTimestamp => {
                try_map::<Int64Type, TimestampMicrosecondType>(array, wanted, |it| {
                    it.checked_mul(1000).with_context(misfit)
                })
            }
            Self::DateToTimestamp => {
                try_map::<Date32Type, TimestampMicrosecondType>(array, wanted, |it| {
                    MICROS_PER_DAY.checked_mul(it.into()).with_context(misfit)
                })
            }
            Self::RebaseDates(rebase) => {
                map_if_below::<Date32Type>(FIRST_COMMON_DAY, array, |it| rebase.day(it))
            }
            Self::RebaseTimestamps(rebase) => {
                map_if_below::<TimestampMicrosecondType>(FIRST_COMMON_MICROSECOND, array, |it| {
                    rebase.microsecond(it)
                })
            }
        }
    }

    /// The only integer that this step can have turned into `result`, if there is at most one.
    pub fn undo(self, result: i128) -> Option<i128> {
        match self {
            Self::Rescale(factor) => Some(result / factor),
            Self::MillisToTimestamp => Some(result / 1000),
            Self::DateToTimestamp => Some(result / i128::from(MICROS_PER_DAY)),
            Self::RebaseDates(_) if result < FIRST_COMMON_DAY.into() => None,
            Self::RebaseTimestamps(_) if result < FIRST_COMMON_MICROSECOND.into() => None,
            _ => Some(result),
        }
    }
}

fn widen<S: ArrowPrimitiveType, T: ArrowPrimitiveType<Native: From<S::Native>>>(
    array: &ArrayRef,
    wanted: &DataType,
) -> Result<ArrayRef> {
    let wide = array.as_primitive::<S>().unary::<_, T>(Into::into);
    Ok(Arc::new(wide.with_data_type(wanted.clone())))
}

fn try_map<S: ArrowPrimitiveType, T: ArrowPrimitiveType>(
    array: &ArrayRef,
    wanted: &DataType,
    convert: impl Fn(S::Native) -> Result<T::Native>,
) -> Result<ArrayRef> {
    let converted = array.as_primitive::<S>().try_unary::<_, T, _>(convert)?;
    Ok(Arc::new(converted.with_data_type(wanted.clone())))
}

/// Keeps an array that has nothing below `limit`, as nearly all have.
fn map_if_below<T: ArrowPrimitiveType>(
    limit: T::Native,
    array: &ArrayRef,
    convert: impl Fn(T::Native) -> Result<T::Native>,
) -> Result<ArrayRef> {
    let values = array.as_primitive::<T>().values().iter();
    // Without an early exit, the loop is vectorized.
    if values.fold(false, |found, &value| found | (value < limit)) {
        try_map::<T, T>(array, array.data_type(), convert)
    } else {
        Ok(array.clone())
    }
}
