"""A write is committed once with one attempt of each task, or else aborted.

The libraries themselves refuse an abort after a commit, a second commit, and a close with neither.
Retries and speculation need a cluster, and are in test_cluster.py.
"""

from functools import partial

import pytest
from support.application import application
from support.errors import raises, stack_trace
from support.jobs import cancel, in_background, kill_attempt
from support.packages import write_package
from support.source import COMMIT, PLAN_WRITE, WRITE_TO, Source, only_c, only_jni

pytestmark = pytest.mark.versions

MESSAGE = "disk 🦀 full"
TASK = ["create_data_writer", "write", "commit_data_writer"]
PROTOCOL = ["create_writer", *TASK, "abort_data_writer", "commit", "abort", "close_writer"]
ABORTED_TASK = ["abort_data_writer", "abort", "close_writer"]


@pytest.fixture
def one_task(spark):
    return spark.range(3, numPartitions=1)


@pytest.fixture
def long_task(spark):
    """It writes batches long before it commits."""
    return spark.range(25_000, numPartitions=1)


def partition_of_each_attempt(sink):
    return {attempt: int(it) for attempt, it, _ in sink.journal.calls("create_data_writer")}


def test_the_order_of_calls(sink, one_task):
    sink.save(one_task)
    order = sink.journal.call_order(*PROTOCOL, "close_data_writer")
    assert order == ["create_writer", *TASK, "close_data_writer", "commit", "close_writer"]
    [[attempt, partition, epoch]] = sink.journal.calls("create_data_writer")
    assert (partition, epoch) == ("0", "-1")
    assert sink.journal.calls("commit") == [["-1", attempt]]
    assert sink.journal.live() == {}


def test_messages_come_in_partition_order_whichever_task_ends_first(spark, sink):
    frame = spark.range(4, numPartitions=6)
    with in_background(spark, lambda: sink.save(frame, block="write", only_partition=1)) as job:
        sink.journal.await_calls("commit_data_writer", 5)
        sink.journal.resume()
        job.result(timeout=30)
    [[_, *messages]] = sink.journal.calls("commit")
    assert [partition_of_each_attempt(sink)[it] for it in messages] == list(range(6))
    assert [batch["id"].to_pylist() for batch in sink.commits()[0]] == [[0], [1], [2], [3]]


def test_an_overwrite_with_no_rows_is_committed(spark, sink):
    sink.save(spark.range(0), "overwrite")
    assert sink.journal.calls("create_writer") == [["truncate", None]]
    assert sink.commits() == [[]]


def test_no_message_is_an_empty_one(sink, one_task):
    sink.save(one_task, no_result="commit_data_writer")
    assert sink.journal.calls("commit") == [["-1", ""]]


@pytest.mark.parametrize(
    ("function", "action", "afterwards"),
    [
        ("create_writer", PLAN_WRITE, []),
        ("create_data_writer", WRITE_TO, ["abort", "close_writer"]),
        ("write", WRITE_TO, ABORTED_TASK),
        ("commit_data_writer", WRITE_TO, ABORTED_TASK),
        ("commit", COMMIT, ["abort", "close_writer"]),
    ],
)
def test_a_failure_aborts_the_write(sink, one_task, function, action, afterwards):
    with raises("NATIVE_DATA_SOURCE_ERROR", name=sink.name, action=action, msg=MESSAGE):
        sink.save(one_task, fail=function, message=MESSAGE)
    order = sink.journal.call_order(*PROTOCOL)
    assert order[order.index(function) + 1 :] == afterwards
    if afterwards:
        assert sink.journal.calls("abort") == (sink.journal.calls("commit") or [["-1", None]])
    sink.journal.assert_all_closed()


def test_an_abort_has_the_messages_of_the_tasks_that_committed(spark, sink):
    with sink.fails(WRITE_TO, MESSAGE):
        sink.save(spark.range(8, numPartitions=8), fail="write", only_partition=7, message=MESSAGE)
    [[_, *messages]] = sink.journal.calls("abort")
    assert (len(messages), messages[7]) == (8, None)
    partitions = partition_of_each_attempt(sink)
    assert {partitions[it] == index for index, it in enumerate(messages) if it} == {True}


def test_a_task_that_fails_before_the_sink_is_aborted(sink, long_task):
    with pytest.raises(Exception, match="bad row"):
        sink.save(long_task.filter("assert_true(id < 24000, 'bad row') IS NULL"), keep_batches=True)
    assert sink.journal.call_order(*PROTOCOL)[-4:] == ["write", *ABORTED_TASK]
    # For a writer, only a kill is an interruption.
    assert [state for _, state in sink.journal.calls("abort_data_writer")] == ["running"]
    sink.journal.assert_all_closed()


def test_a_failed_shuffle_stage_creates_no_writer(sink, one_task):
    frame = one_task.filter("assert_true(id < 2, 'bad row') IS NULL").repartition(2)
    with pytest.raises(Exception, match="bad row"):
        sink.save(frame, "overwrite")
    assert sink.journal.call_order(*PROTOCOL) == []
    sink.journal.assert_all_closed()


