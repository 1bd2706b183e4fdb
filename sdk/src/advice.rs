//! What a source tells Spark's optimizer about a planned scan.

use crate::{BatchRead, Plan, Scan};

/// A source that can say how large a scan is, or which columns are worth a runtime filter.
///
/// Without it, Spark takes each scan for too large to broadcast, and has no runtime filters for it.
/// With it, Spark calls [`BatchRead::plan`] while it optimizes a query, also one that is only
/// explained. Only Ferrule asks.
pub trait Advise: BatchRead {
    /// About the `plan` that was just made for `scan`.
    fn advise(&self, scan: &Scan, plan: &Plan<Self::State, Self::Partition>) -> Advice;
}

/// Whatever is known of a plan. Spark goes by the first that it has of [`bytes`](Self::bytes),
/// [`bytes_of_all_columns`](Self::bytes_of_all_columns) and the rows.
///
/// ```
/// # use ferrule_sdk::prelude::*;
/// let advice = Advice::default().about_rows(40_000).filter_columns(["day"]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Advice {
    pub(crate) rows: Option<u64>,
    pub(crate) rows_are_upper_bound: bool,
    pub(crate) bytes: Option<u64>,
    pub(crate) bytes_of_all_columns: Option<u64>,
    pub(crate) filter_columns: Vec<String>,
}

impl Advice {
    /// An estimate of the rows in all partitions. A wrong one costs only time.
    pub fn about_rows(mut self, rows: u64) -> Self {
        (self.rows, self.rows_are_upper_bound) = (Some(rows), false);
        self
    }

    /// A promise that the partitions never have more rows. Spark drops the limits, sorts and
    /// aggregates that so few rows do not need, so breaking it gives wrong results.
    pub fn at_most_rows(mut self, rows: u64) -> Self {
        (self.rows, self.rows_are_upper_bound) = (Some(rows), true);
        self
    }

    /// An estimate of the size of the columns in [`Scan::schema`].
    pub fn bytes(mut self, bytes: u64) -> Self {
        self.bytes = Some(bytes);
        self
    }

    /// An estimate of the size of all columns, such as the lengths of the files that are read. The
    /// share of those that the query needs follows from their types.
    pub fn bytes_of_all_columns(mut self, bytes: u64) -> Self {
        self.bytes_of_all_columns = Some(bytes);
        self
    }

    /// The top-level columns whose domains rule out partitions. When a join or a subquery limits
    /// one while the query runs, the scan is planned again with that domain, which may have a
    /// value for each row of the join's other side.
    ///
    /// Each column that is named can cost a query a subquery and a second plan.
    pub fn filter_columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.filter_columns = names.into_iter().map(Into::into).collect();
        self
    }
}
