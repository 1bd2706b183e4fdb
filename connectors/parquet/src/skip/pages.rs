//! Narrows row groups to the pages that can match, by the page index.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::ops::{Bound, Range, RangeBounds};

use bytes::Bytes;
use ferrule_sdk::{Result, Value, ValueRange};
use parquet::arrow::arrow_reader::RowSelection;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};
use parquet::file::page_index::offset_index::OffsetIndexMetaData;

use super::condition::Test;
use super::{Part, Search};
use crate::file::{Footer, first_page};

pub fn select(
    search: &Search,
    metadata: &ParquetMetaData,
    tests: &[Test],
    groups: Vec<usize>,
) -> Result<Vec<Part>> {
    let with_tests = |index| {
        let group = metadata.row_group(index);
        let tests = Vec::from_iter(tests.iter().filter(|test| is_promising(test, group)));
        (index, group, tests)
    };
    let groups = Vec::from_iter(groups.into_iter().map(with_tests));
    let indexes = Indexes::read(
        search,
        groups.iter().map(|(_, it, tests)| (*it, &tests[..])),
    )?;

    let part = |(row_group, group, tests): (usize, &RowGroupMetaData, Vec<&Test>)| {
        let selections = tests.iter().filter_map(|it| indexes.matching(it, group));
        let rows = selections.reduce(|left, right| left.intersection(&right));
        let Some(rows) = rows.filter(|rows| rows.skipped_row_count() > 0) else {
            return Some(Part::whole(row_group));
        };
        let offsets = search.leaves.iter().map(|&it| indexes.offsets(group, it));
        rows.selects_any().then(|| Part {
            row_group,
            rows: Some(rows),
            offsets: offsets.collect::<Option<_>>().unwrap_or_default(),
        })
    };
    Ok(groups.into_iter().filter_map(part).collect())
}

/// An index is not worth reading if most rows match, as under the `IS NOT NULL` of each join.
fn is_promising(test: &Test, group: &RowGroupMetaData) -> bool {
    let (chunk, known) = (group.column(test.leaf), test.of_chunk(group));
    let reaches = |range: &ValueRange, end: &Bound<Value>, value: &Option<Value>| match value {
        Some(value) => (range.low.as_ref(), range.high.as_ref()).contains(value),
        None => *end == Bound::Unbounded,
    };
    let covers = |it| reaches(it, &it.low, &known.min) && reaches(it, &it.high, &known.max);
    let nulls = chunk.statistics().and_then(|it| it.null_count_opt());
    let is_sparse = nulls.is_some_and(|nulls| nulls > group.num_rows().unsigned_abs() / 2);
    let most_match =
        test.domain.ranges().iter().any(covers) && (test.domain.allows_null() || !is_sparse);
    let nan_can_match = test.domain.allows_nan() && !known.no_nans && !is_sparse;
    let counts_nans = chunk.statistics().and_then(|it| it.nan_count_opt());
    chunk.column_index_offset().is_some()
        && !most_match
        && (!nan_can_match || counts_nans.is_some())
}

/// The encoded indexes that were read, by their place in the file.
struct Indexes<'a> {
    footer: &'a Footer,
    encoded: BTreeMap<(u64, u64), Bytes>,
}

impl<'a> Indexes<'a> {
    fn read<'t>(
        search: &Search<'a>,
        groups: impl Iterator<Item = (&'t RowGroupMetaData, &'t [&'t Test<'t>])>,
    ) -> Result<Self> {
        let (footer, mut places) = (search.footer, BTreeSet::new());
        for (group, tests) in groups.filter(|(_, tests)| !tests.is_empty()) {
            let tested = tests.iter().map(|test| group.column(test.leaf));
            let decoded = search.leaves.iter().map(|&leaf| group.column(leaf));
            let bounds = tested.clone().map(|it| column_index_range(footer, it));
            let offsets = tested
                .chain(decoded)
                .map(|it| offset_index_range(footer, it));
            places.extend(bounds.chain(offsets).flatten().map(|it| (it.start, it.end)));
        }
        let mut encoded = BTreeMap::new();
        if !places.is_empty() {
            let ranges = Vec::from_iter(places.iter().map(|&(start, end)| start..end));
            encoded.extend(iter::zip(places, search.file.read(&ranges)?));
        }
        Ok(Self { footer, encoded })
    }

    fn get(&self, range: Range<u64>) -> Option<&Bytes> {
        self.encoded.get(&(range.start, range.end))
    }

    /// The rows of the pages that can match.
    fn matching(&self, test: &Test, group: &RowGroupMetaData) -> Option<RowSelection> {
        let chunk = group.column(test.leaf);
        let encoded = self.get(column_index_range(self.footer, chunk)?)?;
        let index = decode_column_index(encoded, chunk.column_type()).ok()?;
        let offsets = self.offsets(group, test.leaf)?;
        let (pages, rows) = (offsets.page_locations(), group.num_rows() as usize);

        let start = |page: usize| {
            pages
                .get(page)
                .map_or(rows, |it| it.first_row_index as usize)
        };
        let matching = (0..pages.len()).filter_map(|page| {
            let rows = start(page)..start(page + 1);
            let known = test.of_page(&index, page, rows.len() as u64);
            test.domain.can_match(&known).then_some(rows)
        });
        (index.num_pages() == pages.len() as u64)
            .then(|| RowSelection::from_consecutive_ranges(matching, rows))
    }

    /// Where a chunk's pages are, if they are in order, inside the chunk, and share out its rows.
    fn offsets(&self, group: &RowGroupMetaData, leaf: usize) -> Option<OffsetIndexMetaData> {
        let chunk = group.column(leaf);
        let index = decode_offset_index(self.get(offset_index_range(self.footer, chunk)?)?).ok()?;
        let mut free = (self.footer).range(first_page(chunk), chunk.compressed_size())?;
        let mut rows_left = 0..1;
        for page in index.page_locations() {
            let bytes = self.footer.range(page.offset, page.compressed_page_size)?;
            let fits = free.start <= bytes.start && bytes.end <= free.end;
            (fits && rows_left.contains(&page.first_row_index)).then_some(())?;
            free.start = bytes.end;
            rows_left = page.first_row_index + 1..group.num_rows();
        }
        (!index.page_locations().is_empty()).then_some(index)
    }
}

fn column_index_range(footer: &Footer, chunk: &ColumnChunkMetaData) -> Option<Range<u64>> {
    footer.range(chunk.column_index_offset()?, chunk.column_index_length()?)
}

fn offset_index_range(footer: &Footer, chunk: &ColumnChunkMetaData) -> Option<Range<u64>> {
    footer.range(chunk.offset_index_offset()?, chunk.offset_index_length()?)
}
