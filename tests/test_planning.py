"""The second table: statistics, preferred locations, runtime filters and nested pruning."""

import pyarrow as pa
import pytest
from pyspark.sql import functions as F
from support.plans import estimate, executed_plan, scan_of
from support.script import Script
from support.source import NUMBERS, PLAN, READ
from support.streams import run_to_the_end

pytestmark = pytest.mark.versions

# Spark 4.3 asks for a row count only under this, or with its cost-based optimizer.
ROW_COUNTS = "spark.sql.cbo.planStats.enabled"
UNKNOWN_SIZE = 2**63 - 1
PEOPLE = pa.record_batch({"id": [3, 1, 2, 1], "a.`b": [1, 2, 3, 4], "name": list("wxyz")})


@pytest.fixture(scope="module")
def extended(builder):
    return builder.build("c", EXTENSION_SIZE=72).path


@pytest.fixture
def advising(package, extended):
    return package(extended, "advising")


@pytest.fixture
def pruning(package, extended):
    return package(extended, "pruning")


def script(source, data):
    return source.options(data)["script"]


def keys(spark, condition):
    return spark.range(5).selectExpr("id key").where(condition).hint("broadcast")


def test_a_size_comes_from_what_the_library_knows(set_conf, advising):
    set_conf(ROW_COUNTS, True)

    def of(*columns, **advice):
        return estimate(advising.load(PEOPLE, **advice).select(*columns))

    assert of("*") == (UNKNOWN_SIZE, None)
    assert of("id", bytes=7, all_bytes=440, rows=5) == (7, None)
    assert of("id", all_bytes=440, rows=5) == (160, None)
    assert of("id", "name", rows=5) == (180, None)
    assert of("*", max_count=4) == (176, 4)
    assert of("*", rows=0) == (1, None)


def test_only_a_table_that_is_known_to_be_small_is_broadcast(spark, advising, pruning, create):
    def is_broadcast(frame):
        return "BroadcastHashJoin" in executed_plan(spark.range(10**9).join(frame, "id"))

    create("TABLE people USING advising", advising.options(rows=3))
    assert is_broadcast(spark.table("people"))
    assert is_broadcast(advising.load(rows=3))
    assert not is_broadcast(advising.load(rows=10**10))
    assert not is_broadcast(pruning.load(rows=3))
    assert pruning.journal.calls("advise") == []


def test_native_range_knows_its_rows(spark, set_conf):
    set_conf(ROW_COUNTS, True)
    numbers = spark.read.format("native_range").load(end=1000, step=2, partitions=3)
    assert estimate(numbers) == (8000, 500)
    assert estimate(numbers.where("id < 10"))[0] == 80


@pytest.mark.parametrize("rows", [0, 1])
def test_a_wrong_estimate_changes_no_result(spark, set_conf, advising, rows):
    set_conf("spark.sql.autoBroadcastJoinThreshold", -1)
    set_conf(ROW_COUNTS, True)
    # A filter for nulls above the scan would hide its row count.
    set_conf("spark.sql.constraintPropagation.enabled", False)
    # Spark optimizes again when the first stage ends, and the scan's is still running.
    slow = advising.load(pa.record_batch({"id": [1, 1, 2]}), rows=rows, partitions=8)
    joined = spark.range(1, 2, 1, 1).join(slow, "id")
    assert len(joined.limit(5).repartition(1).collect()) == 5
    assert joined.distinct().collect() == [(1,)]
    assert slow.groupBy("id").count().orderBy(F.desc("id")).collect() == [(2, 8), (1, 16)]


def test_a_scan_is_planned_once_and_only_if_that_is_of_use(spark, advising, pruning):
    for source, plans_to_explain in [(advising, 1), (pruning, 0)]:
        joined = spark.range(3).join(source.load(rows=3), "id")
        joined._jdf.queryExecution().executedPlan()
        assert len(source.journal.calls("partitions")) == plans_to_explain
        assert sorted(joined.collect()) == [(1,), (2,)]
        assert len(source.journal.calls("partitions")) == 1


def test_a_failure_waits_until_the_query_runs(spark, advising):
    for options, text in [
        ({"fail": "partitions", "message": "no plan"}, "no plan"),
        ({"fail": "advise", "message": "no advice"}, "no advice"),
        ({"fail": "partition_hosts", "message": "no hosts"}, "no hosts"),
        ({"bytes": -2}, "`bytes` to -2"),
        ({"filter_columns": "id absent"}, "`absent`"),
        ({"hosts0": "a,b"}, "not the name of one host"),
    ]:
        frame = advising.load(**options)
        assert estimate(frame) == (UNKNOWN_SIZE, None)
        with advising.fails(PLAN, text):
            frame.collect()


