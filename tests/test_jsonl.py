"""native_jsonl, judged by Spark's JSON reader."""

import json
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pyarrow as pa
import pytest
from jsonl.folders import assert_tidy, contents, listed
from jsonl.host import Write, write
from pyspark.sql import functions as F
from support.errors import Containing, raises
from support.random_data import LEAVES, random_batch, random_field
from support.streams import run_to_the_end
from support.values import assert_same_values
from support.versions import since


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "out"


def save(frame, path, mode="append", **options):
    frame.write.format("native_jsonl").save(str(path), mode=mode, **options)


def ids(spark, folder):
    frame = spark.read.json(str(folder), "id long", mode="FAILFAST")
    return sorted(row.id for row in frame.collect())


def refused(*texts):
    return raises("NATIVE_DATA_SOURCE_ERROR", name="native_jsonl", msg=Containing(*texts))


def assert_reads_back(frame, folder):
    save(frame, folder)
    read = frame.sparkSession.read.json(str(folder), frame.schema)
    assert_same_values(read._collect_as_arrow(), frame._collect_as_arrow())


@pytest.mark.versions
def test_append_and_overwrite(spark, folder):
    save(spark.range(0, 30_000, 1, 3), folder)
    save(spark.range(30_000, 30_002), f"file:{folder}")
    assert ids(spark, folder) == list(range(30_002))
    save(spark.range(2), folder.as_uri(), "overwrite")
    assert spark.read.json(str(folder)).collect() == [(0,), (1,)]
    save(spark.range(0), folder, "overwrite")
    assert ids(spark, folder) == []
    assert_tidy(folder)


def test_a_path_without_a_scheme_is_not_local_on_another_file_system(spark, folder, set_conf):
    frame = spark.range(1)
    set_conf("fs.defaultFS", "elsewhere:///")
    with refused("fs.defaultFS", "write `file:`"):
        save(frame, folder)
    assert not folder.exists()
    save(frame, f"file:{folder}")
    set_conf("fs.defaultFS", "file:///")
    assert ids(spark, folder) == [0]


@pytest.mark.versions
def test_insert_into_a_table(spark, create, folder):
    create("TABLE people (id bigint) USING native_jsonl", {"path": folder})
    spark.sql("INSERT INTO people VALUES (1), (2)")
    assert ids(spark, folder) == [1, 2]
    spark.sql("INSERT OVERWRITE people VALUES (3)")
    assert ids(spark, folder) == [3]


def test_a_query_may_overwrite_what_it_reads(spark, folder):
    write(folder, [1, 2])
    save(spark.read.json(str(folder)).selectExpr("id * 10 AS id"), folder, "overwrite")
    assert ids(spark, folder) == [10, 20]


def test_a_failed_overwrite_keeps_the_old_rows(spark, folder):
    write(folder, [1, 2])
    before = contents(folder)
    failing = spark.range(0, 4, 1, 4).where("assert_true(id < 3, 'bad row') IS NULL")
    with pytest.raises(Exception, match="bad row"):
        save(failing, folder, "overwrite")
    assert contents(folder) == before


def test_a_reader_gets_the_rows_of_one_write_or_an_error(spark, folder):
    def keep_writing():
        for number in range(1, 9):
            write(folder, [number] * 3, "overwrite")
            write(folder, [number] * 2)

    write(folder, [0] * 3)
    seen = []
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(keep_writing)
        while not writing.done():
            try:
                seen.append(ids(spark, folder))
            except Exception as error:
                if "does not exist" not in str(error) and "No such file" not in str(error):
                    raise
        writing.result()
    assert ids(spark, folder) == [8] * 5
    assert [rows for rows in seen if rows not in (rows[:1] * 3, rows[:1] * 5) or not rows] == []


def test_a_concurrent_writer_is_refused(spark, folder):
    with Write(folder) as first:
        message = first.task([7])
        with refused("another write", folder):
            save(spark.range(1), folder)
        first.commit(message)
    save(spark.range(1), folder)
    assert ids(spark, folder) == [0, 7]


def test_the_files_of_others_are_never_removed(spark, folder):
    spark.range(1).coalesce(1).write.json(str(folder))
    [theirs] = listed(folder)
    save(spark.range(1, 2), folder)
    with refused(theirs, "this sink did not write"):
        save(spark.range(5, 6), folder, "overwrite")
    assert ids(spark, folder) == [0, 1]

    theirs.unlink()
    save(spark.range(5, 6), folder, "overwrite")
    assert ids(spark, folder) == [5]
    assert (folder / "_SUCCESS").exists()


@pytest.mark.parametrize("name", ["_spark_metadata", "day=1"])
def test_a_folder_in_which_spark_would_not_see_the_rows_is_refused(spark, folder, name):
    (folder / name).mkdir(parents=True)
    with refused("Spark would not read", name):
        save(spark.range(1), folder)


