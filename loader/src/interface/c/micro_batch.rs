//! Streaming reads through the C interface.

use std::ptr;

use ferrule_abi as abi;

use super::argument::{argument, c_string};
use super::sink::{self, Sinks};
use super::{Handle, call, planning};
use crate::fault::{Fault, refuse};
use crate::interface::{Partitions, StreamReaderHandle};

pub(super) struct CStreamReader {
    pub handle: Handle,
    pub has_limits: bool,
}

fn read_limit(max_rows: Option<i64>) -> Box<abi::SparkDsReadLimit> {
    argument!(abi::SparkDsReadLimit {
        kind: max_rows.map_or(abi::SPARK_DS_READ_ALL_AVAILABLE, |_| {
            abi::SPARK_DS_READ_MAX_ROWS
        }),
        max_rows: max_rows.unwrap_or(0),
    })
}

impl StreamReaderHandle for CStreamReader {
    fn default_read_limit(&mut self) -> Result<Option<i64>, Fault> {
        let (library, reader) = (self.handle.library, self.handle.raw());
        let mut limit = read_limit(None);
        if self.has_limits {
            // SAFETY: the interface contract, with a live reader and a preset output.
            unsafe { call!(library, default_read_limit(reader, &mut *limit)) }?;
        }
        match (limit.kind, limit.max_rows) {
            (abi::SPARK_DS_READ_ALL_AVAILABLE, _) => Ok(None),
            (abi::SPARK_DS_READ_MAX_ROWS, rows @ 1..) => Ok(Some(rows)),
            (abi::SPARK_DS_READ_MAX_ROWS, rows) => {
                refuse!("`default_read_limit` set `max_rows` to {rows}, but it must be at least 1")
            }
            (kind, _) => refuse!("`default_read_limit` gave the unknown limit kind {kind}"),
        }
    }

    fn initial_offset(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let (library, reader) = (self.handle.library, self.handle.raw());
        let info = argument!(abi::SparkDsInitialOffsetInfo {});
        let mut sinks = Sinks::default();
        // SAFETY: the interface contract, with a live reader. The sink expects this context.
        unsafe {
            call!(
                library,
                initial_offset(reader, &*info, sink::set_value, sinks.as_context())
            )
        }?;
        sinks.value("set_offset")
    }

    fn latest_offset(
        &mut self,
        start: &str,
        max_rows: Option<i64>,
        run_end: Option<&str>,
    ) -> Result<Option<Vec<u8>>, Fault> {
        let (library, reader) = (self.handle.library, self.handle.raw());
        let (start, run_end) = (c_string(start)?, run_end.map(c_string).transpose()?);
        let limit = read_limit(max_rows);
        let info = argument!(abi::SparkDsLatestOffsetInfo {
            start: start.as_ptr(),
            limit: &*limit,
            run_end: run_end.as_ref().map_or(ptr::null(), |end| end.as_ptr()),
        });
        let mut sinks = Sinks::default();
        // SAFETY: the interface contract, with a live reader. The sink expects this context.
        unsafe {
            call!(
                library,
                latest_offset(reader, &*info, sink::set_value, sinks.as_context())
            )
        }?;
        sinks.value("set_offset")
    }

    fn partitions(&mut self, start: &str, end: &str) -> Result<Partitions, Fault> {
        let (library, reader) = (self.handle.library, self.handle.raw());
        let (start, end) = (c_string(start)?, c_string(end)?);
        let info = argument!(abi::SparkDsStreamPartitionsInfo {
            start: start.as_ptr(),
            end: end.as_ptr()
        });
        let mut sinks = Sinks::default();
        let (add, set, context) = (sink::add_item, sink::set_value, sinks.as_context());
        // SAFETY: the interface contract, with a live reader. Both sinks expect this context.
        unsafe {
            call!(
                library,
                stream_partitions(reader, &*info, add, set, context)
            )
        }?;
        let (ask, plan) = (
            library.extension.stream_partition_hosts,
            sinks.into_partitions()?,
        );
        planning::locate(&self.handle, "stream_partition_hosts", ask, plan)
    }

    fn commit_offset(&mut self, end: &str) -> Result<(), Fault> {
        let library = self.handle.library;
        if library.table.commit_offset.is_none() {
            return Ok(());
        }
        let end = c_string(end)?;
        let info = argument!(abi::SparkDsCommitOffsetInfo { end: end.as_ptr() });
        // SAFETY: the interface contract, with a live reader; the offset outlives the call.
        unsafe { call!(library, commit_offset(self.handle.raw(), &*info)) }
    }
}
