//! Turns decoded arrays into Spark's types, exactly or not at all.

use std::iter;
use std::sync::Arc;

use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::{
    Array, ArrayRef, BinaryViewArray, ListArray, MapArray, PrimitiveArray, StructArray,
    new_null_array,
};
use ferrule_sdk::arrow_schema::{DataType, TimeUnit};
use ferrule_sdk::{Context, Result};

use crate::calendar::Calendar;

/// `array` and `spark` are the two sides of one [`ColumnType`](crate::types::ColumnType).
pub fn convert(array: &ArrayRef, spark: &DataType, calendar: Calendar) -> Result<ArrayRef> {
    use DataType::*;

    let nulls = || array.nulls().cloned();
    let converted: ArrayRef = match (array.data_type(), spark) {
        (_, List(item)) => {
            let list = array.as_list::<i32>();
            let values = convert(list.values(), item.data_type(), calendar)?;
            let offsets = list.offsets().clone();
            Arc::new(ListArray::try_new(item.clone(), offsets, values, nulls())?)
        }
        (_, Map(field, sorted)) => {
            let map = array.as_map();
            let entries: ArrayRef = Arc::new(map.entries().clone());
            let entries = convert(&entries, field.data_type(), calendar)?;
            let (offsets, entries) = (map.offsets().clone(), entries.as_struct().clone());
            Arc::new(MapArray::try_new(
                field.clone(),
                offsets,
                entries,
                nulls(),
                *sorted,
            )?)
        }
        (_, Struct(fields)) => {
            let columns = iter::zip(array.as_struct().columns(), fields)
                .map(|(column, field)| convert(column, field.data_type(), calendar))
                .collect::<Result<_>>()?;
            Arc::new(StructArray::try_new(fields.clone(), columns, nulls())?)
        }
        (UInt8, _) => widen::<UInt8Type, Int16Type>(array, spark),
        (UInt16, _) => widen::<UInt16Type, Int32Type>(array, spark),
        (UInt32, _) => widen::<UInt32Type, Int64Type>(array, spark),
        (UInt64, _) => widen::<UInt64Type, Decimal128Type>(array, spark),
        (Null, _) => new_null_array(spark, array.len()),
        (FixedSizeBinary(_), _) => {
            Arc::new(BinaryViewArray::from_iter(array.as_fixed_size_binary()))
        }
        (Timestamp(TimeUnit::Millisecond, zone), _) => {
            let millis = array.as_primitive::<TimestampMillisecondType>();
            let micros: PrimitiveArray<TimestampMicrosecondType> = millis.try_unary(|millis| {
                let micros = millis.checked_mul(1000);
                micros.with_context(|| format!("{millis} ms is out of range for a timestamp"))
            })?;
            Arc::new(micros.with_timezone_opt(zone.clone()))
        }
        _ => array.clone(),
    };
    calendar.check(&converted)?;
    Ok(converted)
}

fn widen<Narrow, Wide>(array: &ArrayRef, spark: &DataType) -> ArrayRef
where
    Narrow: ArrowPrimitiveType,
    Wide: ArrowPrimitiveType<Native: From<Narrow::Native>>,
{
    let wide: PrimitiveArray<Wide> = array.as_primitive::<Narrow>().unary(Into::into);
    Arc::new(wide.with_data_type(spark.clone()))
}
