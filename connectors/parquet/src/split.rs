//! Shares row groups out among partitions.

use std::num::NonZeroU32;
use std::ops::Range;
use std::thread;

use ferrule_sdk::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::file::{ParquetFile, cannot_read};
use crate::listing::DataFile;

/// Spark's default for the largest partition.
const MAX_PARTITION_BYTES: u64 = 128 << 20;
/// Less than this is not worth a task.
const MIN_PARTITION_BYTES: u64 = 4 << 20;
/// Opening a file takes about as long as reading this much.
const OPEN_COST_BYTES: u64 = 64 << 10;

/// Neighbouring row groups of one file.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub file: DataFile,
    /// `None` is all of them, in a file whose footer the driver did not read.
    pub row_groups: Option<Range<usize>>,
}

/// At most `count` partitions of about equal size, in the order of the files and their rows.
pub fn partitions(files: Vec<DataFile>, count: Option<NonZeroU32>) -> Result<Vec<Vec<Piece>>> {
    let total: u64 = files.iter().map(|file| file.length + OPEN_COST_BYTES).sum();
    let count = match count {
        Some(count) => count.get().into(),
        None => default_count(total, thread::available_parallelism()?.get() as u64),
    };

    let mut pieces = Vec::new();
    for file in files {
        // A small file stays whole, so the driver reads at most two footers for each partition.
        if count == 1 || file.length < total / count / 2 {
            let row_groups = None;
            pieces.push((file.length + OPEN_COST_BYTES, Piece { file, row_groups }));
            continue;
        }
        let opened = ParquetFile::open(&file.path).with_context(|| cannot_read(&file.path))?;
        for (index, bytes) in opened.row_group_bytes().enumerate() {
            let (file, row_groups) = (file.clone(), Some(index..index + 1));
            pieces.push((bytes, Piece { file, row_groups }));
        }
    }
    Ok(pack(pieces, count))
}

/// Full waves of tasks for the driver's cores, which are all that a library can see.
fn default_count(bytes: u64, cores: u64) -> u64 {
    let waves = bytes.div_ceil(MAX_PARTITION_BYTES).next_multiple_of(cores);
    waves.min(bytes / MIN_PARTITION_BYTES).max(1)
}

/// Lays the pieces end to end, cuts the line into `count` parts, and gives each piece to the part
/// that holds its middle.
fn pack(pieces: Vec<(u64, Piece)>, count: u64) -> Vec<Vec<Piece>> {
    let total: u128 = pieces.iter().map(|(bytes, _)| u128::from(*bytes)).sum();
    let mut partitions: Vec<Vec<Piece>> = Vec::new();
    let (mut start, mut current_part) = (0, None);
    for (bytes, piece) in pieces {
        let part = (start + u128::from(bytes / 2)) * u128::from(count) / (total + 1);
        start += u128::from(bytes);
        match partitions.last_mut() {
            Some(partition) if current_part == Some(part) => append(partition, piece),
            _ => partitions.push(vec![piece]),
        }
        current_part = Some(part);
    }
    partitions
}

/// Joins `piece` to the one before if it goes on from there, so that a task opens a file once.
fn append(partition: &mut Vec<Piece>, piece: Piece) {
    if let Some(last) = partition.last_mut()
        && let (Some(before), Some(after)) = (&mut last.row_groups, &piece.row_groups)
        && last.file.path == piece.file.path
        && before.end == after.start
    {
        before.end = after.end;
    } else {
        partition.push(piece);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_fills_the_cores_with_tasks_that_are_worth_it() {
        for (mebibytes, cores, expected) in [(0, 8, 1), (9, 8, 2), (230, 8, 8), (1100, 4, 12)] {
            assert_eq!(default_count(mebibytes << 20, cores), expected);
        }
    }

    #[test]
    fn row_groups_are_shared_evenly_and_joined() {
        let piece = |index| {
            let (path, length) = ("file".into(), 100);
            let (file, row_groups) = (DataFile { path, length }, Some(index..index + 1));
            (10, Piece { file, row_groups })
        };
        let packed = pack((0..10).map(piece).collect(), 3);
        let ranges = packed.into_iter().flatten().flat_map(|p| p.row_groups);
        assert_eq!(ranges.collect::<Vec<_>>(), [0..3, 3..7, 7..10]);
    }
}
