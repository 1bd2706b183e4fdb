//! The native methods of `Bridge`, which documents each. They unwrap arguments, call the registry
//! or the loader, and wrap the result.

mod accounting;
mod arrow;
mod lookup;
mod micro_batch;
mod process;
mod read;
mod write;

/// Exports a native method of `Bridge` whose body runs under the guard.
macro_rules! entry {
    ($(fn $name:ident($env:ident $(, $argument:ident: $type:ty)* $(,)?) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(export_name = concat!("Java_dev_ferrule_spark_bridge_Bridge_", stringify!($name)))]
        #[allow(non_snake_case, reason = "the name is Java's")]
        extern "system" fn $name<'local>(
            env: jni::EnvUnowned<'local>,
            _bridge: jni::objects::JObject<'local>
            $(, $argument: $type)*
        ) $(-> $result)? {
            crate::guard::guard(env, |$env| $body)
        }
    )*};
}
use entry;
