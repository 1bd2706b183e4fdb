//! Counters and reservations in the second table. A library may call the host's from any thread.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ferrule_abi as abi;

use super::CLibrary;
use super::argument::c_string;
use crate::accounting::{Account, Counter, count_in_plan};
use crate::raw::copy_message;
use crate::{Fault, Metric, Side, Task, Unit};

impl CLibrary {
    pub(super) fn ask_for_counters(&self, name: &str) -> Result<Vec<Counter>, Fault> {
        let mut declared = Declared::new();
        if let Some(ask) = self.extension.counters {
            let name = c_string(name)?;
            // SAFETY: the interface contract. `declare` expects this context.
            let status = unsafe { ask(name.as_ptr(), declare, (&raw mut declared).cast()) };
            self.check("counters", status)?;
        }
        declared.into_iter().collect()
    }
}

type Declared = Vec<Result<Counter, Fault>>;

unsafe extern "C" fn declare(context: *mut c_void, name: *const c_char, unit: i32, writes: bool) {
    // SAFETY: the interface contract: the context of the running call, and a C string.
    let (declared, name) = unsafe { (&mut *context.cast::<Declared>(), copy_message(name)) };
    let unit = match unit {
        abi::FERRULE_UNIT_BYTES => Unit::Bytes,
        abi::FERRULE_UNIT_NANOSECONDS => Unit::Nanoseconds,
        // Also a unit that a newer host knows.
        _ => Unit::Count,
    };
    declared.push(match name.filter(|name| !name.is_empty()) {
        Some(name) => Ok(Counter {
            metric: Metric { name, unit },
            side: if writes { Side::Write } else { Side::Read },
        }),
        None => Err(Fault::new("it declares a counter without a name")),
    });
}

/// # Safety
///
/// `task` is NULL or comes from [`Task::as_context`], and its task lives for `'a`.
unsafe fn account<'a>(task: *const abi::SparkDsTaskContext) -> Option<&'a Account> {
    // SAFETY: the caller's promise.
    unsafe { task.cast::<Task>().as_ref() }.map(|task| &*task.account)
}

pub(super) unsafe extern "C" fn count(
    task: *const abi::SparkDsTaskContext,
    name: *const c_char,
    amount: i64,
) {
    let (false, Ok(amount)) = (name.is_null(), u64::try_from(amount)) else {
        return;
    };
    // SAFETY: the interface contract: a live task or NULL, and a C string.
    let (account, name) = unsafe { (account(task), CStr::from_ptr(name).to_bytes()) };
    match account {
        Some(account) => account.meters.count(name, amount),
        None => count_in_plan(name, amount),
    }
}

pub(super) unsafe extern "C" fn reserve(
    task: *const abi::SparkDsTaskContext,
    bytes: i64,
    optional: bool,
) -> bool {
    // SAFETY: the interface contract: a live task.
    let request = unsafe { account(task) }.zip(u64::try_from(bytes).ok());
    let grant = || request.is_some_and(|(account, bytes)| account.reserve(bytes, optional));
    catch_unwind(AssertUnwindSafe(grant)).unwrap_or(false)
}

pub(super) unsafe extern "C" fn release(task: *const abi::SparkDsTaskContext, bytes: i64) {
    // SAFETY: the interface contract: a live task.
    if let Some((account, bytes)) = unsafe { account(task) }.zip(u64::try_from(bytes).ok()) {
        _ = catch_unwind(AssertUnwindSafe(|| account.release(bytes)));
    }
}
