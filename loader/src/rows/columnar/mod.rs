//! Cuts whole columns into batches, at the rows where [`BatchBuilder::append`] would.

#[cfg(test)]
mod tests;

use arrow_data::ArrayData;

use super::column::Share;
use super::selection::{Selection, Slots};
use super::{BatchBuilder, MAX_SIZE, Vector};
use crate::fault::{Fault, refuse};

/// Some rows of each column, and the size of the batch with them.
struct Part<'a> {
    columns: Vec<Selection<'a>>,
    rows: usize,
    size: usize,
}

impl BatchBuilder {
    /// Takes the first `rows` of `vectors`, and sends each batch that they fill. With `share`,
    /// their buffers are passed on where they can be, and so no batch has other rows too.
    pub(crate) fn append_vectors(
        &mut self,
        vectors: &[Vector<'_>],
        rows: usize,
        share: Option<Share<'_>>,
        mut send: impl FnMut(ArrayData) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if vectors.len() != self.columns.len() {
            refuse!("Spark's columns do not have the schema of the write");
        }
        if share.is_some() {
            self.finish()?.map_or(Ok(()), &mut send)?;
        }
        let (mut first, mut guess) = (0, rows);
        while first < rows {
            let most = (rows - first).min(self.max_rows - self.rows);
            let (part, is_full) = self.next_part(vectors, first, guess.min(most), most)?;
            for (column, selection) in self.columns.iter_mut().zip(&part.columns) {
                column.append_selection(selection, share)?;
            }
            self.rows += part.rows;
            first += part.rows;
            if is_full {
                guess = part.rows.max(1);
            }
            if is_full || self.rows == self.max_rows || share.is_some() {
                self.finish()?.map_or(Ok(()), &mut send)?;
            }
        }
        Ok(())
    }

    /// The rows from `first` that the batch has room for, and whether their bytes fill it. The
    /// search starts at `guess` rows, so that small batches do not each measure the `most`.
    fn next_part<'a>(
        &self,
        vectors: &'a [Vector<'a>],
        first: usize,
        guess: usize,
        most: usize,
    ) -> Result<(Part<'a>, bool), Fault> {
        let select = |rows| self.select(vectors, first, rows);
        let (mut below_limit, mut part) = (0, select(guess)?);
        while part.size < self.max_bytes {
            if part.rows == most {
                return Ok((part, false));
            }
            below_limit = part.rows;
            part = select(most.min(2 * below_limit))?;
        }
        while part.rows - below_limit > 1 {
            match select(below_limit.midpoint(part.rows))? {
                fewer if fewer.size < self.max_bytes => below_limit = fewer.rows,
                fewer => part = fewer,
            }
        }
        if part.size > MAX_SIZE {
            if self.rows + below_limit == 0 {
                refuse!("a row has 2 GiB or more, which no batch can hold");
            }
            part = select(below_limit)?;
        }
        Ok((part, true))
    }

    fn select<'a>(
        &self,
        vectors: &'a [Vector<'a>],
        first: usize,
        rows: usize,
    ) -> Result<Part<'a>, Fault> {
        let (mut columns, mut size) = (Vec::with_capacity(vectors.len()), 0);
        for (column, vector) in self.columns.iter().zip(vectors) {
            let selection = column.select(vector, Slots::Run(first..first + rows), None)?;
            size += column.size_with(&selection);
            columns.push(selection);
        }
        Ok(Part {
            columns,
            rows,
            size,
        })
    }
}
