"""native_range, judged by spark.range."""

import pytest
from pyspark.sql import functions as F
from support.errors import Containing, raises
from support.plans import shown_as_pushed
from support.streams import Collector, run_to_the_end, running

LONG_MIN, LONG_MAX = -(2**63), 2**63 - 1


def native_range(spark, **options):
    return spark.read.format("native_range").options(**options).load()


def by_partition(frame):
    return frame.select(F.spark_partition_id(), "id").collect()


def test_end_is_enough(spark):
    frame = native_range(spark, end=5)
    assert frame.schema == spark.range(5).schema
    assert frame.collect() == spark.range(5).collect()


@pytest.mark.parametrize(
    ("start", "end", "step", "partitions"),
    [
        (0, 20_000, 1, 2),
        (10, -11, -4, 3),
        (0, 2, 1, 4),
        (5, 5, -1, 1),
        (5, 0, 1, 1),
        (LONG_MAX - 3, LONG_MAX, 2, 1),
    ],
)
def test_rows_and_partitions_are_sparks(spark, start, end, step, partitions):
    frame = native_range(spark, start=start, end=end, step=step, partitions=partitions)
    assert by_partition(frame) == by_partition(spark.range(start, end, step, partitions))


def test_the_whole_range_of_bigint_does_not_overflow(spark):
    frame = native_range(spark, start=LONG_MIN, end=LONG_MAX, step=2**62, partitions=3)
    assert [row.id for row in frame.collect()] == list(range(LONG_MIN, LONG_MAX, 2**62))


def test_count_needs_no_column(spark):
    assert native_range(spark, end=100_001, partitions=3).count() == 100_001


def test_a_limit_ends_an_endless_scan(spark):
    assert native_range(spark, end=LONG_MAX).take(3) == spark.range(3).collect()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "option `end` is required"),
        ({"end": "ten"}, "option `end` is not valid"),
        ({"end": 1, "step": 0}, "option `step` is not valid"),
        ({"end": 1, "partitions": 0}, "option `partitions` is not valid"),
        ({"end": 1, "rowsPerBatch": 0}, "option `rowsPerBatch` is not valid"),
    ],
)
def test_a_bad_option_is_named(spark, options, message):
    with raises("NATIVE_DATA_SOURCE_ERROR", name="native_range", msg=Containing(message)):
        native_range(spark, **options)


def test_a_schema_that_does_not_fit_names_the_column(spark):
    frame = spark.read.format("native_range").schema("id int").option("end", 1).load()
    message = "column `id` is Int64, but the schema needs Int32"
    with raises("NATIVE_DATA_SOURCE_ERROR", action="read", msg=message):
        frame.collect()


@pytest.mark.parametrize(("start", "end", "step"), [(-20, 50, 1), (49, -21, -3)])
@pytest.mark.parametrize(
    "condition",
    [
        "id > 7 AND id <= 31",
        "id IN (-20, 1, 2, 4, 49, 50, NULL)",
        "id < 0 OR NOT id IN (7, 10) AND id < 14",
        "id > 4 AND id < 5",
        "id % 2 = 0 AND id >= 40",
    ],
)
def test_a_filter_keeps_sparks_rows_in_sparks_partitions(spark, start, end, step, condition):
    frame = native_range(spark, start=start, end=end, step=step, partitions=3).where(condition)
    assert by_partition(frame) == by_partition(spark.range(start, end, step, 3).where(condition))


@pytest.mark.versions
def test_a_filter_ends_an_endless_scan(spark):
    endless = native_range(spark, start=LONG_MIN, end=LONG_MAX, partitions=2)
    frame = endless.where(f"id <= {LONG_MIN}L OR id BETWEEN -1 AND 1 OR id > {LONG_MAX - 2}")
    assert "id" in shown_as_pushed(frame)["Domains"]
    assert [row.id for row in frame.collect()] == [LONG_MIN, -1, 0, 1, LONG_MAX - 1]


@pytest.mark.versions
def test_only_the_rows_of_a_limit_are_made(spark):
    frame = native_range(spark, end=LONG_MAX, partitions=2).limit(5).offset(2)
    assert "Limit" in shown_as_pushed(frame)
    assert frame.collect() == [(2,), (3,), (4,)]
    scan = frame._jdf.queryExecution().executedPlan().collectLeaves().head()
    assert scan.metrics().apply("numOutputRows").value() == 5


def stream(spark, **options):
    return spark.readStream.format("native_range").load(**options)


@pytest.mark.versions
def test_available_now_reads_all_in_limited_batches_and_resumes(spark, checkpoint):
    sink, options = Collector(), {"start": 10, "step": -2, "rowsPerBatch": 3, "partitions": 2}
    for end in (1, 1, 5, -3):
        run_to_the_end(sink.writer(stream(spark, end=end, **options)), checkpoint)
    assert sink.batches == [[6, 8, 10], [2, 4], [-2, 0]]


def test_the_default_trigger_keeps_to_the_limit(spark, checkpoint):
    sink = Collector()
    with running(sink.writer(stream(spark, end=5, rowsPerBatch=2)), checkpoint) as query:
        query.processAllAvailable()
    assert sink.batches == [[0, 1], [2, 3], [4]]


@pytest.mark.parametrize(
    ("options", "trigger"), [({}, "availableNow"), ({"rowsPerBatch": 2}, "once")]
)
def test_one_batch_has_all_rows_if_nothing_limits_it(spark, checkpoint, options, trigger):
    sink = Collector()
    run_to_the_end(sink.writer(stream(spark, end=5, **options)), checkpoint, **{trigger: True})
    assert sink.batches == [[0, 1, 2, 3, 4]]


def test_the_checkpoint_of_another_range_is_refused(spark, checkpoint):
    run_to_the_end(Collector().writer(stream(spark, end=2)), checkpoint)
    with raises("NATIVE_DATA_SOURCE_ERROR", msg=Containing("`start` 0 and `step` 1")):
        run_to_the_end(Collector().writer(stream(spark, end=9, step=2)), checkpoint)
