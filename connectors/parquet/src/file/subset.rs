//! The metadata that the decoder gets: only the projected leaves of the chosen row groups.

use std::iter;
use std::sync::Arc;

use ferrule_sdk::arrow_schema::Schema;
use ferrule_sdk::{Context, Result, ensure};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::push_decoder::RowGroupSelection;
use parquet::file::metadata::page_index::PageIndexBuilder;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, ParquetMetaDataBuilder, RowGroupMetaData,
};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type};

use super::column::Column;
use super::footer::{Footer, first_page};
use crate::skip::Part;

/// `leaves` are the file's for those of `columns`.
pub fn subset(
    footer: &Footer,
    columns: Vec<Column>,
    leaves: &[usize],
    parts: Vec<Part>,
) -> Result<(ArrowReaderMetadata, Vec<RowGroupSelection>)> {
    let (parquet, arrow) = Column::split(columns);
    let root = Type::group_type_builder("schema").with_fields(parquet);
    let schema = Arc::new(SchemaDescriptor::new(root.build()?.into()));

    let group_count = parts.len();
    let (mut groups, mut selections, mut page_index) = (Vec::new(), Vec::new(), None);
    for (position, part) in parts.into_iter().enumerate() {
        let group = footer.metadata.row_group(part.row_group);
        let chunks = iter::zip(leaves, schema.columns())
            .map(|(&leaf, column)| redeclare(footer, group, leaf, column.clone()));
        let builder = RowGroupMetaData::builder(schema.clone())
            .set_num_rows(group.num_rows())
            .set_column_metadata(chunks.collect::<Result<_>>()?);
        groups.push(builder.build()?);
        selections.push(RowGroupSelection::new(position, part.rows));
        for (leaf, offsets) in part.offsets.into_iter().enumerate() {
            let index = page_index.get_or_insert_with(|| {
                let mut index = PageIndexBuilder::default();
                index.allocate_offset_indexes(group_count, leaves.len());
                index
            });
            index.try_put_offset_index(offsets, position, leaf)?;
        }
    }

    let rows = groups.iter().map(RowGroupMetaData::num_rows).sum();
    let file = FileMetaData::new(footer.file().version(), rows, None, None, schema, None);
    let metadata = ParquetMetaDataBuilder::new(file)
        .set_row_groups(groups)
        .set_page_index(page_index.map(|index| Arc::new(index.build()) as _));
    let options = ArrowReaderOptions::new().with_schema(Schema::new(arrow).into());
    let metadata = ArrowReaderMetadata::try_new(metadata.build().into(), options)?;
    Ok((metadata, selections))
}

/// A chunk of the file as one of `column`, if it lies in the file and has values for all rows.
fn redeclare(
    footer: &Footer,
    group: &RowGroupMetaData,
    leaf: usize,
    column: ColumnDescPtr,
) -> Result<ColumnChunkMetaData> {
    let chunk = group.column(leaf);
    let damaged = |problem| {
        let path = chunk.column_path().string();
        format!("its footer is damaged: column `{path}` {problem}")
    };
    let (start, data) = (first_page(chunk), chunk.data_page_offset());
    (footer.range(start, chunk.compressed_size()))
        .with_context(|| damaged("lies outside the file"))?;
    let (values, rows) = (chunk.num_values(), group.num_rows());
    ensure!(
        values == rows || (values > rows && column.max_rep_level() > 0),
        damaged(&format!("has {values} values for {rows} rows"))
    );
    let builder = ColumnChunkMetaData::builder(column)
        .set_encodings_mask(*chunk.encodings_mask())
        .set_compression_codec(chunk.compression_codec())
        .set_num_values(values)
        .set_total_compressed_size(chunk.compressed_size())
        .set_total_uncompressed_size(chunk.uncompressed_size())
        .set_dictionary_page_offset((start < data).then_some(start))
        .set_data_page_offset(data);
    Ok(builder.build()?)
}
