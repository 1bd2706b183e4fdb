//! Batch scans through the C interface, and the partitions of any scan.

use std::ptr;
use std::sync::Arc;

use ferrule_abi as abi;

use super::argument::{CStrings, argument};
use super::sink::{self, Sinks};
use super::{CLibrary, Handle, call, planning};
use crate::advice::GivenAdvice;
use crate::interface::{Partitions, ReaderHandle};
use crate::predicate::{Filters, Pushed};
use crate::raw::{Callbacks, OwnedSchema, OwnedStream};
use crate::task::Task;
use crate::{Fault, ReadSpec, ScanRequest};

pub(super) struct CReader(pub Handle);

impl ReaderHandle for CReader {
    fn push_filters(&mut self, filters: &Filters<'_>, scan: &ScanRequest) -> Result<Pushed, Fault> {
        let library = self.0.library;
        let domains =
            (scan.push_domains && library.table.push_domains.is_some()).then(|| filters.domains());
        let Some(domains) = domains.filter(|domains| !domains.is_empty()) else {
            return Ok(Pushed::default());
        };
        let exported = domains
            .iter()
            .map(|(_, domain)| domain.export_ranges(&scan.zone));
        let mut ranges = exported.collect::<Result<Vec<_>, Fault>>()?;
        let mut arguments = Vec::new();
        for ((path, domain), ranges) in domains.iter().zip(&mut ranges) {
            let (ranges, ranges_schema) = match ranges {
                Some((array, schema)) => (array.as_mut_ptr(), schema.as_mut_ptr()),
                None => (ptr::null_mut(), ptr::null_mut()),
            };
            arguments.push(argument!(abi::SparkDsDomain {
                path: path.as_ptr(),
                path_length: path.len() as i64,
                null_allowed: domain.null_allowed,
                nan_allowed: domain.nan_allowed,
                ranges: ranges,
                ranges_schema: ranges_schema,
            }));
        }
        let list = Vec::from_iter(arguments.iter().map(|domain| ptr::from_ref(&**domain)));
        // A `bool` from C may be any byte.
        let mut used = vec![0_u8; list.len()];
        let (count, flags) = (list.len() as i64, used.as_mut_ptr().cast());
        // SAFETY: the interface contract, with a live reader. The ranges notice if they are moved.
        unsafe {
            call!(
                library,
                push_domains(self.0.raw(), list.as_ptr(), count, flags)
            )
        }?;
        Ok(domains.pushed(used.iter().map(|&flag| flag != 0)))
    }

    fn push_limit(&mut self, limit: i32) -> Result<bool, Fault> {
        let (library, mut applied) = (self.0.library, 0_u8);
        if library.table.push_limit.is_some() {
            // SAFETY: the interface contract, with a live reader and one byte for the answer.
            unsafe {
                call!(
                    library,
                    push_limit(self.0.raw(), limit, (&raw mut applied).cast())
                )
            }?;
        }
        Ok(applied != 0)
    }

    fn prune_columns(&mut self, columns: &[String]) -> Result<bool, Fault> {
        let library = self.0.library;
        if library.table.prune_columns.is_some() {
            let names = CStrings::new(columns.iter().map(String::as_str))?;
            let (names, count) = (names.pointers.as_ptr(), columns.len() as i64);
            // SAFETY: the interface contract, with a live reader; the names outlive the call.
            unsafe { call!(library, prune_columns(self.0.raw(), names, count)) }?;
        }
        // `read` is given the pruned schema, and must keep to it in any case.
        Ok(true)
    }

    fn prune_fields(&mut self, schema: OwnedSchema) -> Result<(), Fault> {
        planning::prune_fields(&self.0, schema)
    }

    fn partitions(&mut self) -> Result<Partitions, Fault> {
        let info = argument!(abi::SparkDsPartitionsInfo {});
        let mut sinks = Sinks::default();
        let (add, set, context) = (sink::add_item, sink::set_value, sinks.as_context());
        // SAFETY: the interface contract, with a live reader. Both sinks expect this context.
        unsafe {
            call!(
                self.0.library,
                partitions(self.0.raw(), &*info, add, set, context)
            )
        }?;
        let ask = self.0.library.extension.partition_hosts;
        planning::locate(&self.0, "partition_hosts", ask, sinks.into_partitions()?)
    }

    fn advise(&mut self) -> Result<GivenAdvice, Fault> {
        planning::advise(&self.0)
    }
}

pub(super) fn open(
    library: &CLibrary,
    task: &Arc<Task>,
    spec: &ReadSpec,
    state: &[u8],
    partition: &[u8],
) -> Result<OwnedStream, Fault> {
    let mut schema = spec.schema.export(&spec.zone)?;
    let info = argument!(abi::SparkDsReadInfo {
        kind: if spec.is_micro_batch {
            abi::SPARK_DS_READ_MICRO_BATCH
        } else {
            abi::SPARK_DS_READ_BATCH
        },
        schema: schema.as_mut_ptr(),
        reader_state: state.as_ptr(),
        reader_state_length: state.len() as i64,
        partition: partition.as_ptr(),
        partition_length: partition.len() as i64,
    });
    let mut stream = OwnedStream::empty(Callbacks::Plain, task);
    // SAFETY: the interface contract. The stream keeps the task alive for as long as it must be.
    unsafe {
        call!(
            library,
            read(task.as_context(), &*info, stream.as_mut_ptr())
        )
    }?;
    Ok(stream)
}
