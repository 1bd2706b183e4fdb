//! Writes: started and committed on the driver, and filled with rows or columns in tasks.

use ferrule_loader::{
    BatchLimits, DataWriter, Dictionaries, Options, PartitionStream, WriteRequest, Writer,
};
use jni::objects::{JByteArray, JIntArray, JObject};

use super::entry;
use crate::document::Write;
use crate::error::Result;
use crate::host::{Host, Table};
use crate::marshal::{self, JByteArrays};
use crate::spark;

struct Job {
    writer: Writer,
    /// The [`Write`] and the library's state.
    for_tasks: [Vec<u8>; 2],
}

struct Part {
    writer: DataWriter,
    /// Copies of Java's arrays. Those cannot stay pinned while a library runs.
    page: Vec<u8>,
    offsets: Vec<u32>,
    dictionaries: Dictionaries,
}

fn with_job<T>(handle: i64, call: impl FnOnce(&mut Job) -> Result<T>) -> Result<T> {
    Host::get()?.handles.with_exclusive(handle, call)
}

fn with_part<T>(handle: i64, call: impl FnOnce(&mut Part) -> Result<T>) -> Result<T> {
    Host::get()?.handles.with_exclusive(handle, call)
}

entry! {
    fn checkBatchWrite(env, table: i64) -> bool {
        let host = Host::get()?;
        let (target, options) = host.handles.get::<Table>(table)?.with(env, Options::default())?;
        let (source, _) = host.source_in_session(env, &target)?;
        Ok(source.check_batch_write(&options)?)
    }

    fn startWrite(
        env,
        table: i64,
        options: JByteArrays<'local>,
        schema: JByteArray<'local>,
        zone: JByteArray<'local>,
        max_rows: i64,
        max_bytes: i64,
        overwrite: bool,
        query_id: JByteArray<'local>,
        is_continuous: bool,
    ) -> i64 {
        let host = Host::get()?;
        let options = marshal::pairs(env, &options)?;
        let (target, options) = host.handles.get::<Table>(table)?.with(env, options)?;
        let request = WriteRequest {
            options,
            schema: marshal::text(env, &schema)?,
            zone: marshal::text(env, &zone)?,
            limits: BatchLimits { rows: max_rows, bytes: max_bytes },
            overwrite,
            query_id: (!query_id.is_null()).then(|| marshal::text(env, &query_id)).transpose()?,
            is_continuous,
        };
        let (source, offer) = host.source_in_session(env, &target)?;
        let (writer, spec, state) = source.start_write(request)?;
        let target = offer.for_tasks(&target, [&*state]);
        let for_tasks = [serde_json::to_vec(&Write { target, spec })?, state];
        Ok(host.handles.insert_exclusive(Job { writer, for_tasks }))
    }

    fn describeWrite(env, job: i64) -> JByteArrays<'local> {
        with_job(job, |job| marshal::to_arrays(env, &job.for_tasks))
    }

    fn commitWrite(env, job: i64, epoch: i64, messages: JByteArrays<'local>) {
        let messages = marshal::each(env, &messages, marshal::nullable)?;
        with_job(job, |job| Ok(job.writer.commit(epoch, &messages)?))
    }

    fn abortWrite(env, job: i64, epoch: i64, messages: JByteArrays<'local>) {
        let messages = marshal::each(env, &messages, marshal::nullable)?;
        with_job(job, |job| Ok(job.writer.abort(epoch, &messages)?))
    }

    fn openDataWriter(
        env,
        write: JByteArray<'local>,
        state: JByteArray<'local>,
        epoch: i64,
        partition: i32,
        task: JObject<'local>,
        meters: i64,
    ) -> i64 {
        let host = Host::get()?;
        let Write { target, spec } = marshal::document(env, &write)?;
        let state = env.convert_byte_array(&state)?;
        let task = spark::task(env, &task, partition, meters)?;
        let writer = host.source(&target)?.open_data_writer(&spec, &state, epoch, task)?;
        let (page, offsets, dictionaries) = Default::default();
        Ok(host.handles.insert_exclusive(Part { writer, page, offsets, dictionaries }))
    }

    fn writeRows(env, part: i64, rows: JByteArray<'local>, ends: JIntArray<'local>, count: i32) {
        with_part(part, |Part { writer, page, offsets, .. }| {
            offsets.resize(1 + count as u32 as usize, 0);
            ends.get_region(env, 0, bytemuck::cast_slice_mut(&mut offsets[1..]))?;
            page.resize(offsets[offsets.len() - 1] as usize, 0);
            rows.get_region(env, 0, bytemuck::cast_slice_mut(page))?;
            Ok(writer.write_rows(page, offsets)?)
        })
    }

    fn writeShared(env, part: i64, stream: i64, ordinals: JIntArray<'local>) {
        let batch = Host::get()?.handles.get::<PartitionStream>(stream)?.share()?;
        let mut columns = vec![0; ordinals.len(env)?];
        ordinals.get_region(env, 0, bytemuck::cast_slice_mut(&mut columns))?;
        with_part(part, |part| Ok(part.writer.write_shared(&batch, &columns)?))
    }

    fn writeVectors(env, part: i64, vectors: JByteArray<'local>, size: i32, rows: i32) {
        with_part(part, |Part { writer, page, dictionaries, .. }| {
            page.resize(size as u32 as usize, 0);
            vectors.get_region(env, 0, bytemuck::cast_slice_mut(page))?;
            Ok(writer.write_vectors(page, dictionaries, rows as u32 as usize)?)
        })
    }

    fn setDictionary(env, part: i64, number: i32, page: JByteArray<'local>) {
        with_part(part, |part| {
            part.dictionaries.set(number as usize, env.convert_byte_array(&page)?);
            Ok(())
        })
    }

    fn checkColumns(env, part: i64, expected: JByteArray<'local>, actual: JByteArray<'local>) {
        let (expected, actual) = (marshal::text(env, &expected)?, marshal::text(env, &actual)?);
        with_part(part, |part| Ok(part.writer.check_columns(&expected, &actual)?))
    }

    fn flushDataWriter(_env, part: i64) {
        with_part(part, |part| Ok(part.writer.flush()?))
    }

    fn commitDataWriter(env, part: i64) -> JByteArray<'local> {
        let message = with_part(part, |part| Ok(part.writer.commit()?))?;
        Ok(env.byte_array_from_slice(&message)?)
    }

    fn abortDataWriter(_env, part: i64) {
        with_part(part, |part| Ok(part.writer.abort()?))
    }
}
