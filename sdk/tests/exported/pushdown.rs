//! Domains and the limit.

use std::cell::Cell;
use std::iter;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use ferrule_sdk::arrow_array::*;
use ferrule_sdk::arrow_schema::{DataType, Field, Schema, SchemaRef};
use ferrule_sdk::{
    BatchRead, Batches, DataSource, Domain, Options, Plan, Result, Scan, Statistics, Task, Value,
    ValueRange,
};
use proptest::prelude::*;

use crate::host::{self, Filter};
use crate::sources::{batch, note};

type Pushed = (Vec<Domain>, Option<u64>);

thread_local! {
    static ON_EXECUTOR: Cell<Pushed> = Cell::default();
}

/// Takes the limit and all domains but that of `unwanted`, and sends them to its task.
pub struct Picky;

impl DataSource for Picky {
    fn new(_: &Options) -> Result<Self> {
        Ok(Self)
    }
}

impl BatchRead for Picky {
    type State = Pushed;
    type Partition = ();

    fn uses_domain(&self, domain: &Domain) -> bool {
        domain.path() != ["unwanted"]
    }

    fn uses_limit(&self) -> bool {
        true
    }

    fn plan(&self, scan: &Scan) -> Result<Plan<Pushed, ()>> {
        note("planned");
        Ok(Plan::new((scan.domains.clone(), scan.limit), [()]))
    }

    fn read(pushed: Pushed, (): (), _: SchemaRef, _: Task) -> Result<impl Batches> {
        ON_EXECUTOR.set(pushed);
        Ok(iter::empty())
    }
}

/// The source's answers, and the domains that reach its task.
fn push(fields: Vec<Field>, filters: &[Filter]) -> Result<(Vec<bool>, Vec<Domain>), String> {
    let reader = host::create("picky", &[])?.reader(&Schema::new(fields))?;
    let used = reader.push_domains(filters)?;
    reader.plan()?.read(0)?;
    Ok((used, ON_EXECUTOR.take().0))
}

fn all_at(path: &[i32]) -> Filter {
    Filter {
        path: path.to_vec(),
        ..Filter::default()
    }
}

/// Ranges of the first column, with the inclusiveness of their lower and upper ends.
fn ranges(low: ArrayRef, high: ArrayRef, (lower, upper): (Vec<bool>, Vec<bool>)) -> Filter {
    let table = batch([
        ("low", low),
        ("high", high),
        ("low_inclusive", Arc::new(BooleanArray::from(lower))),
        ("high_inclusive", Arc::new(BooleanArray::from(upper))),
    ]);
    Filter {
        ranges: Some(table),
        ..all_at(&[0])
    }
}

fn points(values: ArrayRef) -> Filter {
    let inclusive = vec![true; values.len()];
    ranges(values.clone(), values, (inclusive.clone(), inclusive))
}

/// `None` if the SDK holds the domain back.
fn domain_of(filter: Filter) -> Option<Domain> {
    let data_type = filter.ranges.as_ref().unwrap().column(0).data_type();
    let (used, mut domains) =
        push(vec![Field::new("x", data_type.clone(), true)], &[filter]).unwrap();
    assert_eq!(used, [!domains.is_empty()]);
    domains.pop()
}

#[test]
fn the_scan_has_the_domains_that_the_source_uses() {
    let int = |name| Field::new(name, DataType::Int32, true);
    let nested = Field::new_struct("s", vec![int("a"), int("b")], true);
    let fields = vec![int("unwanted"), nested];
    let pushed = push(fields.clone(), &[all_at(&[0]), all_at(&[1, 1])]).unwrap();
    let expected = Domain::new(["s", "b"], [ValueRange::ALL]);
    assert_eq!(pushed, (vec![false, true], vec![expected]));

    for path in [&[2][..], &[-1], &[0, 0]] {
        let error = push(fields.clone(), &[all_at(path)]).unwrap_err();
        assert_eq!(error, "the host passed a domain of no column");
    }
}

