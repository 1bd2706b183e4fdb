"""Filters and limits reach a library as hints: Spark applies them again, whatever it answers."""

import operator
import re
from functools import partial, reduce

import pyarrow as pa
import pytest
from pyspark.sql import functions as f
from support.domains import parse_domains
from support.plans import executed_plan, offered_filters, scan_of, shown_as_pushed
from support.source import PLAN, only_c, only_jni
from support.versions import since

pytestmark = pytest.mark.versions

IDS = range(10)
ROWS = pa.record_batch({"id": IDS, "age": [id * 10 for id in IDS], "name": list("abcdefghij")})
PLANNING = ["create_reader", "push_filters", "push_limit", "prune_columns", "partitions"]


def ids(frame):
    return [row.id for row in frame.collect()]


def test_filters_come_before_columns_and_the_columns_include_theirs(source):
    assert ids(source.load(ROWS).filter("age > 70").select("id")) == [8, 9]
    assert source.journal.call_order(*PLANNING) == [it for it in PLANNING if it != "push_limit"]
    assert source.journal.calls("prune_columns") == [["id", "age"]]


def test_the_limit_comes_before_columns(source):
    assert ids(source.load(ROWS).select("id").limit(2)) == [0, 1]
    assert source.journal.call_order(*PLANNING) == [it for it in PLANNING if it != "push_filters"]
    assert source.journal.calls("push_limit") == [["2"]]


def test_spark_applies_what_a_library_only_claims_to(source):
    frame = source.load(ROWS, use="all", limit="claim", partitions=2)
    assert ids(frame.filter("id > 7")) == [8, 9, 8, 9]
    assert frame.limit(3).count() == 3


@pytest.mark.parametrize("condition", ["id > 6", "id % 10 > 6", "ascii(reverse(name)) > 103"])
def test_no_limit_is_pushed_with_a_filter_even_one_that_is_withheld(
    source, verbatim_filters, condition
):
    assert ids(source.load(ROWS, use="all", limit="apply").filter(condition).limit(2)) == [7, 8]
    assert source.journal.calls("push_limit") == []


def test_a_limit_beneath_a_filter_is_pushed_without_it(source):
    assert ids(source.load(ROWS, limit="apply").limit(4).filter("id > 1")) == [2, 3]
    assert source.journal.call_order("push_filters", "push_limit") == ["push_limit"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        pytest.param(lambda df: df.limit(5).offset(2), [2, 3, 4], id="limit, offset"),
        pytest.param(lambda df: df.offset(2).limit(5), [2, 3, 4, 5, 6], id="offset, limit"),
        pytest.param(lambda df: df.offset(7), [7, 8, 9], id="offset"),
        pytest.param(lambda df: df.limit(6).offset(1).limit(2), [1, 2], id="two limits"),
        pytest.param(lambda df: df.orderBy(f.desc("id")).limit(2), [9, 8], id="sorted"),
    ],
)
def test_a_library_that_applies_the_limit_loses_no_row(source, query, expected):
    assert ids(query(source.load(ROWS, limit="apply"))) == expected


def test_the_plan_shows_the_limit_only_if_the_library_used_it(source):
    assert shown_as_pushed(source.load(ROWS, limit="apply").limit(3)) == {"Limit": "3"}
    assert shown_as_pushed(source.load(ROWS).limit(3)) == {}


def test_the_plan_shows_only_the_filters_that_the_library_used(source, interface, verbatim_filters):
    def shown(**options):
        # The answers are positional over what was sent, which the first filter is not.
        condition = "name LIKE '_%_' AND id + age > 0 AND id > 1 AND age < 50"
        return shown_as_pushed(source.load(ROWS, **options).filter(condition))

    assert shown() == {}
    for position, used, unused in [(0, "id", "age"), (1, "age", "id")]:
        lists = shown(use=position)
        assert set(lists) == ({"Filters", "Domains"} if interface == "c" else {"Filters"})
        assert all(used in text and unused not in text for text in lists.values())


@only_c
def test_a_filter_is_shown_only_if_the_domains_of_all_its_columns_were_used(
    source, verbatim_filters
):
    condition = "(id = 1 AND age = 10) OR (id = 2 AND age = 20)"
    assert set(shown_as_pushed(source.load(ROWS, use=0).filter(condition))) == {"Domains"}
    assert " OR " in shown_as_pushed(source.load(ROWS, use="all").filter(condition))["Filters"]


def test_explain_and_two_runs_share_one_plan(source):
    frame = source.load(ROWS, use="all").filter("id > 7")
    assert f"NativeScan {source.name}" in executed_plan(frame)
    assert "PushedFilters: [" in executed_plan(frame)
    assert ids(frame) == ids(frame) == [8, 9]
    assert source.journal.call_order("create_reader", "partitions") == PLANNING[::4]
    source.journal.assert_all_closed()


@pytest.mark.parametrize(
    ("function", "query"),
    [("push_filters", lambda df: df.filter("id > 1")), ("push_limit", lambda df: df.limit(1))],
)
def test_a_failed_pushdown_is_remembered(source, function, query):
    frame = query(source.load(ROWS, fail=function, message="no index"))
    for _ in range(2):
        with source.fails(PLAN, "no index"):
            frame.collect()
    assert source.journal.call_order(*PLANNING) == ["create_reader", function]
    source.journal.assert_all_closed()


