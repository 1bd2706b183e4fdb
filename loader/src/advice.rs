//! What a library tells Spark's optimizer about a planned scan.

use crate::fault::{Fault, refuse};
use crate::{ScanRequest, Schema};

/// What the batch scans of a source can do beyond Spark's interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScanFeatures {
    /// Whether a plan has [`Advice`], and so is worth making while the query is optimized.
    pub advises: bool,
    /// Whether structs may lose the fields that a query does not need.
    pub prunes_fields: bool,
}

/// As Spark gets it. All is unknown or empty for a source that does not advise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Advice {
    /// A number of rows that the scan never exceeds.
    ///
    /// A mere estimate is left out. Adaptive execution takes the row count of a stage that has not
    /// finished for its maximum, and removes limits, sorts and aggregates by it.
    pub max_rows: Option<i64>,
    /// The estimated size of the columns that are read. It is at least 1.
    pub bytes: Option<i64>,
    /// The columns that are read and are worth a runtime filter.
    pub filter_columns: Vec<String>,
}

/// As the library gave it. The numbers are those of `FerruleEstimate`.
#[derive(Default)]
pub(crate) struct GivenAdvice {
    pub rows: Option<i64>,
    pub rows_are_upper_bound: bool,
    pub bytes: Option<i64>,
    pub bytes_of_all_columns: Option<i64>,
    pub filter_columns: Vec<String>,
}

impl GivenAdvice {
    /// `table` has all columns, and `read` those of the scan's streams.
    pub fn check(
        self,
        request: &ScanRequest,
        table: &Schema,
        read: &Schema,
    ) -> Result<Advice, Fault> {
        let is_column = |name: &&String| table.columns.iter().any(|it| it.name == **name);
        if let Some(name) = self.filter_columns.iter().find(|name| !is_column(name)) {
            refuse!("`add_filter_column` was given `{name}`, which is not a column of the schema");
        }
        // Spark fails on a column that the scan does not have, and without domains a filter is lost.
        let is_offered =
            |name: &&String| request.push_domains && self.filter_columns.contains(name);
        Ok(Advice {
            max_rows: self.rows.filter(|_| self.rows_are_upper_bound),
            bytes: self.size(table.row_size(), read.row_size()),
            filter_columns: request.columns.iter().filter(is_offered).cloned().collect(),
        })
    }

    /// The share is the one that Spark takes for a projection above one of its own file scans.
    fn size(&self, whole_row: i128, read_row: i128) -> Option<i64> {
        let share = (self.bytes_of_all_columns).map(|all| i128::from(all) * read_row / whole_row);
        let by_rows = self.rows.map(|rows| i128::from(rows) * read_row);
        let size = self.bytes.map(i128::from).or(share).or(by_rows)?;
        // Spark multiplies the sizes of a join's sides, so 0 would hide the other's.
        Some(size.clamp(1, i64::MAX.into()) as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_is_the_best_known_and_stays_in_range() {
        let size = |bytes, bytes_of_all_columns, rows| {
            let given = GivenAdvice {
                rows,
                bytes,
                bytes_of_all_columns,
                ..GivenAdvice::default()
            };
            given.size(64, 16)
        };
        assert_eq!(size(Some(7), Some(400), Some(3)), Some(7));
        assert_eq!(size(None, Some(400), Some(3)), Some(100));
        assert_eq!(size(None, None, Some(3)), Some(48));
        assert_eq!(size(None, None, None), None);
        assert_eq!(size(None, None, Some(0)), Some(1));
        assert_eq!(size(None, None, Some(i64::MAX)), Some(i64::MAX));
        assert_eq!(size(None, Some(i64::MAX), None), Some(i64::MAX / 4));
    }
}