#[test]
fn a_source_uses_nothing_unless_it_says_so() {
    let source = host::create("echo", &[("partitions", "1")]).unwrap();
    let schema = source.schema().unwrap();
    let reader = source.reader(&schema).unwrap();
    assert_eq!(reader.push_domains(&[all_at(&[0])]), Ok(vec![false]));
    assert_eq!(reader.push_limit(5), Ok(false));
}

#[test]
fn the_limit_reaches_the_scan() {
    let source = host::create("picky", &[]).unwrap();
    let reader = source.reader(&Schema::empty()).unwrap();
    assert_eq!(reader.push_limit(0), Ok(true));
    reader.plan().unwrap().read(0).unwrap();
    assert_eq!(ON_EXECUTOR.take(), (vec![], Some(0)));
}

#[test]
fn each_type_has_its_value() {
    let unscaled = -(10_i128.pow(37));
    let decimals = Decimal128Array::from(vec![unscaled]).with_precision_and_scale(38, 2);
    let instants = TimestampMicrosecondArray::from(vec![-5]).with_timezone("Asia/Kathmandu");
    let cases: [(ArrayRef, Value); 12] = [
        (Arc::new(BooleanArray::from(vec![true])), true.into()),
        (Arc::new(Int8Array::from(vec![-1])), Value::Integer(-1)),
        (Arc::new(Int16Array::from(vec![-2])), Value::Integer(-2)),
        (Arc::new(Int32Array::from(vec![-3])), Value::Integer(-3)),
        (Arc::new(Int64Array::from(vec![i64::MIN])), i64::MIN.into()),
        (Arc::new(Float32Array::from(vec![0.1])), 0.1_f32.into()),
        (Arc::new(Float64Array::from(vec![0.1])), Value::Float(0.1)),
        (
            Arc::new(decimals.unwrap()),
            Value::Decimal { unscaled, scale: 2 },
        ),
        (Arc::new(StringArray::from(vec!["🦀"])), "🦀".into()),
        (
            Arc::new(BinaryArray::from_vec(vec![b"\xff"])),
            vec![255].into(),
        ),
        (Arc::new(Date32Array::from(vec![-4])), Value::Date(-4)),
        (Arc::new(instants), Value::Timestamp(-5)),
    ];
    for (array, value) in cases {
        let domain = domain_of(points(array)).unwrap();
        assert_eq!(domain.points(), Some(vec![&value]));
    }
}

#[test]
fn a_domain_of_an_unknown_type_is_not_offered() {
    let durations = Arc::new(DurationMicrosecondArray::from(vec![1]));
    assert_eq!(domain_of(points(durations)), None);
}

#[test]
fn open_and_closed_ends_arrive_as_such() {
    let low = Arc::new(Int32Array::from(vec![None, Some(5)]));
    let high = Arc::new(Int32Array::from(vec![Some(3), None]));
    let domain = domain_of(ranges(low, high, (vec![false, true], vec![false; 2]))).unwrap();
    let ends = domain.ranges().iter().cloned().map(|it| (it.low, it.high));
    let expected = [
        (Unbounded, Excluded(3.into())),
        (Included(5.into()), Unbounded),
    ];
    assert_eq!(Vec::from_iter(ends), expected);
    assert_eq!(domain.points(), None);
}

fn between(min: impl Into<Value>, max: impl Into<Value>) -> Statistics {
    Statistics {
        min: Some(min.into()),
        max: Some(max.into()),
        ..Statistics::default()
    }
}

#[test]
fn doubtful_statistics_skip_nothing() {
    let domain = Domain::new(["x"], [ValueRange::point(9.0)]);
    assert!(!domain.can_match(&between(1.0, 4.0)));
    assert!(domain.can_match(&Statistics::default()));
    assert!(domain.can_match(&between(f64::NAN, 4.0)));
    assert!(domain.can_match(&between(10.0, f64::NAN)));
    assert!(domain.can_match(&between(4.0, 1.0)));
    assert!(domain.can_match(&between(1, 4)));

    let decimal = |unscaled, scale| Value::Decimal { unscaled, scale };
    let domain = Domain::new(["x"], [ValueRange::point(decimal(200, 2))]);
    assert!(!domain.can_match(&between(decimal(10, 2), decimal(30, 2))));
    assert!(domain.can_match(&between(decimal(10, 1), decimal(30, 1))));
}

