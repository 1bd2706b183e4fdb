"""The JSON that the JNI interface gets for filters, and the filters that are withheld."""

import json

import pytest
from support.plans import offered_filters
from support.versions import since

pytestmark = pytest.mark.versions

SCHEMA = (
    "bo boolean, y tinyint, sm smallint, i int, l bigint, f float, d double, de decimal(38,10),"
    " s string, bi binary, da date, t timestamp, n timestamp_ntz, iv interval day to second,"
    " a array<int>, m map<int,int>, st struct<x:int,`é.🦀`:struct<z:int>>"
)


@pytest.fixture
def interface():
    return "jni"


@pytest.fixture
def offered(source, verbatim_filters):
    """The predicates of a condition, each as compact JSON that keeps its order of keys."""

    def plan(condition, schema=SCHEMA):
        texts = offered_filters(source, source.load(schema=schema).filter(condition))
        assert all(text.isascii() for text in texts)
        return [compact(json.loads(text)) for text in texts]

    return plan


def compact(node):
    return json.dumps(node, separators=(",", ":"))


def column(*name):
    return {"type": "column", "name": name}


def literal(kind, value):
    return {"type": "literal", "dataType": kind, "value": value}


def function(name, *children):
    return {"type": "function", "name": name, "children": children}


def test_the_published_cases(source, verbatim_filters, predicate_cases):
    frame = source.load(predicate_cases.rows, use="all")
    for case in predicate_cases.cases:
        texts = offered_filters(source, frame.filter(case["sql"]), case["rows"])
        assert [json.loads(text) for text in texts] == case["predicates"], case["sql"]
        # To the letter, but for the case of hexadecimal digits.
        assert [it.lower() for it in texts] == [compact(it).lower() for it in case["predicates"]]


def test_a_literal_of_each_type(offered, set_conf):
    set_conf("spark.sql.session.timeZone", "Asia/Tokyo")
    literals = [
        ("bo", "false", "boolean", False),
        ("y", "-128Y", "tinyint", -128),
        ("sm", "32767S", "smallint", 32767),
        ("l", "-9223372036854775807L", "bigint", 1 - 2**63),
        ("f", "float('-0.0')", "float", -0.0),
        ("d", "1.7976931348623157E308D", "double", 1.7976931348623157e308),
        ("d", "4.9E-324D", "double", 5e-324),
        ("de", "cast(-1e-10BD as decimal(38,10))", "decimal(38,10)", "-0.0000000001"),
        ("de", "cast(1e27BD as decimal(38,10))", "decimal(38,10)", f"{10**27}.0000000000"),
        ("s", "string(X'225C0A007FF48FBFBF')", "string", '"\\\n\0\x7f\U0010ffff'),
        ("bi", "X'FBFF'", "binary", "+/8="),
        ("da", "DATE '1000-01-01'", "date", -354285),
        ("t", "TIMESTAMP '1970-01-01 09:00:00.000001'", "timestamp", 1),
        ("n", "TIMESTAMP_NTZ '1969-12-31 23:59:59'", "timestamp_ntz", -1_000_000),
        ("iv", "cast(NULL as interval day to second)", "interval day to second", None),
    ]
    condition = " AND ".join(f"{name} <= {sql}" for name, sql, _, _ in literals)
    expected = [function("<=", column(name), literal(*parts)) for name, _, *parts in literals]
    assert offered(condition) == list(map(compact, expected))


def test_nested_columns_and_other_operands(offered):
    positive = function(">", column("st", "é.🦀", "z"), literal("int", 0))
    same = function("=", column("i"), column("st", "x"))
    expected = {
        "ST.`é.🦀`.Z > 0": positive,
        "i = st.x": same,
        "bo": function("=", column("bo"), literal("boolean", True)),
        "(i = st.x AND st.`é.🦀`.z > 0) OR m IS NULL": function(
            "OR", function("AND", same, positive), function("IS_NULL", column("m"))
        ),
        "a IS NOT NULL": function("IS_NOT_NULL", column("a")),
        "1 IN (i, st.x)": function("IN", literal("int", 1), column("i"), column("st", "x")),
        "startswith('abc', s)": function("STARTS_WITH", literal("string", "abc"), column("s")),
    }
    for condition, predicate in expected.items():
        assert offered(condition) == [compact(predicate)]


WITHHELD = [
    "d = double('NaN')",
    "f < float('Infinity')",
    "d IN (1D, double('-Infinity'))",
    "iv = INTERVAL '1 00:00:00' DAY TO SECOND",
    "s = string(X'C3')",
    "i + 1 > 2",
    "abs(i) > 2",
    "string(i) = '1'",
    "upper(s) = 'A'",
    "a = array(1)",
    "a IN (a, a)",
    "st = st",
]
KEPT = compact(function("=", column("i"), literal("int", 7)))


def test_a_predicate_with_any_part_that_has_no_encoding_is_withheld_whole(offered):
    for part in WITHHELD:
        assert offered(f"{part} AND i = 7 AND NOT (i = 8 AND {part})") == [KEPT], part


def test_the_library_is_not_called_when_all_is_withheld(source, offered):
    assert offered(WITHHELD[0]) == []
    assert source.journal.calls("push_filters") == []


@since(4, 0)
def test_a_column_that_holds_a_collation_is_withheld(offered):
    schema = "i int, s string, c string collate UTF8_LCASE, a array<string collate UNICODE>"
    for part in ["c = 'a'", "c IS NULL", "a IS NOT NULL", "s = 'a' COLLATE UTF8_LCASE"]:
        assert offered(f"{part} AND i = 7", schema) == [KEPT], part
