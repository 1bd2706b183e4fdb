//! One Parquet file: its schema and its batches.

use std::collections::HashSet;
use std::fs::File;
use std::iter;
use std::path::Path;
use std::sync::Arc;

use ferrule_sdk::arrow_array::{RecordBatch, RecordBatchOptions};
use ferrule_sdk::arrow_schema::{Field, FieldRef, Fields, Schema};
use ferrule_sdk::{Batches, Context, Result, check_column, convert_column, ensure};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::file::metadata::{FileMetaData, ParquetStatisticsPolicy};

use crate::calendar::Calendar;
use crate::spark_schema;
use crate::split::Piece;
use crate::types::ColumnType;

const BATCH_ROWS: usize = 4096;

/// The context of every error about a file or folder.
pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {path:?}")
}

/// The value of `key` in a footer.
pub fn footer_value<'a>(footer: &'a FileMetaData, key: &str) -> Option<&'a str> {
    let mut entries = footer.key_value_metadata()?.iter();
    entries.rfind(|entry| entry.key == key)?.value.as_deref()
}

pub struct ParquetFile {
    file: File,
    metadata: ArrowReaderMetadata,
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let options = ArrowReaderOptions::new()
            // Spark ignores an embedded Arrow schema.
            .with_skip_arrow_metadata(true)
            .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
            .with_encoding_stats_policy(ParquetStatisticsPolicy::SkipAll)
            .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
        let file = File::open(path)?;
        let metadata = ArrowReaderMetadata::load(&file, options)?;
        Ok(Self { file, metadata })
    }

    pub fn row_group_bytes(&self) -> impl Iterator<Item = u64> {
        let row_groups = self.metadata.metadata().row_groups().iter();
        row_groups.map(|row_group| row_group.compressed_size().unsigned_abs())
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

    /// The rows of `piece`, with the columns of `wanted` in the file's order.
    pub fn read(self, piece: &Piece, wanted: &Schema) -> Result<impl Batches + use<>> {
        let metadata = self.metadata.metadata().clone();
        let all = 0..metadata.num_row_groups();
        let row_groups = piece.row_groups.clone().unwrap_or(all.clone());
        ensure!(
            self.file.metadata()?.len() == piece.file.length && row_groups.end <= all.end,
            "it has changed since the query was planned"
        );
        let row_counts = row_groups.clone().map(|i| metadata.row_group(i).num_rows());
        let expected_rows: i64 = row_counts.sum();

        let (mask, decoded, fields) = self.project(wanted)?;
        let calendar = Calendar::of(self.footer());
        let options = ArrowReaderOptions::new().with_schema(Arc::new(decoded));
        let metadata = ArrowReaderMetadata::try_new(metadata, options)?;
        let mut reader = ParquetRecordBatchReaderBuilder::new_with_metadata(self.file, metadata)
            .with_row_groups(row_groups.collect())
            // With no columns, the reader counts rows from the footer.
            .with_projection(mask)
            .with_batch_size(BATCH_ROWS)
            .build()?;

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
