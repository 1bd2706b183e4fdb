//! The eight exports, over the crate's `open`. The one partition is the path, so there is no state.

#![allow(unsafe_code, reason = "the interface passes addresses as integers")]

use std::error::Error;

use arrow_array::RecordBatchReader;
use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use jni::errors::ThrowRuntimeExAndDefault;
use jni::objects::{JByteArray, JClass, JObjectArray, JString};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned, jni_mangle};

use crate::{Result, open};

/// What a failed call throws.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Jni(#[from] jni::errors::Error),
    #[error(transparent)]
    Source(#[from] Box<dyn Error + Send + Sync>),
}

/// Turns an error or a panic into a Java exception.
pub(crate) fn guard<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    call: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    env.with_env(|env| call(env).map_err(Failure::from))
        .resolve::<ThrowRuntimeExAndDefault>()
}

/// A data source and a reader are both a boxed path.
pub(crate) fn new_handle(path: String) -> jlong {
    Box::into_raw(Box::new(path)) as jlong
}

pub(crate) fn path_of(handle: jlong) -> String {
    // SAFETY: the host passes only open handles, which `new_handle` made.
    unsafe { &*(handle as *const String) }.clone()
}

pub(crate) fn close(handle: jlong) {
    // SAFETY: `new_handle` made the handle, and the host closes it once.
    drop(unsafe { Box::from_raw(handle as *mut String) });
}

/// The version of the interface.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn abi_version(_: EnvUnowned, _: JClass) -> jint {
    1
}

/// Opens a data source for the option `path`.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn create_data_source<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    _name: JString,
    keys: JObjectArray<'local, JString<'local>>,
    values: JObjectArray<'local, JString<'local>>,
) -> jlong {
    guard(env, |env| {
        for index in 0..keys.len(env)? {
            if keys.get_element(env, index)?.to_string() == "path" {
                return Ok(new_handle(values.get_element(env, index)?.to_string()));
            }
        }
        Err("the option `path` is required".into())
    })
}

/// Exports the file's schema.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn schema(env: EnvUnowned, _: JClass, source: jlong, out: jlong) {
    guard(env, |_| {
        let schema = FFI_ArrowSchema::try_from(open(&path_of(source))?.schema().as_ref())?;
        // SAFETY: the host passes the address of an empty `ArrowSchema`.
        unsafe { (out as *mut FFI_ArrowSchema).write(schema) };
        Ok(())
    });
}

/// Opens a reader, which outlives its data source.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn create_reader(_: EnvUnowned, _: JClass, source: jlong, _schema: jlong) -> jlong {
    new_handle(path_of(source))
}

/// Frees a data source.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn close_data_source(_: EnvUnowned, _: JClass, source: jlong) {
    close(source);
}

/// Plans one partition.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn partitions<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    reader: jlong,
) -> JObjectArray<'local, JByteArray<'local>> {
    guard(env, |env| {
        let partition = env.byte_array_from_slice(path_of(reader).as_bytes())?;
        Ok(JObjectArray::<JByteArray>::new(env, 1, partition)?)
    })
}

/// Frees a reader.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn close_reader(_: EnvUnowned, _: JClass, reader: jlong) {
    close(reader);
}

/// Exports the file's batches.
#[jni_mangle("org.apache.spark.sql.datasource.NativeBridge")]
pub fn read(env: EnvUnowned, _: JClass, _state: JByteArray, partition: JByteArray, out: jlong) {
    guard(env, |env| {
        let path = String::from_utf8(env.convert_byte_array(partition)?)?;
        let stream = FFI_ArrowArrayStream::new(Box::new(open(&path)?));
        // SAFETY: the host passes the address of an empty `ArrowArrayStream`.
        unsafe { (out as *mut FFI_ArrowArrayStream).write(stream) };
        Ok(())
    });
}
