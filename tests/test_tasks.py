"""The task context of the C interface: which attempt runs, and whether it should stop."""

import time

import pytest
from pyspark import TaskContext
from pyspark.sql import functions as f
from support.jobs import cancel, in_background, kill_attempt
from support.source import NUMBERS
from support.streams import Feed, running

pytestmark = pytest.mark.versions


@pytest.fixture
def interface():
    return "c"


def test_the_context_is_that_of_sparks_task(source, sink):
    def describe_task():
        task = TaskContext.get()
        # Python has no stage attempt, and no stage is retried here.
        ids = [task.stageId(), 0, task.partitionId(), task.attemptNumber(), task.taskAttemptId()]
        return list(map(str, ids))

    tasks = source.load(NUMBERS.slice(0, 1), partitions=3)
    sink.save(tasks.select(f.udf(describe_task, "array<string>")().alias("task")))
    expected = [task for (task,) in sink.committed_rows()[0]]
    assert sorted(source.journal.calls("task")) == sorted(sink.journal.calls("task")) == expected
    assert {state for _, state in sink.journal.calls("write")} == {"running"}


@pytest.mark.parametrize("function", ["read", "get_next", "write"])
@pytest.mark.parametrize("polled_by", [{}, {"native_thread": True}], ids=["task", "native thread"])
@pytest.mark.parametrize("interrupt_thread", [False, True], ids=["flag only", "thread interrupted"])
def test_cancelling_stops_a_library_that_waits(
    spark, source, function, polled_by, interrupt_thread, record_property
):
    def copy():
        source.save(source.load(block=function, **polled_by), block=function, **polled_by)

    with in_background(spark, copy, interrupt_thread) as job:
        source.journal.await_calls("blocked")
        assert source.journal.calls("interrupted") == []
        cancelled_at = time.monotonic()
        cancel(spark, job)
    [[stopped, micros]] = source.journal.await_calls("interrupted")
    assert stopped == function
    record_property("milliseconds", round(int(micros) / 1000 - cancelled_at * 1000))
    source.journal.assert_all_closed()


def test_stopping_a_streaming_query_stops_its_reads(source, checkpoint):
    stream = Feed(source, 1, block="get_next", native_thread=True).load()
    with running(stream.writeStream.format("noop"), checkpoint) as query:
        source.journal.await_calls("blocked")
    source.journal.await_calls("interrupted")
    assert query.exception() is None


@pytest.mark.parametrize("reaction", [{}, {"ignore_interrupt": True}], ids=["fails", "just ends"])
def test_a_killed_read_is_run_again_however_it_ends(spark, source, reaction):
    frame = source.load(block="get_next", only_once=True, **reaction)
    with in_background(spark, frame.collect) as job:
        source.journal.await_calls("blocked")
        kill_attempt(spark, source.journal.calls("task")[0][-1])
        assert job.result(timeout=30) == [(1,), (2,), (3,)]
    assert [number for *_, number, _ in source.journal.calls("task")] == ["0", "1"]


def test_a_read_is_interrupted_once_its_task_has_finished_or_failed(source):
    """So a release can join a prefetching thread that runs until then."""
    frame = source.load(endless=True, block="release", native_thread=True)
    assert frame.limit(1).collect() == [(1,)]
    source.journal.await_calls("interrupted")
    with pytest.raises(Exception, match="bad row"):
        frame.selectExpr("assert_true(id < 2, 'bad row')").collect()
    source.journal.await_calls("interrupted", 2)
