//! Reads that are bounded, and comparisons that hold all the same.
//!
//! Rows are compared without their order, which no source promises. A read that was cut short
//! proves that the rows in it exist, but never that another is missing.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::concat::concat_batches;
use arrow_select::filter::filter_record_batch;

use super::run::{Checked, Run, counted, finding};
use crate::{Partition, Plan, Result, Value, value};

/// Where a read is cut short if its rows are large.
const MAX_BYTES: usize = 128 << 20;
/// How many rows are copied between two looks at the bounds.
const STRIDE: usize = 4096;

const BOUND_RULE: &str =
    "Spark drops limits, sorts and aggregates by a bound, so call a guess an estimate";

/// What is left for one read, which may span partitions.
pub(super) struct Allowance {
    rows: usize,
    bytes: usize,
    /// From the first batch on, so that a source which is slow to start is still read.
    started: Option<Instant>,
}

impl Allowance {
    pub fn new(run: &Run<'_>) -> Self {
        Self::of(run.settings.max_rows)
    }

    pub fn of(rows: usize) -> Self {
        Self {
            rows,
            bytes: MAX_BYTES,
            started: None,
        }
    }

    fn is_spent(&mut self, run: &Run<'_>) -> bool {
        let started = self.started.get_or_insert_with(Instant::now);
        self.bytes == 0 || started.elapsed() > run.settings.effort / 4
    }
}

#[derive(Clone)]
pub(super) struct Rows {
    pub batch: RecordBatch,
    /// A hash of each row.
    keys: Vec<u64>,
    /// Whether the source has no more.
    pub is_whole: bool,
}

impl Rows {
    pub fn new(batch: RecordBatch, is_whole: bool) -> Self {
        let key = |mut row: Vec<Value>| {
            let mut hasher = DefaultHasher::new();
            row.iter_mut().for_each(Value::sort_maps);
            row.hash(&mut hasher);
            hasher.finish()
        };
        Self {
            keys: value::rows(&batch).map(key).collect(),
            batch,
            is_whole,
        }
    }

    /// Reads the partitions of a plan in turn. `what` names the plan in each step.
    pub fn read(run: &Run<'_>, plan: &Plan, what: &str) -> Checked<Self> {
        let parts = Self::read_partitions(run, plan, what)?;
        Self::join(plan, &parts)
    }

    /// The same, but with the rows of each partition apart. All but the last are whole.
    pub fn read_partitions(run: &Run<'_>, plan: &Plan, what: &str) -> Checked<Vec<Self>> {
        let (mut parts, mut allowance) = (Vec::<Self>::new(), Allowance::new(run));
        for index in 0..plan.partition_count() {
            if parts
                .last()
                .is_some_and(|it| !it.is_whole || allowance.is_spent(run))
            {
                break;
            }
            run.step(format!("reading partition {index} of {what}"));
            parts.push(Self::drain(
                run,
                plan,
                plan.partition(index)?,
                &mut allowance,
            )?);
        }
        let count: usize = parts.iter().map(Self::len).sum();
        if let Some(most) = plan.advice().max_rows.filter(|&most| count as i64 > most) {
            let count = counted(count, "row");
            finding!("{what} has {count}, but the source promised at most {most}\n{BOUND_RULE}");
        }
        Ok(parts)
    }

    /// Reads one partition of the plan, and releases it.
    pub fn drain(
        run: &Run<'_>,
        plan: &Plan,
        mut partition: Partition,
        allowance: &mut Allowance,
    ) -> Checked<Self> {
        let mut batches = Vec::new();
        let is_whole = loop {
            // With no rows left, one more tells whether the partition has ended.
            let Some(batch) = partition.next_up_to(allowance.rows.clamp(1, STRIDE))? else {
                break true;
            };
            run.beat();
            let Some(rows_left) = allowance.rows.checked_sub(batch.num_rows()) else {
                break false;
            };
            allowance.rows = rows_left;
            allowance.bytes = allowance
                .bytes
                .saturating_sub(batch.get_array_memory_size());
            batches.extend((batch.num_rows() > 0).then_some(batch));
            if allowance.is_spent(run) {
                break false;
            }
        };
        Ok(Self::new(
            concat_batches(&plan.schema(), &batches)?,
            is_whole,
        ))
    }

