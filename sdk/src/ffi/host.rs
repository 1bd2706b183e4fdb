//! Counters, reservations and input files, which only Ferrule offers.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::ptr;
use std::sync::OnceLock;

use ferrule_abi::{FerruleDeclareCounter, FerruleHost};

use super::Task;
use super::arguments::{padded, text};
use super::call::status;
use super::guard::c_string;
use crate::export::{Export, Library};

static HOST: OnceLock<FerruleHost> = OnceLock::new();

pub(super) unsafe fn remember(host: *const FerruleHost) {
    // SAFETY: the pointer is the host's, and the struct holds only its size and optional functions.
    HOST.get_or_init(|| unsafe { padded(host) });
}

pub(super) unsafe extern "C" fn counters<L: Library>(
    name: *const c_char,
    declare: FerruleDeclareCounter,
    context: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the name lives for the call.
        let name = unsafe { text(name) }?;
        for it in Export::find(L::EXPORTS, name)?.counters {
            // SAFETY: the function and its context are arguments of this call.
            unsafe { declare(context, it.name.as_ptr(), it.unit, it.is_of_writes) };
        }
        Ok(())
    })
}

pub(crate) fn count_in_plan(name: &CStr, amount: u64) {
    if let Some(count) = HOST.get().and_then(|host| host.count) {
        // SAFETY: the host takes a NULL task at any time.
        unsafe { count(ptr::null(), name.as_ptr(), signed(amount)) }
    }
}

impl Task {
    /// Says that the next batch and those after it come from these bytes of the file at `uri`.
    /// Spark's `input_file_name`, `input_file_block_start` and `input_file_block_length` give them.
    pub fn set_input_file(&self, uri: &str, bytes: Range<u64>) {
        if let Some(set) = HOST.get().and_then(|host| host.set_input_file) {
            let (uri, start) = (c_string(uri), signed(bytes.start));
            let length = signed(bytes.end.saturating_sub(bytes.start));
            // SAFETY: the context and the text are live during the call.
            self.with_context(|task| unsafe { set(task, uri.as_ptr(), start, length) });
        }
    }

    pub(crate) fn count(&self, name: &CStr, amount: u64) {
        if let Some(count) = HOST.get().and_then(|host| host.count) {
            // SAFETY: the context is live during the call.
            self.with_context(|task| unsafe { count(task, name.as_ptr(), signed(amount)) });
        }
    }

    /// Without a host that counts, everything is granted.
    pub(crate) fn reserve(&self, bytes: usize, is_optional: bool) -> bool {
        let granted = HOST.get().and_then(|host| host.reserve).and_then(|ask| {
            // SAFETY: the context is live during the call.
            self.with_context(|task| unsafe { ask(task, signed(bytes), is_optional) })
        });
        granted.unwrap_or(true)
    }

    /// After the lease, the host takes everything back by itself.
    pub(crate) fn release(&self, bytes: usize) {
        if let Some(release) = HOST.get().and_then(|host| host.release) {
            // SAFETY: the context is live during the call.
            self.with_context(|task| unsafe { release(task, signed(bytes)) });
        }
    }
}

fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
