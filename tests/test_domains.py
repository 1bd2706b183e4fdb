"""The domains that the C interface gets for filters, as the specification's table has them."""

import pyarrow as pa
import pytest
from pyspark.sql import functions as f
from support.domains import parse_domains
from support.plans import offered_filters
from support.versions import since

pytestmark = pytest.mark.versions

SCHEMA = "d double, i int, s string, st struct<x:int,y:struct<z:int>>, a array<int>"
D, I, S, X, Z = (0,), (1,), (2,), (3, 0), (3, 1, 0)  # noqa: E741
NAN = "double('NaN')"

# In the notation of `Domain.__str__`.
LEAVES = {
    "d = 1": "1.0",
    "d <=> 1": "1.0",
    "d = -0.0D": "0.0",
    "d <> 1": "nan (,1.0) (1.0,)",
    "NOT (d <=> 1)": "null nan (,1.0) (1.0,)",
    "d < 1": "(,1.0)",
    "d <= 1": "(,1.0]",
    "d > 1": "nan (1.0,)",
    "d >= 1": "nan [1.0,)",
    "1 > d": "(,1.0)",
    "NOT (d > 1)": "(,1.0]",
    "NOT (d < 1)": "nan [1.0,)",
    "d < double('Infinity')": "(,inf)",
    f"d = {NAN}": "nan",
    f"d <=> {NAN}": "nan",
    f"d >= {NAN}": "nan",
    f"d <> {NAN}": "all",
    f"d < {NAN}": "all",
    f"NOT (d <=> {NAN})": "null all",
    f"d <= {NAN}": "nan all",
    f"d > {NAN}": "",
    "d = NULL": "",
    "NOT (d < NULL)": "",
    "d IS NULL": "null",
    "d <=> NULL": "null",
    "d IS NOT NULL": "nan all",
    "NOT (d <=> NULL)": "nan all",
    "d IN (3, 1, NULL, 3, -0.0D, 0)": "0.0 1.0 3.0",
    f"d IN (1, {NAN})": "nan 1.0",
    "d NOT IN (3, 1)": "nan (,1.0) (1.0,3.0) (3.0,)",
    f"d NOT IN (1, {NAN})": "(,1.0) (1.0,)",
    "d NOT IN (1, NULL)": "",
    "i > 1": "(1,)",
    "i IS NOT NULL": "all",
    "startswith(s, 'ab')": "[ab,ac)",
    "startswith(s, 'a\U0010ffff')": "[a\U0010ffff,b)",
    "startswith(s, '\U0010ffff')": "[\U0010ffff,)",
    "startswith(s, '\ud7ff')": "[\ud7ff,\ue000)",
    "startswith(s, '\uffff')": "[\uffff,\U00010000)",
    "startswith(s, '')": "all",
    "NOT startswith(s, 'a')": "all",
    "s IN ('🦀', '\ufffd')": "\ufffd 🦀",
}

COMBINATIONS = {
    "s = 'a' AND i > 1 AND i <= 5 AND i <> 3": {I: "(1,3) (3,5]", S: "a"},
    "i > 5 AND i < 1": {I: ""},
    "i < 1 OR i > 5 OR i IS NULL": {I: "null (,1) (5,)"},
    "NOT (i < 1 OR d IS NULL)": {D: "nan all", I: "[1,)"},
    "NOT (i >= 1 AND i <= 5)": {I: "(,1) (5,)"},
    "(i = 1 AND s = 'a') OR (i = 5 AND d = 1)": {I: "1 5"},
    "(s > 'b' AND s < 'a') OR i = 5": {I: "5"},
    "i = 1 OR s = 'a'": {},
    "i = 1 OR endswith(s, 'a')": {},
    "NOT (i = 1 AND contains(s, 'a'))": {},
    "(i = 1 AND contains(s, 'a')) OR i = 5": {I: "1 5"},
    "i IS NULL OR i IS NOT NULL": {},
    "i = st.x": {},
    "s = string(X'C3')": {},
    "a IS NOT NULL AND st IS NOT NULL": {},
    "st.y.z = 2 AND st.x > 1 AND d = 1": {D: "1.0", X: "(1,)", Z: "2"},
    "st.x IS NULL": {},
    "st.x = 1 OR st.x IS NULL": {},
}


@pytest.fixture
def interface():
    return "c"


@pytest.fixture
def domains(source, verbatim_filters):
    def plan(condition, schema=SCHEMA, **options):
        frame = source.load(schema=schema, **options).filter(condition)
        return parse_domains(offered_filters(source, frame))

    return plan


def by_path(domains):
    return {domain.path: str(domain) for domain in domains}


def test_each_leaf(domains):
    seen = {leaf: list(by_path(domains(leaf)).values()) for leaf in LEAVES}
    assert seen == {leaf: [domain] for leaf, domain in LEAVES.items()}


def test_combinations(domains):
    assert {condition: by_path(domains(condition)) for condition in COMBINATIONS} == COMBINATIONS


def test_an_empty_list_excludes_nothing_when_negated(domains):
    assert domains(~f.col("d").isin([])) == []


def test_paths_are_those_of_the_schema_before_pruning(source):
    frame = source.load(schema=SCHEMA).filter("st.y.z = 2").select("s")
    assert by_path(parse_domains(offered_filters(source, frame))) == {Z: "2"}
    assert source.journal.calls("prune_columns") == [["s", "st"]]


def test_bounds_have_the_columns_type_in_the_sessions_zone(domains, set_conf):
    set_conf("spark.sql.session.timeZone", "Asia/Tokyo")
    condition = "t > '1970-01-01 09:00:01' AND n > '1970-01-01 09:00:01' AND de < 1.5"
    pushed = domains(condition, "t timestamp, n timestamp_ntz, de decimal(30,2)")
    assert [(domain.bound_type, str(domain)) for domain in pushed] == [
        (pa.timestamp("us", "Asia/Tokyo"), "(1000000,)"),
        (pa.timestamp("us"), "(32401000000,)"),
        (pa.decimal128(30, 2), "(,1.50)"),
    ]


def test_a_library_may_move_the_ranges(domains):
    assert by_path(domains("i = 1 AND s = 'a'", move_inputs=True)) == {I: "1", S: "a"}


@since(4, 0)
def test_a_collated_column_has_no_domain(domains):
    schema = "d double, i int, s string collate UTF8_LCASE"
    assert by_path(domains("s = 'a' AND s IS NOT NULL AND i = 1", schema)) == {I: "1"}


def test_the_published_cases_lie_within_their_domains(source, predicate_cases):
    rows = predicate_cases.rows
    frame = source.load(rows, use="all")
    for case in predicate_cases.cases:
        for domain in parse_domains(
            offered_filters(source, frame.filter(case["sql"]), case["rows"])
        ):
            assert all(domain.allows(rows, id) for id in case["rows"]), case["sql"]
