"""Each micro-batch is a write of its own, known by the query's id and its epoch."""

import pytest
from support.errors import raises
from support.source import (
    CAN_TRUNCATE,
    CAN_WRITE,
    CAN_WRITE_STREAM,
    COMMIT,
    PLAN_WRITE,
    WRITE_TO,
    only_c,
)
from support.streams import Feed, run_to_the_end, running
from support.versions import SPARK

pytestmark = [pytest.mark.versions, pytest.mark.usefixtures("by_rows")]

MESSAGE = "disk 🦀 full"
DRIVER = ["create_writer", "commit", "abort", "close_writer"]


@pytest.fixture
def feed(source):
    return Feed(source, 2)


def epochs(sink, function):
    return [int(epoch) for epoch, *_ in sink.journal.calls(function)]


def test_each_micro_batch_has_a_writer_of_its_own(sink, feed, checkpoint):
    with running(sink.sink_of(feed.load()), checkpoint) as query:
        sink.journal.await_calls("close_writer")
        feed.grow_to(3)
        sink.journal.await_calls("close_writer", 2)
        assert sink.journal.live() == {}
    assert sink.committed_rows() == [[(0,), (1,)], [(2,)]]
    assert sink.journal.call_order(*DRIVER) == ["create_writer", "commit", "close_writer"] * 2
    assert sink.journal.calls("create_writer") == [["append", str(query.id)]] * 2
    assert sink.journal.calls("writer_schema") == [["id l?"]] * 2
    assert epochs(sink, "commit") == [0, 1]
    assert [epoch for _, _, epoch in sink.journal.calls("create_data_writer")] == ["0", "0", "1"]


def test_complete_mode_truncates_and_the_querys_id_survives_a_restart(sink, feed, checkpoint):
    queries = []
    for count in [2, 3]:
        feed.grow_to(count)
        writer = sink.sink_of(feed.load().groupBy().count()).outputMode("complete")
        queries.append(run_to_the_end(writer, checkpoint))
    assert sink.committed_rows() == [[(2,)], [(3,)]]
    assert sink.journal.calls("create_writer") == [["truncate", str(queries[0].id)]] * 2
    assert epochs(sink, "commit") == [0, 1]


@pytest.mark.parametrize(("function", "action"), [("write", WRITE_TO), ("commit", COMMIT)])
def test_a_failed_epoch_is_aborted_and_written_again_after_a_restart(
    sink, feed, checkpoint, function, action
):
    query = run_to_the_end(sink.sink_of(feed.load()), checkpoint)
    feed.grow_to(3)
    with sink.fails(action, MESSAGE):
        run_to_the_end(sink.sink_of(feed.load(), fail=function, message=MESSAGE), checkpoint)
    assert epochs(sink, "abort") == [1]
    assert sink.journal.live() == {}

    run_to_the_end(sink.sink_of(feed.load()), checkpoint)
    assert (epochs(sink, "commit")[-1], sink.committed_rows()[-1]) == (1, [(2,)])
    assert sink.journal.calls("create_writer") == [["append", str(query.id)]] * 3


def test_stopping_a_query_aborts_the_epoch_that_it_is_writing(sink, feed, checkpoint):
    with running(sink.sink_of(feed.load(), block="write"), checkpoint):
        sink.journal.await_calls("blocked", 2)
    sink.journal.resume()
    sink.journal.assert_all_closed()
    assert sink.journal.call_order(*DRIVER) == ["create_writer", "abort", "close_writer"]
    assert sink.journal.calls("abort") == [["0", None, None]]


@only_c
def test_a_writer_whose_state_is_refused_is_aborted_with_no_epoch(sink, feed, checkpoint):
    with sink.fails(PLAN_WRITE, "state"):
        run_to_the_end(sink.sink_of(feed.load(), misuse="set_state", sink="again"), checkpoint)
    assert (sink.journal.calls("abort"), sink.journal.calls("rejected")) == ([["-1"]], [["1"]])


@only_c
def test_a_sink_that_only_streams_takes_any_stream(spark, sink, checkpoint):
    stream = spark.readStream.format("rate-micro-batch").load(rowsPerBatch=2).select("value")
    run_to_the_end(sink.sink_of(stream, capabilities=CAN_WRITE_STREAM), checkpoint, once=True)
    assert sink.committed_rows() == [[(0,), (1,)]]


def test_a_table_can_be_a_sink_where_spark_passes_its_options(sink, feed, create, checkpoint):
    create(f"TABLE people USING {sink.name}", sink.options())
    writer = feed.load().writeStream.format(sink.name).trigger(availableNow=True)
    if SPARK < (4, 0):
        with sink.fails("create", "toTable"):
            writer.toTable("people", checkpointLocation=str(checkpoint))
    else:
        assert writer.toTable("people", checkpointLocation=str(checkpoint)).awaitTermination(60)
        assert sink.committed_rows() == [[(0,), (1,)]]


def test_each_micro_batch_can_be_a_batch_write(sink, feed, checkpoint):
    run_to_the_end(feed.load().writeStream.foreachBatch(lambda it, _: sink.save(it)), checkpoint)
    assert sink.committed_rows() == [[(0,), (1,)]]
    assert epochs(sink, "commit") == [-1]


class TestRefusals:
    @pytest.fixture(autouse=True)
    def _no_writer_is_created(self, sink):
        yield
        assert sink.journal.calls("create_writer") == []

    @only_c
    def test_a_sink_for_batches_only(self, sink, feed, checkpoint):
        with raises("DATA_SOURCE_STREAMING_WRITE_NOT_SUPPORTED", description=sink.name):
            run_to_the_end(sink.sink_of(feed.load(), capabilities=CAN_WRITE), checkpoint)

    @only_c
    def test_complete_mode_without_its_own_bit(self, sink, feed, checkpoint):
        counts = feed.load().groupBy().count()
        writer = sink.sink_of(counts, capabilities=CAN_WRITE | CAN_WRITE_STREAM | CAN_TRUNCATE)
        with sink.fails(PLAN_WRITE):
            run_to_the_end(writer.outputMode("complete"), checkpoint)

    def test_update_mode(self, sink, feed, checkpoint):
        with pytest.raises(Exception, match=r"(?i)update"):
            run_to_the_end(sink.sink_of(feed.load()).outputMode("update"), checkpoint)

    def test_continuous_mode(self, spark, sink, checkpoint):
        writer = sink.sink_of(spark.readStream.format("rate").load(numPartitions=1))
        with raises("DATA_SOURCE_CONTINUOUS_WRITE_NOT_SUPPORTED", description=sink.name):
            run_to_the_end(writer, checkpoint, continuous="1 second")