    /// The rows of a plan, from those of its first partitions.
    pub fn join(plan: &Plan, parts: &[Self]) -> Checked<Self> {
        let none = Self::new(RecordBatch::new_empty(plan.schema()), true);
        let mut all = none.and(parts)?;
        all.is_whole &= parts.len() == plan.partition_count();
        Ok(all)
    }

    pub fn and<'a>(&'a self, more: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        let all = Vec::from_iter([self].into_iter().chain(more));
        Ok(Self {
            batch: concat_batches(self.batch.schema_ref(), all.iter().map(|rows| &rows.batch))?,
            keys: all.iter().flat_map(|rows| &rows.keys).copied().collect(),
            is_whole: all.iter().all(|rows| rows.is_whole),
        })
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Equal for the same rows in any order.
    pub fn digest(&self) -> u64 {
        self.keys.iter().fold(0, |sum, key| sum.wrapping_add(*key))
    }

    pub fn project(&self, columns: &[usize]) -> Result<Self> {
        Ok(Self::new(self.batch.project(columns)?, self.is_whole))
    }

    pub fn select(&self, is_wanted: impl Fn(usize) -> bool) -> Result<Self> {
        let mask = BooleanArray::from(Vec::from_iter((0..self.len()).map(is_wanted)));
        Ok(Self {
            batch: filter_record_batch(&self.batch, &mask)?,
            keys: mask
                .values()
                .set_indices()
                .map(|row| self.keys[row])
                .collect(),
            is_whole: self.is_whole,
        })
    }

    /// The rows that are here more often than in `other`.
    fn unmatched(&self, other: &Self) -> impl Iterator<Item = usize> {
        let mut counts = HashMap::<u64, i64>::new();
        for key in &other.keys {
            *counts.entry(*key).or_default() += 1;
        }
        (0..self.len()).filter(move |&row| {
            let count = counts.entry(self.keys[row]).or_default();
            *count -= 1;
            *count < 0
        })
    }

    /// Whether it can be told if `other` has all of these rows.
    pub fn can_be_sought_in(&self, other: &Self) -> bool {
        other.is_whole || self.unmatched(other).next().is_none()
    }

    /// Describes the rows that are here more often than in `other`, if that is sure.
    pub fn not_in(&self, other: &Self) -> Option<String> {
        let mut surplus = other.is_whole.then(|| self.unmatched(other))?;
        let example = value::row(&self.batch, surplus.next()?);
        let count = counted(1 + surplus.count(), "row");
        if example.is_empty() {
            return Some(count);
        }
        let fields = self.batch.schema_ref().fields();
        let names = fields.iter().map(|field| field.name().clone());
        let example = Value::Struct(names.zip(example).collect()).to_string();
        let more = if example.chars().count() > 200 {
            "…"
        } else {
            ""
        };
        Some(format!("{count}, such as {example:.200}{more}"))
    }

    /// Says how these rows differ from `expected`, in words that follow their subject.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        let missing = expected.not_in(self).map(|rows| format!("lacks {rows}"));
        let extra = self
            .not_in(expected)
            .map(|rows| format!("has a surplus of {rows}"));
        missing
            .into_iter()
            .chain(extra)
            .reduce(|a, b| format!("{a}, and {b}"))
    }

    /// A finding that starts with `subject` and ends with the `rule`, if the rows differ.
    pub fn must_equal(&self, expected: &Self, subject: &str, rule: &str) -> Checked {
        match self.difference(expected) {
            Some(difference) => finding!("{subject} {difference}\n{rule}"),
            None => Ok(()),
        }
    }
}
