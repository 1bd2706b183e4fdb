"""No batch is read after its release, which overwrites it, and none is kept longer than needed."""

import os
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from pyspark.sql import functions as f
from support.jobs import cancel, in_background
from support.journal import wait_for
from support.script import Script
from support.source import NUMBERS

pytestmark = pytest.mark.versions

BATCH_ROWS = 500


def text(number):
    return f"row {number:06} of more than twelve bytes"


def batch(index):
    numbers = range(index * BATCH_ROWS, (index + 1) * BATCH_ROWS)
    texts = [text(number) for number in numbers]
    view = pa.array(texts, pa.string_view())
    nested = [{"texts": [each]} for each in texts]
    return pa.record_batch({"id": list(numbers), "text": texts, "view": view, "nested": nested})


def row(number):
    return (number, text(number), text(number), ([text(number)],))


# The greatest text is in the first batch of a partition, the least in the middle of one.
SCRIPT = Script.of([batch(5), batch(1), batch(2)], [batch(3), batch(0), batch(4)])
ROWS = [row(number) for number in range(6 * BATCH_ROWS)]


@pytest.fixture(params=[True, False], ids=["generated", "interpreted"])
def frame(request, source, set_conf):
    set_conf("spark.sql.codegen.wholeStage", request.param)
    return source.load(SCRIPT)


def test_sort(frame):
    assert frame.sortWithinPartitions("text").collect()[:2] == [row(500), row(501)]
    assert frame.orderBy(f.desc("view")).take(2) == ROWS[:-3:-1]


def test_aggregates_that_keep_a_value(frame):
    kept = frame.selectExpr("max(text)", "min(view)", "max(nested)", "first(text)")
    last = len(ROWS) - 1
    assert kept.collect() == [(text(last), text(0), ([text(last)],), text(5 * BATCH_ROWS))]


def test_collect_list(frame):
    [(texts,)] = frame.selectExpr("collect_list(view)").collect()
    assert sorted(texts) == [text(number) for number in range(len(ROWS))]


def test_broadcast(spark, frame):
    joined = spark.range(len(ROWS)).join(f.broadcast(frame), "id")
    assert sorted(joined.collect()) == ROWS


def test_cache(source, frame):
    try:
        assert frame.cache().count() == len(ROWS)
        source.journal.assert_all_closed()
        assert sorted(frame.collect()) == ROWS
        assert source.journal.opened()["stream"] == 2
    finally:
        frame.unpersist()


@pytest.mark.parametrize("arrow", [False, True], ids=["pickle", "arrow"])
def test_a_python_udf_that_is_cut_short(source, arrow):
    shout = f.udf(lambda value: value.upper(), "string", useArrow=arrow)
    frame = source.load([batch(index) for index in range(40)])
    for _ in range(2):
        assert frame.select(shout("text"), "view").take(1) == [(text(0).upper(), text(0))]


def test_a_pipe_reads_its_rows_on_another_thread(source):
    lines = source.load(SCRIPT).select("text")._jdf.toJavaRDD().pipe("cat").collect()
    assert sorted(lines.toString()[1:-1].split(", ")) == [f"[{each[1]}]" for each in ROWS]


def test_a_pipe_that_is_cut_short_may_still_be_reading_when_its_task_ends(source):
    frame = source.load([batch(index) for index in range(40)], endless=True).select("text")
    for _ in range(3):
        assert list(frame._jdf.toJavaRDD().pipe("cat").take(1)) == [f"[{text(0)}]"]


def test_a_script_is_fed_from_a_batch_that_the_task_took(spark, source, tmp_path):
    """The task ends after one line, while the feeding thread is still in the batch."""
    script, resume, fed = tmp_path / "script.sh", tmp_path / "resume", tmp_path / "fed"
    os.mkfifo(resume)
    script.write_text(f"head -50; cat {resume}; cat > {fed}")
    frame = source.load(pa.record_batch({"id": pa.repeat(7, 200_000)}))
    query = f"SELECT TRANSFORM(id) USING 'sh {script}' AS (a) FROM {{frame}} LIMIT 1"
    assert spark.sql(query, frame=frame).collect() == [("7",)]
    spark._jvm.System.gc()
    resume.write_text("")
    # More than the pipe and its buffers can have held when the task ended.
    assert wait_for(lambda: fed.exists() and fed.stat().st_size > 300_000)
    assert set(fed.read_text().split()) == {"7"}


def test_a_second_load_of_the_same_table_is_served_from_the_cache(spark, source):
    options = source.options()
    cached = spark.read.format(source.name).load(**options).cache()
    try:
        assert cached.count() == 3
        assert spark.read.format(source.name).load(**options).count() == 3
        assert source.journal.opened()["stream"] == 1
        assert spark.read.format(source.name).load(**options, partitions=2).count() == 6
    finally:
        cached.unpersist()


def test_a_cancelled_job_fails_and_releases_all(spark, source):
    frame = source.load(SCRIPT, endless=True).selectExpr("max(text)")
    with in_background(spark, frame.collect, interrupt_thread=True) as job:
        assert wait_for(lambda: source.journal.opened()["batch"] > 6)
        cancel(spark, job)
    source.journal.assert_all_closed()
    source.assert_works()


def test_a_task_that_fails_above_the_scan_releases_all(source):
    with pytest.raises(Exception, match="row 700"):
        source.load(SCRIPT).selectExpr("assert_true(id != 700, concat('row ', id, text))").collect()
    source.journal.assert_all_closed()


def test_a_task_holds_one_batch_at_a_time(source):
    frame = source.load([batch(index) for index in range(40)])
    assert frame.selectExpr("count(text)").collect() == [(40 * BATCH_ROWS,)]
    assert source.journal.most_live_at_once("batch") == 1


def test_partitions_coalesced_into_one_task_are_released_one_by_one(source):
    frame = source.load([NUMBERS] * 2, partitions=500).coalesce(1)
    assert frame.selectExpr("sum(id)").collect() == [(6000,)]
    source.journal.assert_all_closed()
    assert source.journal.opened()["stream"] == 500
    assert source.journal.most_live_at_once("stream") == 1
    assert source.journal.most_live_at_once("batch") == 1


def test_a_repeated_limit_leaves_nothing_behind(source):
    frame = source.load(SCRIPT)
    for _ in range(30):
        assert frame.limit(1).collect() == [row(5 * BATCH_ROWS)]
    source.journal.assert_all_closed()
    assert source.journal.opened()["batch"] == 30
    assert source.journal.most_live_at_once("batch") == 1


def test_concurrent_queries_read_their_own_batches(source):
    frames = [source.load([batch(index)] * 3) for index in range(8)]
    with ThreadPoolExecutor(4) as pool:
        least = pool.map(lambda frame: frame.orderBy("text").first(), frames)
    assert list(least) == [row(index * BATCH_ROWS) for index in range(8)]
