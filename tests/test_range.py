"""native_range, judged by spark.range."""

import pytest
from pyspark.sql import functions as F
from support.errors import Containing, raises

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
