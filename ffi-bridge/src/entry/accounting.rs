//! A task's memory, and the meters of scans and writes.

use std::sync::Arc;

use ferrule_loader::{MemoryPool, Meters, Options, Side, TaskMemory, Unit};
use jni::objects::{JByteArray, JLongArray, JObject};
use jni::{jni_sig, jni_str};

use super::entry;
use crate::document::ForTasks;
use crate::error::Result;
use crate::host::{Host, Table};
use crate::marshal::{self, JByteArrays};
use crate::pool::SparkPool;

fn meters(handle: i64) -> Result<Arc<Meters>> {
    Host::get()?.handles.get(handle)
}

fn side(is_write: bool) -> Side {
    if is_write { Side::Write } else { Side::Read }
}

/// As Java's `NativeMetric` knows it.
fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::Count => "count",
        Unit::Bytes => "size",
        Unit::Nanoseconds => "time",
        Unit::PeakBytes => "peak",
    }
}

entry! {
    fn openTaskMemory(env, limit: JByteArray<'local>, pool: JObject<'local>) -> i64 {
        let host = Host::get()?;
        let settings = host.memory_settings();
        let limit = (!limit.is_null()).then(|| marshal::text(env, &limit)).transpose()?;
        let pool = settings.is_off_heap().then(|| SparkPool::new(env, &pool)).transpose()?;
        let pool = pool.map(|pool| Box::new(pool) as Box<dyn MemoryPool>);
        Ok(host.handles.insert(TaskMemory::new(settings.limit(limit.as_deref())?, pool)))
    }

    fn openTaskMeters(env, memory: i64, document: JByteArray<'local>, is_write: bool) -> i64 {
        let host = Host::get()?;
        let ForTasks { target } = marshal::document(env, &document)?;
        let meters = host.source(&target)?.meters(side(is_write), host.handles.get(memory)?)?;
        Ok(host.handles.insert(meters))
    }

    fn openDriverMeters(env, table: i64, is_write: bool) -> i64 {
        let host = Host::get()?;
        let (target, _) = host.handles.get::<Table>(table)?.with(env, Options::default())?;
        Ok(host.handles.insert(host.source(&target)?.meters(side(is_write), Arc::default())?))
    }

    fn describeMeters(env, handle: i64) -> JByteArrays<'local> {
        let meters = meters(handle)?;
        let texts = meters.read().flat_map(|(it, _)| [it.name, unit_name(it.unit).to_owned()]);
        marshal::to_arrays(env, &Vec::from_iter(texts))
    }

    fn readMeters(env, handle: i64, values: JLongArray<'local>) {
        let read = Vec::from_iter(meters(handle)?.read().map(|(_, value)| value as i64));
        Ok(values.set_region(env, 0, &read)?)
    }

    fn whilePlanning(env, handle: i64, plan: JObject<'local>) -> JObject<'local> {
        let get = || env.call_method(&plan, jni_str!("get"), jni_sig!("()Ljava/lang/Object;"), &[]);
        Ok(meters(handle)?.while_planning(get)?.l()?)
    }
}