def test_bad_options_are_named(spark, folder):
    with refused("option `path` is required"):
        spark.range(1).write.format("native_jsonl").mode("append").save()
    with refused("option `path`", "only local files", "s3a"):
        save(spark.range(1), f"s3a:{folder}")
    with refused("option `compression` is not supported"):
        save(spark.range(1), folder, compression="gzip")
    assert not folder.exists()


def has_only_string_keys(kind):
    if pa.types.is_map(kind) and "string" not in str(kind.key_type).split("<")[0]:
        return False
    return all(has_only_string_keys(kind.field(i).type) for i in range(kind.num_fields))


@pytest.mark.versions
@pytest.mark.parametrize("interface", ["c"])
@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles"])
def test_random_values_of_every_type_read_back(source, set_conf, folder, zone):
    set_conf("spark.sql.session.timeZone", zone)
    random = Random(zone)
    flat = [pa.field(f"flat{i}", kind) for i, (kind, _) in enumerate(LEAVES)]
    nested = [random_field(random, f"nested{i}", depth=3)[0] for i in range(40)]
    strings = pa.field("map", pa.map_(pa.string(), pa.list_(pa.float32())))
    fields = [field for field in [*flat, *nested, strings] if has_only_string_keys(field.type)]
    assert_reads_back(source.load(random_batch(random, pa.schema(fields), 200)), folder)


@pytest.mark.versions
def test_the_lines_are_plain_json(spark, set_conf, folder):
    set_conf("spark.sql.session.timeZone", "Europe/Berlin")
    columns = {
        "nan": ("double('NaN')", "NaN"),
        "low": ("float('-Infinity')", "-Infinity"),
        "tenth": ("float(0.1)", 0.1),
        "money": ("-0.05BD", -0.05),
        "bytes": ("X'00FF'", "AP8="),
        "old": ("date'1582-10-10'", "1582-10-10"),
        "summer": ("timestamp'2024-07-01 02:00:00.5'", "2024-07-01T00:00:00.500000Z"),
        "skipped": ("timestamp_ntz'2024-03-31 02:30:00'", "2024-03-31T02:30:00.000000"),
        "void": ("array(NULL)", [None]),
        'a "\n🦀': ("map('', string(NULL))", {"": None}),
    }
    row = spark.range(1).select(*(F.expr(sql).alias(name) for name, (sql, _) in columns.items()))
    assert_reads_back(row, folder)
    [file] = listed(folder)
    assert json.loads(file.read_text()) == {name: value for name, (_, value) in columns.items()}


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("map(1, 'a') AS m", "m"),
        ("named_struct('a', array(map(date'2024-01-01', 1))) AS s", "s.a.element"),
        ("named_struct('a', 1, 'A', 2) AS s", "s.A"),
        ("INTERVAL 1 DAY AS i", "i"),
        ("'text' AS _corrupt_record", "_corrupt_record"),
        pytest.param("parse_json('1') AS v", "v", marks=since(4, 0)),
    ],
)
def test_a_column_that_would_not_read_back_is_refused_first(spark, folder, column, name):
    with refused(f"column `{name}`"):
        save(spark.range(1).selectExpr(column), folder)
    assert not folder.exists()


@pytest.mark.versions
@pytest.mark.parametrize(
    ("column", "limit"),
    [("repeat('a', int(id))", 20_000_000), ("map(repeat('a', int(id)), 1)", 50_000)],
)
def test_a_value_beyond_the_limits_of_sparks_parser_is_refused(spark, folder, column, limit):
    def of_length(length):
        return spark.range(length, length + 1, 1, 1).selectExpr(f"{column} AS long")

    with refused("column `long`", limit):
        save(of_length(limit + 1), folder)
    assert listed(folder) == []
    longest = of_length(limit)
    save(longest, folder)
    assert spark.read.json(str(folder), longest.schema).where("long IS NOT NULL").count() == 1


def numbers(spark, end):
    return spark.readStream.format("native_range").load(end=end, rowsPerBatch=4, partitions=2)


def sink(stream, folder):
    return stream.writeStream.format("native_jsonl").option("path", str(folder))


@pytest.mark.versions
def test_a_stream_that_restarts_and_replays_is_exactly_once(spark, folder, checkpoint):
    run_to_the_end(sink(numbers(spark, 6), folder), checkpoint)
    assert ids(spark, folder) == list(range(6))
    # Spark now believes that the last micro-batch did not finish.
    for record in checkpoint.glob("commits/*1*"):
        record.unlink()
    run_to_the_end(sink(numbers(spark, 9), folder), checkpoint)
    assert ids(spark, folder) == list(range(9))
    assert_tidy(folder)


@pytest.mark.versions
def test_complete_mode_keeps_the_last_result(spark, folder, checkpoint):
    counts = numbers(spark, 7).groupBy((F.col("id") % 2).alias("odd")).count()
    run_to_the_end(sink(counts, folder).outputMode("complete"), checkpoint)
    read = spark.read.json(str(folder)).select("odd", "count")
    assert sorted(read.collect()) == [(0, 4), (1, 3)]
