//! The JNI interface: the exports of the class `NativeBridge`.
//!
//! The host calls them directly, as the JVM would, so it needs neither that class nor a class
//! loader for each library.

use std::ffi::c_void;
use std::sync::Arc;

use jni::objects::{JByteArray, JObjectArray, JString};
use jni::sys::{self, jclass, jint, jlong, jobject};
use jni::{Env, jni_str};

use super::{
    Interface, Partitions, ReaderHandle, SharedObject, SourceHandle, check_version, required,
};
use crate::fault::{Fault, refuse};
use crate::jvm::{in_jvm, take_exception};
use crate::raw::{Callbacks, OwnedSchema, OwnedStream};
use crate::task::Task;
use crate::{LoadError, Options};

const SYMBOL_PREFIX: &str = "Java_org_apache_spark_sql_datasource_NativeBridge_";

type OnLoad = unsafe extern "system" fn(*mut sys::JavaVM, *mut c_void) -> jint;
type Close = unsafe extern "system" fn(*mut sys::JNIEnv, jclass, jlong);

/// Declares the library's optional exports by their Java names and signatures.
macro_rules! exports {
    ($($field:ident = $name:literal: fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct JniLibrary {
            $($field: Option<unsafe extern "system" fn(*mut sys::JNIEnv, jclass $(, $parameter)*) $(-> $result)?>,)*
        }

        impl JniLibrary {
            fn resolve(object: &SharedObject) -> Self {
                Self {
                    // SAFETY: the interface contract gives each name this signature.
                    $($field: unsafe { object.function([SYMBOL_PREFIX, $name].concat().as_bytes()) },)*
                }
            }
        }
    };
}

exports! {
    abi_version = "abiVersion": fn() -> jint;
    create = "createDataSource": fn(jobject, jobject, jobject) -> jlong;
    schema = "schema": fn(jlong, jlong);
    close = "closeDataSource": fn(jlong);
    create_reader = "createReader": fn(jlong, jlong) -> jlong;
    // A `jboolean` from C may be any byte.
    prune_columns = "pruneColumns": fn(jlong, jobject) -> u8;
    partitions = "partitions": fn(jlong) -> jobject;
    serialize_reader = "serializeReader": fn(jlong) -> jobject;
    close_reader = "closeReader": fn(jlong);
    read = "read": fn(jobject, jobject, jlong);
}

/// Gives a call the class that stands in for `NativeBridge`, which has no members for it to use.
fn call<T>(function: impl FnOnce(&mut Env<'_>, jclass) -> Result<T, Fault>) -> Result<T, Fault> {
    in_jvm(|env| {
        let class = env.find_class(jni_str!("java/lang/Object"))?;
        function(env, class.as_raw())
    })
}

impl JniLibrary {
    /// `None` if the library does not export this interface.
    pub(super) fn initialise(object: &SharedObject) -> Result<Option<Self>, LoadError> {
        let library = Self::resolve(object);
        let Some(abi_version) = library.abi_version else {
            return Ok(None);
        };
        // SAFETY: JNI gives this name this signature.
        if let Some(on_load) = unsafe { object.function::<OnLoad>(b"JNI_OnLoad") } {
            call(|env, _| {
                let newest = jint::from(env.version()?);
                // SAFETY: the running JVM, on an attached thread, as under `System.load`.
                let wanted = unsafe { on_load(env.get_java_vm()?.get_raw(), std::ptr::null_mut()) };
                if !(sys::JNI_VERSION_1_1..=newest).contains(&wanted) {
                    refuse!(
                        "`JNI_OnLoad` returned {wanted:#x}, which is no JNI version of this JVM"
                    );
                }
                Ok(())
            })?;
        }
        check_version(call(|env, class| {
            // SAFETY: the interface contract, with this thread's environment.
            Ok(unsafe { abi_version(env.get_raw(), class) })
        })?)?;
        Ok(Some(library))
    }
}

impl Interface for JniLibrary {
    fn create(
        &self,
        name: &str,
        options: &Options,
    ) -> Result<Box<dyn SourceHandle<'_> + '_>, Fault> {
        let create = required(self.create, "createDataSource")?;
        let close = required(self.close, "closeDataSource")?;
        let raw = call(|env, class| {
            let name = env.new_string(name)?;
            let (keys, values) = (
                string_array(env, options.keys())?,
                string_array(env, options.values())?,
            );
            // SAFETY: the interface contract, with this thread's environment and live references.
            Ok(unsafe {
                create(
                    env.get_raw(),
                    class,
                    name.as_raw(),
                    keys.as_raw(),
                    values.as_raw(),
                )
            })
        })?;
        Ok(Box::new(JniSource {
            library: self,
            handle: Handle::new("createDataSource", raw, close)?,
        }))
    }

    fn read(
        &self,
        task: &Arc<Task>,
        _schema: OwnedSchema,
        state: &[u8],
        partition: &[u8],
    ) -> Result<OwnedStream, Fault> {
        let read = required(self.read, "read")?;
        let mut stream = OwnedStream::empty(Callbacks::Jni, task);
        call(|env, class| {
            let (state, partition) = (
                env.byte_array_from_slice(state)?,
                env.byte_array_from_slice(partition)?,
            );
            // SAFETY: the interface contract, with live references and a zeroed output.
            unsafe {
                read(
                    env.get_raw(),
                    class,
                    state.as_raw(),
                    partition.as_raw(),
                    stream.as_mut_ptr() as jlong,
                )
            };
            Ok(())
        })?;
        Ok(stream)
    }
}

/// A library's handle and, while it is open, the function that closes it.
struct Handle {
    raw: jlong,
    close: Option<Close>,
}

impl Handle {
    fn new(creator: &str, raw: jlong, close: Close) -> Result<Self, Fault> {
        if raw == 0 {
            refuse!("`{creator}` returned the handle 0 without throwing an exception");
        }
        Ok(Self {
            raw,
            close: Some(close),
        })
    }

    fn close(&mut self) -> Result<(), Fault> {
        let Some(close) = self.close.take() else {
            return Ok(());
        };
        call(|env, class| {
            // SAFETY: the handle is live, and `take` has made this its only close.
            unsafe { close(env.get_raw(), class, self.raw) };
            Ok(())
        })
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Err(fault) = self.close() {
            log::warn!("A native data source failed to close a handle: {fault}");
        }
    }
}

struct JniSource<'library> {
    library: &'library JniLibrary,
    handle: Handle,
}

impl<'library> SourceHandle<'library> for JniSource<'library> {
    fn schema(&mut self) -> Result<Option<OwnedSchema>, Fault> {
        let Some(infer) = self.library.schema else {
            return Ok(None);
        };
        let mut schema = OwnedSchema::empty(Callbacks::Jni);
        call(|env, class| {
            // SAFETY: the interface contract, with a live source and a zeroed output.
            unsafe {
                infer(
                    env.get_raw(),
                    class,
                    self.handle.raw,
                    schema.as_mut_ptr() as jlong,
                )
            };
            Ok(())
        })?;
        Ok(Some(schema))
    }

    fn create_reader(
        &mut self,
        mut schema: OwnedSchema,
    ) -> Result<Option<Box<dyn ReaderHandle + 'library>>, Fault> {
        let library = self.library;
        let Some(create) = library.create_reader else {
            return Ok(None);
        };
        let close = required(library.close_reader, "closeReader")?;
        required(library.partitions, "partitions")?;
        required(library.read, "read")?;
        let raw = call(|env, class| {
            // SAFETY: the interface contract, with a live source. `schema` notices if it is moved.
            Ok(unsafe {
                create(
                    env.get_raw(),
                    class,
                    self.handle.raw,
                    schema.as_mut_ptr() as jlong,
                )
            })
        })?;
        Ok(Some(Box::new(JniReader {
            library,
            handle: Handle::new("createReader", raw, close)?,
        })))
    }

    fn close(mut self: Box<Self>) -> Result<(), Fault> {
        self.handle.close()
    }
}

