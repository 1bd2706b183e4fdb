//! Turns Spark's rows, or whole columns, into Arrow batches.
//!
//! Java copies each row into a page, which costs little more than dropping it. A page fits the
//! processor's cache, and is converted one column at a time. A [`Vector`] skips the rows, and ends
//! in the same buffers and checks.

mod buffer;
mod column;
mod columnar;
mod handed;
mod page;
mod selection;
mod strings;
#[cfg(test)]
mod tests;
mod vector;

use arrow_data::ArrayData;
use arrow_schema::DataType;
use column::Column;
pub use handed::Dictionaries;
use page::Page;
use serde::{Deserialize, Serialize};
pub(crate) use vector::{Content, Nulls, Spans, Vector};

use crate::Schema;
use crate::fault::{Fault, refuse};

/// What 32-bit offsets can reach, and the most rows of a Spark batch.
const MAX_SIZE: usize = i32::MAX as usize;

/// Where a batch ends. A limit of 0 or less is none.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BatchLimits {
    /// At this many rows.
    pub rows: i64,
    /// After the row with which its buffers have this many bytes.
    pub bytes: i64,
}

/// The batch that a task is filling.
pub struct BatchBuilder {
    columns: Vec<Column>,
    data_type: DataType,
    rows: usize,
    max_rows: usize,
    max_bytes: usize,
    /// The most bytes of Arrow that one byte of a row can become.
    growth: usize,
}

impl BatchBuilder {
    /// The batches have the buffers of `schema`, which is all that the C data interface carries.
    /// Their strings are typed as binary, or Arrow would validate them again, and slowly.
    pub fn new(schema: &Schema, limits: BatchLimits) -> Self {
        let fields = schema.with_binary_strings().to_arrow("UTC").fields;
        let columns = schema.columns.iter().zip(&fields);
        let columns =
            Vec::from_iter(columns.map(|(field, arrow)| Column::new(field, arrow.data_type())));
        let bounded = |limit: i64| {
            if (1..MAX_SIZE as i64).contains(&limit) {
                limit as usize
            } else {
                MAX_SIZE
            }
        };
        Self {
            growth: columns.iter().map(Column::growth).fold(1, usize::max),
            columns,
            data_type: DataType::Struct(fields),
            rows: 0,
            max_rows: bounded(limits.rows),
            max_bytes: bounded(limits.bytes),
        }
    }

    /// Takes the `UnsafeRow`s between neighbouring `offsets` of `page`, and sends each batch that
    /// they fill. After an error, the builder is of no use.
    pub fn append(
        &mut self,
        page: &[u8],
        mut offsets: &[u32],
        mut send: impl FnMut(ArrayData) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let shortest = page::fixed_size(self.columns.len());
        let is_whole = offsets.windows(2).fold(true, |all, row| {
            all & (row[0] as usize + shortest <= row[1] as usize)
        });
        if !is_whole || offsets.last().is_some_and(|&end| end as usize > page.len()) {
            refuse!("Spark's rows do not have the schema of the write");
        }
        let mut size = self.size();
        while let [first, ends @ ..] = offsets
            && let [first_end, ..] = ends
        {
            if size + (first_end - first) as usize > MAX_SIZE
                && let Some(batch) = self.finish()?
            {
                send(batch)?;
                size = 0;
            }
            // As many rows as are sure to stay below the limit, or else one, so that the batch
            // ends at the right row without being measured after each.
            let room = (self.max_bytes - size - 1) / self.growth;
            let count = ends
                .partition_point(|end| (end - first) as usize <= room)
                .clamp(1, self.max_rows - self.rows);
            Column::append_fields(&mut self.columns, Page(page), &offsets[..count], None)?;
            self.rows += count;
            offsets = &offsets[count..];
            size = self.size();
            if (self.rows == self.max_rows || size >= self.max_bytes)
                && let Some(batch) = self.finish()?
            {
                send(batch)?;
                size = 0;
            }
        }
        Ok(())
    }

    /// The rows that have not filled a batch, if there are any.
    pub fn finish(&mut self) -> Result<Option<ArrayData>, Fault> {
        if self.rows == 0 {
            return Ok(None);
        }
        let columns = self
            .columns
            .iter_mut()
            .map(Column::finish)
            .collect::<Result<_, _>>()?;
        let batch = ArrayData::builder(self.data_type.clone()).len(std::mem::take(&mut self.rows));
        Ok(Some(batch.child_data(columns).build()?))
    }

    fn size(&self) -> usize {
        self.columns.iter().map(Column::size).sum()
    }
}