@only_jni
@pytest.mark.parametrize(
    "fault", [{"no_result": "flags"}, {"flag_count": 1}, {"flag_count": 3}], ids=str
)
def test_there_must_be_one_flag_for_each_predicate(source, fault):
    with source.fails(PLAN, "pushPredicates"):
        source.load(ROWS, **fault).filter("id > 1").collect()
    assert len(source.journal.calls("push_filters")[0]) == 2


def test_a_library_needs_no_pushdown_functions(builder, interface, package):
    source = package(builder.build(interface, without=["push_domains", "push_limit"]).path)
    frame = source.load(ROWS, use="all", limit="apply")
    for query, expected in [(frame.filter("id > 7"), [8, 9]), (frame.limit(1), [0])]:
        assert ids(query) == expected
        assert shown_as_pushed(query) == {}


@only_c
def test_a_setting_turns_domains_off(source, set_conf):
    set_conf("spark.sql.dataSource.native.filterPushdown.enabled", False)
    assert ids(source.load(ROWS, limit="apply").filter("id > 6").limit(2)) == [7, 8]
    assert source.journal.call_order("push_filters", "push_limit") == []


def test_scans_are_the_same_only_if_the_same_was_pushed(source):
    frame = source.load(ROWS, use="all", limit="apply")
    queries = [
        lambda: frame,
        lambda: frame.filter("id > 1"),
        lambda: frame.filter("id > 2"),
        lambda: frame.filter("age > 2"),
        lambda: frame.limit(1),
        lambda: frame.limit(2),
    ]
    scans, again = ([scan_of(query()) for query in queries] for _ in range(2))
    for position, scan in enumerate(scans):
        assert [i for i, other in enumerate(again) if scan.sameResult(other)] == [position]


@pytest.mark.parametrize("target", ["TABLE", "TEMPORARY VIEW"])
def test_the_filters_of_a_table_are_those_of_a_frame(spark, source, interface, create, target):
    def offered(frame):
        filters = offered_filters(source, frame.filter("id > 7 AND name IN ('a', 'j')"), [9])
        return sorted(map(str, parse_domains(filters)) if interface == "c" else filters)

    create(f"{target} people USING {source.name}", source.options(ROWS))
    assert offered(spark.table("people")) == offered(source.load(ROWS)) != []


@since(4, 0)
def test_the_limit_of_a_table_is_pushed(spark, source, create):
    create(f"TABLE people USING {source.name}", source.options(ROWS, limit="apply"))
    assert ids(spark.sql("SELECT id FROM people LIMIT 2 OFFSET 3")) == [3, 4]
    assert source.journal.calls("push_limit") == [["5"]]


def listed_values(interface, filters):
    """The values that the filters compare with."""
    if interface == "c":
        [domain] = parse_domains(filters)
        return [each.low for each in domain.ranges]
    # Python's JSON reader would overflow on the deepest of these.
    return sorted(int(it) for text in filters for it in re.findall(r'"value":(\d+)', text))


def test_a_list_of_100_000_values(source, interface):
    values = list(range(8, 200_008, 2))
    frame = source.load(ROWS, use="all").filter(f"id IN ({'L,'.join(map(str, values))}L)")
    assert listed_values(interface, offered_filters(source, frame, [8])) == values


def test_ors_nested_about_as_deep_as_spark_can_analyze(source, interface):
    values = list(range(8, 508, 2))
    condition = reduce(operator.or_, (f.expr(f"id = {value}L") for value in values))
    frame = source.load(ROWS, use="all").filter(condition)
    assert listed_values(interface, offered_filters(source, frame, [8])) == values


def test_1_000_nested_ors(spark, source, interface):
    """Given straight to the scan builder: Spark's analyzer would overflow a default stack."""
    sql = spark._jvm.org.apache.spark.sql
    expressions, new_array = sql.connector.expressions, spark.sparkContext._gateway.new_array
    predicate, either = expressions.filter.Predicate, expressions.filter.Or
    literal, operands = (
        expressions.Expressions.literal,
        partial(new_array, expressions.Expression, 2),
    )
    column = expressions.Expressions.column("id")

    def equal_to(value):
        pair = operands()
        pair[0], pair[1] = column, literal(value)
        return predicate("=", pair)

    # Large enough to reach Java as longs.
    values = list(range(2**40, 2**40 + 2000, 2))
    predicates = new_array(predicate, 1)
    predicates[0] = reduce(either, map(equal_to, values))
    relation = source.load(ROWS, use="all")._jdf.queryExecution().analyzed()
    scan_builder = relation.table().newScanBuilder(relation.options())
    assert len(scan_builder.pushPredicates(predicates)) == 1
    scan = scan_builder.build()
    assert "PushedFilters" in scan.description()
    assert len(scan.toBatch().planInputPartitions()) == 1
    assert listed_values(interface, *source.journal.calls("push_filters")) == values
