"""native_parquet, judged by Spark's own reader: the same answer, or a refusal that says why."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet.judge import assert_refused, assert_same, load, rows, settings, spark_write, write


def test_public_files(spark, shared_data):
    files = sorted((shared_data / "parquet").glob("*.parquet"))
    assert files
    for path in files:
        # Spark's vectorized reader fails on this file.
        vectorized = path.name != "byte_array_decimal.parquet"
        with settings(spark, {"enableVectorizedReader": vectorized}):
            assert_same(spark, path)


@pytest.mark.parametrize(
    "parquet_settings",
    [
        {},
        {"outputTimestampType": "TIMESTAMP_MICROS", "compression.codec": "gzip"},
        {"outputTimestampType": "TIMESTAMP_MILLIS", "writeLegacyFormat": "true"},
    ],
    ids=["default", "micros", "millis-legacy-format"],
)
def test_files_written_by_spark(spark, tmp_path, parquet_settings):
    select = """
        id, id % 3 = 0 AS flag, tinyint(id % 100) AS tiny, smallint(id) AS small,
        float(id / 7) AS f, if(id = 1, double('NaN'), -id / 7) AS d,
        cast(id / 100 AS decimal(7, 2)) AS d7, cast(-id AS decimal(15, 2)) AS d15,
        cast(-id * 1e20BD AS decimal(38, 10)) AS d38,
        nullif(repeat('é🦀', int(id % 5)), '') AS text, binary(string(id)) AS bytes,
        date_add(date'0001-01-01', int(id * 700)) AS day,
        timestamp_micros(-62135596800000000 + id * 63000000000007) AS instant,
        timestamp_ntz'1500-01-01 01:02:03.456789' AS wall,
        array(array(id), array(), NULL) AS lists, array_repeat(struct(id), int(id % 3)) AS required,
        if(id % 4 = 0, NULL, map(string(id), struct(timestamp'1000-01-01' AS t))) AS pairs
        FROM range(0, 5000, 1, 1)"""
    assert_same(spark, spark_write(spark, tmp_path / "t", select, **parquet_settings))


@pytest.mark.parametrize(
    "options",
    [{}, {"use_deprecated_int96_timestamps": True, "data_page_version": "2.0"}],
    ids=["default", "int96"],
)
def test_files_written_by_pyarrow(spark, tmp_path, options):
    unsigned = {
        f"u{bits}": pa.array([0, None, 2**bits - 1], f"uint{bits}") for bits in (8, 16, 32, 64)
    }
    times = {
        f"{unit}_{zone}": pa.array([-12_345_678_901, None, 1], pa.timestamp(unit, zone))
        for unit in ("s", "ms", "us")
        for zone in (None, "Japan")
    }
    path = write(
        tmp_path / "t.parquet",
        options,
        **unsigned,
        **times,
        nested=pa.array([[{"u": 255}, None], None, []], pa.list_(pa.struct({"u": pa.uint8()}))),
        fixed=pa.array([b"ab", None, b"\xff\0"], pa.binary(2)),
        nothing=pa.nulls(3),
        # Only the embedded Arrow schema tells these from plain columns.
        dictionary=pa.array(["a", None, "a"]).dictionary_encode(),
        large=pa.array([["a"], None, []], pa.large_list(pa.large_string())),
        pair=pa.array([[1, 2], [3, 4], [5, None]], pa.list_(pa.int8(), 2)),
        duration=pa.array([1, None, -1], pa.duration("s")),
    )
    assert_same(spark, path)


def test_row_groups_are_split_and_pruned(spark, tmp_path):
    ids = range(30_000)
    options = {"row_group_size": 1_000}
    path = write(tmp_path / "t.parquet", options, a=ids, b=[{"c": -i} for i in ids], d=ids)
    for asked, expected in [(1, 1), (4, 4), (1000, 30)]:
        frame = load(spark, path, partitions=asked)
        assert frame.rdd.getNumPartitions() == expected
        assert frame.count() == len(ids)
    frame = load(spark, path, partitions=7).select("d", "b.c")
    assert frame.toArrow().to_pydict() == {"d": list(ids), "c": [-i for i in ids]}


def test_count_reads_only_the_footer(spark, tmp_path):
    path = write(tmp_path / "t.parquet", a=range(1000))
    data = path.read_bytes()
    path.write_bytes(data[:4] + b"\xff" * 100 + data[104:])
    assert load(spark, path).count() == 1000
    assert_refused(spark, path, "t.parquet")


def test_a_folder(spark, tmp_path):
    write(tmp_path / "a.parquet", a=[1], b=["x"])
    write(tmp_path / "b", extra=[0.5], b=["y"], a=[2])
    write(tmp_path / "c.parquet", a=pa.array([], pa.int64()), b=pa.array([], pa.string()))
    for hidden in (".hidden", "_hidden", "_temporary/0", "d.parquet._COPYING_"):
        write(tmp_path / hidden, a=[3], b=["hidden"])
    (tmp_path / "z.parquet").touch()
    assert_same(spark, tmp_path)
    assert load(spark, tmp_path).count() == 2

    pq.write_metadata(pa.schema({"b": pa.string()}), tmp_path / "_common_metadata")
    assert_same(spark, tmp_path)


def test_an_empty_folder_needs_a_schema(spark, tmp_path):
    assert_refused(spark, tmp_path, "no Parquet file", tmp_path.name)
    assert_same(spark, tmp_path, "a int")


def test_paths_mean_what_they_mean_to_spark(spark, tmp_path):
    first = write(tmp_path / "a b%20#é" / "t.parquet", a=[1])
    second = write(tmp_path / "other" / "t.parquet", a=[2])
    (tmp_path / "other" / "link").symlink_to(first.parent)
    assert_same(spark, [f"file:{first.parent}", f"file://{second}", second])
    assert_same(spark, tmp_path / "other" / "link" / ".." / "t.parquet")


def test_a_catalog_table(spark, tmp_path):
    folder = write(tmp_path / "a b" / "t.parquet", a=[1, 2]).parent
    spark.sql(f"CREATE TABLE from_parquet USING native_parquet OPTIONS (path '{folder}')")
    try:
        assert rows(spark.table("from_parquet")) == rows(spark.read.parquet(str(folder)))
    finally:
        spark.sql("DROP TABLE from_parquet")


def test_a_given_schema(spark, tmp_path):
    nanos = pa.array([1], pa.timestamp("ns"))
    path = write(tmp_path / "t.parquet", a=[1], s=[{"x": "x", "y": 2}], nanos=nanos)
    assert_same(spark, path, "s struct<x: string, y: bigint>, a bigint")
    assert_refused(spark, path, "t.parquet", "no column `A`", schema="A bigint")
    assert_refused(spark, path, "t.parquet", "column `a` is Int64", schema="a int")
    assert_refused(spark, path, "t.parquet", "column `s`", schema="s struct<y: bigint>")


@pytest.mark.parametrize(
    ("columns", "words"),
    [({"b": [2]}, "no column `a`"), ({"a": ["2"]}, "column `a`"), ({"a": [2], "A": [3]}, "`A`")],
)
def test_files_whose_columns_differ_are_refused(spark, tmp_path, columns, words):
    write(tmp_path / "1.parquet", a=[1])
    write(tmp_path / "2.parquet", **columns)
    assert_refused(spark, tmp_path, "2.parquet", words)


@pytest.mark.parametrize(
    "column",
    [
        pa.array([1], pa.timestamp("ns")),
        pa.array([[1]], pa.list_(pa.time32("ms"))),
        pa.array([2**62], pa.timestamp("ms")),
        pa.array([Decimal(1)], pa.decimal256(40, 0)),
        pa.array([bytes(16)], pa.uuid()),
    ],
    ids=lambda column: str(column.type),
)
def test_what_spark_cannot_hold_is_refused(spark, tmp_path, column):
    assert_refused(spark, write(tmp_path / "t.parquet", odd=column), "t.parquet", "column `odd`")


@pytest.mark.parametrize(
    "value", ["array(INTERVAL 1 DAY)", "struct('a' COLLATE UTF8_LCASE AS s)", "parse_json('1')"]
)
def test_a_type_that_only_sparks_footer_knows_is_refused(spark, tmp_path, value):
    path = spark_write(spark, tmp_path / "t", f"1 AS plain, {value} AS odd")
    assert_refused(spark, path, "part-", "column `odd`")
    assert_same(spark, path, "plain int")


@pytest.mark.parametrize("timestamp_type", ["INT96", "TIMESTAMP_MILLIS"])
def test_the_legacy_calendar(spark, tmp_path, timestamp_type):
    select = """
        date'1582-10-15' AS day, timestamp'1900-01-01 00:00:00Z' AS instant,
        timestamp_ntz'1000-01-01' AS wall,
        array(date'1582-10-04') AS old_day, timestamp'1899-12-31 23:59:59Z' AS old_instant"""
    modes = {"datetimeRebaseModeInWrite": "LEGACY", "int96RebaseModeInWrite": "LEGACY"}
    path = spark_write(spark, tmp_path / "t", select, outputTimestampType=timestamp_type, **modes)
    assert_same(spark, path, columns=["day", "instant", "wall"])
    for schema in ("old_day array<date>", "old_instant timestamp"):
        assert_refused(spark, path, "part-", schema.split()[0], "legacy calendar", schema=schema)


def test_old_spark_versions_wrote_the_legacy_calendar(spark, tmp_path):
    table = pa.table({"day": pa.array([-200_000], pa.date32())})
    path = tmp_path / "t.parquet"
    pq.write_table(table.replace_schema_metadata({"org.apache.spark.version": "2.4.8"}), path)
    assert_refused(spark, path, "t.parquet", "column `day`", "legacy calendar")


@pytest.mark.parametrize("name", ["year=2020", "_year=2020", "sub", "_spark_metadata"])
def test_a_folder_in_a_folder_is_refused(spark, tmp_path, name):
    write(tmp_path / "t.parquet", a=[1])
    write(tmp_path / name / "t.parquet", a=[2])
    assert_refused(spark, tmp_path, name, "not supported")


def test_bad_paths_are_refused(spark, tmp_path):
    path = write(tmp_path / "t.parquet", a=[1])
    assert_refused(spark, f"s3a:{path}", "only local files", "s3a")
    assert_refused(spark, f"file://127.0.0.1{path}", "names a host")
    assert_refused(spark, tmp_path / "*.parquet", "glob patterns")
    assert_refused(spark, tmp_path / "absent", "absent", "No such file")
    assert_refused(spark, write(tmp_path / "_t.parquet", a=[1]), "_t.parquet", "rename it")
    assert_refused(spark, [], "option `path` is required")


def test_options_that_change_results_are_refused(spark, tmp_path):
    path = write(tmp_path / "t.parquet", a=[1])
    assert_same(spark, path, mergeSchema="FALSE", compression="zstd")
    for key, value in {
        "mergeSchema": "true",
        "ignoreCorruptFiles": "true",
        "pathGlobFilter": "*.orc",
        "datetimeRebaseMode": "LEGACY",
        "parquet.crypto.factory.class": "Keys",
    }.items():
        assert_refused(spark, path, f"option `{key}`", **{key: value})


def test_damaged_files_are_named(spark, tmp_path):
    write(tmp_path / "1.parquet", a=[1])
    options = {"write_page_checksum": True, "compression": "none"}
    path = write(tmp_path / "2.parquet", options, a=range(1000))
    data = path.read_bytes()
    for damaged in (data[:-9], data[:3], data[:500] + b"\xff" + data[501:]):
        path.write_bytes(damaged)
        assert_refused(spark, tmp_path, "2.parquet")
