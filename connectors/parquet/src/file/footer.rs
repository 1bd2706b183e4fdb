//! Reads a footer, and checks what the rest of the reader relies on.

use std::ops::Range;

use bytes::Bytes;
use ferrule_sdk::{Context, Result, ensure};
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, FooterTail, ParquetMetaData, ParquetMetaDataOptions,
    ParquetMetaDataReader, ParquetStatisticsPolicy, RowGroupMetaData,
};

use crate::store::FileReader;

/// How much of a file's end is read in the hope that it holds the whole footer.
const LOCAL_GUESS: u64 = 16 << 10;
const REMOTE_GUESS: u64 = 256 << 10;

pub struct Footer {
    /// Without statistics.
    pub metadata: ParquetMetaData,
    encoded: Bytes,
    /// Where the footer begins, and so where all else has ended.
    pub start: u64,
}

impl Footer {
    pub fn read(file: &FileReader) -> Result<Self> {
        let length = file.length();
        let guess = file.local().map_or(REMOTE_GUESS, |_| LOCAL_GUESS);
        let read = |range| file.read(&[range]).map(|mut parts| parts.swap_remove(0));
        let end = read(length.saturating_sub(guess)..length)?;
        let (before, tail) = (end.split_last_chunk::<FOOTER_SIZE>())
            .and_then(|(before, tail)| Some((before, FooterTail::try_new(tail).ok()?)))
            .context("it does not end as a Parquet file does: it is truncated, or not Parquet")?;
        ensure!(
            !tail.is_encrypted_footer(),
            "it is encrypted, which is not supported (use Spark's own reader)"
        );

        let size = tail.metadata_length();
        let start = (length.checked_sub((size + FOOTER_SIZE) as u64))
            .context("it is damaged: its footer claims to be larger than the file")?;
        let encoded = match before.len().checked_sub(size) {
            Some(offset) => end.slice(offset..before.len()),
            None => read(start..start + size as u64)?,
        };
        let metadata = decode(&encoded, &options(&[])).context("its footer is damaged")?;
        check_row_counts(&metadata)?;
        Ok(Self {
            metadata,
            encoded,
            start,
        })
    }

    /// The metadata again, with the statistics of these leaves.
    pub fn with_statistics(&self, leaves: &[usize]) -> Result<ParquetMetaData> {
        let schema = self.file().schema_descr_ptr();
        decode(&self.encoded, &options(leaves).with_schema(schema))
    }

    pub fn file(&self) -> &FileMetaData {
        self.metadata.file_metadata()
    }

    /// The value of `key` among those that the writer added.
    pub fn value(&self, key: &str) -> Option<&str> {
        let mut entries = self.file().key_value_metadata()?.iter();
        entries.rfind(|entry| entry.key == key)?.value.as_deref()
    }

    pub fn writer(&self) -> &str {
        self.file().created_by().unwrap_or_default()
    }

    /// The row groups that have rows, and their middle in `bytes`.
    pub fn row_groups_in(&self, bytes: &Range<u64>) -> Vec<usize> {
        let groups = self.metadata.row_groups().iter().enumerate();
        let is_inside = |group| bytes.contains(&self.middle(group));
        let inside = groups.filter(|(_, group)| group.num_rows() > 0 && is_inside(*group));
        inside.map(|(index, _)| index).collect()
    }

    /// It lies in the file whatever the footer claims, so that some split has the row group.
    fn middle(&self, group: &RowGroupMetaData) -> u64 {
        let chunks = group.columns();
        let sizes = chunks.iter().map(|it| i128::from(it.compressed_size()));
        let middle = i128::from(chunks.first().map_or(0, first_page)) + sizes.sum::<i128>() / 2;
        middle.clamp(0, self.start.into()) as u64
    }

    /// The bytes from `offset` on, unless they reach outside the file's data.
    pub fn range(&self, offset: i64, length: impl TryInto<u64>) -> Option<Range<u64>> {
        let start = u64::try_from(offset).ok()?;
        let end = start.checked_add(length.try_into().ok()?)?;
        (end <= self.start).then_some(start..end)
    }
}

/// Some writers give a chunk without a dictionary the dictionary offset 0.
pub fn first_page(chunk: &ColumnChunkMetaData) -> i64 {
    let data = chunk.data_page_offset();
    let dictionary = chunk.dictionary_page_offset();
    dictionary.filter(|&at| 0 < at && at < data).unwrap_or(data)
}

fn options(leaves_with_statistics: &[usize]) -> ParquetMetaDataOptions {
    ParquetMetaDataOptions::new()
        .with_column_stats_policy(ParquetStatisticsPolicy::skip_except(leaves_with_statistics))
        .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll)
        .with_encoding_stats_policy(ParquetStatisticsPolicy::SkipAll)
}

fn decode(encoded: &[u8], options: &ParquetMetaDataOptions) -> Result<ParquetMetaData> {
    Ok(ParquetMetaDataReader::decode_metadata_with_options(
        encoded,
        Some(options),
    )?)
}

/// A count reads no page, so the footer must at least agree with itself.
fn check_row_counts(metadata: &ParquetMetaData) -> Result<()> {
    let mut rows = 0_i64;
    for group in metadata.row_groups() {
        let sum = rows.checked_add(group.num_rows());
        rows = (sum.filter(|&sum| sum >= rows))
            .context("its footer is damaged: a row group has an impossible number of rows")?;
    }
    let total = metadata.file_metadata().num_rows();
    // Some writers leave the total at 0. A flat column then vouches for each row group.
    let is_vouched_for = |group: &RowGroupMetaData| {
        let mut chunks = group.columns().iter();
        let flat = chunks.find(|chunk| chunk.column_descr().max_rep_level() == 0);
        flat.is_none_or(|chunk| chunk.num_values() == group.num_rows())
    };
    ensure!(
        total == rows || (total == 0 && metadata.row_groups().iter().all(is_vouched_for)),
        "its footer is damaged: it promises {total} rows, but lists row groups with {rows}"
    );
    Ok(())
}
