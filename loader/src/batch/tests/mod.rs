#![allow(
    unsafe_code,
    reason = "these tests build invalid arrays and read tables as Java does"
)]

mod random;
mod refusals;

use std::sync::Arc;

use arrow_array::{Array, StructArray, make_array};
use arrow_data::ArrayData;
use arrow_data::ffi::FFI_ArrowArray;
use arrow_schema::Field;
use ferrule_abi::ArrowArray;

use super::{Batch, BatchChecker};
use crate::{Schema, SparkVersion};

fn schema_of(field: &Field) -> Schema {
    Schema::from_arrow(
        &arrow_schema::Schema::new(vec![field.clone()]),
        &SparkVersion::new("4.3.0"),
    )
    .unwrap()
}

/// Checks a batch whose one column, `c`, is planned as `field`, after an edit to its C struct.
fn check_as(
    field: &Field,
    column: ArrayData,
    edit: impl FnOnce(&mut ArrowArray),
) -> Result<Batch, String> {
    let exported_as = Arc::new(Field::new("c", column.data_type().clone(), true));
    let batch = StructArray::from(vec![(exported_as, make_array(column))]);
    let mut exported = FFI_ArrowArray::new(&batch.to_data());
    // SAFETY: the same C struct.
    edit(unsafe { &mut *(&raw mut exported).cast::<ArrowArray>() });
    BatchChecker::new(schema_of(field), &[0])
        .check(exported.into())
        .map_err(|fault| fault.to_string())
}
