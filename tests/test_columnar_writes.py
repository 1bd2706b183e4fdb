"""A write of batches makes no rows, and its sink gets the batches that rows would give."""

from datetime import date
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.ml.linalg import DenseVector
from support.jobs import cancel, in_background
from support.jvm import COLUMNAR_WRITES
from support.random_data import LEAVES, random_batch, random_field
from support.recordings import recorded_batch
from support.source import WRITE_TO, only_c
from support.streams import run_to_the_end
from support.values import assert_same_values
from support.versions import since
from support.writes import (
    COLUMNAR,
    FALLBACKS,
    OUTPUT_ROWS,
    committed_buffers,
    committed_values,
    last_plan,
    task_writer,
)

pytestmark = pytest.mark.versions

MAX_RECORDS = "spark.sql.execution.arrow.maxRecordsPerBatch"
MAX_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch"
FLAT = [pa.field(f"c{i}", arrow_type) for i, (arrow_type, _) in enumerate(LEAVES)]
PEOPLE = pa.record_batch({"id": [1, 2, 3], "name": ["Ada", None, "Grace"]})


def random_data(random, rows):
    nested = [random_field(random, f"n{i}", depth=3)[0] for i in range(5)]
    return random_batch(random, pa.schema([*FLAT, *nested]), rows)


@pytest.fixture
def compare(spark, sink, set_conf):
    """Writes a frame both ways. A native scan's bytes beneath nulls are not those of rows."""

    def assert_both_paths_agree(frame, in_bulk=True, written=committed_buffers):
        set_conf(COLUMNAR_WRITES, False)
        sink.save(frame)
        by_rows, row_plan = written(sink), last_plan(spark)
        set_conf(COLUMNAR_WRITES, True)
        sink.save(frame)
        plan = last_plan(spark)
        assert by_rows
        assert written(sink) == by_rows
        assert (plan[COLUMNAR][FALLBACKS] == "0") == in_bulk
        assert plan[COLUMNAR][OUTPUT_ROWS] == row_plan["ColumnarToRow"][OUTPUT_ROWS]
        # Older versions do not show it.
        assert plan["AppendData"].get(OUTPUT_ROWS) == row_plan["AppendData"].get(OUTPUT_ROWS)

    return assert_both_paths_agree


@pytest.mark.parametrize(
    ("records", "size", "misalign"), [(0, "64m", 0), (13, "64m", 4), (40, "9k", 0)]
)
def test_a_native_scan(source, compare, set_conf, interface, records, size, misalign):
    set_conf("spark.sql.session.timeZone", "Asia/Tokyo")
    set_conf(MAX_RECORDS, records)
    set_conf(MAX_BYTES, size)
    batch = random_data(Random(f"{interface} {records}"), 90)
    compare(source.load(batch, partitions=2, misalign=misalign), written=committed_values)


