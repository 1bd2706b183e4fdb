//! The range as a stream, all of which is available from the start.

use std::num::NonZeroU64;

use ferrule_sdk::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Range;
use crate::sequence::{Rows, Sequence};

/// How many rows have been read. That means nothing without the sequence, so it is kept too.
#[derive(Serialize, Deserialize)]
pub struct Offset {
    #[serde(flatten)]
    sequence: Sequence,
    rows: u64,
}

impl Range {
    fn offset(&self, rows: u64) -> Offset {
        let sequence = self.sequence;
        Offset { sequence, rows }
    }

    fn rows_read(&self, offset: Offset) -> Result<u64> {
        let Sequence { start, step } = offset.sequence;
        ensure!(
            offset.sequence == self.sequence,
            "the checkpoint is of a range with `start` {start} and `step` {step}: \
             use those, or a new checkpoint"
        );
        Ok(offset.rows)
    }
}

impl StreamRead for Range {
    type Reader = Self;

    fn stream_reader(&self, _: &StreamScan) -> Result<Self> {
        Ok(self.clone())
    }
}

impl StreamReader for Range {
    type Offset = Offset;
    type State = Sequence;
    type Partition = Rows;

    fn max_rows(&self) -> Option<NonZeroU64> {
        self.rows_per_batch
    }

    fn initial_offset(&mut self) -> Result<Offset> {
        Ok(self.offset(0))
    }

    fn latest_offset(&mut self, start: Offset, limit: ReadLimit<Offset>) -> Result<Offset> {
        let read = self.rows_read(start)?;
        let available = limit.run_end.map_or(self.rows, |end| end.rows);
        // After a restart with a nearer `end`, more has been read than there is.
        let unread = available.saturating_sub(read);
        let taken = limit.max_rows.map_or(unread, |most| unread.min(most.get()));
        Ok(self.offset(read + taken))
    }

    fn plan(&mut self, start: Offset, end: Offset) -> Result<Plan<Sequence, Rows>> {
        let rows = self.rows_read(start)?..self.rows_read(end)?;
        let partitions = self.split(rows).filter(|rows| !rows.is_empty());
        Ok(Plan::new(self.sequence, partitions))
    }

    fn read(sequence: Sequence, rows: Rows, _: SchemaRef, _: Task) -> Result<impl Batches> {
        Ok(sequence.batches(vec![rows]))
    }
}
