//! Reads what the host passes. The results borrow from the host for the length of the call.

use std::any::type_name;
use std::ffi::{CStr, c_char};
use std::{mem, ptr, slice};

use arrow_schema::ffi::FFI_ArrowSchema;
use arrow_schema::{Schema, SchemaRef};
use ferrule_abi::ArrowSchema;

use crate::{Context, Result, ensure};

/// A struct that starts with its size. A newer host's may be longer than `T`.
pub(super) unsafe fn sized<'call, T>(pointer: *const T) -> Result<&'call T> {
    let name = || type_name::<T>().rsplit("::").next().unwrap_or_default();
    ensure!(!pointer.is_null(), "the host passed no {}", name());
    // SAFETY: every version of the struct has this field.
    let size = unsafe { pointer.cast::<i64>().read() };
    let needed = size_of::<T>();
    ensure!(
        size >= needed as i64,
        "the host's {} has {size} bytes, but this library needs {needed}: use a newer host",
        name()
    );
    // SAFETY: all of `T` is there.
    Ok(unsafe { &*pointer })
}

/// A copy of a struct of the second table, with zero in each field that the host did not pass.
/// Zero must be valid for all of `T`.
pub(super) unsafe fn padded<T>(pointer: *const T) -> T {
    // SAFETY: every version of the struct starts with its size, and has that many bytes.
    unsafe {
        let mut copy: T = mem::zeroed();
        if let Some(&size) = pointer.cast::<i64>().as_ref() {
            let known = size.clamp(0, size_of::<T>() as i64) as usize / 8 * 8;
            ptr::copy_nonoverlapping(pointer.cast::<u8>(), (&raw mut copy).cast(), known);
        }
        copy
    }
}

pub(super) unsafe fn list<'call, T>(pointer: *const T, length: i64) -> Result<&'call [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    ensure!(
        length > 0 && !pointer.is_null(),
        "the host passed an invalid list of length {length}"
    );
    // SAFETY: the host has `length` items there.
    Ok(unsafe { slice::from_raw_parts(pointer, length as usize) })
}

pub(super) unsafe fn text<'call>(pointer: *const c_char) -> Result<&'call str> {
    ensure!(!pointer.is_null(), "the host passed NULL as text");
    // SAFETY: the host's text is NUL-terminated.
    let text = unsafe { CStr::from_ptr(pointer) };
    text.to_str().context("the host passed invalid text")
}

pub(super) unsafe fn optional_text<'call>(pointer: *const c_char) -> Result<Option<&'call str>> {
    // SAFETY: the pointer is the host's.
    let read = || unsafe { text(pointer) };
    (!pointer.is_null()).then(read).transpose()
}

pub(super) unsafe fn texts<'call>(
    pointers: *const *const c_char,
    length: i64,
) -> Result<Vec<&'call str>> {
    // SAFETY: the host has `length` texts there.
    unsafe { list(pointers, length)?.iter().map(|&p| text(p)).collect() }
}

/// Copies a schema, and leaves it to the host to release.
pub(super) unsafe fn schema(pointer: *const ArrowSchema) -> Result<SchemaRef> {
    // SAFETY: both types are the C data interface's struct.
    let schema = unsafe { pointer.cast::<FFI_ArrowSchema>().as_ref() };
    let schema = schema.context("the host passed no schema")?;
    Ok(Schema::try_from(schema)?.into())
}

/// Gives the host a schema, which it releases.
pub(super) unsafe fn write_schema(schema: &Schema, out: *mut ArrowSchema) -> Result<()> {
    let schema = FFI_ArrowSchema::try_from(schema)?;
    // SAFETY: both types are the C data interface's struct, and `out` holds nothing to release.
    unsafe { out.cast::<FFI_ArrowSchema>().write(schema) };
    Ok(())
}
