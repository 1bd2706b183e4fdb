//! Batch and streaming reads through the JNI interface.

use std::sync::Arc;

use jni::objects::{JBooleanArray, JString};
use jni::sys::{jlong, jobject};

use super::values::{JByteArrays, byte_lists, string_array};
use super::{Handle, JniLibrary, OnHandle, call};
use crate::fault::{Fault, refuse};
use crate::interface::{Partitions, ReaderHandle, StreamReaderHandle};
use crate::predicate::{Filters, Pushed};
use crate::raw::{Callbacks, OwnedStream};
use crate::task::Task;
use crate::{ScanRequest, in_jvm};

pub(super) struct JniReader(pub Handle);

impl ReaderHandle for JniReader {
    fn push_filters(&mut self, filters: &Filters<'_>, _: &ScanRequest) -> Result<Pushed, Fault> {
        let push = self.0.library.push_predicates;
        let encoded = if push.exists() {
            filters.to_json()
        } else {
            Vec::new()
        };
        if encoded.is_empty() {
            return Ok(Pushed::default());
        }
        let used = in_jvm(|env| {
            let texts = string_array(env, encoded.iter().map(|(_, json)| json))?;
            // SAFETY: the interface contract, with a live reader: the result is a local `boolean[]` or null.
            let answer = unsafe {
                let answer = call!(env, push, self.0.raw, texts.as_raw())?;
                JBooleanArray::from_raw(env, answer)
            };
            if answer.is_null() || answer.len(env)? != encoded.len() {
                refuse!(
                    "`{}` did not give one flag for each of the {} predicates",
                    push.name,
                    encoded.len()
                );
            }
            let mut used = vec![0_u8; encoded.len()];
            // SAFETY: a live array of that length. `get_region` would take any byte for a `bool`.
            unsafe {
                let (raw, count) = (env.get_raw(), used.len() as i32);
                ((**raw).v1_1.GetBooleanArrayRegion)(
                    raw,
                    answer.as_raw(),
                    0,
                    count,
                    used.as_mut_ptr().cast(),
                );
            }
            Ok(used)
        })?;
        let pushed = encoded.iter().zip(used).filter(|(_, used)| *used != 0);
        Ok(Pushed {
            filters: pushed.map(|((position, _), _)| *position).collect(),
            ..Pushed::default()
        })
    }

    fn push_limit(&mut self, limit: i32) -> Result<bool, Fault> {
        let push = self.0.library.push_limit;
        // SAFETY: the interface contract, with a live reader.
        Ok(push.exists() && in_jvm(|env| unsafe { call!(env, push, self.0.raw, limit) })? != 0)
    }

    fn prune_columns(&mut self, columns: &[String]) -> Result<bool, Fault> {
        let prune = self.0.library.prune_columns;
        if !prune.exists() {
            return Ok(false);
        }
        in_jvm(|env| {
            let names = string_array(env, columns.iter())?;
            // SAFETY: the interface contract, with a live reader and a live reference.
            Ok(unsafe { call!(env, prune, self.0.raw, names.as_raw()) }? != 0)
        })
    }

    fn partitions(&mut self) -> Result<Partitions, Fault> {
        let library = self.0.library;
        let partitions = in_jvm(|env| {
            // SAFETY: the interface contract, with a live reader: the result is a local `byte[][]` or null.
            let list = unsafe {
                let list = call!(env, library.partitions, self.0.raw)?;
                JByteArrays::from_raw(env, list)
            };
            byte_lists(env, &list)
        })?;
        let state = self.0.state(library.serialize_reader)?;
        Ok(Partitions::new(state, partitions))
    }
}

pub(super) struct JniStreamReader(pub Handle);

impl JniStreamReader {
    fn offset(&mut self, ask: OnHandle<jobject>) -> Result<Option<Vec<u8>>, Fault> {
        in_jvm(|env| {
            // SAFETY: the interface contract, with a live reader: the result is a local `String` or null.
            let offset = unsafe {
                let offset = call!(env, ask, self.0.raw)?;
                JString::from_raw(env, offset)
            };
            let text = (!offset.is_null()).then(|| offset.try_to_string(env));
            Ok(text.transpose()?.map(String::into_bytes))
        })
    }
}

impl StreamReaderHandle for JniStreamReader {
    fn default_read_limit(&mut self) -> Result<Option<i64>, Fault> {
        Ok(None)
    }

    fn initial_offset(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        self.offset(self.0.library.initial_offset)
    }

    fn latest_offset(
        &mut self,
        _: &str,
        _: Option<i64>,
        _: Option<&str>,
    ) -> Result<Option<Vec<u8>>, Fault> {
        self.offset(self.0.library.latest_offset)
    }

    fn partitions(&mut self, start: &str, end: &str) -> Result<Partitions, Fault> {
        let library = self.0.library;
        let partitions = in_jvm(|env| {
            let (start, end) = (env.new_string(start)?, env.new_string(end)?);
            // SAFETY: the interface contract, with a live reader: the result is a local `byte[][]` or null.
            let list = unsafe {
                let list = call!(
                    env,
                    library.stream_partitions,
                    self.0.raw,
                    start.as_raw(),
                    end.as_raw()
                )?;
                JByteArrays::from_raw(env, list)
            };
            byte_lists(env, &list)
        })?;
        let state = self.0.state(library.serialize_stream_reader)?;
        Ok(Partitions::new(state, partitions))
    }

    fn commit_offset(&mut self, end: &str) -> Result<(), Fault> {
        let commit = self.0.library.commit_offset;
        if !commit.exists() {
            return Ok(());
        }
        in_jvm(|env| {
            let end = env.new_string(end)?;
            // SAFETY: the interface contract, with a live reader and a live reference.
            unsafe { call!(env, commit, self.0.raw, end.as_raw()) }
        })
    }
}

pub(super) fn open(
    library: &JniLibrary,
    task: &Arc<Task>,
    state: &[u8],
    partition: &[u8],
) -> Result<OwnedStream, Fault> {
    let mut stream = OwnedStream::empty(Callbacks::Jni, task);
    in_jvm(|env| {
        let (state, partition) = (
            env.byte_array_from_slice(state)?,
            env.byte_array_from_slice(partition)?,
        );
        let out = stream.as_mut_ptr() as jlong;
        // SAFETY: the interface contract, with live references and a zeroed output.
        unsafe { call!(env, library.read, state.as_raw(), partition.as_raw(), out) }
    })?;
    Ok(stream)
}