#[test]
fn strings_are_ordered_by_their_utf8_bytes() {
    let domain = Domain::new(["x"], [ValueRange::point("🦀")]);
    // In UTF-16 it would lie between these.
    assert!(!domain.can_match(&between("a", "\u{ffff}")));
    assert!(domain.can_match(&between(vec![0xf0, 0x9f], vec![0xf0, 0xa0])));
    assert!(!domain.can_match(&between(vec![0xf0, 0xa0], vec![0xf1])));
}

const BOUNDS: [f64; 6] = [f64::NEG_INFINITY, -1.0, 0.0, 1.0, 2.0, f64::INFINITY];
/// The bounds, and a value in each gap between them.
const PROBES: [f64; 12] = {
    let [least, .., most] = BOUNDS;
    [
        least, -2.0, -1.0, -0.5, -0.0, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0, most,
    ]
};

/// The ends of a range, each with whether it is inclusive.
type Ends = ((f64, bool), (f64, bool));

fn disjoint_ranges() -> impl Strategy<Value = Vec<Ends>> {
    let bounds = prop::sample::subsequence(BOUNDS.to_vec(), 0..=BOUNDS.len());
    (bounds, any::<[bool; 6]>()).prop_map(|(bounds, inclusive)| {
        let ends: Vec<_> = bounds.into_iter().zip(inclusive).collect();
        let range = |ends: &[(f64, bool)]| match *ends {
            [low, high] => (low, high),
            _ => ((ends[0].0, true), (ends[0].0, true)),
        };
        ends.chunks(2).map(range).collect()
    })
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn data_is_skipped_exactly_when_nothing_that_it_could_hold_matches(
        ends in disjoint_ranges(),
        (null_allowed, nan_allowed, has_null, has_nan) in any::<(bool, bool, bool, bool)>(),
        numbers in prop::sample::subsequence(PROBES.to_vec(), 0..3),
    ) {
        let matches = |x: &f64| {
            ends.iter().any(|&((low, from_low), (high, to_high))| {
                (low < *x || from_low && low == *x) && (*x < high || to_high && high == *x)
            })
        };
        let (lows, highs): (Vec<_>, Vec<_>) = ends.iter().copied().unzip();
        let [(low, from_low), (high, to_high)]: [(Vec<f64>, Vec<bool>); 2] =
            [lows, highs].map(|ends| ends.into_iter().unzip());
        let [low, high] = [low, high].map(|ends| Arc::new(Float64Array::from(ends)));
        let filter = Filter { null_allowed, nan_allowed, ..ranges(low, high, (from_low, to_high)) };
        let domain = domain_of(filter).unwrap();

        prop_assert_eq!(domain.allows(None), null_allowed);
        prop_assert_eq!(domain.allows(Some(&(-f64::NAN).into())), nan_allowed);
        for probe in PROBES {
            prop_assert_eq!(domain.allows(Some(&probe.into())), matches(&probe));
        }

        let (min, max) = (numbers.first().copied(), numbers.last().copied());
        let only_nulls = numbers.is_empty() && !has_nan;
        let within = |x: &&f64| min.is_none_or(|min| min <= **x) && max.is_none_or(|max| **x <= max);
        let expected = (has_null && null_allowed)
            || (has_nan && nan_allowed)
            || (!only_nulls && PROBES.iter().filter(within).any(matches));
        let statistics = Statistics {
            min: min.map(Value::from),
            max: max.map(Value::from),
            no_nulls: !has_null,
            no_nans: !has_nan,
            only_nulls,
        };
        prop_assert_eq!(domain.can_match(&statistics), expected);
    }
}
