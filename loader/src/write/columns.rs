//! The ways into a [`DataWriter`] that make no rows.

use super::DataWriter;
use crate::fault::{Fault, refuse};
use crate::raw::Lender;
use crate::schema::Type;
use crate::{Dictionaries, Error, Schema, SharedBatch};

impl DataWriter {
    /// Takes the columns of a scan's batch that have these `ordinals`. The library gets their very
    /// buffers, where those are valid Arrow of the write's types.
    pub fn write_shared(&mut self, batch: &SharedBatch, ordinals: &[u32]) -> Result<(), Error> {
        batch.batch.end_charge();
        let lender = Lender::new(batch.batch.clone());
        self.step(|batches, output| {
            let share = |bytes: &[u8]| lender.lend(bytes);
            let vectors = batch.vectors(ordinals)?;
            batches.append_vectors(&vectors, batch.rows(), Some(&share), |it| output.send(&it))
        })
    }

    /// Copies the first `rows` of the Spark vectors whose arrays are in `page`.
    pub fn write_vectors(
        &mut self,
        page: &[u8],
        dictionaries: &Dictionaries,
        rows: usize,
    ) -> Result<(), Error> {
        self.step(|batches, output| {
            let vectors = dictionaries.vectors(page)?;
            batches.append_vectors(&vectors, rows, None, |batch| output.send(&batch))
        })
    }

    /// Fails unless an engine's columns have the types of the write. Both are Spark's JSON.
    pub fn check_columns(&mut self, expected: &str, actual: &str) -> Result<(), Error> {
        self.step(|_, _| {
            let (expected, actual) = (
                Schema::from_spark_json(expected)?,
                Schema::from_spark_json(actual)?,
            );
            let (wanted, given) = (expected.columns.len(), actual.columns.len());
            if wanted != given {
                refuse!("a batch has {given} columns, but the write has {wanted}");
            }
            let mut pairs = expected.columns.iter().zip(&actual.columns);
            match pairs.find(|(expected, actual)| !holds_same_values(&expected.ty, &actual.ty)) {
                Some((expected, actual)) => {
                    let message = format!(
                        "is {} in the write, but {} in a batch",
                        expected.ty, actual.ty
                    );
                    Err(Fault::new(message).within(&expected.name))
                }
                None => Ok(()),
            }
        })
    }
}

/// Names and nullability are the write's to give.
fn holds_same_values(left: &Type, right: &Type) -> bool {
    if !left.is_nested() {
        return left == right;
    }
    let mut children = left.children().iter().zip(right.children());
    std::mem::discriminant(left) == std::mem::discriminant(right)
        && left.children().len() == right.children().len()
        && children.all(|(left, right)| holds_same_values(&left.ty, &right.ty))
}
