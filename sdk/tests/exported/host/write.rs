//! Writes.

use ferrule_sdk::arrow_array::RecordBatch;

use super::arrays::export_batch;
use super::*;

#[derive(Debug)]
pub struct Writer {
    handle: *mut c_void,
    schema: Schema,
    state: Vec<u8>,
    pub epoch_id: i64,
    pub rejected: bool,
}

pub struct DataWriter(*mut c_void);

impl Source {
    /// Closes the source before the writer is used.
    pub fn writer(
        self,
        schema: &Schema,
        mode: i32,
        query_id: Option<&CStr>,
    ) -> Result<Writer, String> {
        let info = &SparkDsWriteInfo {
            size: size::<SparkDsWriteInfo>(),
            mode,
            query_id: query_id.map_or(ptr::null(), CStr::as_ptr),
        };
        let (mut columns, mut handle) = (export(schema), ptr::null_mut());
        let (source, columns, out) = (self.handle, raw(&mut columns), &raw mut handle);
        let state = receive(|to| call!(create_writer(source, columns, info, set_value, to, out)))?;
        Ok(Writer {
            handle,
            schema: schema.clone(),
            state: state.value,
            epoch_id: -1,
            rejected: false,
        })
    }
}

impl Writer {
    pub fn data_writer(&self, partition: i32) -> Result<DataWriter, String> {
        let (mut schema, mut handle) = (export(&self.schema), ptr::null_mut());
        let info = &SparkDsDataWriterInfo {
            size: size::<SparkDsDataWriterInfo>(),
            schema: raw(&mut schema),
            writer_state: self.state.as_ptr(),
            writer_state_length: self.state.len() as i64,
            epoch_id: self.epoch_id,
        };
        check(call!(create_data_writer(
            task(partition),
            info,
            &mut handle
        )))?;
        Ok(DataWriter(handle))
    }

    pub fn commit(&self, messages: &[Option<&[u8]>]) -> Result<(), String> {
        self.finish(messages, |info| call!(commit(self.handle, info)))
    }

    pub fn abort(&self, messages: &[Option<&[u8]>]) -> Result<(), String> {
        self.finish(messages, |info| call!(abort(self.handle, info)))
    }

    fn finish(
        &self,
        messages: &[Option<&[u8]>],
        call: impl FnOnce(&SparkDsFinishWriteInfo) -> c_int,
    ) -> Result<(), String> {
        let raw = |bytes: &[u8]| (bytes.as_ptr(), bytes.len() as i64);
        let messages = messages.iter().map(|it| it.map(raw).unwrap_or_default());
        let (pointers, lengths): (Vec<_>, Vec<_>) = messages.unzip();
        check(call(&SparkDsFinishWriteInfo {
            size: size::<SparkDsFinishWriteInfo>(),
            epoch_id: self.epoch_id,
            messages: pointers.as_ptr(),
            message_lengths: lengths.as_ptr(),
            num_messages: lengths.len() as i64,
            rejected: self.rejected.into(),
        }))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        call!(close_writer(self.handle));
    }
}

impl DataWriter {
    pub fn write(&self, batch: RecordBatch) -> Result<(), String> {
        let mut array = export_batch(batch);
        check(call!(write(self.0, (&raw mut array).cast())))
    }

    pub fn commit(&self) -> Result<Vec<u8>, String> {
        let info = bare!(SparkDsFinishDataWriterInfo);
        Ok(receive(|to| call!(commit_data_writer(self.0, info, set_value, to)))?.value)
    }

    pub fn abort(&self) -> Result<(), String> {
        let info = bare!(SparkDsFinishDataWriterInfo);
        check(call!(abort_data_writer(self.0, info)))
    }
}

impl Drop for DataWriter {
    fn drop(&mut self) {
        call!(close_data_writer(self.0));
    }
}
