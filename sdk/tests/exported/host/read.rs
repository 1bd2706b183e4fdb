//! Batch scans, and the reading of partitions.

use ferrule_sdk::arrow_array::RecordBatch;

use super::arrays::export_batch;
use super::*;

/// A domain as the interface has it.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub path: Vec<i32>,
    pub null_allowed: bool,
    pub nan_allowed: bool,
    pub ranges: Option<RecordBatch>,
}

pub struct Reader {
    handle: *mut c_void,
    schema: Schema,
}

impl Source {
    /// Closes the source before the reader is used.
    pub fn reader(self, schema: &Schema) -> Result<Reader, String> {
        let (mut full, mut handle) = (export(schema), ptr::null_mut());
        let (full, info) = (raw(&mut full), bare!(SparkDsReaderInfo));
        check(call!(create_reader(self.handle, full, info, &mut handle)))?;
        let schema = schema.clone();
        Ok(Reader { handle, schema })
    }

    pub fn plan(self, schema: &Schema, columns: Option<&[usize]>) -> Result<Planned, String> {
        let mut reader = self.reader(schema)?;
        columns.map(|columns| reader.prune(columns)).transpose()?;
        reader.plan()
    }
}

impl Reader {
    pub fn push_domains(&self, filters: &[Filter]) -> Result<Vec<bool>, String> {
        let export = |table: RecordBatch| (export(&table.schema()), export_batch(table));
        let tables = filters.iter().map(|it| it.ranges.clone().map(export));
        let mut tables: Vec<_> = tables.collect();
        let domains = filters.iter().zip(&mut tables).map(|(filter, table)| {
            let pointers = table
                .as_mut()
                .map(|(schema, array)| (raw(schema), ptr::from_mut(array).cast()));
            let (ranges_schema, ranges) = pointers.unwrap_or_default();
            SparkDsDomain {
                size: size::<SparkDsDomain>(),
                path: filter.path.as_ptr(),
                path_length: filter.path.len() as i64,
                null_allowed: filter.null_allowed,
                nan_allowed: filter.nan_allowed,
                ranges,
                ranges_schema,
            }
        });
        let domains: Vec<_> = domains.collect();
        let pointers: Vec<_> = domains.iter().map(ptr::from_ref).collect();
        let mut used = vec![false; filters.len()];
        let (list, count, out) = (pointers.as_ptr(), used.len() as i64, used.as_mut_ptr());
        check(call!(push_domains(self.handle, list, count, out))).map(|()| used)
    }

    pub fn push_limit(&self, limit: i32) -> Result<bool, String> {
        let mut applied = false;
        check(call!(push_limit(self.handle, limit, &mut applied))).map(|()| applied)
    }

    fn prune(&mut self, columns: &[usize]) -> Result<(), String> {
        self.schema = self.schema.project(columns).unwrap();
        let (names, _names) = c_strings(self.schema.fields.iter().map(|it| &**it.name()));
        let count = names.len() as i64;
        check(call!(prune_columns(self.handle, names.as_ptr(), count)))
    }

    pub fn plan(&self) -> Result<Planned, String> {
        let (reader, info) = (self.handle, bare!(SparkDsPartitionsInfo));
        let plan = receive(|to| call!(partitions(reader, info, add_partition, set_value, to)))?;
        Ok(Planned::new(SPARK_DS_READ_BATCH, &self.schema, plan))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        call!(close_reader(self.handle));
    }
}

#[derive(Debug)]
pub struct Planned {
    kind: i32,
    schema: Schema,
    state: Vec<u8>,
    pub partitions: Vec<Vec<u8>>,
}

impl Planned {
    pub(super) fn new(kind: i32, schema: &Schema, plan: Received) -> Self {
        Self {
            kind,
            schema: schema.clone(),
            state: plan.value,
            partitions: plan.partitions,
        }
    }

    pub fn read(&self, index: usize) -> Result<Stream, String> {
        let mut schema = export(&self.schema);
        let info = SparkDsReadInfo {
            size: size::<SparkDsReadInfo>(),
            kind: self.kind,
            schema: raw(&mut schema),
            reader_state: self.state.as_ptr(),
            reader_state_length: self.state.len() as i64,
            partition: self.partitions[index].as_ptr(),
            partition_length: self.partitions[index].len() as i64,
        };
        let mut stream = ArrowArrayStream::default();
        check(call!(read(task(index as i32), &info, &mut stream)))?;
        Ok(Stream(stream))
    }
}
