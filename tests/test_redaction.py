"""Secrets in options reach the library, and never a plan, a log or an error."""

import pytest
from support.errors import stack_trace
from support.source import only_c
from support.streams import Feed, run_to_the_end

pytestmark = pytest.mark.versions

HIDDEN = "*********(redacted)"
# By `spark.redaction.regex`, by `spark.sql.redaction.options.regex`, and as part of a URL.
SECRETS = ["hunter2-🦀", "db.example/sesame", "s3cr%40t"]
OPTIONS = {
    "myPassword": SECRETS[0],
    "url": SECRETS[1],
    "endpoint": f"postgres://ada:{SECRETS[2]}@db.example/people",
    "user": "lovelace",
    # What the library says when it fails or logs.
    "message": f"no login for lovelace: {', '.join(SECRETS)}",
}
REDACTED = f"no login for lovelace: {', '.join([HIDDEN] * len(SECRETS))}"


def assert_no_secret_in(text):
    assert [secret for secret in SECRETS if secret in text] == []


@pytest.fixture
def assert_redacted(log):
    """The work fails with the library's words, and no secret is in any cause or in the log."""

    def check(work, expected=REDACTED):
        with pytest.raises(Exception, match="NATIVE_DATA_SOURCE_ERROR") as raised:
            work()
        trace = stack_trace(raised.value)
        assert expected in trace
        assert_no_secret_in(f"{raised.value}{trace}{log()}")

    return check


def test_the_library_gets_the_secrets_and_no_plan_shows_them(spark, source, capsys, log):
    frame = source.load(use="all", **OPTIONS).filter("id > 1")
    assert frame.count() == 2
    for mode in ["extended", "formatted", "cost"]:
        frame.explain(mode=mode)
    plans = capsys.readouterr().out
    assert source.name in plans
    assert_no_secret_in(plans + log())
    assert {seen["mypassword"] for seen in source.journal.options()} == {SECRETS[0]}


def test_the_plans_and_progress_of_a_stream(source, sink, checkpoint, capsys, log):
    query = run_to_the_end(sink.sink_of(Feed(source, 1, **OPTIONS).load(), **OPTIONS), checkpoint)
    query.explain()
    shown = capsys.readouterr().out + query._jsq.lastProgress().json()
    assert source.name in shown
    assert_no_secret_in(shown + log())


@pytest.mark.parametrize("function", ["create", "schema", "partitions", "read", "get_next"])
def test_the_errors_of_a_read(source, assert_redacted, function):
    assert_redacted(lambda: source.load(fail=function, **OPTIONS).collect())


@pytest.mark.parametrize(
    "function", ["create_writer", "create_data_writer", "write", "commit,abort"]
)
def test_the_errors_of_a_write(spark, sink, assert_redacted, function):
    assert_redacted(lambda: sink.save(spark.range(1), fail=function, **OPTIONS))


def test_the_errors_of_a_stream(source, assert_redacted, checkpoint):
    stream = Feed(source, 1, fail="latest_offset", **OPTIONS).load()
    assert_redacted(lambda: run_to_the_end(stream.writeStream.format("noop"), checkpoint))


def test_the_errors_of_a_table(spark, source, create, assert_redacted):
    create(f"TABLE people USING {source.name}", source.options(fail="read", **OPTIONS))
    assert_redacted(spark.table("people").collect)


def test_the_sessions_own_pattern(source, set_conf, assert_redacted):
    set_conf("spark.sql.redaction.options.regex", "(?i)^pin$")
    frame = source.load(PIN=SECRETS[1], fail="read", message=f"wrong: {SECRETS[1]}")
    assert_redacted(frame.collect, f"wrong: {HIDDEN}")


@only_c
@pytest.mark.parametrize("function", ["create", "read"])
@pytest.mark.parametrize("thread", [{}, {"native_thread": True}], ids=["caller", "native thread"])
def test_log_lines(source, log, function, thread):
    source.load(log=function, **thread, **OPTIONS).collect()
    assert f"level 1: {REDACTED}" in log()
    assert_no_secret_in(log())
