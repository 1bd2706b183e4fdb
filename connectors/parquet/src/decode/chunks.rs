//! The bytes of one row group, as the `parquet` crate asks for them.

use std::io::{self, Read};
use std::iter;
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use ferrule_sdk::{Context, Reservation, Result, Task, ensure};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::{ChunkReader, Length};

use super::windows::{Windows, length};
use crate::store::FileReader;

/// More than this is read from a local disk page by page, which keeps the bytes in the cache.
const MOST_LOCAL_BYTES: u64 = 256 << 10;

/// Enough for most page headers.
pub const HEADER_BYTES: u64 = 256;

/// Windows smaller than this, together, would not even hold a page.
const LEAST_WINDOW_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub struct Chunks {
    file: Arc<FileReader>,
    /// Parts that were read beforehand, by where they start.
    fetched: Arc<[(u64, Bytes)]>,
    windows: Option<Arc<Windows>>,
    /// For what is fetched from a store.
    _memory: Option<Arc<Reservation>>,
}

impl Chunks {
    /// Prepares to read the ranges of each column. A store is asked for them all at once, if the
    /// task has the memory.
    pub fn new(file: Arc<FileReader>, columns: Vec<Vec<Range<u64>>>) -> Result<Self> {
        let ranges = joined(columns.concat());
        ensure!(
            ranges.last().is_none_or(|last| last.end <= file.length()),
            "its footer places a column beyond the end of the file"
        );
        let (total, is_local) = (length(&ranges), file.local().is_some());
        let memory = (file.task().filter(|_| !is_local)).map(|task| reserve_up_to(task, total));
        let windows = memory
            .as_ref()
            .map(|it| it.bytes() as u64)
            .filter(|&it| it < total);
        let windows = windows.map(|it| Windows::new(columns.into_iter().map(joined).collect(), it));
        let fetched = if windows.is_some() || (is_local && total > MOST_LOCAL_BYTES) {
            Arc::default()
        } else {
            iter::zip(ranges.iter().map(|range| range.start), file.read(&ranges)?).collect()
        };
        Ok(Self {
            file,
            fetched,
            windows: windows.map(Arc::new),
            _memory: memory.map(Arc::new),
        })
    }

    /// What has been fetched from `start` on.
    fn fetched_from(&self, start: u64) -> Option<Bytes> {
        let after = self.fetched.partition_point(|(first, _)| *first <= start);
        let (first, bytes) = self.fetched[..after].last()?;
        let skipped = usize::try_from(start - first).ok()?;
        (skipped < bytes.len()).then(|| bytes.slice(skipped..))
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let fetch = |range| self.file.read(&[range])?.pop().context("nothing was read");
        match &self.windows {
            Some(windows) => windows.read(range, fetch),
            None => fetch(range),
        }
    }

    /// A header must not reach beyond its column's window.
    fn end_of_header(&self, start: u64) -> u64 {
        let end = self.windows.as_ref().and_then(|it| it.end_after(start));
        (start + HEADER_BYTES).min(end.unwrap_or(self.len()))
    }
}

/// All of `bytes`, or else the largest of its half, its quarter and so on that is granted.
fn reserve_up_to(task: &Task, bytes: u64) -> Reservation {
    let mut memory = Reservation::new(task);
    let halved = |bytes: &u64| Some(bytes / 2).filter(|&half| half >= LEAST_WINDOW_BYTES);
    iter::successors(Some(bytes), halved).any(|bytes| memory.try_grow(bytes as usize));
    memory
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
            let end = self.chunks.end_of_header(self.next);
            self.ready = self.chunks.read(self.next..end).map_err(io::Error::other)?;
            self.next = end;
        }
        (&mut self.ready).reader().read(output)
    }
}
