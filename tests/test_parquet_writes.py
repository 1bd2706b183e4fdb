"""What native_parquet writes, judged by Spark's own reader and by pyarrow."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest
from parquet.driver import assert_tidy, ids_in_files
from parquet.judge import load, rows
from pyspark.sql import functions as F
from support.errors import Containing, raises
from support.jvm import DIST
from test_command_check import having, only, verdicts

VALUES = [
    *("true", "-128Y", "32767S", "-2147483648", "9223372036854775807L", "float('nan')", "-0.0D"),
    *("9.99BD", "-1234567890123456.78BD", "12345678901234567890123456789012345.678BD"),
    *("'é😀'", "X'00FF'", "DATE'0001-01-01'", "DATE'1582-10-10'"),
    *("TIMESTAMP'0001-01-02 00:00:00.000001'", "TIMESTAMP'9999-12-30 23:59:59.999999'"),
    *("TIMESTAMP_NTZ'1500-03-01 01:02:03'", "INTERVAL '-3-2' YEAR TO MONTH"),
    "INTERVAL '-1 02:03:04.000005' DAY TO SECOND",
    "array(array(1, null), null, array())",
    "map('k', named_struct('a b', INTERVAL '1-1' YEAR TO MONTH, 'c.d', array(DATE'1000-01-01')))",
]


def save(frame, path, mode="append", **options):
    frame.write.save(str(path), "native_parquet", mode, **options)
    return path


def footers(folder):
    return [pq.read_metadata(path) for path in sorted(folder.glob("part-*"))]


def refused(*words):
    return raises("NATIVE_DATA_SOURCE_ERROR", name="native_parquet", msg=Containing(*words))


def with_nulls(spark, values):
    columns = [f"if(id % 3 = 1, null, {value}) AS c{n}" for n, value in enumerate(values)]
    return spark.range(0, 7, 1, 1).selectExpr("id", *columns)


def assert_reads_back(spark, frame, path, *sources):
    for source in sources:
        read = load(spark, path, source=source)
        assert read.dtypes == frame.dtypes
        assert rows(read) == rows(frame)


@pytest.mark.versions
def test_all_types_read_back_equal(spark, tmp_path, set_conf):
    frame = with_nulls(spark, VALUES).withMetadata("id", {"comment": "why", "parquet.field.id": 7})
    ours = save(frame, tmp_path / "ours", maxRecordsPerFile=4)
    assert_reads_back(spark, frame, ours, "parquet", "native_parquet")
    assert spark.read.parquet(str(ours)).schema["id"].metadata["comment"] == "why"
    assert [footer.num_rows for footer in footers(ours)] == [4, 3]
    assert_tidy(ours)

    set_conf("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
    set_conf("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
    frame.write.parquet(str(tmp_path / "sparks"))
    tables = [pq.read_table(it).sort_by("id") for it in (ours, tmp_path / "sparks")]
    assert tables[0].drop_columns("c5").equals(tables[1].drop_columns("c5"))
    assert str(tables[0]["c5"].to_pylist()) == str(tables[1]["c5"].to_pylist())
    assert tables[0].schema.field("id").metadata == {b"PARQUET:field_id": b"7"}


def test_the_types_of_newer_sparks(spark, tmp_path, set_conf):
    if spark.version < "4.1":
        pytest.skip("Spark has no time type yet")
    set_conf("spark.sql.timeType.enabled", "true")
    values = [
        "parse_json('{\"a\": [1]}')",
        "array(TIME'01:02:03.000004')",
        "'a' COLLATE UTF8_LCASE",
    ]
    frame = with_nulls(spark, values)
    assert_reads_back(spark, frame, save(frame, tmp_path), "parquet")


@pytest.mark.versions
def test_spark_finds_nan_above_the_bounds(spark, tmp_path):
    frame = spark.range(0, 2, 1, 1).selectExpr("if(id = 0, 4D, double('nan')) AS x", "4D AS y")
    read = spark.read.parquet(str(save(frame, tmp_path)))
    assert read.where("x > 5").count() == 1
    assert read.where("y = 4").count() == 2


@pytest.mark.versions
def test_compression(spark, tmp_path, set_conf):
    def codec(**options):
        folder = save(spark.range(0, 5000, 1, 1), tmp_path / "out", "overwrite", **options)
        assert spark.read.parquet(str(folder)).agg(F.sum("id")).first()[0] == sum(range(5000))
        assert ids_in_files(folder) == list(range(5000))
        [path] = folder.glob("part-*")
        return path.suffixes[:-1], footers(folder)[0].row_group(0).column(0).compression

    assert codec() == ([".snappy"], "SNAPPY")
    set_conf("spark.sql.parquet.compression.codec", "zstd")
    assert codec() == ([".zstd"], "ZSTD")
    assert codec(**{"parquet.compression": "GZIP"}) == ([".gz"], "GZIP")
    assert codec(compression="none", **{"parquet.compression": "gzip"}) == ([], "UNCOMPRESSED")
    assert codec(compression="lz4")[0] == [".lz4hadoop"]
    assert codec(compression="lz4_raw") == ([".lz4raw"], "LZ4")


def test_row_groups_end_at_the_block_size(spark, tmp_path):
    options = {"parquet.block.size": 100_000, "parquet.enable.dictionary": False}
    [footer] = footers(save(spark.range(0, 100_000, 1, 1), tmp_path, compression="none", **options))
    assert 4 <= footer.num_row_groups <= 9
    assert not footer.row_group(0).column(0).has_dictionary_page
    assert ids_in_files(tmp_path) == list(range(100_000))


def test_an_empty_frame_keeps_its_schema(spark, tmp_path):
    frame = with_nulls(spark, ["'a'", "array(1)"]).where("id < 0")
    assert_reads_back(spark, frame, save(frame, tmp_path / "a/b"), "parquet", "native_parquet")


def test_what_cannot_be_honoured_is_refused_before_anything_changes(spark, tmp_path, set_conf):
    folder, frame = tmp_path / "out", spark.range(1)
    for key, value in {
        "compression": "lzo",
        "parquet.bloom.filter.enabled#id": "true",
        "parquet.encryption.footer.key": "hunter2",
        "parquet.writer.version": "v2",
        "parquet.block.size": "0",
        "maxRecordsPerFile": "many",
    }.items():
        with refused(key):
            save(frame, folder, **{key: value})
    with refused("`nothing`", "void"):
        save(frame.selectExpr("null AS nothing"), folder)
    with pytest.raises(Exception, match=r"(?i)partition"):
        frame.selectExpr("id", "1 AS p").write.save(str(folder), "native_parquet", "append", "p")
    with refused("fs.defaultFS"):
        save(frame, folder, **{"fs.defaultFS": "hdfs://127.0.0.1:1"})
    for key, value in {
        "datetimeRebaseModeInWrite": "LEGACY",
        "writeLegacyFormat": "true",
        "outputTimestampType": "INT96",
    }.items():
        spark.conf.set(f"spark.sql.parquet.{key}", value)
        try:
            with refused(key):
                save(frame.selectExpr("array(now()) AS times"), folder)
            if key != "writeLegacyFormat":
                save(frame, tmp_path / key)
        finally:
            spark.conf.unset(f"spark.sql.parquet.{key}")
    assert not folder.exists()

    folder.write_text("mine")
    with refused("is a file"):
        save(frame, folder, "overwrite")
    assert folder.read_text() == "mine"


def test_an_overwrite_replaces_partitions_that_an_append_cannot_join(spark, tmp_path):
    folder = tmp_path / "out [1] 100%"
    spark.range(4).selectExpr("id", "id % 2 AS p").write.parquet(str(folder), partitionBy="p")
    with refused("partition folders"):
        save(spark.range(1), folder)
    (folder / "_spark_metadata").mkdir()
    save(spark.range(7, 9), folder, "overwrite")
    assert ids_in_files(folder) == [7, 8]
    assert_tidy(folder)

    (folder / "_spark_metadata").mkdir()
    with refused("_spark_metadata"):
        save(spark.range(1), folder)


@pytest.mark.parametrize("source", ["parquet", "native_parquet"])
def test_a_query_overwrites_the_folder_that_it_reads(spark, tmp_path, source):
    save(spark.range(4), tmp_path)
    save(load(spark, tmp_path, source=source).selectExpr("id + 10 AS id"), tmp_path, "overwrite")
    assert ids_in_files(tmp_path) == [10, 11, 12, 13]


def test_a_failed_job_leaves_the_folder_as_it_was(spark, tmp_path):
    before = sorted(save(spark.range(3), tmp_path).iterdir())
    failing = spark.range(0, 60_000, 1, 3).coalesce(1).where("assert_true(id < 59999) IS NULL")
    with pytest.raises(Exception, match="59999"):
        save(spark.range(5).union(failing), tmp_path, "overwrite")
    assert sorted(tmp_path.iterdir()) == before
    assert ids_in_files(tmp_path) == [0, 1, 2]


def test_appends_at_the_same_time(spark, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: save(spark.range(n * 5, n * 5 + 5), tmp_path / "new"), range(6)))
    assert ids_in_files(tmp_path / "new") == list(range(30))
    assert_tidy(tmp_path / "new")


def test_ferrule_check_passes_the_writes(command, tmp_path):
    checks = ["write", "abort", "overwrite"]
    arguments = [DIST / "native_parquet.sparkpkg", f"--scratch=path={tmp_path}/out", only(*checks)]
    assert set(checks) <= set(having("passed", verdicts(command, *arguments)))
