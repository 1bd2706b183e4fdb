"""native_parquet skips what cannot match, and nothing else.

Each file has a `mark` in every row. A test damages the marks that must not be read.
"""

import math
import re
from decimal import Decimal
from functools import reduce

import pyarrow as pa
import pytest
from parquet.judge import assert_refused, load, rows, write
from parquet.sessions import sql_settings
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from support.versions import since

PLAIN = {"compression": "none", "use_dictionary": False, "write_page_checksum": True}
GROUPS = {**PLAIN, "row_group_size": 100}
PAGES = {**PLAIN, "row_group_size": 500, "max_rows_per_page": 100, "write_page_index": True}
IDS = range(1000)
MARKS = [f"mark-{i:04}" for i in IDS]
NEEDED = range(600, 700)


def damage(path, spared):
    def spoil(match):
        return match[0] if int(match[1]) in spared else b"\xff" + match[0][1:]

    for file in [path] if path.is_file() else path.glob("*.parquet"):
        file.write_bytes(re.sub(rb"mark-(\d{4})", spoil, file.read_bytes()))


def matches(spark, path, filters, source="native_parquet", schema=None):
    frame = load(spark, path, schema, source)
    parts = [frame.where(text).select(F.lit(text).alias("filter"), "mark") for text in filters]
    # Spark's own pushdown loses NaN and -0.0.
    with sql_settings(spark, {"parquet.filterPushdown": False, "codegen.wholeStage": False}):
        return rows(reduce(DataFrame.union, parts).coalesce(1))


def assert_skips(spark, path, filters, spared=NEEDED, schema=None):
    expected = matches(spark, path, filters, "parquet", schema)
    assert expected
    damage(path, spared)
    assert matches(spark, path, filters, schema=schema) == expected
    assert_refused(spark, path, path.name, schema=schema)


def ascending(kind, value=lambda i: i):
    return pa.array(map(value, IDS), kind)


SORTED_COLUMNS = {
    "i": ascending(pa.int32(), lambda i: i - 650),
    "u32": ascending(pa.uint32(), lambda i: 2**31 - 650 + i),
    "u64": ascending(pa.uint64(), lambda i: 2**63 - 650 + i),
    "f": ascending(pa.float32(), lambda i: -0.0 if i == 650 else i - 650),
    "money": ascending(pa.decimal128(20, 2), lambda i: Decimal(i - 650) / 4),
    "text": ascending(pa.string(), lambda i: chr(i + 1)),
    "day": ascending(pa.date32()),
    "millis": ascending(pa.timestamp("ms", "UTC")),
    "flag": ascending(pa.bool_(), lambda i: i in NEEDED),
    "sparse": ascending(pa.int8(), lambda i: 1 if i == 650 else None),
    "dense": ascending(pa.int8(), lambda i: None if i == 650 else 1),
    "s": pa.array({"t": {"n": i}, "list": [i]} if i % 7 else None for i in IDS),
}
POINTS = [
    "i IN (-50, 0, 49)",
    "u32 IN (2147483647, 2147483648)",
    "u64 = 9223372036854775808",
    "f = 0",
    "money IN (-0.25, 0.25)",
    "text = 'ʊ'",
    "day = date_from_unix_date(650)",
    "millis = timestamp_millis(650)",
    "s.t.n = 650",
]


@pytest.mark.parametrize("layout", [GROUPS, PAGES], ids=["row groups", "pages"])
def test_bounds_and_null_counts(spark, tmp_path, layout):
    path = write(tmp_path / "t.parquet", layout, mark=MARKS, **SORTED_COLUMNS)
    ranges = ["i > -51 AND i < 50", "i >= -50 AND money < 12.5", "text LIKE 'ʊ%'", "i > 5000"]
    assert_skips(spark, path, [*POINTS, *ranges, "flag", "sparse IS NOT NULL", "dense IS NULL"])


def test_bloom_filters(spark, tmp_path):
    columns = ["i", "u32", "u64", "f", "money", "text", "day", "millis", "s.t.n"]
    filters = {name: {"ndv": 100, "fpp": 1e-6} for name in columns}
    layout = {**GROUPS, "write_statistics": False, "bloom_filter_options": filters}
    path = write(tmp_path / "t.parquet", layout, mark=MARKS, **SORTED_COLUMNS)
    or_null = ["s.t.n = 650 OR s.t.n IS NULL"]
    assert matches(spark, path, or_null) == matches(spark, path, or_null, "parquet")
    assert_skips(spark, path, POINTS)


