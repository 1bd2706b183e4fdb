//! The host's callbacks. A library may call them from any thread.

use std::ffi::{CString, c_char};
use std::panic::catch_unwind;

use ferrule_abi as abi;
use log::Level;

use super::argument::argument;
use crate::SparkVersion;
use crate::raw::copy_message;
use crate::task::Task;

const LOG_TARGET: &str = "library";

/// A host for one library, which may keep it until exit.
pub(super) fn leak(spark: &SparkVersion) -> *const abi::SparkDsHost {
    let version = CString::new(spark.to_string()).unwrap_or_default();
    Box::into_raw(argument!(abi::SparkDsHost {
        abi_version: abi::SPARK_DS_ABI_VERSION,
        spark_version: version.into_raw(),
        log: Some(log),
        is_log_enabled: Some(is_log_enabled),
    }))
}

fn level(level: i32) -> Level {
    match level {
        abi::SPARK_DS_LOG_ERROR => Level::Error,
        abi::SPARK_DS_LOG_WARN => Level::Warn,
        abi::SPARK_DS_LOG_DEBUG => Level::Debug,
        abi::SPARK_DS_LOG_TRACE => Level::Trace,
        _ => Level::Info,
    }
}

unsafe extern "C" fn log(severity: i32, message: *const c_char) {
    // SAFETY: the interface contract: a C string that lives for the call.
    if let Some(message) = unsafe { copy_message(message) } {
        // A logger that panics has nowhere to report it.
        let _ = catch_unwind(|| log::log!(target: LOG_TARGET, level(severity), "{message}"));
    }
}

extern "C" fn is_log_enabled(severity: i32) -> bool {
    catch_unwind(|| log::log_enabled!(target: LOG_TARGET, level(severity))).unwrap_or(false)
}

/// # Safety
///
/// `context` comes from [`Task::as_context`], and its task is alive.
pub(crate) unsafe extern "C" fn is_interrupted(context: *const abi::SparkDsTaskContext) -> bool {
    // SAFETY: the caller's promise, which the interface contract makes for a library.
    unsafe { context.cast::<Task>().as_ref() }.is_some_and(Task::poll)
}

pub(super) unsafe extern "C" fn set_input_file(
    context: *const abi::SparkDsTaskContext,
    uri: *const c_char,
    start: i64,
    length: i64,
) {
    // SAFETY: the interface contract: a live task, and NULL or a C string.
    if let (Some(task), uri) = unsafe { (context.cast::<Task>().as_ref(), copy_message(uri)) } {
        task.input_file.set(uri.unwrap_or_default(), start, length);
    }
}
