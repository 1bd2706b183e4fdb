//! Sends the `log` facade to Spark's log.

use ferrule_loader::{hide_from_log, in_jvm};
use jni::objects::JClass;
use jni::refs::Global;
use jni::{Env, jni_sig, jni_str};
use log::{LevelFilter, Log, Metadata, Record};

use crate::error::Result;

/// Calls `NativeLog`, which decides by Spark's current levels.
struct SparkLog {
    /// Found at the start, because a native thread sees only the system class loader.
    class: Global<JClass<'static>>,
}

pub fn install(env: &mut Env<'_>) -> Result<()> {
    let class = env.find_class(jni_str!("dev/ferrule/spark/bridge/NativeLog"))?;
    let logger = SparkLog {
        class: env.new_global_ref(class)?,
    };
    if log::set_logger(Box::leak(Box::new(logger))).is_ok() {
        log::set_max_level(LevelFilter::Trace);
    }
    Ok(())
}

/// A failure to log has nowhere to go.
fn attached<T>(call: impl FnOnce(&mut Env<'_>) -> jni::errors::Result<T>) -> Option<T> {
    in_jvm(|env| Ok(call(env)?)).ok()
}

impl Log for SparkLog {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        // The `jni` crate logs its own calls, which would include these.
        if metadata.target().starts_with("jni") {
            return false;
        }
        let level = metadata.level() as i32;
        attached(|env| {
            env.call_static_method(
                &self.class,
                jni_str!("isEnabled"),
                jni_sig!("(I)Z"),
                &[level.into()],
            )?
            .z()
        })
        .unwrap_or(false)
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            attached(|env| {
                let message = env
                    .byte_array_from_slice(hide_from_log(&record.args().to_string()).as_bytes())?;
                let arguments = [(record.level() as i32).into(), (&message).into()];
                env.call_static_method(
                    &self.class,
                    jni_str!("log"),
                    jni_sig!("(I[B)V"),
                    &arguments,
                )?
                .v()
            });
        }
    }

    fn flush(&self) {}
}
