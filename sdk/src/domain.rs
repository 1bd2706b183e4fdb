//! What a query's filters say about one column.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use arrow_array::Array;
use serde::{Deserialize, Serialize};

use crate::Value;

/// The values that one column can have in a row that passes the query's filters.
///
/// It may allow more than the filters do, and never less. It is a serde type, so a plan's state can
/// take it to the tasks.
///
/// ```
/// # use std::ops::Bound::{Excluded, Unbounded};
/// # use ferrule_sdk::{Domain, Statistics, ValueRange};
/// // What Spark sends for `price > 10`. To Spark, NaN is above every number.
/// let above_ten = ValueRange::new(Excluded(10.0.into()), Unbounded);
/// let domain = Domain::new(["price"], [above_ten]).with_nan(true);
///
/// let chunk = Statistics { min: Some(1.0.into()), max: Some(4.0.into()), ..Default::default() };
/// assert!(domain.can_match(&chunk));
/// assert!(!domain.can_match(&Statistics { no_nans: true, ..chunk }));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Domain {
    path: Vec<String>,
    allows_null: bool,
    allows_nan: bool,
    ranges: Vec<ValueRange>,
}

/// The values between two bounds, other than NaN. A bound of 0.0 stands for -0.0 too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ValueRange {
    /// The lower end.
    pub low: Bound<Value>,
    /// The upper end.
    pub high: Bound<Value>,
}

/// What is known about a column in some piece of data, such as a file or a page.
///
/// The default is that nothing is known. Set only what is certain.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// No value is below this one.
    pub min: Option<Value>,
    /// No value is above this one, except perhaps NaN.
    pub max: Option<Value>,
    /// No value is null.
    pub no_nulls: bool,
    /// No value is NaN. This matters only for `float` and `double`.
    pub no_nans: bool,
    /// Every value is null.
    pub only_nulls: bool,
}

impl Domain {
    /// A domain without null and NaN, for a connector's tests. The ranges must be as
    /// [`ranges`](Self::ranges) describes them.
    pub fn new(
        path: impl IntoIterator<Item = impl Into<String>>,
        ranges: impl IntoIterator<Item = ValueRange>,
    ) -> Self {
        Self {
            path: path.into_iter().map(Into::into).collect(),
            allows_null: false,
            allows_nan: false,
            ranges: ranges.into_iter().collect(),
        }
    }

    /// Sets whether null can match.
    pub fn with_null(mut self, allowed: bool) -> Self {
        self.allows_null = allowed;
        self
    }

    /// Sets whether NaN can match.
    pub fn with_nan(mut self, allowed: bool) -> Self {
        self.allows_nan = allowed;
        self
    }

    /// The column's name, followed by those of struct fields if the domain is of a nested one.
    pub fn path(&self) -> &[String] {
        &self.path
    }

    /// Whether null can match.
    pub fn allows_null(&self) -> bool {
        self.allows_null
    }

    /// Whether NaN can match. The ranges say nothing about it.
    pub fn allows_nan(&self) -> bool {
        self.allows_nan
    }

    /// The other values that can match: sorted and disjoint ranges, possibly none.
    pub fn ranges(&self) -> &[ValueRange] {
        &self.ranges
    }

    /// The values of the ranges if each has just one, as after `=` and `IN`.
    ///
    /// Where values are found by their bits, as in a Bloom filter, look for -0.0 as well as 0.0.
    pub fn points(&self) -> Option<Vec<&Value>> {
        self.ranges.iter().map(ValueRange::as_point).collect()
    }

    /// Whether a row with this value, or with null for `None`, can match.
    pub fn allows(&self, value: Option<&Value>) -> bool {
        match value {
            None => self.allows_null,
            Some(value) if value.is_nan() => self.allows_nan,
            Some(_) => self.overlaps(value, value),
        }
    }

    /// Whether the row `index` of this domain's column can match. The array may have any type, and
    /// a row that cannot be compared is allowed.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    pub fn allows_row(&self, column: &dyn Array, index: usize) -> bool {
        Value::at(column, index).map_or(true, |value| self.allows(value.as_ref()))
    }

    /// Whether data with these statistics can hold a matching row. If not, it may be skipped.
    ///
    /// Bounds that are NaN, in the wrong order or of another kind than the column prove nothing.
    pub fn can_match(&self, statistics: &Statistics) -> bool {
        if self.allows_null && !statistics.no_nulls {
            return true;
        }
        if statistics.only_nulls {
            return false;
        }
        let (min, max) = statistics.credible_bounds();
        (self.allows_nan && !statistics.no_nans) || self.overlaps(min, max)
    }

    /// Every comparison here is false for values that have no order, which keeps the data.
    fn overlaps(&self, min: Option<&Value>, max: Option<&Value>) -> bool {
        let too_low = |range: &ValueRange| min.is_some_and(|min| range.ends_before(min));
        let too_high = |range: &ValueRange| max.is_some_and(|max| range.starts_after(max));
        let first = self.ranges.get(self.ranges.partition_point(too_low));
        first.is_some_and(|range| !too_high(range))
    }
}

impl ValueRange {
    /// Every value but NaN.
    pub const ALL: Self = Self::new(Unbounded, Unbounded);

    /// The values from `low` to `high`.
    pub const fn new(low: Bound<Value>, high: Bound<Value>) -> Self {
        Self { low, high }
    }

    /// The range of one value.
    pub fn point(value: impl Into<Value>) -> Self {
        let bound = Included(value.into());
        Self::new(bound.clone(), bound)
    }

    /// The range's value, if both ends are that value.
    pub fn as_point(&self) -> Option<&Value> {
        match (&self.low, &self.high) {
            (Included(low), Included(high)) if low == high => Some(low),
            _ => None,
        }
    }

    fn ends_before(&self, value: &Value) -> bool {
        match &self.high {
            Included(high) => high < value,
            Excluded(high) => high <= value,
            Unbounded => false,
        }
    }

    fn starts_after(&self, value: &Value) -> bool {
        match &self.low {
            Included(low) => low > value,
            Excluded(low) => low >= value,
            Unbounded => false,
        }
    }
}

impl Statistics {
    fn credible_bounds(&self) -> (Option<&Value>, Option<&Value>) {
        let (min, max) = (self.min.as_ref(), self.max.as_ref());
        // A writer that let NaN into one bound has compared with it, which spoils the other too.
        let has_nan = min.into_iter().chain(max).any(Value::is_nan);
        let is_reversed = min.zip(max).is_some_and(|(min, max)| min > max);
        if has_nan || is_reversed {
            (None, None)
        } else {
            (min, max)
        }
    }
}
