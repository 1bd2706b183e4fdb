//! Turns the pages of a file into Arrow batches, one row group at a time.

mod chunks;
mod numbers;
mod pages;
mod runs;
#[cfg(test)]
mod tests;
mod windows;

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use ferrule_sdk::arrow_array::{RecordBatch, RecordBatchOptions};
use ferrule_sdk::arrow_schema::{FieldRef, Schema};
use ferrule_sdk::{Batches, Context, Result, ensure};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReader, RowSelection};
use parquet::arrow::push_decoder::RowGroupSelection;
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::file::metadata::ParquetMetaData;

use self::chunks::Chunks;
use self::pages::Pages;
use crate::store::FileReader;

const BATCH_ROWS: usize = 4096;

/// The selected rows of all columns that `metadata` has, with the types of its schema.
pub fn batches(
    file: FileReader,
    metadata: ArrowReaderMetadata,
    rows: Vec<RowGroupSelection>,
) -> Result<impl Batches + use<>> {
    let file = Arc::new(file);
    let mut selections = rows.into_iter();
    let mut current: Option<RowGroup> = None;
    let mut next = move || {
        loop {
            if let Some(row_group) = &mut current
                && let Some(batch) = row_group.next()?
            {
                return Ok(Some(batch));
            }
            // Frees one row group's bytes before the next one's are fetched.
            current = None;
            let Some(selection) = selections.next() else {
                return Ok(None);
            };
            current = Some(RowGroup::open(&file, &metadata, &selection)?);
        }
    };
    Ok(iter::from_fn(move || next().transpose()))
}

struct RowGroup {
    rows_left: usize,
    /// The columns that [`numbers`] decodes, each with its position in a batch.
    numbers: Vec<(usize, FieldRef, numbers::Decoder)>,
    others: Option<ParquetRecordBatchReader>,
}

impl RowGroup {
    fn open(
        file: &Arc<FileReader>,
        metadata: &ArrowReaderMetadata,
        selection: &RowGroupSelection,
    ) -> Result<Self> {
        let (index, selection) = (selection.row_group_index(), selection.selection());
        let (footer, schema) = (metadata.metadata(), metadata.parquet_schema());
        let row_group = footer.row_group(index);
        let rows = usize::try_from(row_group.num_rows())?;
        let leaves = Vec::from_iter(0..schema.num_columns());
        let ranges = (leaves.iter()).map(|&leaf| needed_bytes(footer, index, leaf, selection));
        let pages = Pages {
            chunks: Arc::new(Chunks::new(file.clone(), ranges.collect())?),
            footer,
            row_group: index,
        };

        let (mut numbers, mut other_leaves) = (Vec::new(), Vec::new());
        let root = |leaf: &usize| schema.get_column_root_idx(*leaf);
        for (position, column) in leaves.chunk_by(|a, b| root(a) == root(b)).enumerate() {
            let field = &metadata.schema().fields()[root(&column[0])];
            let chunk = row_group.column(column[0]);
            match numbers::decoder(chunk, field.data_type()).filter(|_| selection.is_none()) {
                Some(start) => {
                    let decoder = start(pages.of_column(column[0])?, chunk, field.data_type());
                    numbers.push((position, field.clone(), decoder));
                }
                None => other_leaves.extend(column),
            }
        }

        let others = (!other_leaves.is_empty()).then(|| {
            let mask = ProjectionMask::leaves(schema, other_leaves);
            let types = Some(metadata.schema().fields());
            let levels = parquet_to_arrow_field_levels(schema, mask, types)?;
            let selection = selection.cloned();
            ParquetRecordBatchReader::try_new_with_row_groups(
                &levels,
                &pages,
                BATCH_ROWS.min(rows.max(1)),
                selection,
            )
        });
        Ok(Self {
            rows_left: selection.map_or(rows, RowSelection::row_count),
            numbers,
            others: others.transpose()?,
        })
    }

    fn next(&mut self) -> Result<Option<RecordBatch>> {
        let others = self.others.as_mut().and_then(Iterator::next).transpose()?;
        let rows = match (&others, &self.others) {
            (Some(batch), _) => batch.num_rows(),
            (None, Some(_)) => 0,
            (None, None) => self.rows_left.min(BATCH_ROWS),
        };
        let rows_left = self.rows_left.checked_sub(rows);
        self.rows_left = rows_left.context(numbers::TOO_MANY_ROWS)?;
        if rows == 0 {
            ensure!(self.rows_left == 0, numbers::TOO_FEW_ROWS);
            return Ok(None);
        }
        if self.numbers.is_empty() && others.is_some() {
            return Ok(others);
        }

        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        if let Some(batch) = others {
            fields = batch.schema_ref().fields().to_vec();
            columns = batch.into_parts().1;
        }
        for (position, field, decode) in &mut self.numbers {
            let column = decode(rows, self.rows_left == 0);
            let column = column.with_context(|| format!("column `{}`", field.name()))?;
            columns.insert(*position, column);
            fields.insert(*position, field.clone());
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let schema = Arc::new(Schema::new(fields));
        Ok(Some(RecordBatch::try_new_with_options(
            schema, columns, &options,
        )?))
    }
}

/// A column chunk, or only its dictionary and its selected pages if it is known where they are.
fn needed_bytes(
    footer: &ParquetMetaData,
    row_group: usize,
    leaf: usize,
    selection: Option<&RowSelection>,
) -> Vec<Range<u64>> {
    let (start, length) = footer.row_group(row_group).column(leaf).byte_range();
    let index = footer.page_index_for_row_group(row_group);
    let pages = index.offset_index(leaf).map(|it| it.page_locations());
    let mut ranges = Vec::new();
    match (selection, pages.map(Vec::as_slice)) {
        (Some(selection), Some(pages @ [first, ..])) => {
            ranges.push(start..first.offset.unsigned_abs());
            ranges.extend(selection.scan_ranges(pages));
        }
        _ => ranges.push(start..start + length),
    }
    ranges
}
