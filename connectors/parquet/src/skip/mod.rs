//! Finds the rows of a file that can match a query's domains.
//!
//! Data is skipped only on proof. Statistics, indexes and filters that are missing, doubtful or
//! malformed prove nothing.

mod bloom;
mod bounds;
mod condition;
mod pages;

use ferrule_sdk::Result;
use parquet::arrow::arrow_reader::RowSelection;
use parquet::file::page_index::offset_index::OffsetIndexMetaData;

pub use self::condition::Condition;
use crate::file::Footer;
use crate::store::FileReader;

/// What is read of one row group.
pub struct Part {
    pub row_group: usize,
    /// `None` for all.
    pub rows: Option<RowSelection>,
    /// Where the pages of each decoded leaf are. Empty if that is unknown or of no use.
    pub offsets: Vec<OffsetIndexMetaData>,
}

impl Part {
    fn whole(row_group: usize) -> Self {
        Self {
            row_group,
            rows: None,
            offsets: Vec::new(),
        }
    }

    /// Of the decoded leaves, those that are not read at all.
    pub fn skipped_pages(&self) -> usize {
        let Some(rows) = &self.rows else { return 0 };
        let leaves = self.offsets.iter().map(|leaf| leaf.page_locations());
        leaves
            .map(|pages| pages.len() - rows.scan_ranges(pages).len())
            .sum()
    }

    pub fn row_count(&self, footer: &Footer) -> u64 {
        match &self.rows {
            Some(rows) => rows.row_count() as u64,
            None => footer.metadata.row_group(self.row_group).num_rows() as u64,
        }
    }
}

pub struct Search<'a> {
    pub file: &'a FileReader,
    pub footer: &'a Footer,
    /// Those that will be decoded.
    pub leaves: &'a [usize],
}

impl Search<'_> {
    /// Reads at most twice: all Bloom filters that can help, and then all such page indexes.
    pub fn parts(&self, mut groups: Vec<usize>, conditions: Vec<Condition>) -> Result<Vec<Part>> {
        let mut tests = Vec::new();
        for condition in conditions {
            match condition {
                Condition::Impossible => return Ok(Vec::new()),
                Condition::OnLeaf(test) => tests.push(test),
            }
        }
        let tested = Vec::from_iter(tests.iter().map(|test| test.leaf));
        let is_worthwhile = !tests.is_empty() && !groups.is_empty();
        let Some(Ok(metadata)) = is_worthwhile.then(|| self.footer.with_statistics(&tested)) else {
            return Ok(groups.into_iter().map(Part::whole).collect());
        };

        groups.retain(|&index| {
            let group = metadata.row_group(index);
            tests
                .iter()
                .all(|it| it.domain.can_match(&it.of_chunk(group)))
        });
        bloom::retain(self, &metadata, &tests, &mut groups)?;
        pages::select(self, &metadata, &tests, groups)
    }
}
