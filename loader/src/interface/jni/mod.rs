//! The JNI interface: the exports of the class `NativeBridge`.
//!
//! The host calls them directly, as the JVM would, so it needs neither that class nor a class
//! loader for each library.

mod read;
mod source;
mod values;
mod write;

use std::ffi::c_void;
use std::sync::Arc;

use arrow_schema::SchemaRef;
use jni::Env;
use jni::objects::JByteArray;
use jni::sys::{self, jclass, jint, jlong, jobject};

use super::{DataWriterHandle, Interface, SharedObject, SourceHandle, check_version, required};
use crate::fault::{Fault, refuse};
use crate::jvm::in_jvm;
use crate::raw::OwnedStream;
use crate::task::Task;
use crate::{HostSettings, LoadError, Options, ReadSpec};

const SYMBOL_PREFIX: &str = "Java_org_apache_spark_sql_datasource_NativeBridge_";

type OnLoad = unsafe extern "system" fn(*mut sys::JavaVM, *mut c_void) -> jint;
type OnHandle<R = ()> = Export<unsafe extern "system" fn(*mut sys::JNIEnv, jclass, jlong) -> R>;

/// A method of `NativeBridge`, which a library may lack.
#[derive(Clone, Copy)]
struct Export<F> {
    name: &'static str,
    function: Option<F>,
}

impl<F> Export<F> {
    fn exists(self) -> bool {
        self.function.is_some()
    }

    fn required(self) -> Result<F, Fault> {
        required(self.function, self.name)
    }
}

