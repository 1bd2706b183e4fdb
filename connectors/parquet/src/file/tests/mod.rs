//! Files that no ordinary writer makes: damaged ones, and those of old writers.

mod damage;
mod old_writers;

use std::ops::Range;
use std::sync::Arc;
use std::{fs, iter};

use bytes::Bytes;
use ferrule_sdk::arrow_array::{ArrayRef, RecordBatch};
use ferrule_sdk::arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{Domain, Options, Result, spark_field};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::{
    ColumnChunkMetaData, ColumnChunkMetaDataBuilder, FileMetaData, ParquetMetaData,
    ParquetMetaDataReader, ParquetMetaDataWriter, RowGroupMetaData,
};
use parquet::file::properties::WriterPropertiesBuilder;

use super::{ParquetFile, Request, Rules};
use crate::store::{Entry, Storage};

const ALL: Range<u64> = 0..u64::MAX;

#[derive(Clone)]
struct Sample {
    bytes: Vec<u8>,
    schema: SchemaRef,
}

impl Sample {
    fn new(columns: Vec<(&str, ArrayRef)>, properties: WriterPropertiesBuilder) -> Self {
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let mut writer =
            ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
        writer.write(&batch).unwrap();
        let fields = batch.schema_ref().fields().iter();
        let fields = fields.map(|field| spark_field(field).unwrap());
        Self {
            bytes: writer.into_inner().unwrap(),
            schema: Arc::new(Schema::new(Vec::from_iter(fields))),
        }
    }

    fn with_footer(&self, edit: impl FnOnce(&mut FileMetaData, &mut [RowGroupMetaData])) -> Self {
        let mut reader = ParquetMetaDataReader::new();
        reader.try_parse(&Bytes::from(self.bytes.clone())).unwrap();
        let data_length = self.bytes.len() - reader.metadata_size().unwrap();
        let metadata = reader.finish().unwrap();
        let (mut file, mut groups) = (
            metadata.file_metadata().clone(),
            metadata.row_groups().to_vec(),
        );
        edit(&mut file, &mut groups);

        let mut edited = self.clone();
        edited.bytes.truncate(data_length);
        let metadata = ParquetMetaData::new(file, groups);
        let writer = ParquetMetaDataWriter::new(&mut edited.bytes, &metadata);
        writer.finish().unwrap();
        edited
    }

    fn with_chunks(
        &self,
        edit: impl Fn(ColumnChunkMetaDataBuilder) -> ColumnChunkMetaDataBuilder,
    ) -> Self {
        let edit = |chunk: &mut ColumnChunkMetaData| {
            *chunk = edit(chunk.clone().into_builder()).build().unwrap();
        };
        self.with_footer(|_, groups| {
            groups
                .iter_mut()
                .flat_map(|it| it.columns_mut())
                .for_each(edit)
        })
    }

    fn open<T>(&self, work: impl FnOnce(ParquetFile) -> Result<T>) -> Result<T> {
        let (folder, options) = (tempfile::tempdir()?, Options::default());
        let (path, storage) = (folder.path().join("t.parquet"), Storage::new(&options)?);
        fs::write(&path, &self.bytes)?;
        let location = storage.locate(path.to_str().unwrap())?;
        let Some(Entry::File(file)) = storage.entry(&location)? else {
            unreachable!("it was just written");
        };
        let reader = storage.open(&file, None)?;
        work(ParquetFile::open(reader, &Rules::new(&options)?)?)
    }

    fn read(&self, bytes: Range<u64>, domains: &[Domain]) -> Result<Vec<RecordBatch>> {
        let request = Request {
            schema: self.schema.clone(),
            full_schema: self.schema.clone(),
            domains: domains.to_vec(),
            limit: None,
        };
        self.open(|file| file.read(bytes, &request)?.collect())
    }

    fn count(&self, bytes: Range<u64>, domains: &[Domain]) -> Result<usize> {
        Ok(self
            .read(bytes, domains)?
            .iter()
            .map(RecordBatch::num_rows)
            .sum())
    }

    /// The rows of all splits of `size` bytes.
    fn count_in_splits(&self, size: u64) -> Result<usize> {
        let starts = iter::successors(Some(0), |start| Some(start + size));
        let starts = starts.take_while(|&start| start < self.bytes.len() as u64);
        starts
            .map(|start| self.count(start..start + size, &[]))
            .sum()
    }
}
