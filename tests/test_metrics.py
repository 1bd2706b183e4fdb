"""The metrics of scans and writes in Spark's SQL tab."""

import threading

import pyarrow as pa
import pytest
from support.metrics import BATCHES, PEAK, SIZE, TIME, native_metrics
from support.source import only_c
from support.streams import run_to_the_end

pytestmark = pytest.mark.versions

# 1 KiB each.
THREE_BATCHES = [pa.record_batch({"id": range(128)})] * 3


@pytest.fixture(scope="module")
def counting(builder):
    return builder.build("c", ACCOUNTING=1).path


def pick(metrics, *names):
    return [metrics[name] for name in names]


@pytest.mark.parametrize("tasks", [4, 1])
def test_a_scan_counts_each_batch_once(spark, source, tasks):
    assert len(source.load(THREE_BATCHES, partitions=4).coalesce(tasks).collect()) == 12 * 128
    [scan] = native_metrics(spark)
    assert set(scan) == {BATCHES, SIZE, TIME, PEAK}
    assert pick(scan, BATCHES, SIZE, PEAK) == [12, 12 * 1024, 1024]


@only_c
def test_a_scan_that_stops_early(spark, source):
    assert len(source.load(THREE_BATCHES, endless=1).take(200)) == 200
    assert pick(native_metrics(spark)[0], BATCHES, SIZE) == [2, 2048]


def test_the_time_includes_the_librarys_waits(spark, source):
    def resume_late():
        source.journal.await_calls("blocked")
        threading.Timer(0.2, source.journal.resume).start()

    threading.Thread(target=resume_late).start()
    source.load(block="get_next").collect()
    assert 200 <= native_metrics(spark)[0][TIME] < 30_000


def test_a_write_counts_its_last_batch_too(spark, source, set_conf):
    set_conf("spark.sql.execution.arrow.maxRecordsPerBatch", 128)
    source.save(spark.range(0, 320, 1, 2))
    [write] = native_metrics(spark)
    assert pick(write, BATCHES, SIZE, PEAK) == [4, 2560, 1024]


def test_counters_of_two_scans_and_a_write_in_one_task_stay_apart(spark, package, counting):
    source = package(counting)
    many, one = source.load(partitions=3, native_thread=1), source.load()
    source.save(many.union(one).coalesce(1))
    write, first, second = native_metrics(spark)
    assert pick(first, "openings", "fetched", "waited", "plans", BATCHES) == [3, 3072, 15, 1, 3]
    assert pick(second, "openings", "fetched", "waited", "plans", BATCHES) == [1, 1024, 5, 1, 1]
    assert write["openings"] == 1
    assert "fetched" not in write


def test_a_micro_batch_and_its_sink(spark, package, counting, checkpoint):
    source = package(counting)
    options = source.options(THREE_BATCHES, partitions=2)
    run_to_the_end(source.sink_of(spark.readStream.format(source.name).load(**options)), checkpoint)
    write, scan = next(it for back in (1, 2) if len(it := native_metrics(spark, back)) == 2)
    assert pick(scan, BATCHES, SIZE, "openings", "plans") == [6, 6144, 2, 1]
    assert pick(write, SIZE, "openings") == [6144, 2]
