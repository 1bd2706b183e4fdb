//! The checked and decompressed pages of one row group.

use std::iter::{self, Once};
use std::sync::Arc;

use parquet::arrow::arrow_reader::RowGroups;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

use super::chunks::Chunks;

pub struct Pages<'a> {
    pub chunks: Arc<Chunks>,
    pub footer: &'a ParquetMetaData,
    pub row_group: usize,
}

impl Pages<'_> {
    pub fn of_column(&self, leaf: usize) -> Result<Box<dyn PageReader>> {
        let index = self.footer.page_index_for_row_group(self.row_group);
        let locations = index.offset_index(leaf).map(|it| it.page_locations());
        let chunk = self.footer.row_group(self.row_group).column(leaf);
        let (chunks, rows) = (self.chunks.clone(), self.num_rows());
        let pages = SerializedPageReader::new(chunks, chunk, rows, locations.cloned())?;
        Ok(Box::new(Checked(pages)))
    }
}

impl RowGroups for Pages<'_> {
    fn num_rows(&self) -> usize {
        self.footer.row_group(self.row_group).num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        Ok(Box::new(OneChunk(iter::once(self.of_column(leaf)?))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(iter::once(self.footer.row_group(self.row_group)))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.footer
    }
}

struct OneChunk(Once<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Ok)
    }
}

impl PageIterator for OneChunk {}

/// The `parquet` crate reserves room for all that a dictionary claims, which could end the process.
struct Checked(SerializedPageReader<Chunks>);

impl Iterator for Checked {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Checked {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.0.get_next_page()? {
            Some(page @ Page::DictionaryPage { .. })
                if page.num_values() as usize > 8 * page.buffer().len() =>
            {
                let cause = "a dictionary is shorter than it claims";
                Err(ParquetError::General(cause.to_owned()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.0.at_record_boundary()
    }
}