@pytest.mark.parametrize("abort", ["abort_data_writer", "abort"])
def test_a_failed_abort_hides_no_cause_and_leaks_nothing(sink, one_task, log, abort):
    with pytest.raises(Exception, match="bad row") as raised:
        sink.save(
            one_task.selectExpr("raise_error('bad row') IS NULL"), fail=abort, message=MESSAGE
        )
    assert sink.journal.call_order(*PROTOCOL)[-3:] == ABORTED_TASK
    assert MESSAGE in stack_trace(raised.value) + log()
    sink.journal.assert_all_closed()


@pytest.mark.parametrize(
    ("function", "action"), [("create_writer", PLAN_WRITE), ("create_data_writer", WRITE_TO)]
)
def test_a_success_with_no_handle_is_refused(sink, one_task, function, action):
    with sink.fails(action, "create"):
        sink.save(one_task, no_result=function)
    assert sink.journal.calls("commit") == []


@only_c
@pytest.mark.parametrize("call", ["again", "negative_length"])
def test_a_writer_whose_state_is_refused_is_told_so(sink, one_task, call):
    with sink.fails(PLAN_WRITE, "state"):
        sink.save(one_task, misuse="set_state", sink=call)
    assert sink.journal.call_order(*PROTOCOL) == ["create_writer", "abort", "close_writer"]
    assert sink.journal.calls("abort") == [["-1"]]
    assert sink.journal.calls("rejected") == [["1"]]


@only_c
def test_a_task_whose_message_is_refused_has_committed_and_is_not_aborted(sink, one_task):
    with sink.fails(WRITE_TO, "message"):
        sink.save(one_task, misuse="commit_data_writer", sink="again")
    assert sink.journal.call_order(*PROTOCOL) == ["create_writer", *TASK, "abort", "close_writer"]
    assert sink.journal.calls("rejected") == []


@only_jni
def test_a_failure_to_serialize_the_writer_starts_no_task(sink, one_task):
    with sink.fails(PLAN_WRITE, MESSAGE):
        sink.save(one_task, fail="serialize_writer", message=MESSAGE)
    assert sink.journal.call_order(*TASK, "commit", "close_writer") == ["close_writer"]


@only_jni
def test_a_failure_to_close_the_writer_is_only_logged(sink, one_task, log):
    sink.save(one_task, fail="close_writer", message=MESSAGE)
    assert sink.committed_rows() == [[(0,), (1,), (2,)]]
    assert MESSAGE in log()


def test_a_jni_writer_needs_no_state(builder, package, one_task):
    sink = package(builder.build("jni", without=["serialize_writer"]).path)
    # With no state, the tasks find no journal.
    sink.save(one_task)
    assert sink.journal.call_order(*PROTOCOL) == ["create_writer", "commit", "close_writer"]


def test_a_killed_attempt_is_aborted_and_the_next_one_wins(spark, sink, long_task):
    with in_background(spark, lambda: sink.save(long_task, block="write", only_once=True)) as job:
        sink.journal.await_calls("blocked")
        [killed] = partition_of_each_attempt(sink)
        kill_attempt(spark, killed)
        sink.journal.resume()
        job.result(timeout=30)
    assert [attempt for attempt, _ in sink.journal.calls("abort_data_writer")] == [killed]
    assert sink.committed_rows() == [[(id,) for id in range(25_000)]]
    assert killed not in sink.journal.calls("commit")[0]


def test_a_stage_that_is_run_again_doubles_nothing(builds, tmp_path):
    # A lost shuffle costs local mode its only block manager, so the shared JVM is no place for it.
    with application(tmp_path, {}) as app:

        @app.call
        def _(jvm):
            for build in builds[:2]:
                name = f"sink_{build.number}"
                write_package(jvm.packages / f"{name}.sparkpkg", build.path, name)
                sink = Source(jvm.spark, name, tmp_path)
                write = partial(sink.save, jvm.spark.range(100).repartition(4, "id"), block="write")
                with in_background(jvm.spark, write) as job:
                    # Two tasks have their input, and the other two will not find theirs.
                    sink.journal.await_calls("blocked", 2)
                    for file in jvm.temp.glob("blockmgr-*/*/shuffle_*"):
                        file.unlink()
                    sink.journal.resume()
                    job.result(timeout=60)
                assert len(partition_of_each_attempt(sink)) > 4
                [rows] = sink.committed_rows()
                assert sorted(rows) == [(id,) for id in range(100)]
                sink.journal.assert_all_closed()


def test_a_cancelled_write_is_aborted(spark, sink, long_task):
    with in_background(spark, lambda: sink.save(long_task, block="write")) as job:
        sink.journal.await_calls("blocked")
        cancel(spark, job)
    sink.journal.resume()
    sink.journal.assert_all_closed()
    assert sink.journal.calls("abort") == [["-1", None]]
    assert sink.journal.call_order("commit_data_writer", "commit") == []
