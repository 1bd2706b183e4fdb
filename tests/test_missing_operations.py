"""What a library does not offer is refused with the condition that says so."""

import pytest
from support.errors import Containing, raises
from support.libraries import JNI_METHODS
from support.source import PLAN

pytestmark = pytest.mark.versions

READER_FUNCTIONS = ["create_reader", "prune_columns", "partitions", "close_reader", "read"]


def run_to_the_end(writer, checkpoint):
    query = writer.trigger(availableNow=True).start(checkpointLocation=str(checkpoint))
    try:
        query.awaitTermination(60)
    finally:
        query.stop()


def test_batch_scan(builder, interface, package):
    source = package(builder.build(interface, without=READER_FUNCTIONS).path)
    frame = source.load(capabilities=0)
    assert frame.columns == ["id"]
    with raises("DATA_SOURCE_BATCH_SCAN_NOT_SUPPORTED", description=source.name):
        frame.collect()


@pytest.mark.parametrize("interface", ["c"])
def test_capabilities_belong_to_the_source_and_not_the_library(source):
    with raises("DATA_SOURCE_BATCH_SCAN_NOT_SUPPORTED", description=source.name):
        source.load(capabilities=0).collect()
    assert source.journal.calls("create_reader") == []
    source.assert_works()


def test_micro_batch_scan(spark, source, tmp_path):
    stream = spark.readStream.format(source.name).load(**source.options())
    with raises("DATA_SOURCE_MICRO_BATCH_SCAN_NOT_SUPPORTED", description=source.name):
        run_to_the_end(stream.writeStream.format("noop"), tmp_path / "checkpoint")


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_batch_write(spark, source, mode):
    writer = spark.range(3).write.format(source.name).mode(mode)
    with raises("DATA_SOURCE_BATCH_WRITE_NOT_SUPPORTED", description=source.name):
        writer.save(**source.options())


def test_streaming_write(spark, source, tmp_path):
    stream = spark.readStream.format("rate-micro-batch").load(rowsPerBatch=1)
    writer = stream.selectExpr("value AS id").writeStream.format(source.name)
    with raises("DATA_SOURCE_STREAMING_WRITE_NOT_SUPPORTED", description=source.name):
        run_to_the_end(writer.options(**source.options()), tmp_path / "checkpoint")


def test_with_no_schema_function_the_user_must_give_the_schema(builder, interface, package):
    source = package(builder.build(interface, without=["schema"]).path)
    with raises("UNABLE_TO_INFER_SCHEMA", format=Containing(source.name)):
        source.load()
    assert source.load(schema="id long").collect() == [(1,), (2,), (3,)]


@pytest.mark.parametrize("function", ["partitions", "close_reader", "read"])
def test_a_reader_that_lacks_a_required_function_is_refused(builder, interface, package, function):
    source = package(builder.build(interface, without=[function]).path)
    with source.fails(PLAN, function if interface == "c" else JNI_METHODS[function]):
        source.load().collect()
    assert source.journal.opened()["reader"] == 0


def test_a_declared_capability_without_its_functions_is_refused(builder, package):
    source = package(builder.build("c", without=READER_FUNCTIONS).path)
    with source.fails(PLAN, "create_reader"):
        source.load().collect()


@pytest.mark.parametrize("function", ["create", "close"])
def test_a_library_that_cannot_create_or_close_a_source_is_not_called(
    builder, interface, package, function
):
    source = package(builder.build(interface, without=[function]).path)
    with pytest.raises(Exception, match=rf"^\[\w*NATIVE_DATA_SOURCE.*{function}"):
        source.load()
    assert source.journal.call_order() == []
