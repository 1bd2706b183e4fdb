"""Offsets, checkpoints, triggers and read limits of a streaming read."""

import pytest
from support.journal import wait_for
from support.libraries import BATCH_READ, WRITE
from support.source import COMMIT_OFFSET, PLAN, READ, only_c, only_jni
from support.streams import Collector, Feed, run_to_the_end, running
from support.versions import since

pytestmark = pytest.mark.versions

MESSAGE = "broker 🦀 is down"


@pytest.fixture
def run(checkpoint):
    """Runs a stream to its end and gives the micro-batches of this run."""

    def collect(stream, **trigger):
        collector = Collector()
        run_to_the_end(collector.writer(stream), checkpoint, **trigger)
        return collector.batches

    return collect


@pytest.mark.parametrize("interval", ["0 seconds", "50 milliseconds"])
def test_a_running_query_follows_the_source_until_it_is_stopped(source, checkpoint, interval):
    feed, collector = Feed(source, 2), Collector()
    writer = collector.writer(feed.load()).trigger(processingTime=interval)
    with running(writer, checkpoint) as query:
        for count in [2, 5]:
            feed.grow_to(count)
            assert wait_for(lambda count=count: sum(map(len, collector.batches)) == count)
        query.processAllAvailable()
        assert source.journal.live() == {"stream_reader": 1}
    assert source.journal.live() == {}
    assert collector.batches == [[0, 1], [2, 3, 4]]
    assert source.journal.calls("stream_partitions") == [["0", "2"], ["2", "5"]]
    assert source.journal.calls("commit_offset")[0] == ["2"]
    once = ["create_stream_reader", "initial_offset"]
    assert source.journal.call_order(*once, "default_read_limit", "create_reader") == once
    assert source.journal.calls("stream_reader_schema") == [["id l?"]]


@pytest.mark.parametrize("trigger", ["availableNow", "once"])
def test_a_run_ends_with_what_the_source_had_when_first_asked(source, run, trigger):
    stream = Feed(source, 3, growth=1).load()
    assert run(stream, **{trigger: True}) == [[0, 1, 2]]
    assert source.journal.live() == {}


def test_a_restart_goes_on_from_the_checkpoint_with_the_librarys_own_offsets(source, run):
    # Neither compact nor ASCII, so that any rewriting shows.
    feed = Feed(source, 2, offset='{"z🦀" : #, "a": [ ]}')
    assert run(feed.load()) == [[0, 1]]
    feed.grow_to(3)
    assert run(feed.load()) == [[2]]
    assert run(feed.load()) == []
    offsets = [f'{{"z🦀" : {position}, "a": [ ]}}' for position in (2, 3)]
    assert source.journal.calls("stream_partitions")[-1] == offsets
    assert source.journal.calls("initial_offset") == [[]]
    assert source.journal.opened()["stream_reader"] == 3


def test_the_first_batch_is_replayed_from_the_saved_initial_offset(source, run, checkpoint):
    feed = Feed(source, 3)
    with pytest.raises(Exception, match=MESSAGE):
        run(feed.load(initial_offset="1", fail="read", message=MESSAGE))
    assert (checkpoint / "sources/0/_spark_initial_offset/0").read_text() == "v1\n1"
    feed.grow_to(4)
    assert [id for batch in run(feed.load(initial_offset="2")) for id in batch][:2] == [1, 2]
    assert source.journal.calls("initial_offset") == [[]]


@only_c
def test_the_checkpoint_location_is_qualified_and_not_escaped(source, tmp_path):
    checkpoint = tmp_path / "a b%20é"
    run_to_the_end(Feed(source, 1).load().writeStream.format("noop"), checkpoint)
    assert source.journal.calls("create_stream_reader") == [[f"file:{checkpoint}/sources/0"]]
    assert (checkpoint / "sources/0/_spark_initial_offset/0").is_file()


def test_the_scans_of_one_source_share_a_plan_and_get_no_pushdown(source, run):
    stream = Feed(source, 3, use="all", limit="apply").load()
    constant = stream.selectExpr("7L AS id")
    assert run(stream.filter("id > 1").union(constant)) == [[2, 7, 7, 7]]
    assert source.journal.calls("stream_partitions") == [["0", "3"]]
    assert source.journal.call_order("push_filters", "push_limit", "prune_columns") == []


def test_a_source_that_only_streams_needs_no_optional_function(builder, interface, package, run):
    optional = ["commit_offset", "default_read_limit"]
    source = package(builder.build(interface, without=[*BATCH_READ, *WRITE, *optional]).path)
    feed = Feed(source, 1)
    assert run(feed.load()) == [[0]]
    feed.grow_to(2)
    assert run(feed.load()) == [[1]]


