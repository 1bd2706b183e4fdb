//! One Parquet file: its schema and its batches.

mod calendar;
mod merge;
mod rules;
mod spark_schema;
mod spark_type;
mod types;

use std::collections::HashSet;
use std::iter;
use std::ops::Range;
use std::sync::Arc;

use ferrule_sdk::arrow_array::{RecordBatch, RecordBatchOptions};
use ferrule_sdk::arrow_schema::{Field, FieldRef, Fields, Schema, SchemaRef};
use ferrule_sdk::{
    Batches, Context, Domain, Result, check_column, convert_column, ensure,
};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::push_decoder::RowGroupSelection;
use parquet::file::metadata::FileMetaData;

use self::calendar::Calendar;
pub use self::merge::merge_schemas;
pub use self::rules::Rules;
use self::types::ColumnType;
use crate::decode;
use crate::store::FileReader;

/// What a query wants of each file. Partition columns are not part of it.
#[derive(Clone)]
pub struct Request {
    pub schema: SchemaRef,
    /// Their columns need not be in `schema`.
    pub domains: Vec<Domain>,
    /// The types of all columns, and so of those that `domains` are about.
    pub full_schema: SchemaRef,
    pub limit: Option<u64>,
}

/// The value of `key` in a footer.
pub fn footer_value<'a>(footer: &'a FileMetaData, key: &str) -> Option<&'a str> {
    let mut entries = footer.key_value_metadata()?.iter();
    entries.rfind(|entry| entry.key == key)?.value.as_deref()
}

pub struct ParquetFile {
    file: FileReader,
    metadata: ArrowReaderMetadata,
}

impl ParquetFile {
    /// Reads the footer.
    pub fn open(file: FileReader, _: &Rules) -> Result<Self> {
        // Spark ignores an embedded Arrow schema.
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let metadata = ArrowReaderMetadata::load(file.local().context("not local")?, options)?;
        Ok(Self { file, metadata })
    }

    pub fn rows(&self) -> u64 {
        self.footer().num_rows().unsigned_abs()
    }

    /// The schema that Spark infers from this file.
    pub fn schema(&self) -> Result<Schema> {
        let fields = self
            .columns()?
            .map(|(index, name)| Ok(Field::new(name, self.column_type(index)?.spark, true)));
        let fields = fields.collect::<Result<Fields>>()?;
        spark_schema::check(self.footer(), &fields)?;
        Ok(Schema::new(fields))
    }

    /// The rows of the row groups whose middle is in `bytes`, with the requested columns and types.
    /// Ranges that cover the file give each row once.
    pub fn read(self, bytes: Range<u64>, request: &Request) -> Result<impl Batches + use<>> {
        let metadata = self.metadata.metadata().clone();
        let row_groups = (0..metadata.num_row_groups()).filter(|&index| {
            let group = metadata.row_group(index);
            bytes.contains(&(group.column(0).byte_range().0 + group.compressed_size() as u64 / 2))
        });
        let row_counts = row_groups.clone().map(|i| metadata.row_group(i).num_rows());
        let expected_rows: i64 = row_counts.sum();
        let selections = row_groups
            .map(|i| RowGroupSelection::new(i, None))
            .collect();

        let (mask, decoded, fields) = self.project(&request.schema)?;
        let calendar = Calendar::of(self.footer());
        let options = ArrowReaderOptions::new().with_schema(Arc::new(decoded));
        let metadata = ArrowReaderMetadata::try_new(metadata, options)?;
        let mut reader = decode::batches(self.file, metadata, mask, selections)?;

        let mut rows = 0;
        let mut next = move || {
            let Some(batch) = reader.next().transpose()? else {
                ensure!(
                    rows == expected_rows,
                    "its footer promises {expected_rows} rows where its pages have {rows}"
                );
                return Ok(None);
            };
            rows += batch.num_rows() as i64;
            convert(&batch, &fields, calendar).map(Some)
        };
        Ok(iter::from_fn(move || next().transpose()))
    }

    /// The columns to read, the whole schema to decode with, and what Spark wants of each column.
    fn project(&self, wanted: &Schema) -> Result<(ProjectionMask, Schema, Fields)> {
        let mut decoded = self.metadata.schema().fields().to_vec();
        let (mut indices, mut fields) = (Vec::new(), Vec::new());
        for (index, name) in self.columns()? {
            let Ok(wanted) = wanted.field_with_name(name) else {
                continue;
            };
            let column = self.column_type(index)?;
            check_column(wanted, &column.spark).context("types are not converted")?;
            decoded[index] = Arc::new(Field::clone(&decoded[index]).with_data_type(column.decoded));
            fields.push(wanted.clone());
            indices.push(index);
        }
        let fields = Fields::from(fields);
        for name in wanted.fields().iter().map(|field| field.name()) {
            ensure!(
                fields.find(name).is_some(),
                "it has no column `{name}`: each file must have each column, in the same letter case"
            );
        }
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), indices);
        Ok((mask, Schema::new(decoded), fields))
    }

    /// The positions and names of the top-level columns.
    fn columns(&self) -> Result<impl Iterator<Item = (usize, &str)>> {
        let columns = self.footer().schema().get_fields();
        let mut seen = HashSet::new();
        for name in columns.iter().map(|column| column.name()) {
            ensure!(
                seen.insert(name.to_lowercase()),
                "it has column `{name}` more than once, ignoring letter case"
            );
        }
        ensure!(
            columns.len() == self.metadata.schema().fields().len(),
            "it has a column with no fields"
        );
        Ok(columns.iter().map(|column| column.name()).enumerate())
    }

    fn column_type(&self, index: usize) -> Result<ColumnType> {
        let column = &self.footer().schema().get_fields()[index];
        ColumnType::of(column, self.metadata.schema().field(index).data_type()).with_context(|| {
            let name = column.name();
            format!("column `{name}` is not supported (give a schema without it)")
        })
    }

    fn footer(&self) -> &FileMetaData {
        self.metadata.metadata().file_metadata()
    }
}

/// The SDK would convert the batch anyway, but could not say which file a bad value is from.
fn convert(batch: &RecordBatch, wanted: &Fields, calendar: Calendar) -> Result<RecordBatch> {
    let column = |(column, field): (_, &FieldRef)| {
        let (name, column) = (field.name(), convert_column(field, column)?);
        let checked = calendar.check(&column);
        checked.with_context(|| format!("column `{name}`"))?;
        Ok((Field::new(name, column.data_type().clone(), true), column))
    };
    let columns = iter::zip(batch.columns(), wanted).map(column);
    let (fields, columns): (Vec<_>, _) = columns.collect::<Result<_>>()?;
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    let schema = Arc::new(Schema::new(fields));
    Ok(RecordBatch::try_new_with_options(
        schema, columns, &options,
    )?)
}
