//! The column of a partition: one value in every row.

use std::sync::Arc;

use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, PrimitiveArray, StringArray,
    new_null_array,
};
use ferrule_sdk::arrow_schema::DataType;
use ferrule_sdk::{Result, Value, bail};

/// `rows` times a value that [`Dialect::value`](super::text::Dialect::value) gave for this type.
pub fn constant(value: Option<&Value>, data_type: &DataType, rows: usize) -> Result<ArrayRef> {
    fn repeat<T: ArrowPrimitiveType>(value: T::Native, of: &DataType, rows: usize) -> ArrayRef {
        Arc::new(PrimitiveArray::<T>::from_value(value, rows).with_data_type(of.clone()))
    }
    let Some(value) = value else {
        return Ok(new_null_array(data_type, rows));
    };
    Ok(match (value, data_type) {
        (&Value::Boolean(it), _) => Arc::new(BooleanArray::from(vec![it; rows])),
        (Value::String(it), _) => Arc::new(StringArray::try_new_repeated(it, rows)?),
        (Value::Binary(it), _) => Arc::new(BinaryArray::try_new_repeated(it, rows)?),
        (&Value::Integer(it), of @ DataType::Int8) => repeat::<Int8Type>(it as i8, of, rows),
        (&Value::Integer(it), of @ DataType::Int16) => repeat::<Int16Type>(it as i16, of, rows),
        (&Value::Integer(it), of @ DataType::Int32) => repeat::<Int32Type>(it as i32, of, rows),
        (&Value::Integer(it), of @ DataType::Int64) => repeat::<Int64Type>(it, of, rows),
        (&Value::Integer(it), of) => repeat::<Time64NanosecondType>(it, of, rows),
        (&Value::Float(it), of @ DataType::Float32) => repeat::<Float32Type>(it as f32, of, rows),
        (&Value::Float(it), of) => repeat::<Float64Type>(it, of, rows),
        (&Value::Decimal { unscaled, .. }, of) => repeat::<Decimal128Type>(unscaled, of, rows),
        (&Value::Date(it), of) => repeat::<Date32Type>(it, of, rows),
        (&Value::Timestamp(it), of) => repeat::<TimestampMicrosecondType>(it, of, rows),
        _ => bail!("a partition column cannot have the type {data_type}"),
    })
}
