//! The second table's part in planning a scan.

use std::ffi::{c_int, c_void};

use ferrule_abi as abi;

use super::argument::{argument, c_string};
use super::sink::{self, Sinks};
use super::{CLibrary, Handle};
use crate::advice::GivenAdvice;
use crate::fault::{Fault, refuse};
use crate::interface::required;
use crate::raw::OwnedSchema;
use crate::{Partitions, ScanFeatures};

const UNKNOWN: i64 = -1;

type AskForHosts = unsafe extern "C" fn(*mut c_void, i64, abi::SparkDsSink, *mut c_void) -> c_int;

pub(super) fn features(library: &CLibrary, name: &str) -> Result<ScanFeatures, Fault> {
    let mut bits = 0;
    if let Some(ask) = library.extension.scan_features {
        let name = c_string(name)?;
        // SAFETY: the interface contract, with a zeroed output.
        let status = unsafe { ask(name.as_ptr(), &raw mut bits) };
        library.check("scan_features", status)?;
    }
    Ok(ScanFeatures {
        advises: bits & abi::FERRULE_SCAN_ADVISES != 0,
        prunes_fields: bits & abi::FERRULE_SCAN_PRUNES_FIELDS != 0,
    })
}

/// A library may go by the schema that `read` gets alone.
pub(super) fn prune_fields(reader: &Handle, mut schema: OwnedSchema) -> Result<(), Fault> {
    let Some(prune) = reader.library.extension.prune_fields else {
        return Ok(());
    };
    // SAFETY: the interface contract, with a live reader. `schema` notices if it is moved.
    let status = unsafe { prune(reader.raw(), schema.as_mut_ptr()) };
    reader.library.check("prune_fields", status)
}

pub(super) fn advise(reader: &Handle) -> Result<GivenAdvice, Fault> {
    let advise = required(reader.library.extension.advise, "advise")?;
    let mut estimate = argument!(abi::FerruleEstimate {
        rows: UNKNOWN,
        bytes: UNKNOWN,
        bytes_of_all_columns: UNKNOWN,
    });
    let mut sinks = Sinks::default();
    // SAFETY: the interface contract, with a live reader. The sink expects this context.
    let status = unsafe {
        advise(
            reader.raw(),
            &mut *estimate,
            sink::add_item,
            sinks.as_context(),
        )
    };
    reader.library.check("advise", status)?;
    let known = |field: &str, number: i64| match number {
        0.. => Ok(Some(number)),
        UNKNOWN => Ok(None),
        _ => refuse!("`advise` set `{field}` to {number}; leave it at -1 if it is not known"),
    };
    Ok(GivenAdvice {
        rows: known("rows", estimate.rows)?,
        rows_are_upper_bound: estimate.rows_are_upper_bound != 0,
        bytes: known("bytes", estimate.bytes)?,
        bytes_of_all_columns: known("bytes_of_all_columns", estimate.bytes_of_all_columns)?,
        filter_columns: sinks.texts("add_filter_column")?,
    })
}

/// Adds the hosts to the partitions that `reader` has just given. `ask` is the slot named
/// `function`, which is the one for that kind of reader.
pub(super) fn locate(
    reader: &Handle,
    function: &str,
    ask: Option<AskForHosts>,
    mut plan: Partitions,
) -> Result<Partitions, Fault> {
    let Some(ask) = ask else {
        return Ok(plan);
    };
    for index in 0..plan.partitions.len() as i64 {
        let mut sinks = Sinks::default();
        // SAFETY: the interface contract, with a live reader. The sink expects this context.
        let status = unsafe { ask(reader.raw(), index, sink::add_item, sinks.as_context()) };
        reader.library.check(function, status)?;
        let hosts = sinks.texts("add_host")?;
        let is_bad = |host: &&String| {
            host.is_empty() || host.contains(|it: char| it == ',' || it.is_control())
        };
        if let Some(host) = hosts.iter().find(is_bad) {
            refuse!("`add_host` was given {host:?}, which is not the name of one host");
        }
        plan.hosts.push(hosts);
    }
    Ok(plan)
}
