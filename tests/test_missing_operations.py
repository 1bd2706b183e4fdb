"""What a library does not offer is refused with the condition that says so."""

import pytest
from support.errors import Containing, raises
from support.libraries import BATCH_READ, STREAM_READ, WRITE, jni_methods
from support.source import CAN_READ, PLAN, PLAN_WRITE, only_c
from support.streams import Feed, run_to_the_end

pytestmark = pytest.mark.versions


@pytest.fixture
def lacking(builder, interface, package):
    return lambda *functions: package(builder.build(interface, without=functions).path)


def spelled(interface, function):
    return function if interface == "c" else jni_methods(function)[0]


def test_batch_scan(lacking):
    source = lacking(*BATCH_READ)
    frame = source.load()
    assert frame.columns == ["id"]
    with raises("DATA_SOURCE_BATCH_SCAN_NOT_SUPPORTED", description=source.name):
        frame.collect()


@only_c
def test_capabilities_belong_to_the_source_and_not_the_library(source, checkpoint):
    with raises("DATA_SOURCE_BATCH_SCAN_NOT_SUPPORTED", description=source.name):
        source.load(capabilities=0).collect()
    stream = Feed(source, 1, capabilities=CAN_READ).load()
    with raises("DATA_SOURCE_MICRO_BATCH_SCAN_NOT_SUPPORTED", description=source.name):
        run_to_the_end(stream.writeStream.format("noop"), checkpoint)
    assert source.journal.call_order("create_reader", "create_stream_reader") == []
    source.assert_works()


def test_micro_batch_scan(lacking, checkpoint):
    source = lacking(*STREAM_READ)
    with raises("DATA_SOURCE_MICRO_BATCH_SCAN_NOT_SUPPORTED", description=source.name):
        run_to_the_end(Feed(source, 1).load().writeStream.format("noop"), checkpoint)


def test_writes(spark, lacking, checkpoint):
    source = lacking(*WRITE)
    for mode in ["append", "overwrite"]:
        with raises("DATA_SOURCE_BATCH_WRITE_NOT_SUPPORTED", description=source.name):
            source.save(spark.range(3), mode)
    with raises("DATA_SOURCE_STREAMING_WRITE_NOT_SUPPORTED", description=source.name):
        run_to_the_end(source.sink_of(Feed(source, 1).load()), checkpoint)


def test_a_library_that_only_writes(spark, lacking):
    sink = lacking("schema", "read", *BATCH_READ, *STREAM_READ)
    sink.save(spark.range(1))
    assert sink.committed_rows() == [[(0,)]]


def test_with_no_schema_function_the_user_must_give_the_schema(lacking):
    source = lacking("schema")
    with raises("UNABLE_TO_INFER_SCHEMA", format=Containing(source.name)):
        source.load()
    assert source.load(schema="id long").collect() == [(1,), (2,), (3,)]


@pytest.mark.parametrize("function", ["partitions", "close_reader", "read"])
def test_a_reader_that_lacks_a_required_function_is_refused(lacking, interface, function):
    source = lacking(function)
    with source.fails(PLAN, spelled(interface, function)):
        source.load().collect()
    assert source.journal.opened()["reader"] == 0


@pytest.mark.parametrize(
    ("interface", "function"),
    [("c", "close_stream_reader"), ("c", "default_read_limit"), ("jni", "stream_partitions")],
)
def test_a_stream_reader_that_lacks_a_required_function_is_refused(
    lacking, interface, function, checkpoint
):
    source = lacking(function)
    with source.fails(PLAN, spelled(interface, function)):
        run_to_the_end(Feed(source, 1, max_rows=1).load().writeStream.format("noop"), checkpoint)
    assert source.journal.opened()["stream_reader"] == 0


@pytest.mark.parametrize("function", ["abort", "abort_data_writer"])
def test_a_writer_that_lacks_a_required_function_is_refused(spark, lacking, interface, function):
    sink = lacking(function)
    with sink.fails(PLAN_WRITE, spelled(interface, function)):
        sink.save(spark.range(1))
    assert sink.journal.opened()["writer"] == 0


@only_c
def test_a_declared_capability_without_its_functions_is_refused(lacking):
    source = lacking(*BATCH_READ)
    with source.fails(PLAN, "create_reader"):
        source.load(capabilities=CAN_READ).collect()


@pytest.mark.parametrize("function", ["create", "close"])
def test_a_library_that_cannot_create_or_close_a_source_is_not_called(lacking, function):
    source = lacking(function)
    with pytest.raises(Exception, match=rf"^\[\w*NATIVE_DATA_SOURCE.*{function}"):
        source.load()
    assert source.journal.call_order() == []
