//! The one place where an error or a panic becomes a Java exception.

use std::any::Any;

use jni::errors::ErrorPolicy;
use jni::objects::{JObject, JThrowable};
use jni::{Env, EnvUnowned, jni_sig, jni_str};

use crate::error::{Error, Result};
use crate::marshal;

/// Runs the body of an entry point. After a failure, Java ignores the default value returned.
pub fn guard<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    env.with_env(body).resolve::<Throw>()
}

struct Throw;

impl<T: Default> ErrorPolicy<T, Error> for Throw {
    type Captures<'env: 'method, 'method> = ();

    fn on_error<'env: 'method, 'method>(
        env: &mut Env<'env>,
        _: &mut (),
        error: Error,
    ) -> jni::errors::Result<T> {
        // An exception that is already pending, such as `OutOfMemoryError`, says more than we can.
        // And `throw` reports even its success as an error: whatever it left pending is Java's.
        if !env.exception_check() {
            let _ = throw(env, &error);
        }
        Ok(T::default())
    }

    fn on_panic<'env: 'method, 'method>(
        env: &mut Env<'env>,
        _: &mut (),
        payload: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Self::on_error(
            env,
            &mut (),
            Error::Internal(format!("panic: {}", message.unwrap_or("no message"))),
        )
    }
}

fn throw(env: &mut Env<'_>, error: &Error) -> Result<()> {
    let condition = error.condition()?;
    let state = condition.sql_state();
    let message = format!("[{}] {error} SQLSTATE: {state}", condition.name);
    let parameters = condition
        .parameters
        .iter()
        .flat_map(|(key, value)| [key.as_str(), value]);
    let fields: Vec<&str> = [&message, &condition.name, state]
        .into_iter()
        .chain(parameters)
        .collect();
    let fields = marshal::to_arrays(env, &fields)?;
    let no_cause = JObject::null();
    let cause: &JObject<'_> = match error {
        Error::Loader(error) => error.java_cause().map_or(&no_cause, |cause| cause.as_obj()),
        _ => &no_cause,
    };
    let exception = env.new_object(
        jni_str!("dev/ferrule/spark/bridge/FerruleException"),
        jni_sig!("([[BLjava/lang/Throwable;)V"),
        &[(&fields).into(), cause.into()],
    )?;
    let exception = env.cast_local::<JThrowable>(exception)?;
    Ok(env.throw(exception)?)
}
