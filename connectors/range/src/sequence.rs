//! From row numbers to ids, and back.

use std::collections::VecDeque;
use std::iter;
use std::num::NonZeroI64;
use std::ops::Bound::{Excluded, Included};
use std::sync::Arc;

use ferrule_sdk::arrow_array::{Int64Array, RecordBatch};
use ferrule_sdk::{Batches, Domain, Value, ValueRange};
use serde::{Deserialize, Serialize};

const BATCH_ROWS: u64 = 8192;

/// A run of row numbers.
pub type Rows = std::ops::Range<u64>;

/// The ids `start`, `start + step` and so on, in rows 0, 1 and so on.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sequence {
    pub start: i64,
    pub step: NonZeroI64,
}

impl Sequence {
    /// How many ids come before the sequence reaches or passes `end`.
    pub fn rows_before(self, end: i64) -> u64 {
        self.first_row_from(end.into())
    }

    /// The rows whose ids are in `domain`, as sorted and disjoint runs.
    pub fn rows_in(self, domain: &Domain) -> Vec<Rows> {
        let ranges = domain.ranges().iter().map(ends);
        let row = |id| self.first_row_from(id);
        if self.step.is_positive() {
            ranges.map(|(low, high)| row(low)..row(high + 1)).collect()
        } else {
            let falling = ranges.rev();
            falling.map(|(low, high)| row(high)..row(low - 1)).collect()
        }
    }

    /// Packs short runs together, so that a long `IN` list does not give a batch for each value.
    pub fn batches(self, runs: Vec<Rows>) -> impl Batches {
        let mut runs = VecDeque::from(runs);
        iter::from_fn(move || {
            let (mut ids, mut room) = (Vec::new(), BATCH_ROWS);
            while room > 0
                && let Some(run) = runs.pop_front()
            {
                let cut = run.end.min(run.start.saturating_add(room));
                ids.extend((run.start..cut).map(|row| self.id(row)));
                room = BATCH_ROWS - ids.len() as u64;
                if cut < run.end {
                    runs.push_front(cut..run.end);
                }
            }
            let ids = (!ids.is_empty()).then(|| Arc::new(Int64Array::from(ids)))?;
            Some(RecordBatch::try_from_iter([("id", ids as _)]).map_err(Into::into))
        })
    }

    fn id(self, row: u64) -> i64 {
        // The product may wrap, but the sum lies between `start` and the end.
        let distance = self.step.get().wrapping_mul(row.cast_signed());
        self.start.wrapping_add(distance)
    }

    /// The first row whose id is `id` or beyond it.
    fn first_row_from(self, id: i128) -> u64 {
        let step = i128::from(self.step.get());
        let ahead = ((id - i128::from(self.start)) * step.signum()).max(0);
        let row = ahead.unsigned_abs().div_ceil(step.unsigned_abs());
        row.try_into().unwrap_or(u64::MAX)
    }
}

/// The least and the greatest id in `range`.
fn ends(range: &ValueRange) -> (i128, i128) {
    let end = |bound: &_, inwards, otherwise: i64| match *bound {
        Included(Value::Integer(id)) => i128::from(id),
        Excluded(Value::Integer(id)) => i128::from(id) + inwards,
        _ => otherwise.into(),
    };
    (end(&range.low, 1, i64::MIN), end(&range.high, -1, i64::MAX))
}

/// What sorted and disjoint `runs` have in common with `rows`.
pub fn clip(runs: &[Rows], rows: &Rows) -> Vec<Rows> {
    runs[runs.partition_point(|run| run.end <= rows.start)..]
        .iter()
        .take_while(|run| run.start < rows.end)
        .map(|run| run.start.max(rows.start)..run.end.min(rows.end))
        .filter(|run| !run.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use std::ops::Bound::{self, Unbounded};

    use ferrule_sdk::arrow_array::cast::AsArray;
    use ferrule_sdk::arrow_array::types::Int64Type;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn number() -> impl Strategy<Value = i64> + Clone {
        prop_oneof![
            4 => -30..30_i64,
            1 => i64::MIN..i64::MIN + 30,
            1 => i64::MAX - 30..=i64::MAX,
            1 => any::<i64>(),
        ]
    }

    /// Pairs up sorted numbers. The first and the last range may be open.
    fn domain() -> impl Strategy<Value = Domain> {
        let numbers = prop::collection::btree_map(number(), 0..3, 0..7);
        numbers.prop_map(|numbers| {
            let last = numbers.len().saturating_sub(1);
            let bound = |(index, (number, kind)): (usize, (i64, i32))| match kind {
                0 if index == 0 || index == last => Unbounded,
                1 => Included(number.into()),
                _ => Excluded(number.into()),
            };
            let bounds: Vec<Bound<Value>> = numbers.into_iter().enumerate().map(bound).collect();
            let pairs = bounds.as_chunks().0.iter().cloned();
            Domain::new(["id"], pairs.map(|[low, high]| ValueRange::new(low, high)))
        })
    }

    fn ids(sequence: Sequence, runs: Vec<Rows>) -> Vec<Vec<i64>> {
        let ids = |batch: RecordBatch| batch["id"].as_primitive::<Int64Type>().values().to_vec();
        let batches = sequence.batches(runs);
        batches.map(|batch| ids(batch.unwrap())).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_domain_selects_exactly_its_ids(
            start in number(),
            end in number(),
            step in prop_oneof![-3..4_i64, number()].prop_filter_map("zero", NonZeroI64::new),
            domain in domain(),
        ) {
            let expected: Vec<_> = iter::successors(Some(start), |id| id.checked_add(step.get()))
                .take_while(|&id| if step.is_positive() { id < end } else { id > end })
                .take(100)
                .filter(|&id| domain.allows(Some(&id.into())))
                .collect();

            let sequence = Sequence { start, step };
            let rows = 0..sequence.rows_before(end).min(100);
            let runs = clip(&sequence.rows_in(&domain), &rows);
            prop_assert_eq!(ids(sequence, runs).concat(), expected);
        }
    }

    #[test]
    fn short_runs_fill_whole_batches() {
        let step = NonZeroI64::new(1).unwrap();
        let runs: Vec<_> = (0..3000).map(|run| run * 5..run * 5 + 3).collect();
        let batches = ids(Sequence { start: 0, step }, runs);
        assert_eq!(Vec::from_iter(batches.iter().map(Vec::len)), [8192, 808]);
        let expected = (0..15_000).filter(|id| id % 5 < 3);
        assert_eq!(batches.concat(), Vec::from_iter(expected));
    }
}
