//! A sink that counts its rows and drops them.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use ferrule_sdk::{Abort, Epoch, Result, Task, TaskWriter, Writer, ensure};

/// One batch write, or one micro-batch.
#[derive(Clone, Copy)]
pub struct Discard {
    /// Keeps a benchmark from being fast by losing rows.
    pub expect_rows: Option<u64>,
}

impl Writer for Discard {
    type State = ();
    type Message = u64;

    fn state(&self) {}

    fn task_writer(
        (): (),
        _: SchemaRef,
        _: Option<Epoch>,
        _: Task,
    ) -> Result<impl TaskWriter<Message = u64>> {
        Ok(Counter(0))
    }

    fn commit(&mut self, counts: Vec<u64>, _: Option<Epoch>) -> Result<()> {
        let rows: u64 = counts.iter().sum();
        let expected = self.expect_rows.unwrap_or(rows);
        ensure!(
            rows == expected,
            "{rows} rows arrived, but `expect_rows` is {expected}"
        );
        Ok(())
    }

    fn abort(&mut self, _: Abort<u64>) -> Result<()> {
        Ok(())
    }
}

struct Counter(u64);

impl TaskWriter for Counter {
    type Message = u64;

    fn write(&mut self, batch: RecordBatch) -> Result<()> {
        self.0 += batch.num_rows() as u64;
        Ok(())
    }

    fn commit(&mut self) -> Result<u64> {
        Ok(self.0)
    }

    fn abort(&mut self) -> Result<()> {
        Ok(())
    }
}
