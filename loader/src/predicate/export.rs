//! A domain as a library receives it.

use std::sync::Arc;

use arrow_array::ffi::FFI_ArrowArray;
use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Decimal128Array, Float32Array, Float64Array,
    Int8Array, Int16Array, Int32Array, Int64Array, RecordBatch, StructArray, make_array,
};
use arrow_schema::DataType;

use super::domain::Domain;
use super::ranges::{Cut, Ranges, Side};
use crate::Fault;
use crate::raw::{OwnedArray, OwnedSchema};
use crate::schema::export_field;

impl Domain<'_> {
    /// `None` stands for all values.
    pub fn export_ranges(&self, zone: &str) -> Result<Option<(OwnedArray, OwnedSchema)>, Fault> {
        let Some(ranges) = self.to_arrow(zone)? else {
            return Ok(None);
        };
        let schema = OwnedSchema::export(ranges.schema_ref())?;
        Ok(Some((
            FFI_ArrowArray::new(&StructArray::from(ranges).into_data()).into(),
            schema,
        )))
    }

    pub(super) fn to_arrow(&self, zone: &str) -> Result<Option<RecordBatch>, Fault> {
        if self.ranges == Ranges::all() {
            return Ok(None);
        }
        let field = export_field(self.column.field, &zone.into());
        let (lows, highs): (Vec<_>, Vec<_>) =
            self.ranges.0.iter().map(|(low, high)| (low, high)).unzip();
        let flags = |cuts: &[&Cut<'_>], side| -> ArrayRef {
            Arc::new(BooleanArray::from(Vec::from_iter(
                cuts.iter().map(|cut| cut.is_on(side)),
            )))
        };
        Ok(Some(RecordBatch::try_from_iter_with_nullable([
            ("low", bounds(&lows, field.data_type())?, true),
            ("high", bounds(&highs, field.data_type())?, true),
            ("low_inclusive", flags(&lows, Side::Below), false),
            ("high_inclusive", flags(&highs, Side::Above), false),
        ])?))
    }
}

fn bounds(cuts: &[&Cut<'_>], data_type: &DataType) -> Result<ArrayRef, Fault> {
    macro_rules! collect {
        ($array:ty, |$key:ident| $value:expr) => {
            <$array>::from_iter(cuts.iter().map(|cut| cut.key().map(|$key| $value))).into_data()
        };
    }
    let data = match data_type {
        DataType::Boolean => collect!(BooleanArray, |key| key.number() != 0),
        DataType::Int8 => collect!(Int8Array, |key| key.number() as i8),
        DataType::Int16 => collect!(Int16Array, |key| key.number() as i16),
        DataType::Int32 | DataType::Date32 => collect!(Int32Array, |key| key.number() as i32),
        DataType::Float32 => collect!(Float32Array, |key| key.float() as f32),
        DataType::Float64 => collect!(Float64Array, |key| key.float()),
        DataType::Decimal128(..) => collect!(Decimal128Array, |key| key.number()),
        DataType::Utf8 | DataType::Binary => collect!(BinaryArray, |key| key.bytes()),
        _ => collect!(Int64Array, |key| key.number() as i64),
    };
    Ok(make_array(
        data.into_builder().data_type(data_type.clone()).build()?,
    ))
}
