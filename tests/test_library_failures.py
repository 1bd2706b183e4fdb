"""A library that fails or misbehaves fails that query, and nothing else."""

import pyarrow as pa
import pytest
from support.errors import Containing, raises
from support.script import Script
from support.source import INFER, NUMBERS, PLAN, READ, only_c, only_jni

pytestmark = pytest.mark.versions

MESSAGE = "disk 🦀 on fire: <name> ${x} 100%s\nsecond line"
TWO_COLUMNS = pa.record_batch({"id": [1], "other": [2]})


@pytest.mark.parametrize(
    ("function", "action"),
    [
        ("create", "create"),
        ("schema", INFER),
        ("create_reader", PLAN),
        ("prune_columns", PLAN),
        ("partitions", PLAN),
        ("read", READ),
        ("get_schema", READ),
        ("get_next", READ),
    ],
)
def test_a_failure_gives_the_librarys_own_text(source, function, action):
    with raises("NATIVE_DATA_SOURCE_ERROR", name=source.name, action=action, msg=MESSAGE):
        source.load(TWO_COLUMNS, fail=function, message=MESSAGE).select("id").collect()
    source.journal.assert_all_closed()
    source.assert_works()


def test_a_failure_in_mid_stream_is_not_the_end(source):
    frame = source.load([NUMBERS] * 5, fail_after_batches=2, message=MESSAGE)
    with source.fails(READ, MESSAGE):
        frame.count()
    source.journal.assert_all_closed()
    assert source.journal.opened()["batch"] == 2
    source.assert_works()


def test_a_failed_partition_among_many_leaves_nothing_open(source):
    script = Script.of(*[[NUMBERS]] * 3, [NUMBERS] * 3, *[[NUMBERS]] * 4)
    source.assert_refused(script, READ, MESSAGE, fail_after_batches=2, message=MESSAGE)


def test_a_failed_plan_is_not_tried_again(source):
    frame = source.load(fail="partitions", message=MESSAGE)
    for _ in range(2):
        with source.fails(PLAN, MESSAGE):
            frame.collect()
    assert source.journal.calls("partitions") == [[]]


def test_an_error_names_a_source_with_emoji(package, standard_libraries, interface):
    source = package(standard_libraries[interface].path, "crab🦀")
    source.assert_refused(NUMBERS, READ, MESSAGE, fail="read", message=MESSAGE)


@pytest.mark.parametrize(
    ("function", "action"), [("create", "create"), ("schema", INFER), ("create_reader", PLAN)]
)
def test_a_success_with_no_result_is_refused(source, function, action):
    source.assert_refused(NUMBERS, action, function.split("_")[0], no_result=function)


@pytest.mark.parametrize("callback", ["get_schema", "get_next", "get_last_error", "release"])
def test_a_stream_with_a_null_callback_is_refused(source, callback):
    source.assert_refused(NUMBERS, READ, callback, null_callback=callback)


def test_a_stream_that_fails_with_no_text_is_named_by_its_function(source):
    source.assert_refused(NUMBERS, READ, "get_next", fail="get_next")


@only_c
@pytest.mark.parametrize("message", [{}, {"message": ""}], ids=["NULL", "empty"])
def test_a_c_failure_with_no_text_gives_the_function_and_code(source, message):
    source.assert_refused(NUMBERS, PLAN, "partitions", "7341", fail="partitions", **message)


def test_a_c_library_needs_no_last_error_function(builder, package):
    source = package(builder.build("c", without=["last_error"]).path)
    source.assert_refused(NUMBERS, INFER, "schema", "7341", fail="schema", message=MESSAGE)


@only_c
@pytest.mark.parametrize("call", ["null_data", "negative_length", "huge_length"])
def test_a_misused_sink_is_refused(source, call):
    source.assert_refused(NUMBERS, PLAN, misuse="add_partition", sink=call)


@only_c
def test_a_second_state_is_refused(source):
    source.assert_refused(NUMBERS, PLAN, misuse="set_state", sink="again")


@only_c
def test_a_null_partition_of_no_length_is_empty(source):
    assert source.load(misuse="add_partition", sink="empty").count() == 6
    assert sorted(source.journal.calls("read")) == [[""], ["0"]]


@only_c
def test_an_option_with_a_nul_is_refused(source):
    with raises("NATIVE_DATA_SOURCE_ERROR", name=source.name, msg=Containing("colour")):
        source.load(colour="before\0after")
    assert source.journal.calls("create") == []


@only_jni
def test_a_null_partition_list_is_no_partitions(source):
    assert source.load(no_result="partitions").collect() == []


@only_jni
def test_a_null_partition_is_empty(source):
    assert source.load(no_result="partition").count() == 3
    assert source.journal.calls("read") == [[""]]


@only_jni
def test_a_null_state_is_empty(source):
    # The library finds its script through its state.
    source.assert_refused(NUMBERS, READ, "`script` names no file", no_result="state")


@only_jni
def test_a_failure_to_serialize_the_reader_closes_it(source):
    source.assert_refused(NUMBERS, PLAN, MESSAGE, fail="serialize_reader", message=MESSAGE)


@only_jni
def test_a_failure_to_close_the_reader_is_only_logged(source):
    assert source.load(fail="close_reader", message=MESSAGE).count() == 3


@only_jni
def test_an_exception_with_no_message_is_named_by_its_class(source):
    source.assert_refused(NUMBERS, READ, "IllegalStateException", fail="read")


@only_jni
def test_a_link_error_that_a_library_throws_is_no_missing_function(source):
    exception = "java/lang/UnsatisfiedLinkError"
    options = {"fail": "create_reader", "message": MESSAGE, "exception": exception}
    source.assert_refused(NUMBERS, PLAN, MESSAGE, **options)


@only_jni
def test_the_librarys_exception_is_the_cause(source):
    with pytest.raises(Exception, match="NATIVE_DATA_SOURCE_ERROR") as raised:
        source.load(fail="schema", message=MESSAGE, exception="java/io/IOException")
    assert str(raised.value._origin.getCause()) == f"java.io.IOException: {MESSAGE}"
