//! Spark's off-heap memory, through a task's `OffHeapPool`.

use ferrule_loader::{MemoryPool, in_jvm};
use jni::objects::JObject;
use jni::refs::Weak;
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use crate::error::Result;

/// Weak, because a batch may outlive its task, and must not keep that task's objects.
pub struct SparkPool(Weak<JObject<'static>>);

impl SparkPool {
    pub fn new(env: &mut Env<'_>, pool: &JObject<'_>) -> Result<Self> {
        Ok(Self(env.new_weak_ref(pool)?))
    }

    /// Returns the bytes that changed hands.
    fn call(&self, method: &JNIStr, bytes: u64) -> u64 {
        let arguments = [(bytes as i64).into()];
        let moved = in_jvm(|env| match self.0.upgrade_local(env)? {
            Some(pool) => Ok(env
                .call_method(pool, method, jni_sig!("(J)J"), &arguments)?
                .j()?),
            None => Ok(0),
        });
        let moved = moved.inspect_err(|fault| log::warn!("Spark's memory manager failed: {fault}"));
        moved.unwrap_or(0) as u64
    }
}

impl MemoryPool for SparkPool {
    fn acquire(&self, bytes: u64) -> u64 {
        self.call(jni_str!("acquire"), bytes)
    }

    fn release(&self, bytes: u64) {
        self.call(jni_str!("release"), bytes);
    }
}
