//! Strings and binaries, from any of their forms to any that Spark reads.

use std::sync::Arc;

use arrow_array::builder::{GenericByteBuilder, GenericByteViewBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayAccessor, ArrayRef};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType::{self, *};

use super::{Kernel, Rows};

/// `None` unless both types are strings or both are binaries.
pub(super) fn kernel(found: &DataType, wanted: &DataType) -> Option<Kernel> {
    match (found, wanted) {
        (Utf8 | LargeUtf8 | Utf8View, Utf8 | LargeUtf8 | Utf8View) => Some(Box::new(strings)),
        (
            Binary | LargeBinary | BinaryView | FixedSizeBinary(_),
            Binary | LargeBinary | BinaryView,
        ) => Some(Box::new(binaries)),
        _ => None,
    }
}

fn strings(array: &dyn Array, rows: &Rows, form: &DataType) -> Result<ArrayRef, String> {
    let values = match array.data_type() {
        Utf8 => pick(array.as_string::<i32>(), rows),
        LargeUtf8 => pick(array.as_string::<i64>(), rows),
        _ => pick(array.as_string_view(), rows),
    };
    match form {
        Utf8 => with_offsets::<Utf8Type>(values),
        LargeUtf8 => with_offsets::<LargeUtf8Type>(values),
        _ => with_views::<StringViewType>(values),
    }
}

fn binaries(array: &dyn Array, rows: &Rows, form: &DataType) -> Result<ArrayRef, String> {
    let values = match array.data_type() {
        Binary => pick(array.as_binary::<i32>(), rows),
        LargeBinary => pick(array.as_binary::<i64>(), rows),
        BinaryView => pick(array.as_binary_view(), rows),
        _ => pick(array.as_fixed_size_binary(), rows),
    };
    match form {
        Binary => with_offsets::<BinaryType>(values),
        LargeBinary => with_offsets::<LargeBinaryType>(values),
        _ => with_views::<BinaryViewType>(values),
    }
}

fn pick<A: ArrayAccessor>(array: A, rows: &Rows) -> Vec<Option<A::Item>> {
    rows.iter().map(|at| Some(array.value(at?))).collect()
}

fn with_offsets<T: ByteArrayType>(values: Vec<Option<&T::Native>>) -> Result<ArrayRef, String> {
    let length = |value: &&T::Native| AsRef::<[u8]>::as_ref(value).len();
    let bytes: usize = values.iter().flatten().map(length).sum();
    if T::Offset::from_usize(bytes).is_none() {
        return Err(format!(
            "has {bytes} bytes in one batch, more than {} holds: return smaller batches",
            T::DATA_TYPE
        ));
    }
    let mut builder = GenericByteBuilder::<T>::with_capacity(values.len(), bytes);
    builder.extend(values);
    Ok(Arc::new(builder.finish()))
}

fn with_views<T: ByteViewType>(values: Vec<Option<&T::Native>>) -> Result<ArrayRef, String> {
    let mut builder = GenericByteViewBuilder::<T>::with_capacity(values.len());
    for value in values {
        match value {
            None => builder.append_null(),
            Some(value) => builder
                .try_append_value(value)
                .map_err(|cause| format!("has a value that is too long: {cause}"))?,
        }
    }
    Ok(Arc::new(builder.finish()))
}