def preferred_hosts(frame):
    """As the scheduler finds them for the stage's tasks."""
    rdd = frame._jdf.queryExecution().toRdd()
    found = (rdd.context().getPreferredLocs(rdd, at) for at in range(rdd.getNumPartitions()))
    return [each.mkString(" ") for each in found]


def test_the_scheduler_sees_the_hosts_of_scans_and_streams(spark, advising, checkpoint):
    data = Script.of(*[NUMBERS] * 4)
    options = advising.options(data, hosts0="a.invalid b.invalid", hosts2="c.invalid", rows=1)
    expected = ["a.invalid b.invalid", "", "c.invalid", ""]
    frame = spark.read.format(advising.name).load(**options)
    assert preferred_hosts(frame) == expected
    assert frame.count() == 12

    seen, plans = [], len(advising.journal.calls("partitions"))
    stream = spark.readStream.format(advising.name).load(**options)
    joined = stream.join(spark.range(9), "id")
    writer = joined.writeStream.foreachBatch(lambda rows, _: seen.append(preferred_hosts(rows)))
    run_to_the_end(writer, checkpoint)
    assert seen == [expected]
    assert len(advising.journal.calls("partitions")) == plans


@pytest.mark.parametrize("adaptive", [True, False])
def test_a_runtime_filter_goes_to_a_second_reader(spark, set_conf, advising, adaptive):
    set_conf("spark.sql.adaptive.enabled", adaptive)
    # The names show that the tasks have the second reader's state.
    filtered = script(advising, PEOPLE.set_column(2, "name", pa.array(list("WXYZ"))))
    people = advising.load(PEOPLE, filter_columns="id a.`b", filtered_script=filtered)
    set_conf("spark.sql.constraintPropagation.enabled", False)
    joined = people.join(keys(spark, "key > 2"), people["`a.``b`"] == F.col("key"))
    assert sorted(joined.select("name").collect()) == [("Y",), ("Z",)]
    steps = ["create_reader", "push_filters", "prune_columns", "partitions", "advise"]
    assert advising.journal.call_order(*steps) == [steps[0], *steps[2:], *steps]
    [[domain]] = advising.journal.calls("push_filters")
    assert domain.startswith("1 ;0;0;")


def test_only_the_named_columns_get_runtime_filters(spark, set_conf, advising, pruning, source):
    def is_filtered(library, **options):
        people = library.load(PEOPLE, **options)
        joined = people.join(keys(spark, "key > 2"), people.id == F.col("key"))
        return "dynamicpruning" in executed_plan(joined)

    assert is_filtered(advising, filter_columns="id")
    assert not is_filtered(advising, filter_columns="name")
    assert not is_filtered(pruning, filter_columns="id")
    assert not is_filtered(source, filter_columns="id")
    set_conf("spark.sql.dataSource.native.filterPushdown.enabled", False)
    assert not is_filtered(advising, filter_columns="id")


def test_a_runtime_filter_leaves_its_scan_as_it_was(spark, advising):
    scan = scan_of(advising.load(filter_columns="id")).scan()
    predicate = spark._jvm.org.apache.spark.sql.connector.expressions.filter.Predicate
    scan.filter(spark.sparkContext._gateway.new_array(predicate, 0))
    assert not scan.toBatch().equals(scan)
    assert scan.toBatch().equals(scan)


def test_only_the_needed_fields_are_asked_for_and_accepted(pruning, advising):
    def batch(*names):
        point = {name: len(name) for name in names}
        return pa.record_batch({"id": [1], "s": [point], "list": [[point]]})

    whole, narrow = batch("x", "yy"), batch("yy")
    frame = pruning.load(whole, pruned_script=script(pruning, narrow))
    assert frame.select("s.yy", "list.yy").collect() == [(2, [2])]
    steps = ["prune_columns", "prune_fields", "partitions"]
    assert pruning.journal.call_order(*steps) == steps
    assert frame.select("s").collect() == [((1, 2),)]
    assert len(pruning.journal.calls("prune_fields")) == 1
    with pruning.fails(READ, "struct<yy:bigint>", column="s"):
        pruning.load(whole).select("s.yy").collect()
    assert advising.load(whole).select("s.yy").collect() == [(2,)]


def test_a_stream_reads_whole_structs(spark, pruning, checkpoint):
    options = pruning.options(pa.record_batch({"s": [{"x": 1, "y": 2}]}))
    stream, seen = spark.readStream.format(pruning.name).load(**options).select("s.y"), []
    writer = stream.writeStream.foreachBatch(lambda rows, _: seen.extend(rows.collect()))
    run_to_the_end(writer, checkpoint)
    assert seen == [(2,)]
