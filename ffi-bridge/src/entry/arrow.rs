//! Arrow for engines: a partition's stream as it is, or a batch's buffers for Arrow Java.

use ferrule_abi::ArrowArrayStream;
use ferrule_loader::{ArrowColumns, PartitionStream, Source};
use jni::objects::{JByteArray, JIntArray, JLongArray, JObject};

use super::entry;
use super::read::open_partition;
use crate::error::Error;
use crate::host::Host;
use crate::spark;

entry! {
    fn handOffStream(
        env,
        read: JByteArray<'local>,
        state: JByteArray<'local>,
        partition: JByteArray<'local>,
        index: i32,
        task: JObject<'local>,
        meters: i64,
        address: i64,
    ) -> i64 {
        let out = address as *mut ArrowArrayStream;
        if out.is_null() || !out.is_aligned() {
            let problem = format!("`openArrowStream` was given {out:p}, where no stream can be");
            return Err(Error::Internal(problem));
        }
        // SAFETY: the caller of `openArrowStream` lends a struct that holds no live stream.
        let fill = |stream| unsafe { out.write(stream) };
        // Whatever it held, a failure leaves it released.
        fill(ArrowArrayStream::default());
        let task = spark::task(env, &task, index, meters)?;
        let parts = [&read, &state, &partition];
        let (hand_off, stream) = open_partition(env, parts, task, Source::hand_off)?;
        fill(stream);
        Ok(Host::get()?.handles.insert(hand_off))
    }

    fn shareBatch(env, stream: i64, ordinals: JIntArray<'local>) -> JLongArray<'local> {
        let handles = &Host::get()?.handles;
        let mut wanted = vec![0; ordinals.len(env)?];
        ordinals.get_region(env, 0, &mut wanted)?;
        let batch = handles.get::<PartitionStream>(stream)?.share()?;
        let columns = ArrowColumns::of(&batch, wanted.into_iter().map(|it| it as usize))?;
        let table = columns.table();
        let answer = JLongArray::new(env, 2 + table.len())?;
        answer.set_region(env, 2, &table)?;
        answer.set_region(env, 0, &[handles.insert(columns), batch.bytes() as i64])?;
        Ok(answer)
    }

    fn mayHoldMore(_env, stream: i64, held: i64) -> bool {
        Ok(Host::get()?.handles.get::<PartitionStream>(stream)?.may_hold_more(held as u64)?)
    }
}
