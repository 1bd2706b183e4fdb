//! Calls into the JVM from whichever thread is running.

use jni::{Env, JavaVM};

use crate::Fault;

/// Runs `call` in its own frame of local references, and turns an exception that it leaves pending
/// into a fault. A thread that was not attached is detached again, so that it cannot keep the JVM
/// from exiting.
pub fn in_jvm<T>(call: impl FnOnce(&mut Env<'_>) -> Result<T, Fault>) -> Result<T, Fault> {
    JavaVM::singleton()?.attach_current_thread_for_scope(|env| {
        let outcome = call(env);
        take_exception(env).and(outcome)
    })
}

/// Not `Env::exception_catch`, which holds a local reference for each frame of the stack trace.
pub(crate) fn take_exception(env: &mut Env<'_>) -> Result<(), Fault> {
    let Some(exception) = env.exception_occurred() else {
        return Ok(());
    };
    env.exception_clear();
    let mut message = exception.get_message(env)?;
    if message.is_null() || message.try_to_string(env)?.is_empty() {
        message = env.get_object_class(&exception)?.get_name(env)?;
    }
    let mut fault = Fault::new(message.try_to_string(env)?);
    fault.cause = Some(env.new_global_ref(exception)?);
    Err(fault)
}
