//! A source of the JNI interface, which makes the handles of each operation.

use jni::sys::jlong;

use super::read::{JniReader, JniStreamReader};
use super::values::string_array;
use super::write::JniWriter;
use super::{Handle, JniLibrary, call};
use crate::interface::{ReaderHandle, SourceHandle, StreamReaderHandle, WriterHandle};
use crate::raw::{Callbacks, OwnedSchema};
use crate::{Fault, Operation, Options, in_jvm};

pub(super) struct JniSource(Handle);

impl JniSource {
    pub fn create(
        library: &'static JniLibrary,
        name: &str,
        options: &Options,
    ) -> Result<Self, Fault> {
        let handle = Handle::new(library, library.create.name, library.close, |env| {
            let name = env.new_string(name)?;
            let keys = string_array(env, options.keys())?;
            let values = string_array(env, options.values())?;
            // SAFETY: the interface contract, with live references.
            unsafe {
                call!(
                    env,
                    library.create,
                    name.as_raw(),
                    keys.as_raw(),
                    values.as_raw()
                )
            }
        });
        handle.map(Self)
    }
}

/// Refuses an operation before it starts if the library lacks a method that it will need.
macro_rules! require {
    ($library:expr, $($export:ident),*) => { $($library.$export.required()?;)* };
}

impl SourceHandle for JniSource {
    fn supports(&self, operation: Operation) -> bool {
        let library = self.0.library;
        match operation {
            Operation::BatchRead => library.create_reader.exists(),
            Operation::MicroBatchRead => library.create_stream_reader.exists(),
            Operation::BatchWrite => library.create_writer.exists(),
            Operation::StreamingWrite => library.create_stream_writer.exists(),
        }
    }

    /// The interface cannot say. A library that cannot truncate throws when it is asked to.
    fn can_truncate(&self, _: Operation) -> bool {
        true
    }

    fn schema(&mut self) -> Result<Option<OwnedSchema>, Fault> {
        let infer = self.0.library.schema;
        if !infer.exists() {
            return Ok(None);
        }
        let mut out = OwnedSchema::empty(Callbacks::Jni);
        // SAFETY: the interface contract, with a live source and a zeroed output.
        in_jvm(|env| unsafe { call!(env, infer, self.0.raw, out.as_mut_ptr() as jlong) })?;
        Ok(Some(out))
    }

    fn create_reader(&mut self, mut schema: OwnedSchema) -> Result<Box<dyn ReaderHandle>, Fault> {
        let (library, create) = (self.0.library, self.0.library.create_reader);
        require!(library, partitions, read);
        let handle = Handle::new(library, create.name, library.close_reader, |env| {
            // SAFETY: the interface contract, with a live source. `schema` notices if it is moved.
            unsafe { call!(env, create, self.0.raw, schema.as_mut_ptr() as jlong) }
        })?;
        Ok(Box::new(JniReader(handle)))
    }

    fn create_stream_reader(
        &mut self,
        mut schema: OwnedSchema,
        _: &str,
    ) -> Result<Box<dyn StreamReaderHandle>, Fault> {
        let (library, create) = (self.0.library, self.0.library.create_stream_reader);
        require!(
            library,
            initial_offset,
            latest_offset,
            stream_partitions,
            read
        );
        let handle = Handle::new(library, create.name, library.close_stream_reader, |env| {
            // SAFETY: the interface contract, with a live source. `schema` notices if it is moved.
            unsafe { call!(env, create, self.0.raw, schema.as_mut_ptr() as jlong) }
        })?;
        Ok(Box::new(JniStreamReader(handle)))
    }

    fn create_writer(
        &mut self,
        mut schema: OwnedSchema,
        overwrite: bool,
        query_id: Option<&str>,
    ) -> Result<(Box<dyn WriterHandle>, Vec<u8>), Fault> {
        let (library, source) = (self.0.library, self.0.raw);
        require!(library, commit, abort, create_data_writer, write);
        require!(library, commit_data_writer, abort_data_writer);
        let (schema, overwrite) = (schema.as_mut_ptr() as jlong, u8::from(overwrite));
        let (batch, stream) = (library.create_writer, library.create_stream_writer);
        let mut handle = match query_id {
            None => Handle::new(library, batch.name, library.close_writer, |env| {
                // SAFETY: the interface contract, with a live source and a schema that it may move.
                unsafe { call!(env, batch, source, schema, overwrite) }
            }),
            Some(id) => Handle::new(library, stream.name, library.close_writer, |env| {
                let id = env.new_string(id)?;
                // SAFETY: as above, and with a live reference.
                unsafe { call!(env, stream, source, schema, overwrite, id.as_raw()) }
            }),
        }?;
        let state = handle.state(library.serialize_writer)?;
        Ok((Box::new(JniWriter(handle)), state))
    }

    fn close(mut self: Box<Self>) -> Result<(), Fault> {
        self.0.close()
    }
}
