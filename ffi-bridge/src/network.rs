//! The registry's transfers between nodes, done by Java's `Transfers`.

use std::io;
use std::path::Path;

use ferrule_loader::in_jvm;
use ferrule_registry::Network;
use jni::objects::{JByteArray, JClass};
use jni::refs::Global;
use jni::{Env, jni_sig, jni_str};

use crate::error::Result;

pub struct SparkNetwork(Global<JClass<'static>>);

impl SparkNetwork {
    pub fn new(env: &mut Env<'_>) -> Result<Self> {
        let class = env.find_class(jni_str!("dev/ferrule/spark/compat/Transfers"))?;
        Ok(Self(env.new_global_ref(class)?))
    }
}

fn in_java<T>(call: impl FnOnce(&mut Env<'_>) -> jni::errors::Result<T>) -> io::Result<T> {
    in_jvm(|env| Ok(call(env)?)).map_err(io::Error::other)
}

impl Network for SparkNetwork {
    fn serve(&self, folder: &Path) -> io::Result<String> {
        let url = in_java(|env| {
            let folder = env.byte_array_from_slice(folder.as_os_str().as_encoded_bytes())?;
            let url = env.call_static_method(
                &self.0,
                jni_str!("serve"),
                jni_sig!("([B)[B"),
                &[(&folder).into()],
            )?;
            let url = env.cast_local::<JByteArray>(url.l()?)?;
            env.convert_byte_array(url)
        })?;
        String::from_utf8(url).map_err(io::Error::other)
    }

    fn fetch(&self, url: &str, file: &Path) -> io::Result<()> {
        in_java(|env| {
            let url = env.byte_array_from_slice(url.as_bytes())?;
            let file = env.byte_array_from_slice(file.as_os_str().as_encoded_bytes())?;
            env.call_static_method(
                &self.0,
                jni_str!("fetch"),
                jni_sig!("([B[B)V"),
                &[(&url).into(), (&file).into()],
            )?
            .v()
        })
    }
}