@since(4, 0)
def test_a_table_can_be_streamed(spark, source, create, run):
    create(f"TABLE people USING {source.name}", source.options())
    assert run(spark.readStream.table("people")) == [[1, 2, 3]]


def test_a_stream_that_is_never_started_holds_nothing(source):
    Feed(source, 1).load().explain(extended=True)
    source.journal.assert_all_closed()
    assert source.journal.calls("create_stream_reader") == []


@pytest.fixture
def assert_refused(source, checkpoint):
    """The query fails, and has closed its reader by then."""

    def check(action, *texts, **options):
        with source.fails(action, *texts):
            run_to_the_end(Feed(source, 1, **options).load().writeStream.format("noop"), checkpoint)
        source.journal.assert_all_closed()

    return check


@pytest.mark.parametrize(
    ("function", "action"),
    [
        ("create_stream_reader", PLAN),
        ("initial_offset", PLAN),
        ("latest_offset", PLAN),
        ("stream_partitions", PLAN),
        ("get_next", READ),
    ],
)
def test_a_failure_ends_the_query(assert_refused, function, action):
    assert_refused(action, MESSAGE, fail=function, message=MESSAGE)


def test_a_failed_commit_of_an_offset_ends_the_query(source, checkpoint):
    stream = Feed(source, 1, growth=1, fail="commit_offset", message=MESSAGE).load()
    with (
        source.fails(COMMIT_OFFSET, MESSAGE),
        running(stream.writeStream.format("noop"), checkpoint) as query,
    ):
        query.awaitTermination(30)
    source.journal.assert_all_closed()


@pytest.mark.parametrize("function", ["create_stream_reader", "initial_offset", "latest_offset"])
def test_a_success_with_no_result_is_refused(assert_refused, function):
    assert_refused(PLAN, no_result=function)


@pytest.mark.parametrize("offset", ['{"at":\n#}', "#\r", "at #", "# #", '{"at":#', ""], ids=repr)
def test_an_offset_that_is_not_one_json_value_on_one_line_is_refused(
    assert_refused, checkpoint, offset
):
    assert_refused(PLAN, "offset", latest_offset=offset)
    assert list(checkpoint.glob("offsets/*")) == []


def test_a_bad_initial_offset_is_not_saved(assert_refused, checkpoint):
    assert_refused(PLAN, "offset", initial_offset="at #")
    assert list(checkpoint.glob("sources/0/*/0")) == []


@only_c
@pytest.mark.parametrize("function", ["initial_offset", "latest_offset", "set_state"])
def test_a_second_offset_or_state_is_refused(assert_refused, function):
    assert_refused(PLAN, misuse=function, sink="again")


@only_jni
def test_a_failure_to_serialize_the_reader_ends_the_query(assert_refused):
    assert_refused(PLAN, MESSAGE, fail="serialize_stream_reader", message=MESSAGE)


@only_jni
def test_a_failure_to_close_the_reader_is_only_logged(source, run, log):
    assert run(Feed(source, 1, fail="close_stream_reader", message=MESSAGE).load()) == [[0]]
    assert MESSAGE in log()


@only_c
def test_a_read_limit_under_available_now(source, run):
    assert run(Feed(source, 5, max_rows=2, growth=1).load()) == [[0, 1], [2, 3], [4]]
    first, *later = source.journal.calls("latest_offset")
    assert first == ["0", "0", None]
    assert later[:2] == [["0", "2", "5"], ["2", "2", "5"]]
    assert {run_end for _, max_rows, run_end in later if max_rows != "0"} == {"5"}
    assert source.journal.calls("default_read_limit") == [[]]


@only_c
def test_a_read_limit_is_passed_only_when_there_is_something_to_read(source, checkpoint):
    collector = Collector()
    with running(collector.writer(Feed(source, 3, max_rows=2).load()), checkpoint) as query:
        query.processAllAvailable()
    assert collector.batches == [[0, 1], [2]]
    calls = source.journal.calls("latest_offset")
    assert calls[:4] == [[start, max_rows, None] for start in "02" for max_rows in "02"]
    assert {*map(tuple, calls[4:])} == {("3", "0", None)}


@only_c
@pytest.mark.parametrize(("max_rows", "trigger"), [(2, "once"), ("unlimited", "availableNow")])
def test_no_read_limit(source, run, max_rows, trigger):
    assert run(Feed(source, 3, max_rows=max_rows).load(), **{trigger: True}) == [[0, 1, 2]]
    assert {max_rows for _, max_rows, _ in source.journal.calls("latest_offset")} == {"0"}


@only_c
@pytest.mark.parametrize(
    "fault", [{"max_rows": 0}, {"limit_kind": 2}, {"fail": "default_read_limit"}], ids=str
)
def test_a_bad_read_limit_is_refused(assert_refused, fault):
    assert_refused(PLAN, "default_read_limit", **{"max_rows": 2} | fault)
