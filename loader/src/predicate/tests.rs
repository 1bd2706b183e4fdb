use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::wire::*;
use super::*;
use crate::Schema;

fn schema() -> Schema {
    let field =
        |name: &str, ty: &str| format!(r#"{{"name":"{name}","type":{ty},"nullable":true}}"#);
    let collated = r#""string","metadata":{"__COLLATIONS":{"c":"spark.UTF8_LCASE"}}"#;
    let nested = format!(
        r#"{{"type":"struct","fields":[{}]}}"#,
        field("i", r#""integer""#)
    );
    let fields = [
        field("d", r#""double""#),
        field("e", r#""double""#),
        field("s", r#""string""#),
        field("m", r#""decimal(5,2)""#),
        field("c", collated),
        field("n", &nested),
    ];
    Schema::from_spark_json(&format!(
        r#"{{"type":"struct","fields":[{}]}}"#,
        fields.join(",")
    ))
    .unwrap()
}

type Wire = Vec<u8>;

fn counted(bytes: &[u8]) -> Wire {
    [&(bytes.len() as i32).to_be_bytes(), bytes].concat()
}

fn call(name: &str, operands: &[Wire]) -> Wire {
    [
        vec![FUNCTION],
        counted(name.as_bytes()),
        (operands.len() as i32).to_be_bytes().into(),
        operands.concat(),
    ]
    .concat()
}

fn column(path: &str) -> Wire {
    let names = Vec::from_iter(path.split('.').map(|name| counted(name.as_bytes())));
    [
        vec![COLUMN],
        (names.len() as i32).to_be_bytes().into(),
        names.concat(),
    ]
    .concat()
}

fn literal(ty: &str, tag: u8, value: &[u8]) -> Wire {
    [&[LITERAL], &counted(ty.as_bytes())[..], &[tag], value].concat()
}

fn double(value: Option<f64>) -> Wire {
    value.map_or(literal("double", NULL, &[]), |value| {
        literal("double", FLOAT, &value.to_be_bytes())
    })
}

fn text(ty: &str, value: impl AsRef<[u8]>) -> Wire {
    literal(ty, BYTES, &counted(value.as_ref()))
}

fn shown(wire: &[u8]) -> String {
    let schema = schema();
    let filters = Filters::decode(wire, &schema).unwrap();
    filters
        .domains()
        .pushed(std::iter::repeat(true))
        .domains
        .join("; ")
}

fn json(wire: &[u8]) -> Vec<(usize, String)> {
    Filters::decode(wire, &schema()).unwrap().to_json()
}

#[test]
fn leaves_give_the_domains_of_the_specification() {
    let not = |wire| call("NOT", &[wire]);
    let test = |name, values: &[Option<f64>]| {
        call(
            name,
            &Vec::from_iter(
                [column("d")]
                    .into_iter()
                    .chain(values.iter().copied().map(double)),
            ),
        )
    };
    let starts = |prefix: &str| call("STARTS_WITH", &[column("s"), text("string", prefix)]);
    let (one, nan) = (Some(1.0), Some(f64::NAN));
    for (wire, expected) in [
        (test("=", &[Some(-0.0)]), "d: {0.0}"),
        (test("<>", &[one]), "d: {(*, 1.0), (1.0, *), NaN}"),
        (
            not(test("<=>", &[one])),
            "d: {(*, 1.0), (1.0, *), NaN, null}",
        ),
        (test("<=", &[one]), "d: {(*, 1.0]}"),
        (call("<", &[double(one), column("d")]), "d: {(1.0, *), NaN}"),
        (test(">=", &[nan]), "d: {NaN}"),
        (test("<", &[nan]), "d: {(*, *)}"),
        (test(">", &[nan]), "d: {}"),
        (not(test("=", &[None])), "d: {}"),
        (test("<=>", &[None]), "d: {null}"),
        (
            test("IN", &[Some(2.0), None, nan, one, one]),
            "d: {1.0, 2.0, NaN}",
        ),
        (not(test("IN", &[one, None])), "d: {}"),
        (not(test("IN", &[])), ""),
        (
            starts("a\u{d7ff}\u{10ffff}"),
            "s: {['a\u{d7ff}\u{10ffff}', 'a\u{e000}')}",
        ),
        (starts("\u{10ffff}"), "s: {['\u{10ffff}', *)}"),
        (not(starts("a")), "s: {(*, *)}"),
        (
            call(">", &[column("m"), text("decimal(5,2)", "-0.5")]),
            "m: {(-0.50, *)}",
        ),
        (call(">", &[column("m"), text("decimal(6,2)", "1.00")]), ""),
        (call("=", &[column("s"), text("string", b"\xff")]), ""),
        (call("IS_NOT_NULL", &[column("c")]), ""),
        (call("IS_NOT_NULL", &[column("n.i")]), "n.i: {(*, *)}"),
        (call("IS_NULL", &[column("n.i")]), ""),
    ] {
        assert_eq!(shown(&wire), expected);
    }
}

#[test]
fn a_predicate_with_any_part_that_has_no_json_is_withheld() {
    let crab = call("=", &[column("s"), text("string", "é🦀\"")]);
    let withheld = [
        call("=", &[column("d"), double(Some(f64::INFINITY))]),
        call("=", &[column("c"), text("string", "a")]),
        call("=", &[column("n"), column("n")]),
        call("=", &[column("absent"), double(None)]),
        call("ALWAYS_TRUE", &[]),
    ]
    .map(|part| call("OR", &[crab.clone(), part]));
    let sent = call("AND", &[call("IS_NULL", &[column("n")]), crab]);
    let expected = concat!(
        r#"{"type":"function","name":"AND","children":[{"type":"function","name":"IS_NULL","children":["#,
        r#"{"type":"column","name":["n"]}]},{"type":"function","name":"=","children":[{"type":"column","#,
        r#""name":["s"]},{"type":"literal","dataType":"string","value":"\u00E9\uD83E\uDD80\""}]}]}"#
    );
    assert_eq!(
        json(&[withheld.concat(), sent].concat()),
        [(5, expected.to_owned())]
    );
}

#[test]
fn a_plan_shows_a_predicate_as_sql() {
    let list = call(
        "IN",
        &[
            column("d"),
            double(Some(1.0)),
            double(None),
            double(Some(2.5)),
        ],
    );
    let prefix = call("STARTS_WITH", &[text("string", "abc"), column("s")]);
    let either = call("OR", &[call("NOT", &[list]), prefix]);
    let wire = call("OR", &[either, call("IS_NULL", &[column("n.i")])]);
    let pushed = Pushed {
        filters: vec![0],
        ..Pushed::default()
    };
    assert_eq!(
        pushed.describe(&Filters::decode(&wire, &schema()).unwrap()),
        "PushedFilters: [(NOT (d IN (1.0, NULL, 2.5))) OR STARTS_WITH('abc', s) OR (n.i IS NULL)]"
    );
}

#[test]
fn depth_needs_no_stack() {
    let nots = call("NOT", &[vec![]]).repeat(100_001);
    let wire = [nots, call("IS_NOT_NULL", &[column("d")])].concat();
    assert_eq!(shown(&wire), "d: {null}");
    assert_eq!(json(&wire)[0].1.matches("]}").count(), 100_003);
}

const VALUES: [Option<f64>; 8] = [
    None,
    Some(f64::NEG_INFINITY),
    Some(-1.5),
    Some(-0.0),
    Some(0.0),
    Some(2.0),
    Some(f64::INFINITY),
    Some(f64::NAN),
];

/// A predicate over `d` and `e`, with its outcome for each pair of [`VALUES`].
type Judged = (Wire, Vec<Option<bool>>);

fn rows() -> impl Iterator<Item = [Option<f64>; 2]> {
    VALUES.into_iter().flat_map(|d| VALUES.map(|e| [d, e]))
}

fn spark_compare(name: &str, left: Option<f64>, right: Option<f64>) -> Option<bool> {
    let (Some(left), Some(right)) = (left, right) else {
        return (name == "<=>").then_some(left.is_none() && right.is_none());
    };
    let order = left
        .partial_cmp(&right)
        .unwrap_or(left.is_nan().cmp(&right.is_nan()));
    Some(match name {
        "=" | "<=>" => order.is_eq(),
        "<>" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        _ => order.is_ge(),
    })
}

fn predicates() -> impl Strategy<Value = Judged> {
    let names = prop::sample::select(&["=", "<>", "<=>", "<", "<=", ">", ">="][..]);
    let leaf =
        (names, 0..2_usize, prop::sample::select(&VALUES[..])).prop_map(|(name, at, value)| {
            let outcomes = rows()
                .map(|row| spark_compare(name, row[at], value))
                .collect();
            (
                call(name, &[column(["d", "e"][at]), double(value)]),
                outcomes,
            )
        });
    leaf.prop_recursive(5, 30, 2, |inner| {
        (any::<(bool, bool)>(), inner.clone(), inner).prop_map(
            |((is_or, negate), left, right): (_, Judged, Judged)| {
                let outcome = |(a, b): (Option<bool>, Option<bool>)| {
                    let decided = [a, b].contains(&Some(is_or)).then_some(is_or);
                    decided.or(a.and(b)).map(|value| value != negate)
                };
                let wire = call(if is_or { "OR" } else { "AND" }, &[left.0, right.0]);
                (
                    if negate { call("NOT", &[wire]) } else { wire },
                    left.1.into_iter().zip(right.1).map(outcome).collect(),
                )
            },
        )
    })
}

fn contains(domain: &domain::Domain<'_>, value: Option<f64>) -> bool {
    let (value, ranges) = match (value, domain.to_arrow("UTC").unwrap()) {
        (None, _) => return domain.null_allowed,
        (Some(value), _) if value.is_nan() => return domain.nan_allowed,
        (_, None) => return true,
        (Some(value), Some(ranges)) => (value, ranges),
    };
    let passes = |end: usize, row: usize, beyond: fn(&f64, &f64) -> bool| {
        let bound = ranges
            .column(end)
            .as_primitive::<Float64Type>()
            .iter()
            .nth(row)
            .unwrap();
        bound.is_none_or(|bound| {
            beyond(&value, &bound)
                || value == bound && ranges.column(end + 2).as_boolean().value(row)
        })
    };
    (0..ranges.num_rows()).any(|row| passes(0, row, f64::gt) && passes(1, row, f64::lt))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_matching_row_is_outside_the_domains((wire, outcomes) in predicates()) {
        let schema = schema();
        let filters = Filters::decode(&wire, &schema).unwrap();
        for (path, domain) in filters.domains().iter() {
            for (row, _) in rows().zip(&outcomes).filter(|(_, outcome)| **outcome == Some(true)) {
                prop_assert!(contains(domain, row[path[0] as usize]), "{domain} lacks {row:?}");
            }
        }
    }

    #[test]
    fn a_cut_wire_is_refused((wire, _) in predicates(), at in any::<prop::sample::Index>()) {
        prop_assert!(Filters::decode(&wire[..1 + at.index(wire.len() - 1)], &schema()).is_err());
    }
}
