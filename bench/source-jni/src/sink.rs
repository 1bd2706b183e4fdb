//! The exports of a batch write that drops its batches. Its `path` is the number of rows to expect.

#![allow(unsafe_code, reason = "the interface passes addresses as integers")]

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use jni::objects::{JByteArray, JClass, JObjectArray};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, jni_mangle};

use crate::exports::{close, guard, new_handle, path_of};

/// Opens a writer, which outlives its data source.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn create_writer(
    _: EnvUnowned,
    _: JClass,
    source: jlong,
    _schema: jlong,
    _overwrite: jboolean,
) -> jlong {
    new_handle(path_of(source))
}

/// Keeps a benchmark from being fast by losing rows.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn commit<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    writer: jlong,
    _epoch: jlong,
    counts: JObjectArray<'local, JByteArray<'local>>,
) {
    guard(env, |env| {
        let mut rows = 0;
        for index in 0..counts.len(env)? {
            let count = counts.get_element(env, index)?;
            rows += usize::from_ne_bytes(env.convert_byte_array(count)?[..].try_into()?);
        }
        match path_of(writer) {
            expected if expected == rows.to_string() => Ok(()),
            expected => Err(format!("{rows} rows arrived, not {expected}").into()),
        }
    });
}

/// There is nothing to discard.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn abort(_: EnvUnowned, _: JClass, _writer: jlong, _epoch: jlong, _counts: JObjectArray) {}

/// Frees a writer.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn close_writer(_: EnvUnowned, _: JClass, writer: jlong) {
    close(writer);
}

/// A data writer is a boxed count of rows.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn create_data_writer(
    _: EnvUnowned,
    _: JClass,
    _state: JByteArray,
    _partition: jint,
    _task: jlong,
    _epoch: jlong,
) -> jlong {
    Box::into_raw(Box::new(0_usize)) as jlong
}

/// Imports a batch, as any sink must, and drops it.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn write(env: EnvUnowned, _: JClass, count: jlong, array: jlong, schema: jlong) {
    guard(env, |_| {
        // SAFETY: the host passes an open data writer, an array that may be moved, and its schema.
        unsafe {
            let array = FFI_ArrowArray::from_raw(array as *mut _);
            *(count as *mut usize) += from_ffi(array, &*(schema as *const FFI_ArrowSchema))?.len();
        }
        Ok(())
    });
}

fn take_count(count: jlong) -> usize {
    // SAFETY: `create_data_writer` made the handle, and the host commits or aborts it once.
    *unsafe { Box::from_raw(count as *mut usize) }
}

/// Frees a data writer, and returns its count.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn commit_data_writer<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    count: jlong,
) -> JByteArray<'local> {
    guard(env, |env| {
        Ok(env.byte_array_from_slice(&take_count(count).to_ne_bytes())?)
    })
}

/// Frees a data writer.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn abort_data_writer(_: EnvUnowned, _: JClass, count: jlong) {
    take_count(count);
}
