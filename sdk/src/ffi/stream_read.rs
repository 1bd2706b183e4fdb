//! The driver's functions of a streaming read.

use std::ffi::{c_int, c_void};
use std::num::NonZeroU64;

use ferrule_abi::*;

use super::arguments::{self, optional_text, sized, text};
use super::call::{handle, into_handle, send, send_plan, status};
use super::source::Source;
use crate::erased::{AnyStreamReader, EncodedPlan};
use crate::export::Export;
use crate::once::Once;
use crate::{Operation, ReadLimit, Result, StreamScan, bail};

/// What a stream reader handle points at.
pub(super) struct Reader {
    export: &'static Export,
    reader: Box<dyn AnyStreamReader>,
    initial_offset: Once<String>,
    /// By its start and end.
    pub(super) plan: Once<EncodedPlan, [String; 2]>,
    commit: Once<(), String>,
}

pub(super) unsafe extern "C" fn create_stream_reader(
    source: *mut c_void,
    schema: *mut ArrowSchema,
    info: *const SparkDsStreamReaderInfo,
    out: *mut *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the arguments live for the call.
        let (source, scan) = unsafe {
            let checkpoint = text(sized(info)?.checkpoint_location)?;
            let scan = StreamScan::new(arguments::schema(schema)?, checkpoint);
            (handle::<Source>(source), scan)
        };
        let start = source.export.stream_reading()?.reader;
        source.permit(Operation::StreamRead)?;
        let reader = Reader {
            export: source.export,
            reader: start(&*source.instance, &scan)?,
            initial_offset: Once::default(),
            plan: Once::default(),
            commit: Once::default(),
        };
        // SAFETY: the output is writable.
        unsafe { out.write(into_handle(reader)) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn default_read_limit(
    reader: *mut c_void,
    limit: *mut SparkDsReadLimit,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the limit is writable once it is known to be whole.
        let (Reader { reader, .. }, limit) = unsafe {
            sized(limit)?;
            (handle(reader), &mut *limit)
        };
        if let Some(max_rows) = reader.max_rows() {
            limit.kind = SPARK_DS_READ_MAX_ROWS;
            limit.max_rows = max_rows.get().try_into().unwrap_or(i64::MAX);
        }
        Ok(())
    })
}

pub(super) unsafe extern "C" fn initial_offset(
    reader: *mut c_void,
    info: *const SparkDsInitialOffsetInfo,
    set_offset: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the argument lives for the call.
        let (this, _) = unsafe { (handle::<Reader>(reader), sized(info)?) };
        let offset = this
            .initial_offset
            .run((), || this.reader.initial_offset())?;
        // SAFETY: the sink is this call's.
        unsafe { send(set_offset, context, offset.as_bytes()) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn latest_offset(
    reader: *mut c_void,
    info: *const SparkDsLatestOffsetInfo,
    set_offset: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the arguments live for the call.
        let (Reader { reader, .. }, start, limit) = unsafe {
            let info = sized(info)?;
            let limit = ReadLimit {
                max_rows: max_rows(sized(info.limit)?)?,
                run_end: optional_text(info.run_end)?,
            };
            (handle(reader), text(info.start)?, limit)
        };
        let offset = reader.latest_offset(start, limit)?;
        // SAFETY: the sink is this call's.
        unsafe { send(set_offset, context, offset.as_bytes()) };
        Ok(())
    })
}

fn max_rows(limit: &SparkDsReadLimit) -> Result<Option<NonZeroU64>> {
    match (limit.kind, limit.max_rows) {
        (SPARK_DS_READ_ALL_AVAILABLE, _) => Ok(None),
        (SPARK_DS_READ_MAX_ROWS, rows @ 1..) => Ok(NonZeroU64::new(rows.cast_unsigned())),
        _ => bail!("the host passed an invalid {limit:?}"),
    }
}

pub(super) unsafe extern "C" fn stream_partitions(
    reader: *mut c_void,
    info: *const SparkDsStreamPartitionsInfo,
    add_partition: SparkDsSink,
    set_state: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the arguments live for the call.
        let (this, start, end) = unsafe {
            let info = sized(info)?;
            (handle::<Reader>(reader), text(info.start)?, text(info.end)?)
        };
        let make_plan = || this.reader.plan(start, end, this.export.state_prefix()?);
        let plan = this.plan.run([start, end].map(String::from), make_plan)?;
        // SAFETY: the sinks are this call's.
        unsafe { send_plan(add_partition, set_state, context, plan) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn commit_offset(
    reader: *mut c_void,
    info: *const SparkDsCommitOffsetInfo,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the argument lives for the call.
        let (this, end) = unsafe { (handle::<Reader>(reader), text(sized(info)?.end)?) };
        let commit = || this.reader.commit_offset(end);
        this.commit.run(end.to_owned(), commit).copied()
    })
}
