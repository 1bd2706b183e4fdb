//! Scans: planned on the driver, read in tasks.

use ferrule_loader::{
    Advice, Finish, PartitionStream, Partitions, ReadSpec, ScanRequest, Source, Task,
};
use jni::Env;
use jni::objects::{JByteArray, JLongArray, JObject};

use super::entry;
use crate::document::{Read, Scan};
use crate::error::{Error, Result};
use crate::host::{Host, Table};
use crate::marshal::{self, JByteArrays};
use crate::settings::Offer;
use crate::spark;

entry! {
    fn describeScan(
        env,
        table: i64,
        options: JByteArrays<'local>,
        schema: JByteArray<'local>,
        columns: JByteArrays<'local>,
        required: JByteArray<'local>,
        limit: i32,
        zone: JByteArray<'local>,
        push_domains: bool,
    ) -> JByteArrays<'local> {
        let host = Host::get()?;
        let options = marshal::pairs(env, &options)?;
        let (target, options) = host.handles.get::<Table>(table)?.with(env, options)?;
        let source = host.source(&target)?;
        let (features, schema) = (source.scan_features()?, marshal::text(env, &schema)?);
        let narrowed = features.narrow(&schema, &marshal::text(env, &required)?);
        let request = ScanRequest {
            options,
            schema,
            columns: marshal::texts(env, &columns)?,
            narrowed: narrowed.clone(),
            limit: (limit >= 0).then_some(limit),
            zone: marshal::text(env, &zone)?,
            push_domains,
        };
        // The scan is planned later, perhaps on a thread that has another session.
        let offer = Offer::fetch(env, &source)?;
        let scan = serde_json::to_vec(&Scan { target, request, offer })?;
        let narrowed = narrowed.unwrap_or_default().into_bytes();
        marshal::to_arrays(env, &[scan, narrowed, vec![features.advises.into()]])
    }

    fn planScan(env, scan: JByteArray<'local>, filters: JByteArray<'local>) -> JByteArrays<'local> {
        let Scan { target, request, offer } = marshal::document(env, &scan)?;
        let filters = env.convert_byte_array(&filters)?;
        let plan = offer.to(Host::get()?.source(&target)?).plan_scan(&request, &filters)?;
        let target = offer.for_tasks(&target, plan.partitions.parts());
        let read = serde_json::to_vec(&Read { target, spec: plan.spec })?;
        let Advice { max_rows, bytes, filter_columns } = plan.advice;
        let numbers = [max_rows, bytes].map(|number| number.unwrap_or(-1).to_be_bytes());
        let columns = String::from_iter(filter_columns.into_iter().map(|name| name + "\0"));
        let head = [&read, plan.pushed.as_bytes(), numbers.as_flattened(), columns.as_bytes()];
        to_plan(env, &head, &plan.partitions)
    }

    fn openStream(
        env,
        read: JByteArray<'local>,
        state: JByteArray<'local>,
        partition: JByteArray<'local>,
        index: i32,
        task: JObject<'local>,
        meters: i64,
    ) -> i64 {
        let task = spark::task(env, &task, index, meters)?;
        let stream = open_partition(env, [&read, &state, &partition], task, Source::read)?;
        Ok(Host::get()?.handles.insert(stream))
    }

    fn nextBatch(env, stream: i64, table: JLongArray<'local>) -> i32 {
        let stream = Host::get()?.handles.get::<PartitionStream>(stream)?;
        let next = stream.advance(|batch| (batch.rows(), batch.table().to_vec()))?;
        if let Some(file) = stream.new_input_file() {
            spark::set_input_file(env, &file)?;
        }
        let Some((rows, vectors)) = next else {
            return Ok(-1);
        };
        if vectors.len() != table.len(env)? {
            return Err(Error::Internal("the batch and its column vectors differ in shape".to_owned()));
        }
        table.set_region(env, 0, &vectors)?;
        Ok(rows as i32)
    }

    fn finishStream(_env, stream: i64, passed_on: bool) -> bool {
        let stream = Host::get()?.handles.get::<PartitionStream>(stream)?;
        Ok(stream.finish(passed_on) == Finish::Released)
    }
}

/// Opens a partition in one of the loader's ways, from the three parts that the driver sent.
pub(super) fn open_partition<T>(
    env: &mut Env<'_>,
    [read, state, partition]: [&JByteArray<'_>; 3],
    task: Task,
    open: impl FnOnce(
        &Source,
        &ReadSpec,
        &[u8],
        &[u8],
        Task,
    ) -> std::result::Result<T, ferrule_loader::Error>,
) -> Result<T> {
    let Read { target, spec } = marshal::document(env, read)?;
    let state = env.convert_byte_array(state)?;
    let partition = env.convert_byte_array(partition)?;
    let source = Host::get()?.source(&target)?;
    Ok(open(&source, &spec, &state, &partition, task)?)
}

/// `head`, a line of hosts for each partition, the library's state, and then each partition.
pub(super) fn to_plan<'local>(
    env: &mut Env<'local>,
    head: &[&[u8]],
    plan: &Partitions,
) -> Result<JByteArrays<'local>> {
    let hosts = Vec::from_iter(plan.hosts.iter().map(|hosts| hosts.join(","))).join("\n");
    let head = head.iter().copied().chain([hosts.as_bytes()]);
    let parts = head.chain(plan.parts());
    marshal::to_arrays(env, &Vec::from_iter(parts))
}