@pytest.mark.versions
def test_the_indexes_and_filters_that_spark_writes(spark, tmp_path):
    options = {
        "compression": "none",
        "parquet.enable.dictionary": False,
        "parquet.page.row.count.limit": 100,
        "parquet.bloom.filter.enabled#even": True,
        "parquet.bloom.filter.expected.ndv#even": 10_000,
    }
    columns = ["id", "id % 500 * 2 AS even", "format_string('mark-%04d', id) AS mark"]
    path = tmp_path / "t"
    spark.range(0, 1000, 1, 1).selectExpr(*columns).write.options(**options).parquet(str(path))
    assert_skips(spark, path, ["id BETWEEN 600 AND 699", "even IN (1, 501)"])


@pytest.mark.versions
@since(4, 0)
def test_widened_columns(spark, tmp_path):
    columns = {name: SORTED_COLUMNS[name] for name in ("i", "f", "money", "day")}
    blooms = {name: {"ndv": 100} for name in columns}
    path = write(
        tmp_path / "t.parquet", {**GROUPS, "bloom_filter_options": blooms}, mark=MARKS, **columns
    )
    schema = "mark string, i decimal(12, 2), f double, money decimal(30, 5), day timestamp_ntz"
    filters = ["i = 7", "f = 7", "money = -0.25", "day = timestamp_ntz'1971-10-13 00:00:00'"]
    assert_skips(spark, path, filters, schema=schema)


def test_absent_columns_are_null(spark, tmp_path):
    write(tmp_path / "new.parquet", PLAIN, mark=MARKS[600:602], A=[1, 2], s=[{"x": 1, "y": 1}] * 2)
    write(tmp_path / "old.parquet", PLAIN, mark=MARKS[:2], s=[{"x": 1}] * 2)
    schema = "mark string, a bigint, s struct<x: bigint, y: bigint>"
    assert len(matches(spark, tmp_path, ["a IS NULL", "s.y IS NULL"], schema=schema)) == 4
    assert_skips(spark, tmp_path, ["a = 1", "a IS NOT NULL", "s.y > 0"], schema=schema)


@pytest.mark.parametrize("layout", [GROUPS, PAGES], ids=["row groups", "pages"])
def test_what_bounds_do_not_show_is_kept(spark, tmp_path, layout):
    path = write(
        tmp_path / "t.parquet",
        {**layout, "use_deprecated_int96_timestamps": True},
        mark=MARKS,
        d=ascending(pa.float64(), lambda i: {150: math.nan, 250: -0.0, 350: 0.0}.get(i, 4.0)),
        t=ascending(pa.timestamp("us", "UTC"), lambda i: (i % 100 - 50) * 50_000_000_007),
        u=ascending(pa.uint32(), lambda i: 2**32 - 1 if i == 450 else 5),
    )
    filters = ["d > 4", "d <> 4", "d = double('NaN')", "d = 0", "d <= -0.0D", "u < 0"]
    filters += ["t = timestamp_micros(50000000007)", "t < timestamp_micros(-2450000000343)"]
    ours, sparks = (
        matches(spark, path, filters, source, "mark string, d double, t timestamp, u int")
        for source in ("native_parquet", "parquet")
    )
    assert ours == sparks


def test_rebased_dates(spark, tmp_path):
    columns = [
        "date_add(date'0900-01-01', int(id)) AS day",
        "format_string('mark-%04d', id) AS mark",
    ]
    options = {"compression": "none", "parquet.page.row.count.limit": 100}
    path = tmp_path / "t"
    with sql_settings(spark, {"parquet.datetimeRebaseModeInWrite": "LEGACY"}):
        spark.range(0, 1000, 1, 1).selectExpr(*columns).write.options(**options).parquet(str(path))
    assert_skips(spark, path, [f"day = date_add(date'0900-01-01', {i})" for i in (600, 699)])


def test_a_limit_and_a_count_read_no_more_than_they_need(spark, tmp_path):
    path = write(tmp_path / "t.parquet", GROUPS, mark=MARKS)
    damage(path, range(200))
    assert [row.mark for row in load(spark, path).limit(150).collect()] == MARKS[:150]
    assert load(spark, path).count() == 1000
    assert_refused(spark, path, "t.parquet")
