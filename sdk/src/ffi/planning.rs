//! The second table's part in planning a scan.

use std::ffi::{c_char, c_int, c_void};

use ferrule_abi::*;

use super::arguments::{self, sized, text};
use super::call::{handle, send, status};
use super::{read, stream_read};
use crate::erased::EncodedPlan;
use crate::export::{Export, Library};
use crate::{Context, Result};

const NOT_PLANNED: &str = "the host asked about partitions that it has not planned";

pub(super) unsafe extern "C" fn scan_features<L: Library>(
    name: *const c_char,
    out: *mut u64,
) -> c_int {
    status(|| {
        // SAFETY: the name lives for the call.
        let export = Export::find(L::EXPORTS, unsafe { text(name) }?)?;
        let bit = |has: bool, bit| if has { bit } else { 0 };
        let prunes_fields = export.batch_read.is_some_and(|it| it.prunes_fields);
        let bits = bit(export.advise.is_some(), FERRULE_SCAN_ADVISES)
            | bit(prunes_fields, FERRULE_SCAN_PRUNES_FIELDS);
        // SAFETY: the output is writable.
        unsafe { out.write(bits) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn prune_fields(
    reader: *mut c_void,
    schema: *mut ArrowSchema,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the schema lives for the call.
        unsafe { handle::<read::Reader>(reader).scan.schema = arguments::schema(schema)? };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn advise(
    reader: *mut c_void,
    estimate: *mut FerruleEstimate,
    add_filter_column: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the estimate is writable once it is known to be whole.
        let (reader, estimate) = unsafe {
            sized(estimate)?;
            (handle::<read::Reader>(reader), &mut *estimate)
        };
        let (_, advice) = reader.plan.latest().context(NOT_PLANNED)?;
        let number = |it: Option<u64>| it.map_or(-1, |it| it.try_into().unwrap_or(i64::MAX));
        estimate.rows = number(advice.rows);
        estimate.rows_are_upper_bound = advice.rows_are_upper_bound.into();
        estimate.bytes = number(advice.bytes);
        estimate.bytes_of_all_columns = number(advice.bytes_of_all_columns);
        for name in &advice.filter_columns {
            // SAFETY: the sink is this call's.
            unsafe { send(add_filter_column, context, name.as_bytes()) };
        }
        Ok(())
    })
}

pub(super) unsafe extern "C" fn partition_hosts(
    reader: *mut c_void,
    index: i64,
    add_host: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    // SAFETY: the handle is open, and the sink is this call's.
    status(|| unsafe {
        let plan = handle::<read::Reader>(reader).plan.latest();
        send_hosts(plan.map(|(plan, _)| plan), index, add_host, context)
    })
}

pub(super) unsafe extern "C" fn stream_partition_hosts(
    reader: *mut c_void,
    index: i64,
    add_host: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    // SAFETY: the handle is open, and the sink is this call's.
    status(|| unsafe {
        let plan = handle::<stream_read::Reader>(reader).plan.latest();
        send_hosts(plan, index, add_host, context)
    })
}

/// As [`send`].
unsafe fn send_hosts(
    plan: Option<&EncodedPlan>,
    index: i64,
    add_host: SparkDsSink,
    context: *mut c_void,
) -> Result<()> {
    let hosts = plan
        .context(NOT_PLANNED)?
        .hosts
        .get(usize::try_from(index)?);
    for host in hosts.into_iter().flatten() {
        // SAFETY: the caller's promise is passed on.
        unsafe { send(add_host, context, host.as_bytes()) };
    }
    Ok(())
}
