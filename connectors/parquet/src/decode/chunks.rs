//! The bytes of one row group, as the `parquet` crate asks for them.

use std::io::{self, Read};
use std::iter;
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use ferrule_sdk::{Context, Result, ensure};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::{ChunkReader, Length};

use crate::store::FileReader;

/// More than this is read from a local disk page by page, which keeps the bytes in the cache.
const MOST_LOCAL_BYTES: u64 = 256 << 10;

/// Enough for most page headers.
const HEADER_BYTES: u64 = 256;

#[derive(Clone)]
pub struct Chunks {
    file: Arc<FileReader>,
    /// Parts that were read beforehand, by where they start.
    fetched: Arc<[(u64, Bytes)]>,
}

impl Chunks {
    /// Prepares to read `ranges`. A store is asked for them all at once.
    pub fn new(file: Arc<FileReader>, ranges: Vec<Range<u64>>) -> Result<Self> {
        let ranges = joined(ranges);
        ensure!(
            ranges.last().is_none_or(|last| last.end <= file.length()),
            "its footer places a column beyond the end of the file"
        );
        let total: u64 = ranges.iter().map(|range| range.end - range.start).sum();
        let fetched = if file.local().is_some() && total > MOST_LOCAL_BYTES {
            Arc::default()
        } else {
            iter::zip(ranges.iter().map(|range| range.start), file.read(&ranges)?).collect()
        };
        Ok(Self { file, fetched })
    }

    /// What has been fetched from `start` on.
    fn fetched_from(&self, start: u64) -> Option<Bytes> {
        let after = self.fetched.partition_point(|(first, _)| *first <= start);
        let (first, bytes) = self.fetched[..after].last()?;
        let skipped = usize::try_from(start - first).ok()?;
        (skipped < bytes.len()).then(|| bytes.slice(skipped..))
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let bytes = self.file.read(&[range])?.pop();
        bytes.context("nothing was read")
    }
}

fn joined(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.file.length()
    }
}

impl ChunkReader for Chunks {
    type T = HeaderReader;

    fn get_read(&self, start: u64) -> ParquetResult<HeaderReader> {
        let ready = self.fetched_from(start).unwrap_or_default();
        Ok(HeaderReader {
            chunks: self.clone(),
            next: start + ready.len() as u64,
            ready,
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> ParquetResult<Bytes> {
        match self.fetched_from(start) {
            Some(bytes) if length <= bytes.len() => Ok(bytes.slice(..length)),
            _ => (self.read(start..start.saturating_add(length as u64)))
                .map_err(|error| ParquetError::External(error.into())),
        }
    }
}

/// Reads on from a place in the file, a little at a time.
pub struct HeaderReader {
    chunks: Chunks,
    ready: Bytes,
    next: u64,
}

impl Read for HeaderReader {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if self.ready.is_empty() && self.next < self.chunks.len() {
            let end = (self.next + HEADER_BYTES).min(self.chunks.len());
            self.ready = self.chunks.read(self.next..end).map_err(io::Error::other)?;
            self.next = end;
        }
        (&mut self.ready).reader().read(output)
    }
}
