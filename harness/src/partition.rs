//! One task of a read.

use std::ops::Range;

use arrow_array::RecordBatch;
use ferrule_loader::{Batch, PartitionStream};

use crate::{KillSwitch, Result};

/// A larger batch is handed out in parts, so that a reader which stops early copies little.
const MOST_ROWS: usize = 65_536;

/// The batches of one partition, copied after they have passed the loader's checks. It ends after
/// its first error, and dropping it releases the library's stream.
///
/// Strings and binaries come as `Utf8` and `Binary`, in whichever form the source sent them.
pub struct Partition {
    pub(crate) stream: PartitionStream,
    switch: KillSwitch,
    zone: String,
    /// The rows of the library's current batch that are not yet handed out.
    unread: Range<usize>,
    has_failed: bool,
}

impl Partition {
    pub(crate) fn new(stream: PartitionStream, switch: KillSwitch, zone: &str) -> Self {
        Self {
            stream,
            switch,
            zone: zone.to_owned(),
            unread: 0..0,
            has_failed: false,
        }
    }

    /// Lets any thread kill this task.
    pub fn kill_switch(&self) -> KillSwitch {
        self.switch.clone()
    }

    /// The next batch, or as much of it as has `most` rows.
    pub(crate) fn next_up_to(&mut self, most: usize) -> Result<Option<RecordBatch>> {
        if self.unread.is_empty() {
            let Some(rows) = self.stream.advance(Batch::rows)? else {
                return Ok(None);
            };
            self.unread = 0..rows;
        }
        let start = self.unread.start;
        self.unread.start += self.unread.len().min(most).min(MOST_ROWS);
        self.copy(start..self.unread.start).map(Some)
    }

    /// Rows of the library's current batch, as they are now.
    pub(crate) fn copy(&self, rows: Range<usize>) -> Result<RecordBatch> {
        Ok(self.stream.copy_rows(rows, &self.zone)?)
    }
}

impl Iterator for Partition {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let next = self.next_up_to(MOST_ROWS);
        self.has_failed = next.is_err();
        next.transpose()
    }
}
