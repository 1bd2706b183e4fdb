//! Scans: planned on the driver, read in tasks.

use ferrule_loader::{Finish, PartitionStream, ScanRequest, TaskInfo};
use jni::objects::{JByteArray, JLongArray};

use super::entry;
use crate::document::{Read, Scan};
use crate::error::Error;
use crate::host::{Host, Table};
use crate::marshal::{self, JByteArrays};

entry! {
    fn describeScan(
        env,
        table: i64,
        options: JByteArrays<'local>,
        schema: JByteArray<'local>,
        columns: JByteArrays<'local>,
        zone: JByteArray<'local>,
    ) -> JByteArray<'local> {
        let table = Host::get()?.handles.get::<Table>(table)?;
        let request = ScanRequest {
            options: table.options.with(marshal::pairs(env, &options)?),
            schema: marshal::text(env, &schema)?,
            columns: marshal::texts(env, &columns)?,
            zone: marshal::text(env, &zone)?,
        };
        marshal::to_document(env, &Scan { location: table.found.location.clone(), request })
    }

    fn planScan(env, scan: JByteArray<'local>) -> JByteArrays<'local> {
        let Scan { location, request } = marshal::document(env, &scan)?;
        let plan = Host::get()?.source(&location)?.plan_scan(&request)?;
        let mut parts = vec![serde_json::to_vec(&Read { location, spec: plan.spec })?, plan.state];
        parts.extend(plan.partitions);
        marshal::to_arrays(env, &parts)
    }

    fn openStream(
        env,
        read: JByteArray<'local>,
        state: JByteArray<'local>,
        partition: JByteArray<'local>,
        partition_id: i32,
        stage_id: i32,
        stage_attempt_number: i32,
        attempt_number: i32,
        task_attempt_id: i64,
    ) -> i64 {
        let host = Host::get()?;
        let Read { location, spec } = marshal::document(env, &read)?;
        let (state, partition) = (env.convert_byte_array(&state)?, env.convert_byte_array(&partition)?);
        let task = TaskInfo { stage_id, stage_attempt_number, partition_id, attempt_number, task_attempt_id };
        Ok(host.handles.insert(host.source(&location)?.read(&spec, &state, &partition, task)?))
    }

    fn nextBatch(env, stream: i64, table: JLongArray<'local>) -> i32 {
        let stream = Host::get()?.handles.get::<PartitionStream>(stream)?;
        let Some((rows, vectors)) = stream.advance(|batch| (batch.rows(), batch.table().to_vec()))? else {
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
