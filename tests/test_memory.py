"""The limit on a task's native memory: set, derived on a cluster, or Spark's off-heap memory."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from support.application import application
from support.engine import load_class
from support.errors import Containing, raises
from support.jvm import memory_manager
from support.metrics import LIMIT_SETTING, OUT_OF_MEMORY, PEAK, native_metrics
from support.packages import write_package
from support.source import READ, WRITE_TO, Source

MIB = 1 << 20


@pytest.fixture(scope="module")
def reserving(builder):
    return builder.build("c", ACCOUNTING=1).path


def refused(source, action, setting, *texts):
    return raises(
        OUT_OF_MEMORY, name=source.name, action=action, setting=setting, msg=Containing(*texts)
    )


def test_one_batch_is_never_refused(spark, source, set_conf):
    set_conf(LIMIT_SETTING, "1")
    source.save(source.load([pa.record_batch({"id": range(1024)})] * 3), keep_batches=True)
    assert len(source.committed_rows()[0]) == 3 * 1024
    assert native_metrics(spark)[0][PEAK] >= 8192


@pytest.mark.versions
def test_a_scan_and_a_write_share_their_tasks_limit(spark, package, reserving, set_conf):
    source = package(reserving)
    set_conf(LIMIT_SETTING, "10m")
    # Each partition's reservation ends with its stream, although Spark 3.5 closes no reader.
    source.save(source.load(partitions=5, reserve=6 * MIB).coalesce(1), reserve=3 * MIB)
    assert [it[PEAK] for it in native_metrics(spark)] == [9 * MIB] * 2

    with pytest.raises(Exception, match=OUT_OF_MEMORY):
        source.save(source.load(reserve=6 * MIB), reserve=6 * MIB)
    with refused(source, READ, LIMIT_SETTING, 11 * MIB, 10 * MIB):
        source.load(reserve=11 * MIB, native_thread=1).collect()
    with refused(source, WRITE_TO, LIMIT_SETTING, 11 * MIB):
        source.save(spark.range(1), reserve=11 * MIB)


def test_a_refusal_of_optional_memory_explains_no_failure(package, reserving, set_conf):
    source = package(reserving)
    set_conf(LIMIT_SETTING, "10m")
    source.load(try_reserve=5 * MIB).collect()
    with source.fails(READ, "disk on fire"):
        source.load(try_reserve=6 * MIB, fail="get_next", message="disk on fire").collect()
    assert source.journal.calls("try_reserve") == [["granted"], ["refused"]]


def test_local_mode_has_no_default_limit_and_a_set_one_is_a_size(package, reserving, set_conf):
    source = package(reserving)
    assert source.load(reserve=1 << 40).count() == 3
    set_conf(LIMIT_SETTING, "plenty")
    with raises("INVALID_NATIVE_MEMORY_LIMIT", value="plenty"):
        source.load().collect()


@pytest.mark.versions
def test_a_cluster_derives_the_limit_and_its_executor_lives(reserving, tmp_path):
    with application(tmp_path, {"spark.master": "local-cluster[1,4,1024]"}) as cluster:

        @cluster.call
        def _(jvm):
            write_package(jvm.packages / "greedy.sparkpkg", reserving, "greedy")
            spark, source = jvm.spark, Source(jvm.spark, "greedy", tmp_path)
            assert source.load(reserve=48 * MIB).count() == 3
            executors = spark._jsc.sc().getExecutorIds().mkString()
            settings = Containing("spark.executor.memoryOverhead", LIMIT_SETTING)
            with refused(source, READ, settings, 48 * MIB):
                source.load(reserve=49 * MIB).collect()
            spark.conf.set(LIMIT_SETTING, "49m")
            assert source.load(reserve=49 * MIB).count() == 3
            assert spark._jsc.sc().getExecutorIds().mkString() == executors == "0"


@pytest.mark.versions
def test_off_heap_memory_comes_from_the_tasks_memory_manager(reserving, tmp_path):
    settings = {
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": "64m",
        "spark.unsafe.exceptionOnMemoryLeak": "true",
    }
    with application(tmp_path, settings) as app:

        @app.call
        def _(jvm):
            write_package(jvm.packages / "greedy.sparkpkg", reserving, "greedy")
            spark, source = jvm.spark, Source(jvm.spark, "greedy", tmp_path)
            manager = memory_manager(spark)
            waiting = source.load(reserve=20 * MIB, native_thread=1, block="get_next")
            with ThreadPoolExecutor(1) as pool:
                rows = pool.submit(waiting.collect)
                source.journal.await_calls("blocked")
                used = manager.executionMemoryUsed()
                source.journal.resume()
            assert (used, len(rows.result())) == (20 * MIB, 3)

            with refused(source, READ, "spark.memory.offHeap.size", 65 * MIB):
                source.load(reserve=65 * MIB).collect()
            # These end with a reservation and a batch still held. `pipe` frees the batch late.
            endless = source.load(reserve=MIB, endless=1)
            assert len(endless.take(1)) == 1
            assert len(endless._jdf.javaRDD().pipe("cat").take(1)) == 1
            source.save(source.load(partitions=2, try_reserve=100 * MIB), reserve=8 * MIB)
            with pytest.raises(Exception, match="the disk is full"):
                load_class(spark, "FullDisk", tmp_path).readBeside(source.load()._jdf.javaRDD())
            source.journal.assert_all_closed(spark)
            assert manager.executionMemoryUsed() == 0

    log = (tmp_path / "jvm.log").read_text(errors="replace")
    assert "memory leak" not in log
    assert "release called on" not in log
