//! What only the running Spark can answer.

use ferrule_loader::{InputFile, Secrets, Task, TaskInfo, in_jvm};
use jni::objects::JObject;
use jni::{Env, jni_sig, jni_str};

use crate::error::Result;
use crate::host::Host;

/// The task of a `TaskContext`, for one partition. It counts in the meters with this handle.
pub fn task(
    env: &mut Env<'_>,
    context: &JObject<'_>,
    partition_id: i32,
    meters: i64,
) -> Result<Task> {
    let mut number = |getter| env.call_method(context, getter, jni_sig!("()I"), &[])?.i();
    let info = TaskInfo {
        stage_id: number(jni_str!("stageId"))?,
        stage_attempt_number: number(jni_str!("stageAttemptNumber"))?,
        attempt_number: number(jni_str!("attemptNumber"))?,
        task_attempt_id: env
            .call_method(context, jni_str!("taskAttemptId"), jni_sig!("()J"), &[])?
            .j()?,
        partition_id,
    };
    // A strong reference could keep alive the objects whose collection frees this task.
    let context = env.new_weak_ref(context)?;
    let is_killed = move || {
        let asked = in_jvm(|env| match context.upgrade_local(env)? {
            Some(context) => Ok(env
                .call_method(context, jni_str!("isInterrupted"), jni_sig!("()Z"), &[])?
                .z()?),
            None => Ok(true),
        });
        asked.unwrap_or(false)
    };
    Ok(Task::new(info, is_killed).with_meters(Host::get()?.handles.get(meters)?))
}

/// For the rows that this thread hands to Spark from now on.
pub fn set_input_file(env: &mut Env<'_>, file: &InputFile) -> Result<()> {
    let uri = env.byte_array_from_slice(file.uri.as_bytes())?;
    env.call_static_method(
        jni_str!("dev/ferrule/spark/compat/InputFiles"),
        jni_str!("set"),
        jni_sig!("([BJJ)V"),
        &[(&uri).into(), file.start.into(), file.length.into()],
    )?;
    Ok(())
}

/// By the redaction settings of the active session, whose patterns only Java can match.
pub fn secrets<'a>(
    env: &mut Env<'_>,
    pairs: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<Secrets> {
    let class = env.find_class(jni_str!("dev/ferrule/spark/compat/QuerySettings"))?;
    Secrets::of(pairs, |key, value| {
        env.with_local_frame(2, |env| {
            let (key, value) = (env.new_string(key)?, env.new_string(value)?);
            let signature = jni_sig!("(Ljava/lang/String;Ljava/lang/String;)Z");
            Ok(env
                .call_static_method(
                    &class,
                    jni_str!("isRedacted"),
                    signature,
                    &[(&key).into(), (&value).into()],
                )?
                .z()?)
        })
    })
}
