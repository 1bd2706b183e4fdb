"""A library is asked only for the top-level columns that a query needs."""

import pyarrow as pa
import pytest
from support.script import Field, Script
from support.source import READ, only_jni

pytestmark = pytest.mark.versions

WIDE = pa.record_batch(
    {
        "a": [1, 2, 3],
        "m": [{"a": 10, "b": "x"}, None, {"a": 30, "b": "z"}],
        "l": [[{"p": 1, "q": 2}], [], [{"p": 5, "q": 6}]],
        "c": ["one", "two", "three"],
    }
)

# Each query, the columns it needs, and its rows.
QUERIES = {
    "one column": (lambda df: df.select("c"), ["c"], [("one",), ("two",), ("three",)]),
    "another order and case": (
        lambda df: df.select("C", "A"),
        ["a", "c"],
        [("one", 1), ("two", 2), ("three", 3)],
    ),
    "a filter's column": (lambda df: df.filter("a = 2").select("c"), ["a", "c"], [("two",)]),
    "a struct's field": (lambda df: df.select("m.b"), ["m"], [("x",), (None,), ("z",)]),
    "a field in a list": (lambda df: df.select("l.q"), ["l"], [([2],), ([],), ([6],)]),
    "a count": (lambda df: df.selectExpr("count(*)"), [], [(3,)]),
    "a literal": (lambda df: df.selectExpr("7"), [], [(7,)] * 3),
}
each_query = pytest.mark.parametrize(("query", "columns", "rows"), QUERIES.values(), ids=QUERIES)


@each_query
def test_pruning(source, interface, query, columns, rows):
    assert query(source.load(WIDE)).collect() == rows
    assert source.journal.calls("prune_columns") == [columns]
    [full_schema] = source.journal.calls("create_reader")
    assert full_schema == ["a l?", "m +s?<a l?, b u?>", "l +l?<element +s?<p l?, q l?>>", "c u?"]
    if interface == "c":
        pruned = [column for column in full_schema if column[0] in columns]
        assert source.journal.calls("read_schema") == [pruned]


@only_jni
@each_query
def test_a_jni_library_may_decline_to_prune(source, query, columns, rows):
    assert query(source.load(WIDE, prune="no")).collect() == rows
    assert source.journal.calls("prune_columns") == [columns]


def test_a_jni_library_with_no_pruning_function_returns_all_columns(builder, package):
    source = package(builder.build("jni", without=["prune_columns"]).path)
    for query, _, rows in QUERIES.values():
        assert query(source.load(WIDE)).collect() == rows


def test_a_c_library_with_no_pruning_function_must_return_the_schema_it_is_read_with(
    builder, package
):
    source = package(builder.build("c", without=["prune_columns"]).path)
    script = Script.of(WIDE.select(["a"]))
    script.inferred_schema = Field.of(WIDE.schema)
    assert source.load(script).select("a").collect() == [(1,), (2,), (3,)]
    assert source.journal.calls("read_schema") == [["a l?"]]
    with source.fails(READ):
        source.load(WIDE).select("a").collect()


def test_a_source_with_no_columns_has_rows(source):
    assert source.load(WIDE.select([])).count() == 3


def test_names_that_differ_by_case_are_told_apart(source, set_conf):
    set_conf("spark.sql.caseSensitive", True)
    frame = source.load(pa.record_batch({"id": [1], "ID": [2]}))
    assert frame.select("ID").collect() == [(2,)]
    assert frame.select("id").collect() == [(1,)]


def test_two_prunings_of_one_frame_stay_apart(source):
    frame = source.load(WIDE)
    left, right = frame.select("a"), frame.selectExpr("m.a")
    union = left.repartition(2).union(right.repartition(2))
    assert {row.a for row in union.collect()} == {1, 2, 3, 10, None, 30}
