//! Checks a batch and flattens it into the table of addresses that Java reads without checking.

mod columns;
mod copy;
mod mask;
mod share;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod vectors;
mod walk;

use std::sync::Arc;

pub(crate) use self::values::INLINE_VIEW_BYTES;
use crate::accounting::{Account, Charge};
use crate::fault::{Fault, refuse};
use crate::raw::{Layout, OwnedArray};
use crate::schema::Schema;
pub use columns::ArrowColumns;
use mask::Mask;
pub use share::SharedBatch;
use walk::Walk;

/// A checked batch. The addresses in its table are valid until it is dropped.
#[derive(Debug)]
pub struct Batch {
    rows: usize,
    table: Vec<Vector>,
    array: OwnedArray,
    _derived: Vec<Vec<u8>>,
    bytes: usize,
    /// Declared last, to end after the memory is free.
    charge: Option<Charge>,
}

/// One row of the table: the validity bitmap (0 if nothing is null), the null count, the values,
/// offsets or views, the data, and the string encoding. Java's `NativeVector` reads it.
type Vector = [i64; 5];

impl Batch {
    /// The number of rows, at most `i32::MAX`.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Five numbers for each vector, parents before their children. An array has one child and a
    /// map two; a variant and a calendar interval have those that Spark's `ColumnVector` expects.
    pub fn table(&self) -> &[i64] {
        self.table.as_flattened()
    }

    /// Counts the batch, and its memory for as long as it lives.
    pub(crate) fn charged_to(mut self, account: &Arc<Account>) -> Result<Self, Fault> {
        self.charge = Some(account.charge(self.bytes)?);
        account.meters.add_batch(self.bytes);
        Ok(self)
    }

    /// Stops counting the memory, since a sink that keeps the batch must reserve it itself.
    pub fn end_charge(&self) {
        self.charge.iter().for_each(Charge::end);
    }
}

/// Checks the batches of one stream.
#[derive(Debug)]
pub struct BatchChecker {
    schema: Schema,
    /// For each column, whether Spark reads it. A library that does not prune sends the others too.
    wanted: Vec<bool>,
}

impl BatchChecker {
    /// A checker for batches of `schema`, whose tables hold the columns at `positions`, in the
    /// schema's order.
    pub fn new(schema: Schema, positions: &[usize]) -> Self {
        let mut wanted = vec![false; schema.columns.len()];
        positions.iter().for_each(|&at| wanted[at] = true);
        Self { schema, wanted }
    }

    /// Takes a struct array that was made for this schema. A refused one is released.
    pub fn check(&self, array: OwnedArray) -> Result<Batch, Fault> {
        let mut walk = Walk::default();
        let rows = self
            .walk_columns(&array, &mut walk)
            .map_err(|fault| fault.or_about("the batch"))?;
        Ok(Batch {
            rows,
            table: walk.table,
            array,
            _derived: walk.derived,
            bytes: walk.bytes,
            charge: None,
        })
    }

    fn walk_columns(&self, array: &OwnedArray, walk: &mut Walk) -> Result<usize, Fault> {
        let batch = array.root().open(Layout::Struct(self.wanted.len()))?;
        let has_unset_bits = batch
            .validity
            .and_then(|bits| Mask::new(bits, batch.len))
            .is_some();
        if has_unset_bits || (batch.len > 0 && batch.null_count.is_some_and(|nulls| nulls > 0)) {
            refuse!("has null rows; only its columns may hold nulls");
        }
        for ((column, &node), &wanted) in self
            .schema
            .columns
            .iter()
            .zip(&batch.children)
            .zip(&self.wanted)
        {
            let before = walk.table.len();
            walk.field(column, node, batch.len, None)?;
            if !wanted {
                walk.table.truncate(before);
            }
        }
        Ok(batch.len)
    }
}
