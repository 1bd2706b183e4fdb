//! Writes through the JNI interface.

use arrow_schema::SchemaRef;
use jni::objects::JByteArray;
use jni::sys::{self, jclass, jlong, jobject};

use super::values::{message_array, take_bytes};
use super::{Export, Handle, JniLibrary, call};
use crate::interface::{DataWriterHandle, Message, WriterHandle};
use crate::raw::{OwnedArray, OwnedSchema};
use crate::task::Task;
use crate::{Fault, in_jvm};

type Finish = Export<unsafe extern "system" fn(*mut sys::JNIEnv, jclass, jlong, jlong, jobject)>;

pub(super) struct JniWriter(pub Handle);

impl JniWriter {
    fn finish(&mut self, finish: Finish, epoch: i64, messages: &[Message]) -> Result<(), Fault> {
        in_jvm(|env| {
            let messages = message_array(env, messages)?;
            // SAFETY: the interface contract, with a live writer and a live reference.
            unsafe { call!(env, finish, self.0.raw, epoch, messages.as_raw()) }
        })
    }
}

impl WriterHandle for JniWriter {
    fn commit(&mut self, epoch: i64, messages: &[Message]) -> Result<(), Fault> {
        self.finish(self.0.library.commit, epoch, messages)
    }

    fn abort(&mut self, epoch: i64, messages: &[Message]) -> Result<(), Fault> {
        self.finish(self.0.library.abort, epoch, messages)
    }
}

/// It has no close: an abort frees the handle, and so does a commit that succeeds.
pub(super) struct JniDataWriter {
    handle: Handle,
    schema: SchemaRef,
}

impl JniDataWriter {
    pub fn create(
        library: &'static JniLibrary,
        task: &Task,
        schema: SchemaRef,
        state: &[u8],
        epoch: i64,
    ) -> Result<Self, Fault> {
        let (create, task) = (library.create_data_writer, task.info());
        let handle = Handle::new(library, create.name, library.abort_data_writer, |env| {
            let state = env.byte_array_from_slice(state)?;
            // SAFETY: the interface contract, with a live reference.
            unsafe {
                call!(
                    env,
                    create,
                    state.as_raw(),
                    task.partition_id,
                    task.task_attempt_id,
                    epoch
                )
            }
        })?;
        Ok(Self { handle, schema })
    }

    fn live(&self) -> Result<jlong, Fault> {
        let freed = || Fault::new("the data writer has already committed");
        self.handle.close.map(|_| self.handle.raw).ok_or_else(freed)
    }
}

impl DataWriterHandle for JniDataWriter {
    fn write(&mut self, mut batch: OwnedArray) -> Result<(), Fault> {
        let (write, writer) = (self.handle.library.write, self.live()?);
        let mut schema = OwnedSchema::export(&self.schema)?;
        let (batch, schema) = (batch.as_mut_ptr() as jlong, schema.as_mut_ptr() as jlong);
        // SAFETY: the interface contract, with a live data writer. The inputs notice if they are moved.
        in_jvm(|env| unsafe { call!(env, write, writer, batch, schema) })
    }

    fn commit(&mut self) -> Result<Vec<u8>, Fault> {
        let (commit, writer) = (self.handle.library.commit_data_writer, self.live()?);
        in_jvm(|env| {
            // SAFETY: the interface contract, with a live data writer: the result is a local `byte[]` or null.
            let message = unsafe {
                let message = call!(env, commit, writer)?;
                JByteArray::from_raw(env, message)
            };
            self.handle.close = None;
            take_bytes(env, message)
        })
    }

    fn abort(mut self: Box<Self>) -> Result<(), Fault> {
        self.handle.close()
    }
}
