//! The one place where errors and panics become messages.

use std::any::Any;
use std::ffi::CString;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result};

/// Runs code that the host called. After a failure, what it was working on is only aborted or dropped.
pub(crate) fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    // An error's `Display` and `Drop` are the author's code too.
    catch_unwind(AssertUnwindSafe(|| work().map_err(describe_error)))
        .unwrap_or_else(|payload| Err(describe_panic(payload)))
}

/// Drops `value` for a callback that has no way to fail.
pub(crate) fn drop_guarded<T>(value: T) {
    let dropped = guard(|| {
        drop(value);
        Ok(())
    });
    if let Err(message) = dropped {
        log::error!("while freeing a value, {message}");
    }
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

fn describe_error(error: Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        // Many errors, Arrow's among them, both print their cause and return it.
        if !message.ends_with(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

fn describe_panic(payload: Box<dyn Any + Send>) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    match text.or_else(|| payload.downcast_ref::<&str>().copied()) {
        Some(text) => format!("the data source panicked: {text}"),
        None => {
            // Dropping a value of unknown type could panic again.
            mem::forget(payload);
            "the data source panicked".to_owned()
        }
    }
}
