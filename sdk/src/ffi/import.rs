//! Takes the host's batches, without a copy.

use arrow_array::ffi::{FFI_ArrowArray, from_ffi_and_data_type};
use arrow_array::{RecordBatch, RecordBatchOptions, StructArray};
use arrow_data::ArrayData;
use arrow_schema::{DataType, SchemaRef};
use ferrule_abi::ArrowArray;

use crate::{Context, Result, ensure};

/// Moves `array`, which must be a struct array with the fields of `schema`.
pub(super) unsafe fn batch(array: *mut ArrowArray, schema: SchemaRef) -> Result<RecordBatch> {
    ensure!(!array.is_null(), "the host passed no batch");
    let data_type = DataType::Struct(schema.fields().clone());
    // SAFETY: both types are the C data interface's struct, inputs may be moved, and the caller
    // knows the type.
    let data =
        unsafe { from_ffi_and_data_type(FFI_ArrowArray::from_raw(array.cast()), data_type) }?;
    for (field, column) in schema.fields().iter().zip(data.child_data()) {
        check_text(column)
            .with_context(|| format!("column `{}` has text that is not UTF-8", field.name()))?;
    }
    let options = RecordBatchOptions::new().with_row_count(Some(data.len()));
    let (_, columns, _) = StructArray::from(data).into_parts();
    Ok(RecordBatch::try_new_with_options(
        schema, columns, &options,
    )?)
}

/// A Spark string can hold any bytes and the interface promises no check, but a `str` must be UTF-8.
fn check_text(data: &ArrayData) -> Result<()> {
    if data.data_type() == &DataType::Utf8 && !data.buffers()[1].is_ascii() {
        let text = simdutf8::basic::from_utf8(&data.buffers()[1]);
        let offsets = data.buffer::<i32>(0);
        let is_whole = |text: &str| offsets.iter().all(|&at| text.is_char_boundary(at as usize));
        // Arrow's own check is slower, but passes over the bytes that are in no string.
        if !text.is_ok_and(is_whole) {
            data.validate_values()?;
        }
    }
    data.child_data().iter().try_for_each(check_text)
}