/// Declares the exports by their Java names and signatures.
macro_rules! exports {
    ($($field:ident = $name:literal: fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct JniLibrary {
            $($field: Export<unsafe extern "system" fn(*mut sys::JNIEnv, jclass $(, $parameter)*) $(-> $result)?>,)*
        }

        impl JniLibrary {
            fn resolve(object: &SharedObject) -> Self {
                Self {$(
                    $field: Export {
                        name: $name,
                        // SAFETY: the interface contract gives each name this signature.
                        function: unsafe { object.function([SYMBOL_PREFIX, $name].concat().as_bytes()) },
                    },
                )*}
            }
        }
    };
}

// Booleans are `u8`, because a `jboolean` from C may be any byte.
exports! {
    abi_version = "abiVersion": fn() -> jint;
    create = "createDataSource": fn(jobject, jobject, jobject) -> jlong;
    schema = "schema": fn(jlong, jlong);
    create_reader = "createReader": fn(jlong, jlong) -> jlong;
    create_stream_reader = "createStreamReader": fn(jlong, jlong) -> jlong;
    create_writer = "createWriter": fn(jlong, jlong, u8) -> jlong;
    create_stream_writer = "createStreamWriter": fn(jlong, jlong, u8, jobject) -> jlong;
    close = "closeDataSource": fn(jlong);

    push_predicates = "pushPredicates": fn(jlong, jobject) -> jobject;
    push_limit = "pushLimit": fn(jlong, jint) -> u8;
    prune_columns = "pruneColumns": fn(jlong, jobject) -> u8;
    partitions = "partitions": fn(jlong) -> jobject;
    serialize_reader = "serializeReader": fn(jlong) -> jobject;
    close_reader = "closeReader": fn(jlong);

    initial_offset = "initialOffset": fn(jlong) -> jobject;
    latest_offset = "latestOffset": fn(jlong) -> jobject;
    stream_partitions = "streamPartitions": fn(jlong, jobject, jobject) -> jobject;
    serialize_stream_reader = "serializeStreamReader": fn(jlong) -> jobject;
    commit_offset = "commitOffset": fn(jlong, jobject);
    close_stream_reader = "closeStreamReader": fn(jlong);

    read = "read": fn(jobject, jobject, jlong);

    serialize_writer = "serializeWriter": fn(jlong) -> jobject;
    commit = "commit": fn(jlong, jlong, jobject);
    abort = "abort": fn(jlong, jlong, jobject);
    close_writer = "closeWriter": fn(jlong);

    create_data_writer = "createDataWriter": fn(jobject, jint, jlong, jlong) -> jlong;
    write = "write": fn(jlong, jlong, jlong);
    commit_data_writer = "commitDataWriter": fn(jlong) -> jobject;
    abort_data_writer = "abortDataWriter": fn(jlong);
}

/// Calls an export with this thread's environment, and turns its exception into a fault. `Object`
/// stands in for `NativeBridge`, which has no members for a library to use. Needs an `unsafe` block.
macro_rules! call {
    ($env:ident, $export:expr $(, $argument:expr)* $(,)?) => {{
        let function = $export.required()?;
        let class = $env.find_class(jni::jni_str!("java/lang/Object"))?;
        let result = function($env.get_raw(), class.as_raw() $(, $argument)*);
        $crate::jvm::take_exception($env).map(|()| result)
    }};
}
use call;

impl JniLibrary {
    /// `None` if the library does not export this interface.
    pub(super) fn initialise(object: &SharedObject) -> Result<Option<Self>, LoadError> {
        let library = Self::resolve(object);
        if !library.abi_version.exists() {
            return Ok(None);
        }
        // SAFETY: JNI gives this name this signature.
        if let Some(on_load) = unsafe { object.function::<OnLoad>(b"JNI_OnLoad") } {
            in_jvm(|env| {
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
        // SAFETY: the interface contract.
        check_version(in_jvm(|env| unsafe { call!(env, library.abi_version) })?)?;
        Ok(Some(library))
    }
}

impl Interface for JniLibrary {
    fn create(
        &'static self,
        name: &str,
        options: &Options,
        _: &HostSettings,
    ) -> Result<Box<dyn SourceHandle>, Fault> {
        Ok(Box::new(source::JniSource::create(self, name, options)?))
    }

    fn read(
        &self,
        task: &Arc<Task>,
        _: &ReadSpec,
        state: &[u8],
        partition: &[u8],
    ) -> Result<OwnedStream, Fault> {
        read::open(self, task, state, partition)
    }

    fn create_data_writer(
        &'static self,
        task: &Arc<Task>,
        schema: SchemaRef,
        state: &[u8],
        epoch: i64,
    ) -> Result<Box<dyn DataWriterHandle>, Fault> {
        Ok(Box::new(write::JniDataWriter::create(
            self, task, schema, state, epoch,
        )?))
    }
}

/// A library's handle and, while it is live, the function that frees it.
struct Handle {
    library: &'static JniLibrary,
    raw: jlong,
    close: Option<OnHandle>,
}

impl Handle {
    /// `create` calls the library's `creator`.
    fn new(
        library: &'static JniLibrary,
        creator: &str,
        close: OnHandle,
        create: impl FnOnce(&mut Env<'_>) -> Result<jlong, Fault>,
    ) -> Result<Self, Fault> {
        close.required()?;
        match in_jvm(create)? {
            0 => refuse!("`{creator}` returned the handle 0 without throwing an exception"),
            raw => Ok(Self {
                library,
                raw,
                close: Some(close),
            }),
        }
    }

    /// The state for the tasks, from one of the optional `serialize` methods of this kind of handle.
    fn state(&mut self, serialize: OnHandle<jobject>) -> Result<Vec<u8>, Fault> {
        if !serialize.exists() {
            return Ok(Vec::new());
        }
        in_jvm(|env| {
            // SAFETY: the interface contract, with a live handle: the result is a local `byte[]` or null.
            let state = unsafe {
                let state = call!(env, serialize, self.raw)?;
                JByteArray::from_raw(env, state)
            };
            values::take_bytes(env, state)
        })
    }

    fn close(&mut self) -> Result<(), Fault> {
        let Some(close) = self.close.take() else {
            return Ok(());
        };
        // SAFETY: the handle is live, and `take` has made this its only close.
        in_jvm(|env| unsafe { call!(env, close, self.raw) })
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Err(fault) = self.close() {
            log::warn!("A native data source failed to close a handle: {fault}");
        }
    }
}
