//! Streaming reads.

use super::*;

pub struct StreamReader {
    handle: *mut c_void,
    schema: Schema,
}

fn read_limit(max_rows: Option<i64>) -> SparkDsReadLimit {
    SparkDsReadLimit {
        size: size::<SparkDsReadLimit>(),
        kind: max_rows.map_or(SPARK_DS_READ_ALL_AVAILABLE, |_| SPARK_DS_READ_MAX_ROWS),
        max_rows: max_rows.unwrap_or(0),
    }
}

fn offset(call: impl FnOnce(*mut c_void) -> c_int) -> Result<String, String> {
    Ok(String::from_utf8(receive(call)?.value).unwrap())
}

impl Source {
    /// Closes the source before the reader is used.
    pub fn stream_reader(self, schema: &Schema) -> Result<StreamReader, String> {
        let info = SparkDsStreamReaderInfo {
            size: size::<SparkDsStreamReaderInfo>(),
            checkpoint_location: c"file:/a b/sources/0".as_ptr(),
        };
        let (source, mut full, mut handle) = (self.handle, export(schema), ptr::null_mut());
        let full = raw(&mut full);
        check(call!(create_stream_reader(
            source,
            full,
            &info,
            &mut handle
        )))?;
        let schema = schema.clone();
        Ok(StreamReader { handle, schema })
    }
}

impl StreamReader {
    pub fn max_rows(&self) -> Option<i64> {
        let mut limit = read_limit(None);
        check(call!(default_read_limit(self.handle, &mut limit))).unwrap();
        (limit.kind == SPARK_DS_READ_MAX_ROWS).then_some(limit.max_rows)
    }

    pub fn initial_offset(&self) -> Result<String, String> {
        let info = bare!(SparkDsInitialOffsetInfo);
        offset(|to| call!(initial_offset(self.handle, info, set_value, to)))
    }

    pub fn latest_offset(
        &self,
        start: &CStr,
        max_rows: Option<i64>,
        run_end: Option<&CStr>,
    ) -> Result<String, String> {
        let limit = read_limit(max_rows);
        let info = SparkDsLatestOffsetInfo {
            size: size::<SparkDsLatestOffsetInfo>(),
            start: start.as_ptr(),
            limit: &limit,
            run_end: run_end.map_or(ptr::null(), CStr::as_ptr),
        };
        offset(|to| call!(latest_offset(self.handle, &info, set_value, to)))
    }

    pub fn plan(&self, start: &CStr, end: &CStr) -> Result<Planned, String> {
        let info = &SparkDsStreamPartitionsInfo {
            size: size::<SparkDsStreamPartitionsInfo>(),
            start: start.as_ptr(),
            end: end.as_ptr(),
        };
        let (reader, add) = (self.handle, add_partition);
        let plan = receive(|to| call!(stream_partitions(reader, info, add, set_value, to)))?;
        Ok(Planned::new(SPARK_DS_READ_MICRO_BATCH, &self.schema, plan))
    }

    pub fn commit_offset(&self, end: &CStr) -> Result<(), String> {
        let info = SparkDsCommitOffsetInfo {
            size: size::<SparkDsCommitOffsetInfo>(),
            end: end.as_ptr(),
        };
        check(call!(commit_offset(self.handle, &info)))
    }
}

impl Drop for StreamReader {
    fn drop(&mut self) {
        call!(close_stream_reader(self.handle));
    }
}