struct JniReader<'library> {
    library: &'library JniLibrary,
    handle: Handle,
}

impl ReaderHandle for JniReader<'_> {
    fn prune_columns(&mut self, columns: &[String]) -> Result<bool, Fault> {
        let Some(prune) = self.library.prune_columns else {
            return Ok(false);
        };
        call(|env, class| {
            let names = string_array(env, columns.iter().map(String::as_str))?;
            // SAFETY: the interface contract, with a live reader and a live reference.
            Ok(unsafe { prune(env.get_raw(), class, self.handle.raw, names.as_raw()) } != 0)
        })
    }

    fn partitions(&mut self) -> Result<Partitions, Fault> {
        let plan = required(self.library.partitions, "partitions")?;
        let partitions = call(|env, class| {
            // SAFETY: the interface contract, with a live reader: the result is a local `byte[][]` or null.
            let list = unsafe {
                JObjectArray::<JByteArray>::from_raw(
                    env,
                    plan(env.get_raw(), class, self.handle.raw),
                )
            };
            take_exception(env)?;
            let count = if list.is_null() { 0 } else { list.len(env)? };
            let partition = |index| {
                let element = list.get_element(env, index)?;
                take_bytes(env, element)
            };
            (0..count).map(partition).collect()
        })?;
        let serialize = |serialize: unsafe extern "system" fn(_, _, _) -> _| {
            call(|env, class| {
                // SAFETY: the interface contract, with a live reader: the result is a local `byte[]` or null.
                let state = unsafe {
                    JByteArray::from_raw(env, serialize(env.get_raw(), class, self.handle.raw))
                };
                take_exception(env)?;
                take_bytes(env, state)
            })
        };
        let state = self
            .library
            .serialize_reader
            .map(serialize)
            .transpose()?
            .unwrap_or_default();
        Ok(Partitions { state, partitions })
    }
}

/// Null counts as empty. The reference is deleted, so that any number of arrays fit in one frame.
fn take_bytes(env: &Env<'_>, array: JByteArray<'_>) -> Result<Vec<u8>, Fault> {
    let bytes = if array.is_null() {
        Vec::new()
    } else {
        env.convert_byte_array(&array)?
    };
    env.delete_local_ref(array);
    Ok(bytes)
}

fn string_array<'local, 'a>(
    env: &mut Env<'local>,
    texts: impl ExactSizeIterator<Item = &'a str>,
) -> Result<JObjectArray<'local, JString<'local>>, Fault> {
    let array = JObjectArray::<JString>::new(env, texts.len(), JString::null())?;
    for (index, text) in texts.enumerate() {
        let string = env.new_string(text)?;
        array.set_element(env, index, &string)?;
        env.delete_local_ref(string);
    }
    Ok(array)
}
