//! Columns of a shared batch, flattened for Arrow Java to load.

use arrow_buffer::Buffer;
use arrow_data::ArrayData;
use arrow_schema::DataType;

use super::SharedBatch;
use crate::Error;

/// Keeps the buffers of some columns alive.
pub struct ArrowColumns(Vec<ArrayData>);

impl ArrowColumns {
    /// The columns at `ordinals`, in the types that Spark's own Arrow mapping has for them.
    pub fn of(batch: &SharedBatch, ordinals: impl Iterator<Item = usize>) -> Result<Self, Error> {
        // No buffer depends on the zone.
        let columns = ordinals.map(|ordinal| batch.column(ordinal, "UTC"));
        columns.collect::<Result<_, _>>().map(Self)
    }

    /// For each array, parents first: its length, its null count, the number of its buffers, and
    /// the address and size of each. They are the buffers of Arrow's IPC format, in which a
    /// validity bitmap is empty if nothing is null.
    pub fn table(&self) -> Vec<i64> {
        let mut table = Vec::new();
        self.0.iter().for_each(|array| describe(array, &mut table));
        table
    }
}

fn describe(array: &ArrayData, table: &mut Vec<i64>) {
    let extent = |buffer: &Buffer| [buffer.as_ptr() as i64, buffer.len() as i64];
    let (len, buffers) = (array.len() as i64, array.buffers());
    if array.data_type() == &DataType::Null {
        table.extend([len, len, 0]);
        return;
    }
    table.extend([len, array.null_count() as i64, 1 + buffers.len() as i64]);
    table.extend(array.nulls().map_or([0, 0], |nulls| extent(nulls.buffer())));
    table.extend(buffers.iter().flat_map(extent));
    for child in array.child_data() {
        describe(child, table);
    }
}
