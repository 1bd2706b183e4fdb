//! The driver's side of a streaming read.

use ferrule_loader::{MicroBatchReader, Partitions};
use jni::objects::JByteArray;

use super::entry;
use super::read::to_plan;
use crate::document::{Read, Scan, Target};
use crate::error::Result;
use crate::host::Host;
use crate::marshal::{self, JByteArrays};
use crate::settings::Offer;

struct Run {
    reader: MicroBatchReader,
    target: Target,
    offer: Offer,
}

fn with_run<T>(handle: i64, call: impl FnOnce(&mut Run) -> Result<T>) -> Result<T> {
    Host::get()?.handles.with_exclusive(handle, call)
}

entry! {
    fn openMicroBatches(env, scan: JByteArray<'local>, checkpoint: JByteArray<'local>) -> i64 {
        let host = Host::get()?;
        let Scan { target, request, offer } = marshal::document(env, &scan)?;
        let checkpoint = marshal::text(env, &checkpoint)?;
        let reader = offer.to(host.source(&target)?).open_micro_batches(&request, &checkpoint)?;
        Ok(host.handles.insert_exclusive(Run { reader, target, offer }))
    }

    fn describeMicroBatches(env, run: i64) -> JByteArray<'local> {
        with_run(run, |Run { reader, target, offer }| {
            // Spark asks for each micro-batch, once it has that one's partitions.
            let target = offer.for_tasks(target, reader.planned().into_iter().flat_map(Partitions::parts));
            marshal::to_document(env, &Read { target, spec: reader.spec().clone() })
        })
    }

    fn defaultMaxRows(_env, run: i64) -> i64 {
        with_run(run, |run| Ok(run.reader.default_max_rows().unwrap_or(0)))
    }

    fn endAtAvailable(_env, run: i64) {
        with_run(run, |run| {
            run.reader.end_at_available();
            Ok(())
        })
    }

    fn initialOffset(env, run: i64, saved: JByteArray<'local>) -> JByteArrays<'local> {
        let saved = marshal::nullable(env, &saved)?;
        let initial = with_run(run, |run| Ok(run.reader.initial_offset(saved.as_deref())?))?;
        marshal::to_arrays(env, &[initial.offset, initial.to_save.unwrap_or_default()])
    }

    fn latestOffset(env, run: i64, start: JByteArray<'local>, max_rows: i64) -> JByteArrays<'local> {
        let (start, max_rows) = (marshal::text(env, &start)?, (max_rows > 0).then_some(max_rows));
        let (end, latest) = with_run(run, |run| Ok(run.reader.latest_offset(&start, max_rows)?))?;
        marshal::to_arrays(env, &[end, latest])
    }

    fn planMicroBatch(
        env,
        run: i64,
        start: JByteArray<'local>,
        end: JByteArray<'local>,
    ) -> JByteArrays<'local> {
        let (start, end) = (marshal::text(env, &start)?, marshal::text(env, &end)?);
        with_run(run, |run| to_plan(env, &[], run.reader.plan(&start, &end)?))
    }

    fn commitOffset(env, run: i64, end: JByteArray<'local>) {
        let end = marshal::text(env, &end)?;
        with_run(run, |run| Ok(run.reader.commit(&end)?))
    }
}
