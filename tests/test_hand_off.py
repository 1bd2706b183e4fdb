"""A native engine reads a partition as an Arrow C stream, on threads of its own."""

import pyarrow as pa
import pytest
from support.journal import wait_for
from support.plans import scan_of
from support.script import Script
from support.source import NUMBERS, only_c
from support.streams import run_to_the_end

pytestmark = pytest.mark.versions

STOPPED = "the rest of the partition was not read"
PAIRS = [pa.record_batch({"a": [n, n + 1], "b": [-n, 0]}) for n in (1, 3)]


class Handed:
    """A partition that a task has opened for the engine. The task waits until it is ended."""

    def __init__(self, spark, engine, scan, index):
        self._engine = engine
        partition = scan.inputPartitions().apply(index)
        self.task = engine(spark._jsc, scan.readerFactory(), partition)
        self.failure = self.task.awaitOpen()
        self._address = self.task.address()

    def is_released(self):
        return self._engine.isReleased(self._address)

    def start(self):
        self._engine.startReading(self._address)

    def error(self):
        return self._engine.awaitError(self._address)

    def consume(self):
        return self._engine.consume(self._address).splitlines()

    def read_all(self):
        self.start()
        assert self.error() == ""
        self.task.endTask()
        return self.consume()


@pytest.fixture
def hand(spark, engine):
    streams = []

    def open_partition(scan, index=0):
        streams.append(Handed(spark, engine, scan, index))
        return streams[-1]

    yield open_partition
    for stream in streams:
        stream.task.endTask()


def test_arrays_outlive_the_stream_and_the_task(source, hand):
    stream = hand(scan_of(source.load(Script.of(PAIRS[:1], PAIRS))), index=1)
    stream.start()
    assert stream.error() == ""
    stream.task.close()
    stream.task.endTask()
    assert source.journal.live() == {"batch": 2, "schema": 1}
    assert stream.consume() == ["a 1 2", "b -1 0", "a 3 4", "b -3 0"]
    assert source.journal.live() == {}


def test_the_stream_has_only_the_columns_of_the_scan(source, interface, hand):
    options = {"prune": "no"} if interface == "jni" else {}
    frame = source.load(PAIRS, **options)
    assert hand(scan_of(frame.select("b"))).read_all() == ["b -1 0", "b -3 0"]


def test_a_slice_is_for_the_engine_to_judge(source, hand):
    script = Script.of(NUMBERS)
    script.batch.length = script.batch.at(0).length = 2
    script.batch.at(0).offset = 1
    assert hand(scan_of(source.load(script))).read_all() == ["id 2 3"]


def test_a_micro_batch(spark, source, hand, checkpoint):
    rows = spark.readStream.format(source.name).load(**source.options(PAIRS[1]))
    query = run_to_the_end(rows.writeStream.format("noop"), checkpoint)
    plan = query._jsq.streamingQuery().lastExecution().executedPlan()
    assert hand(plan.collectLeaves().head()).read_all() == ["a 3 4", "b -3 0"]


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"fail": "read", "message": "no such file"}, "no such file"),
        ({"null_callback": "release"}, "`release` is NULL"),
        ({"null_callback": "get_next"}, "`get_next` is NULL"),
    ],
)
def test_a_failed_open_leaves_the_stream_released(source, hand, options, text):
    stream = hand(scan_of(source.load(**options)))
    assert "NATIVE_DATA_SOURCE_ERROR" in stream.failure
    assert text in stream.failure
    assert stream.is_released()
    assert source.journal.live() == {}


def test_a_failure_names_the_source_and_hides_secrets(source, hand):
    options = {"fail_after_batches": 1, "message": "bad key hunter22", "password": "hunter22"}
    stream = hand(scan_of(source.load(PAIRS, **options)))
    stream.start()
    error = stream.error()
    assert f"{source.name}: bad key" in error
    assert "hunter22" not in error
    assert stream.consume() == ["a 1 2", "b -1 0"]


@pytest.mark.parametrize("stop", ["close", "endTask"])
def test_a_stream_that_is_stopped_before_it_is_read(source, hand, stop):
    stream = hand(scan_of(source.load()))
    getattr(stream.task, stop)()
    assert source.journal.live() == {}
    stream.start()
    assert STOPPED in stream.error()
    assert stream.consume() == []


@only_c
@pytest.mark.parametrize("stop", ["close", "endTask"])
def test_a_library_that_answers_a_stop_with_its_end_marker(source, hand, stop):
    stream = hand(scan_of(source.load(block="get_next", ignore_interrupt=True)))
    stream.start()
    source.journal.await_calls("blocked")
    getattr(stream.task, stop)()
    assert STOPPED in stream.error()
    assert stream.consume() == []


def test_a_close_may_race_with_the_end_of_the_task_and_with_a_read(source, hand):
    scan = scan_of(source.load(endless=True))
    for _ in range(8):
        stream = hand(scan)
        stream.start()
        assert wait_for(lambda: source.journal.live()["batch"])
        stream.task.closeWhileTheTaskEnds()
        assert STOPPED in stream.error()
        assert set(stream.consume()) <= {"id 1 2 3"}
        assert wait_for(lambda: not source.journal.live())


@only_c
def test_only_a_task_can_open_a_stream(source):
    scan = scan_of(source.load())
    with pytest.raises(Exception, match="thread of a running task"):
        scan.readerFactory().openArrowStream(scan.inputPartitions().head(), 0)