@only_c
@pytest.mark.parametrize(
    ("form", "off_heap", "dictionary"),
    [
        ("parquet", False, True),
        ("parquet", True, True),
        ("parquet", True, False),
        ("parquet", False, False),
        ("orc", False, True),
        ("orc", True, False),
    ],
)
def test_sparks_readers(spark, source, compare, set_conf, tmp_path, form, off_heap, dictionary):
    random = Random(f"{form} {off_heap} {dictionary}")
    set_conf("spark.sql.columnVector.offheap.enabled", off_heap)
    set_conf(f"spark.sql.{form}.columnarReaderBatchSize", 37)
    set_conf("spark.sql.codegen.maxFields", 1000)
    set_conf("spark.sql.sources.useV1SourceList", form if dictionary else "")
    set_conf("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
    set_conf("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
    set_conf(MAX_RECORDS, 100)
    set_conf(MAX_BYTES, random.choice(["20k", "64m"]))
    batch = random_data(random, 50)
    if form == "orc":
        # Spark's ORC writer overflows on the most distant times.
        batch = batch.select([it.name for it in batch.schema if not has_times(it.type)])
    same = ["7 AS same", "'é' AS text", "array(1) AS list", "cast(NULL AS int) AS nothing"]
    times = ["date'1500-02-20' + c1 AS day", "timestamp_seconds(c3 * 9L) AS time"]
    frame = source.load([batch] * 3).selectExpr("*", *same, *times)
    options = {
        "parquet.enable.dictionary": dictionary,
        "orc.dictionary.key.threshold": int(dictionary),
    }
    folder = tmp_path / "table"
    for part in ["p=1/q=é/r=1.5", "p=2/q=__HIVE_DEFAULT_PARTITION__/r=-2"]:
        frame.write.format(form).options(**options).save(str(folder / part))
    missing = ["map('', struct(1)) AS gone", "'' AS lost"]
    partitions = ["1Y AS p", "'' AS q", "cast(1 AS decimal(20,1)) AS r"]
    schema = frame.selectExpr("*", *missing, *partitions).schema
    compare(spark.read.format(form).schema(schema).load(str(folder)))


def has_times(kind):
    return "timestamp" in str(kind) or "date" in str(kind)


@only_c
def test_dictionaries_that_change_or_overflow(spark, compare, set_conf, tmp_path):
    set_conf("spark.sql.parquet.columnarReaderBatchSize", 64)
    numbers = [None if n % 7 == 0 else n // 3 for n in range(900)]
    table = pa.table(
        {
            "text": [n and f"{n:020}" for n in numbers[3:]],
            "unsigned": pa.array(numbers[3:], pa.uint64()),
            "wide": pa.array(numbers[3:], pa.uint32()),
            "day": [n and date.fromordinal(730_000 + n) for n in numbers[3:]],
        }
    )
    options = {"dictionary_pagesize_limit": 900, "data_page_size": 1, "write_batch_size": 20}
    pq.write_table(table, tmp_path / "file.parquet", row_group_size=300, **options)
    compare(spark.read.parquet(str(tmp_path / "file.parquet")))


@only_c
@since(4, 0)
def test_variants_and_intervals(spark, compare, set_conf, tmp_path):
    variant = "if(id = 1, NULL, parse_json(concat('[', id, ']'))) AS v"
    frame = spark.range(3, numPartitions=1).selectExpr(variant, "make_ym_interval(1, int(id)) AS i")
    frame.write.parquet(str(tmp_path / "table"))
    set_conf("spark.sql.variant.pushVariantIntoScan", False)
    compare(spark.read.parquet(str(tmp_path / "table")))


@only_c
def test_user_defined_types_and_default_values(spark, compare, create, tmp_path):
    vectors = spark.createDataFrame([(1, DenseVector([1.5])), (2, None)], ["id", "v"])
    vectors.write.parquet(str(tmp_path / "vectors"))
    compare(spark.read.parquet(str(tmp_path / "vectors")))
    create("TABLE people USING orc", {"path": tmp_path / "people"}, "AS SELECT 1 AS id")
    spark.sql("ALTER TABLE people ADD COLUMN name STRING DEFAULT 'Ada'")
    compare(spark.table("people"))


@pytest.mark.parametrize("reader", ["parquet", "native_parquet"])
def test_a_copy_with_native_parquet_refreshes_the_cache(spark, tmp_path, reader):
    columns = ["id", "nullif(repeat('é', id % 20), '') AS text", "cast(id AS decimal(15,2)) AS d"]
    frame = spark.range(25_000, numPartitions=1).selectExpr(*columns)
    frame.write.parquet(str(tmp_path / "original"))
    frame.limit(1).write.parquet(str(tmp_path / "copy"))
    cached = spark.read.format("native_parquet").load(str(tmp_path / "copy")).cache()
    try:
        assert cached.count() == 1
        scan = spark.read.format(reader).load(str(tmp_path / "original"))
        scan.write.format("native_parquet").mode("overwrite").save(str(tmp_path / "copy"))
        metrics = last_plan(spark)[COLUMNAR]
        assert (metrics[OUTPUT_ROWS], metrics[FALLBACKS]) == ("25,000", "0")
        assert cached.count() == 25_000
    finally:
        cached.unpersist()
    assert spark.read.parquet(str(tmp_path / "copy")).collect() == frame.collect()


@only_c
def test_columns_may_be_picked_reordered_and_renamed(source, compare):
    people = source.load(PEOPLE.append_column("nothing", pa.nulls(3)))
    compare(people.selectExpr("name AS a", "nothing", "id AS b", "name AS c"))
    compare(people.union(people))


@only_c
def test_vectors_that_cannot_be_copied_go_by_rows(source, compare, set_conf):
    set_conf("spark.ferrule.arrowVectors", True)
    compare(source.load(random_data(Random(1), 30)), in_bulk=False)


@only_c
def test_a_query_that_computes_anything_takes_the_row_path(spark, source, sink):
    people = source.load(PEOPLE)
    for frame, rows in [
        (people.where("id > 2"), [(3, "Grace")]),
        (people.selectExpr("string(id) AS id"), [("1",), ("2",), ("3",)]),
        (people.select("id").repartition(2), [(1,), (2,), (3,)]),
    ]:
        sink.save(frame)
        assert COLUMNAR not in last_plan(spark)
        assert sink.committed_rows()[-1] == rows


@pytest.mark.parametrize("native_thread", [{}, {"native_thread": True}], ids=["task", "native"])
def test_a_sink_may_keep_the_scans_own_batches(source, sink, native_thread):
    batches = [PEOPLE, PEOPLE.slice(0, 0), PEOPLE, PEOPLE]
    sink.save(source.load(batches), "overwrite", keep_batches=True, **native_thread)
    assert_same_values(sink.commits()[0], batches)
    assert source.journal.most_live_at_once("batch") == 3
    assert source.journal.live()["batch"] == 0


@only_c
def test_text_that_is_not_utf8_is_refused(spark, source, sink, tmp_path):
    halves = pa.array([b"\xc3", b"\xa9", b"end of the buffer"])
    pq.write_table(pa.table({"c": halves}), tmp_path / "file.parquet")
    frames = [spark.read.schema("c string").parquet(str(tmp_path / "file.parquet"))]
    for binary, text in [(pa.binary(), pa.string()), (pa.binary_view(), pa.string_view())]:
        frames.append(source.load(pa.record_batch({"c": halves.cast(binary).view(text)})))
    for frame in frames:
        with sink.fails(WRITE_TO, "not valid UTF-8", column="c"):
            sink.save(frame)
        assert COLUMNAR in last_plan(spark)
    assert sink.journal.call_order("write", "commit", "abort") == ["abort"] * 3


@only_c
def test_a_stream_reports_its_rows(spark, source, sink, checkpoint):
    stream = spark.readStream.format(source.name).load(**source.options([PEOPLE] * 2, partitions=1))
    query = run_to_the_end(sink.sink_of(stream.select("name")), checkpoint)
    [progress] = query.recentProgress
    assert (progress["numInputRows"], progress["sink"]["numOutputRows"]) == (6, 6)
    assert last_plan(spark)[COLUMNAR][OUTPUT_ROWS] == "6"
    assert [batch.num_rows for batch in sink.commits()[0]] == [3, 3]


@only_c
def test_a_cancelled_write_is_aborted(spark, source, sink):
    frame = source.load(PEOPLE, endless=True)
    with in_background(spark, lambda: sink.save(frame, block="write")) as job:
        sink.journal.await_calls("write")
        cancel(spark, job)
    sink.journal.await_calls("abort_data_writer")
    # Rows would have filled the first batch.
    assert recorded_batch(sink.journal.calls("batch")[0][1]).num_rows == PEOPLE.num_rows
    assert sink.journal.call_order("commit_data_writer", "commit", "abort") == ["abort"]


@only_c
def test_an_engine_mixes_batches_and_rows(spark, source, create):
    create(f"TEMPORARY VIEW people USING {source.name}", source.options(PEOPLE))
    scan = spark.table("people")._jdf.queryExecution().sparkPlan().collectLeaves().head()
    spark_sql = spark._jvm.org.apache.spark.sql

    def batch_of(*vectors):
        array = spark.sparkContext._gateway.new_array(spark_sql.vectorized.ColumnVector, 2)
        array[0], array[1] = vectors
        return spark_sql.vectorized.ColumnarBatch(array, 1)

    ids, names = spark_sql.execution.vectorized.OnHeapColumnVector.allocateColumns(1, scan.schema())
    ids.putLong(0, 4)
    names.putByteArray(0, b"Alan")
    with task_writer(spark, "people") as writer:
        entry = spark._jvm.dev.ferrule.spark.write.SupportsColumnarWrite._java_lang_class
        assert entry.isInstance(writer)
        reader = scan.readerFactory().createColumnarReader(scan.inputPartitions().head())
        assert reader.next()
        writer.write(reader.get().getRow(2))
        writer.writeBatch(reader.get())
        writer.writeBatch(batch_of(ids, reader.get().column(1)))
        reader.close()
        writer.writeBatch(batch_of(ids, names))
    written = [row for batch in source.commits()[0] for row in batch.to_pylist()]
    assert [row["id"] for row in written] == [3, 1, 2, 3, 4, 4]
    assert [row["name"] for row in written] == ["Grace", "Ada", None, "Grace", "Ada", "Alan"]

    refusal = "`id` is bigint in the write, but string in a batch"
    with pytest.raises(Exception, match=refusal), task_writer(spark, "people") as writer:
        writer.writeBatch(batch_of(names, ids))
