//! Rules out row groups whose Bloom filter has none of the values of `=` or `IN`.

use std::iter;
use std::ops::Range;

use bytes::Bytes;
use ferrule_sdk::{Result, Value};
use parquet::DecodeResult;
use parquet::basic::Type as Physical;
use parquet::bloom_filter::{Sbbf, SbbfPushDecoder};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use super::Search;
use super::condition::Test;
use crate::file::{Footer, first_page};

pub fn retain(
    search: &Search,
    metadata: &ParquetMetaData,
    tests: &[Test],
    groups: &mut Vec<usize>,
) -> Result<()> {
    let (mut probes, mut ranges, mut keys_of_tests) = (Vec::new(), Vec::new(), Vec::new());
    for test in tests {
        let chunk = |index| metadata.row_group(index).column(test.leaf);
        let has_filter = |&index: &usize| chunk(index).bloom_filter_offset().is_some();
        let Some(keys) = groups.iter().any(has_filter).then(|| keys(test)).flatten() else {
            continue;
        };
        for &index in &*groups {
            // A filter knows nothing of nulls.
            let needs_value =
                !test.domain.allows_null() || test.of_chunk(metadata.row_group(index)).no_nulls;
            if needs_value && let Some(range) = range(search.footer, chunk(index)) {
                probes.push((index, chunk(index), keys_of_tests.len()));
                ranges.push(range);
            }
        }
        keys_of_tests.push(keys);
    }
    if probes.is_empty() {
        return Ok(());
    }

    let filters = iter::zip(search.file.read(&ranges)?, ranges);
    for ((index, chunk, test), (bytes, range)) in iter::zip(probes, filters) {
        let mut keys = keys_of_tests[test].iter();
        if decode(chunk, range, bytes).is_some_and(|it| !keys.any(|key| it.check(&key[..]))) {
            groups.retain(|&other| other != index);
        }
    }
    Ok(())
}

/// The plain encodings of all stored values that can match, if they can be listed.
fn keys(test: &Test) -> Option<Vec<Vec<u8>>> {
    // NaN has too many encodings.
    if test.domain.allows_nan() {
        return None;
    }
    let mut keys = Vec::new();
    for point in test.domain.points()? {
        keys.push(key(point, test)?);
        if let &Value::Float(zero @ 0.0) = point {
            keys.push(key(&Value::Float(-zero), test)?);
        }
    }
    Some(keys)
}

/// A value that the column cannot hold gets the key of some other, which only keeps more.
fn key(value: &Value, test: &Test) -> Option<Vec<u8>> {
    let physical = test.column.physical_type();
    let number = match (value, physical) {
        (Value::String(text), _) => return Some(text.clone().into_bytes()),
        (Value::Binary(bytes), _) => return Some(bytes.clone()),
        (&Value::Float(it), Physical::FLOAT) => return Some((it as f32).to_le_bytes().into()),
        (&Value::Float(it), Physical::DOUBLE) => return Some(it.to_le_bytes().into()),
        (&(Value::Integer(it) | Value::Timestamp(it)), _) => it.into(),
        (&Value::Date(it), _) => it.into(),
        (&Value::Decimal { unscaled, .. }, _) => unscaled,
        _ => return None,
    };
    let mut casts = test.reading.casts.iter();
    let stored = casts.try_rfold(number, |number, cast| cast.undo(number))?;
    match physical {
        Physical::INT32 => Some((stored as i32).to_le_bytes().into()),
        Physical::INT64 => Some((stored as i64).to_le_bytes().into()),
        Physical::FIXED_LEN_BYTE_ARRAY => {
            let padding = size_of::<i128>().checked_sub(test.column.type_length() as usize)?;
            Some(stored.to_be_bytes()[padding..].into())
        }
        _ => None,
    }
}

fn range(footer: &Footer, chunk: &ColumnChunkMetaData) -> Option<Range<u64>> {
    let start = chunk.bloom_filter_offset()?;
    if let Some(length) = chunk.bloom_filter_length() {
        return footer.range(start, length);
    }
    // Older writers give no length, but a filter ends before the next thing in the file begins.
    let groups = footer.metadata.row_groups().iter();
    let starts = groups.flat_map(|group| group.columns()).flat_map(|it| {
        let indexes = [it.column_index_offset(), it.offset_index_offset()];
        [[Some(first_page(it)), it.bloom_filter_offset()], indexes]
    });
    let next = starts.flatten().flatten().filter(|&it| it > start).min();
    footer.range(
        start,
        next.unwrap_or(footer.start as i64).checked_sub(start)?,
    )
}

fn decode(chunk: &ColumnChunkMetaData, range: Range<u64>, bytes: Bytes) -> Option<Sbbf> {
    let (mut decoder, start) = (SbbfPushDecoder::try_new(chunk).ok()??, range.start);
    loop {
        match decoder.try_decode().ok()? {
            DecodeResult::NeedsData(needed) => {
                for part in needed {
                    (start <= part.start && part.end <= range.end).then_some(())?;
                    let slice = (part.start - start) as usize..(part.end - start) as usize;
                    decoder.push_range(part, bytes.slice(slice)).ok()?;
                }
            }
            DecodeResult::Data(filter) => return (filter.num_blocks() > 0).then_some(filter),
            DecodeResult::Finished => return None,
        }
    }
}
