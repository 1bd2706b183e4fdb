//! Streams and arrays.

use std::ptr::NonNull;
use std::sync::Arc;

use ferrule_sdk::arrow_array::ffi::{FFI_ArrowArray, from_ffi_and_data_type};
use ferrule_sdk::arrow_array::{
    ArrayRef, BinaryArray, RecordBatch, StringArray, StructArray, make_array,
};
use ferrule_sdk::arrow_buffer::Buffer;
use ferrule_sdk::arrow_buffer::alloc::Allocation;
use ferrule_sdk::arrow_schema::DataType;

use super::*;

#[derive(Debug)]
pub struct Stream(pub(super) ArrowArrayStream);

impl Stream {
    pub fn schema(&mut self) -> Schema {
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: the stream is live.
        let status = unsafe { self.0.get_schema.unwrap()(&mut self.0, raw(&mut schema)) };
        assert_eq!(status, 0);
        Schema::try_from(&schema).unwrap()
    }

    pub fn next_raw(&mut self) -> Result<Option<FFI_ArrowArray>, String> {
        let mut array = FFI_ArrowArray::empty();
        // SAFETY: the stream is live.
        unsafe {
            if self.0.get_next.unwrap()(&mut self.0, (&raw mut array).cast()) != 0 {
                return Err(text(self.0.get_last_error.unwrap()(&mut self.0)));
            }
        }
        Ok((!array.is_released()).then_some(array))
    }

    /// Releases the stream before the batches are used.
    pub fn collect(mut self) -> Result<Vec<RecordBatch>, String> {
        let data_type = DataType::Struct(self.schema().fields);
        let mut batches = Vec::new();
        while let Some(array) = self.next_raw()? {
            batches.push(StructArray::from(import(array, &data_type).to_data()).into());
        }
        Ok(batches)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is live.
        unsafe { self.0.release.unwrap()(&mut self.0) };
        assert!(self.0.release.is_none());
    }
}

/// Imports with arrow-rs, and checks all of the data.
pub fn import(array: FFI_ArrowArray, data_type: &DataType) -> ArrayRef {
    assert_no_offset(&array);
    // SAFETY: the array has this type.
    let data = unsafe { from_ffi_and_data_type(array, data_type.clone()) }.unwrap();
    data.validate_full().unwrap();
    make_array(data)
}

fn assert_no_offset(array: &FFI_ArrowArray) {
    assert_eq!(array.offset(), 0);
    (0..array.num_children()).for_each(|index| assert_no_offset(array.child(index)));
}

/// Moves a child out and releases the rest, as the C data interface allows.
pub fn take_child(parent: FFI_ArrowArray, index: usize) -> FFI_ArrowArray {
    assert!(index < parent.num_children());
    // SAFETY: both types are the interface's struct, and the child exists.
    unsafe {
        let children = (*(&raw const parent).cast::<ArrowArray>()).children;
        FFI_ArrowArray::from_raw((*children.add(index)).cast())
    }
}

/// Eight zero bytes that keep `owner` alive.
pub fn buffer_owned_by(owner: impl Allocation + 'static) -> Buffer {
    static ZERO: i64 = 0;
    let (bytes, owner) = (NonNull::from(&ZERO).cast(), Arc::new(owner));
    // SAFETY: the bytes are static.
    unsafe { Buffer::from_custom_allocation(bytes, 8, owner) }
}

pub(super) fn export_batch(batch: RecordBatch) -> FFI_ArrowArray {
    FFI_ArrowArray::new(&StructArray::from(batch).into())
}

/// A string array of these bytes, which need not be UTF-8, as Spark's need not.
pub fn unchecked_strings(values: &[&[u8]]) -> ArrayRef {
    let (offsets, bytes, nulls) = BinaryArray::from(values.to_vec()).into_parts();
    // SAFETY: the array is only exported, which reads none of it as text.
    Arc::new(unsafe { StringArray::new_unchecked(offsets, bytes, nulls) })
}
