//! The slots of an array that make up a converted one.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use arrow_array::Array;
use arrow_buffer::{BooleanBuffer, NullBuffer};

/// For each row of a result, a position in the source, unless a null hides the row.
pub(super) struct Rows {
    positions: Positions,
    /// Has a null for each hidden row.
    visible: Option<NullBuffer>,
}

#[derive(Clone)]
enum Positions {
    Run(Range<usize>),
    /// The position of a hidden row may be out of bounds.
    Picked(Rc<Vec<usize>>),
}

impl Rows {
    pub(super) fn run(positions: Range<usize>) -> Self {
        Self {
            positions: Positions::Run(positions),
            visible: None,
        }
    }

    pub(super) fn picked(positions: Vec<usize>, visible: Option<NullBuffer>) -> Self {
        Self {
            positions: Positions::Picked(positions.into()),
            visible,
        }
    }

    pub(super) fn len(&self) -> usize {
        match &self.positions {
            Positions::Run(run) => run.len(),
            Positions::Picked(positions) => positions.len(),
        }
    }

    /// The positions, if they follow each other. Rows of a run are hidden only by a struct around
    /// them, which keeps its own nulls.
    pub(super) fn as_run(&self) -> Option<Range<usize>> {
        match &self.positions {
            Positions::Run(run) => Some(run.clone()),
            Positions::Picked(_) => None,
        }
    }

    pub(super) fn is_visible(&self, row: usize) -> bool {
        self.visible.as_ref().is_none_or(|it| it.is_valid(row))
    }

    pub(super) fn hidden_count(&self) -> usize {
        self.visible.as_ref().map_or(0, NullBuffer::null_count)
    }

    /// The nulls of the result.
    pub(super) fn nulls(&self) -> Option<NullBuffer> {
        self.visible.clone()
    }

    /// The position of each row, or `None` for a hidden one.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        (0..self.len()).map(|row| self.position(row))
    }

    fn position(&self, row: usize) -> Option<usize> {
        self.is_visible(row).then(|| match &self.positions {
            Positions::Run(run) => run.start + row,
            Positions::Picked(positions) => positions[row],
        })
    }

    /// One of `values` for each row. That of a hidden row is arbitrary.
    pub(super) fn pick<'a, T: Copy + Default>(&self, values: &'a [T]) -> Cow<'a, [T]> {
        match &self.positions {
            Positions::Run(run) => values[run.clone()].into(),
            Positions::Picked(positions) => {
                let value = |&position: &usize| values.get(position).copied().unwrap_or_default();
                positions.iter().map(value).collect()
            }
        }
    }

    /// Also hides the rows for which `array` itself, and not a dictionary or run in it, has a null.
    pub(super) fn without_nulls_of(&self, array: &dyn Array) -> Self {
        let visible = match (array.nulls(), &self.positions) {
            _ if array.data_type().is_null() => Some(NullBuffer::new_null(self.len())),
            (None, _) => self.nulls(),
            (Some(nulls), Positions::Run(run)) => {
                let nulls = nulls.slice(run.start, run.len());
                NullBuffer::union(self.visible.as_ref(), Some(&nulls))
            }
            (Some(nulls), Positions::Picked(_)) => {
                let is_valid = |row| self.position(row).is_some_and(|at| nulls.is_valid(at));
                Some(BooleanBuffer::collect_bool(self.len(), is_valid).into())
            }
        };
        Self {
            positions: self.positions.clone(),
            visible,
        }
    }
}
