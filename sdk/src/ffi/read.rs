//! The functions of a batch scan, and `read`, which serves micro-batches too.

use std::ffi::{c_char, c_int, c_void};
use std::sync::Arc;

use arrow_schema::Schema;
use ferrule_abi::*;

use super::arguments::{self, list, sized, texts};
use super::call::{handle, into_handle, send_plan, status};
use super::source::Source;
use super::{TaskLease, domain, stream};
use crate::conform::Conformed;
use crate::erased::{AnyBatchRead, EncodedPlan};
use crate::export::{Export, Library};
use crate::once::Once;
use crate::{Advice, Context, Operation, Result, Scan, bail};

/// What a reader handle points at. It may outlive the source handle.
pub(super) struct Reader {
    export: &'static Export,
    source: Arc<dyn AnyBatchRead>,
    pub(super) scan: Scan,
    pub(super) plan: Once<(EncodedPlan, Advice)>,
}

pub(super) unsafe extern "C" fn create_reader(
    source: *mut c_void,
    schema: *mut ArrowSchema,
    info: *const SparkDsReaderInfo,
    out: *mut *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the arguments live for the call.
        let (source, schema) = unsafe {
            sized(info)?;
            (handle::<Source>(source), arguments::schema(schema)?)
        };
        let planner = source.export.batch_reading()?.planner;
        source.permit(Operation::BatchRead)?;
        let reader = Reader {
            export: source.export,
            source: planner(source.instance.clone()),
            scan: Scan::new(schema),
            plan: Once::default(),
        };
        // SAFETY: the output is writable.
        unsafe { out.write(into_handle(reader)) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn push_domains(
    reader: *mut c_void,
    domains: *const *const SparkDsDomain,
    count: i64,
    used: *mut bool,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the list lives for the call.
        let (Reader { source, scan, .. }, domains) =
            unsafe { (handle(reader), list(domains, count)?) };
        scan.domains.clear();
        for (index, &domain) in domains.iter().enumerate() {
            // SAFETY: the domain is the host's.
            let domain = unsafe { domain::import(domain, &scan.full_schema) }?;
            let domain = domain.filter(|domain| source.uses_domain(domain));
            // SAFETY: there is an answer for each domain.
            unsafe { used.add(index).write(domain.is_some()) };
            scan.domains.extend(domain);
        }
        Ok(())
    })
}

pub(super) unsafe extern "C" fn push_limit(
    reader: *mut c_void,
    limit: i32,
    applied: *mut bool,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open.
        let Reader { source, scan, .. } = unsafe { handle(reader) };
        let limit = u64::try_from(limit).context("the host passed a negative limit")?;
        scan.limit = source.uses_limit().then_some(limit);
        // SAFETY: the output is writable.
        unsafe { applied.write(scan.limit.is_some()) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn prune_columns(
    reader: *mut c_void,
    columns: *const *const c_char,
    count: i64,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the names live for the call.
        let (Reader { scan, .. }, names) = unsafe { (handle(reader), texts(columns, count)?) };
        let full = &scan.full_schema;
        let fields = names.iter().map(|name| full.field_with_name(name).cloned());
        scan.schema = Arc::new(Schema::new(fields.collect::<Result<Vec<_>, _>>()?));
        Ok(())
    })
}

pub(super) unsafe extern "C" fn partitions(
    reader: *mut c_void,
    info: *const SparkDsPartitionsInfo,
    add_partition: SparkDsSink,
    set_state: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open, and the argument lives for the call.
        let (reader, _) = unsafe { (handle::<Reader>(reader), sized(info)?) };
        let prefix = reader.export.state_prefix()?;
        let make_plan = || {
            reader
                .source
                .plan(&reader.scan, reader.export.advise, prefix)
        };
        let (plan, _) = reader.plan.run((), make_plan)?;
        // SAFETY: the sinks are this call's.
        unsafe { send_plan(add_partition, set_state, context, plan) };
        Ok(())
    })
}

pub(super) unsafe extern "C" fn read<L: Library>(
    task: *const SparkDsTaskContext,
    info: *const SparkDsReadInfo,
    out: *mut ArrowArrayStream,
) -> c_int {
    status(|| {
        // SAFETY: the arguments live for the call. The task lives until the stream is released,
        // and its lease ends with the stream or with this call.
        let (task, kind, schema, mut state, partition) = unsafe {
            let info = sized(info)?;
            let state = list(info.reader_state, info.reader_state_length)?;
            let partition = list(info.partition, info.partition_length)?;
            let schema = arguments::schema(info.schema)?;
            (TaskLease::new(task)?, info.kind, schema, state, partition)
        };
        L::prepare()?;
        let export = Export::of_state(L::EXPORTS, &mut state)?;
        let read = match kind {
            SPARK_DS_READ_BATCH => export.batch_reading()?.read,
            SPARK_DS_READ_MICRO_BATCH => export.stream_reading()?.read,
            _ => bail!("unknown kind of read: {kind}"),
        };
        let batches = read(state, partition, schema.clone(), task.clone())?;
        let stream = stream::export(Conformed::new(batches, schema, task)?);
        // SAFETY: the output is writable.
        unsafe { out.write(stream) };
        Ok(())
    })
}
