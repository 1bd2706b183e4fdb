"""`ferrule read` prints what a source of the C interface returns."""

import datetime as dt
import json
import os
import signal
import subprocess
from decimal import Decimal
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.command import COULD_NOT_WORK, FINDING, WRONG_USAGE
from support.journal import wait_for
from support.jvm import DIST
from support.libraries import BATCH_READ
from support.packages import write_package
from support.random_data import random_batch
from support.script import Script, bitmap, int32s
from support.source import CAN_WRITE, NUMBERS

RANGE = DIST / "native_range.sparkpkg"


@pytest.fixture
def read(hosted):
    def run(data=NUMBERS, *more, code=0, **options):
        return hosted.command.json("read", *hosted.arguments(data, **options), *more, code=code)

    return run


def ids(document):
    return [row["id"] for row in document["rows"]]


def test_a_table_has_the_schema_and_the_rows(hosted):
    schema = pa.schema([pa.field("id", pa.int32(), False), ("名前", pa.string())])
    batch = pa.record_batch([[1, 20, 3], ["日本語です", None, "a\nb\x1b[0m" + "c" * 99]], schema)
    lines = hosted.command.run("read", *hosted.arguments(batch)).stdout.splitlines()
    assert lines == [
        "id            名前",
        "int not null  string",
        "------------  " + "-" * 87,
        "1             日本語です",
        "20            NULL",
        r"3             a\nb\u{1b}[0m" + "c" * 73 + "…",
        "",
        "3 rows",
        "Long values end in …; --json has them whole",
    ]
    hosted.journal.assert_all_closed()


def test_json_has_each_type_exactly(read):
    moment = dt.datetime(2024, 2, 29, 1, 2, 3, 4)
    columns = {
        "bigint": (2**63 - 1, pa.int64(), 2**63 - 1),
        "float": (0.1, pa.float32(), 0.1),
        "double": (float("-inf"), pa.float64(), "-Infinity"),
        "decimal(38,3)": (Decimal("-0.050"), pa.decimal128(38, 3), "-0.050"),
        "string": ('"🦀' * 50, pa.string_view(), '"🦀' * 50),
        "binary": (b"\0\xff", pa.large_binary(), "0x00ff"),
        "date": (moment.date(), pa.date32(), "2024-02-29"),
        "timestamp": (moment, pa.timestamp("us", "Asia/Tokyo"), "2024-02-29T01:02:03.000004Z"),
        "timestamp_ntz": (moment, pa.timestamp("us"), "2024-02-29T01:02:03.000004"),
        "time(6)": (moment.time(), pa.time64("ns"), "01:02:03.000004"),
        "interval": ((1, 2, 3000), pa.month_day_nano_interval(), "P1M2DT0.000003S"),
        "void": (None, pa.null(), None),
        "array<double>": ([float("nan"), None], pa.list_(pa.float64()), ["NaN", None]),
        "map<int,boolean>": ({1: True}, pa.map_(pa.int32(), pa.bool_()), [[1, True]]),
        "struct<a:tinyint>": ({"a": 1}, pa.struct([("a", pa.int8())]), {"a": 1}),
    }
    arrays = {name: pa.array([value, None], kind) for name, (value, kind, _) in columns.items()}
    assert read(pa.record_batch(arrays)) == {
        "source": "test",
        "schema": [{"name": name, "type": name, "nullable": True} for name in columns],
        "rows": [{name: it for name, (*_, it) in columns.items()}, dict.fromkeys(columns)],
        "truncated": False,
    }


@pytest.mark.parametrize("seed", range(5))
def test_random_nested_rows_come_out_as_pyarrow_has_them(read, seed):
    inner = pa.struct([("b", pa.bool_()), ("s", pa.string_view()), ("l", pa.list_(pa.int16()))])
    schema = pa.schema([("m", pa.map_(pa.int64(), pa.list_(inner))), ("t", pa.large_string())])
    batch = random_batch(Random(seed), schema, 70)
    document = read([batch, batch], "--all", misalign=seed)
    assert document["rows"] == json.loads(json.dumps(batch.to_pylist())) * 2


def test_what_lies_under_a_null_is_not_read(read):
    script = Script.of(pa.record_batch({"s": pa.array(["a" * 20, "b"], pa.string_view())}))
    views = script.batch.at(0)
    views.buffers[:2] = bitmap(0, 1), int32s(2**30, 0, 9, 2**30) + views.buffers[1][16:]
    assert read(script)["rows"] == [{"s": None}, {"s": "b"}]


def test_the_limit_says_when_it_has_cut(command):
    def read_range(end, *more):
        document = command.json("read", RANGE, "-o", f"end={end}", "-o", "partitions=3", *more)
        return ids(document), document["truncated"]

    assert read_range(20) == (list(range(20)), False)
    assert read_range(10**18) == (list(range(20)), True)
    assert read_range(5, "--limit", 0) == ([], True)
    assert read_range(0) == ([], False)
    assert read_range(70_000, "--all") == (list(range(70_000)), False)
    assert "20 rows, and there are more" in command.run("read", RANGE, "-o", "end=21").stdout


def test_columns_are_pruned_and_shown_as_asked(command, tmp_path):
    pq.write_table(pa.table({"a": [1], "b": [2], "c": [3]}), tmp_path / "t.parquet")
    arguments = ["read", DIST / "native_parquet.sparkpkg", "-o", f"path={tmp_path}", "--columns"]
    assert [[*row.items()] for row in command.json(*arguments, "c,a")["rows"]] == [
        [("c", 3), ("a", 1)]
    ]
    assert "no column `d`, only a, b, c" in command.error(FINDING, *arguments, "d")


def test_an_endless_source_streams_until_its_reader_leaves(command, tmp_path):
    arguments = [command.path, "read", RANGE, "-o", f"end={10**18}", "--all"]
    (temporary := tmp_path / "temporary").mkdir()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, env=os.environ | {"TMPDIR": temporary}, **pipes) as process:
        assert [process.stdout.readline() for _ in range(5000)][-1] == b"4996\n"
        process.stdout.close()
        assert (process.wait(20), process.stderr.read()) == (0, b"")
    assert list(temporary.iterdir()) == []


def test_the_child_hides_the_options_and_ends_with_its_parent(hosted, tmp_path):
    arguments = hosted.arguments(hang="get_next", password="hunter2")
    environment = os.environ | {"TMPDIR": tmp_path}
    with subprocess.Popen([hosted.command.path, "read", *arguments], env=environment) as process:
        [[child]] = hosted.journal.await_calls("hanging")
        visible = [Path("/proc", child, name).read_bytes() for name in ("cmdline", "environ")]
        process.kill()
    assert b"hunter2" not in b"".join(visible)

    def has_ended():
        try:
            return not Path("/proc", child, "cmdline").read_bytes()
        except OSError:
            return True

    assert wait_for(has_ended)


@pytest.mark.parametrize("verb", ["read", "check"])
@pytest.mark.parametrize(("send", "number"), [(os.killpg, "SIGINT"), (os.kill, "SIGTERM")])
def test_an_interrupt_leaves_no_folder(hosted, tmp_path, verb, send, number):
    package = write_package(tmp_path / "test.sparkpkg", hosted.library, "test")
    _, *options = hosted.arguments(hang="get_next")
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    with subprocess.Popen(
        # The test itself may run with signals ignored.
        ["env", "--default-signal", hosted.command.path, verb, package, *options],
        env=os.environ | {"TMPDIR": temporary},
        start_new_session=True,
    ) as process:
        hosted.journal.await_calls("hanging")
        assert list(temporary.iterdir())
        send(process.pid, signal.Signals[number])
        assert process.wait(20) == 130
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("slip", ["password=hunter2", "-o a=1 key=hunter2", "-o password hunter2"])
def test_a_misplaced_option_is_not_shown(command, slip):
    message = command.error(WRONG_USAGE, "read", RANGE, *slip.split())
    assert "KEY=VALUE" in message
    assert "hunter2" not in message


def test_a_bundled_connector_goes_by_its_name_unless_a_file_has_it(command, tmp_path):
    here = command.at(tmp_path)
    assert ids(here.json("read", "native_range", "-o", "end=2")) == [0, 1]
    (tmp_path / "native_range").write_text("mine")
    assert f"{tmp_path}/native_range" in here.error(FINDING, "read", "native_range")


def test_a_path_that_is_nearly_right_gets_a_hint(command, tmp_path):
    package = tmp_path / "mine" / "mine.sparkpkg"
    package.parent.mkdir()
    package.write_bytes(RANGE.read_bytes()[:1000])
    inside, hint = command.at(package.parent), f"Did you mean {package}?"
    assert hint in inside.error(FINDING, "read", ".")
    assert hint in inside.error(COULD_NOT_WORK, "read", "mine")
    assert inside.error(COULD_NOT_WORK, "read", "other").endswith("/other does not exist")
    assert "cut short" in inside.error(FINDING, "read", package)


def test_one_of_several_names_is_chosen(command, hosted, tmp_path):
    package = write_package(tmp_path / "two.jar", hosted.library, "first", "Second")
    _, _, *options = hosted.arguments()
    assert "first, Second" in command.error(WRONG_USAGE, "read", package, *options)
    assert ids(command.json("read", package, "--source", "second", *options)) == [1, 2, 3]
    assert hosted.journal.names() == {"Second"}
    assert "--source" in command.error(WRONG_USAGE, "read", hosted.library, *options)


def test_a_source_that_infers_no_schema_needs_one(builder, hosted, read):
    hosted.library = builder.build("c", without=["schema"]).path
    assert "--schema" in read(code=WRONG_USAGE)["error"]["message"]
    document = read(NUMBERS, "--schema", "id BIGINT NOT NULL")
    assert document["schema"] == [{"name": "id", "type": "bigint", "nullable": False}]
    assert ids(document) == [1, 2, 3]
    assert "`id`" in read(NUMBERS, "--schema", "id huge", code=WRONG_USAGE)["error"]["message"]


def test_a_source_that_only_streams_is_read_and_not_consumed(builder, hosted, read):
    hosted.library = builder.build("c", without=BATCH_READ).path
    assert ids(read(partitions=3, max_rows=2, growth=1)) == [1, 2, 3] * 3
    assert hosted.journal.calls("commit_offset") == []
    hosted.journal.assert_all_closed()


def test_a_source_that_only_writes(read):
    assert "only written" in read(capabilities=CAN_WRITE, code=FINDING)["error"]["message"]


@pytest.mark.parametrize("verb", ["read", "check"])
def test_a_jni_library_needs_spark(builds, command, verb):
    assert "needs a JVM" in command.error(COULD_NOT_WORK, verb, builds[1].path)


def test_a_library_that_does_not_load_has_sparks_error(builder, hosted, read, tmp_path):
    hosted.library = builder.build("c", ABI_VERSION=2).path
    assert "UNSUPPORTED" in json.dumps(read(code=FINDING)["error"]["condition"])
    (text := tmp_path / "text.so").write_text("no library")
    assert "not a shared library" in hosted.command.error(FINDING, "read", text)


def test_a_failure_in_mid_stream_keeps_the_rows_and_is_no_end(hosted, read):
    options = {"fail_after_batches": 1, "message": "disk on fire"}
    document = read(code=FINDING, **options)
    assert (ids(document), document["truncated"]) == ([1, 2, 3], True)
    assert "disk on fire" in document["error"]["message"]
    done = hosted.command.run("read", *hosted.arguments(**options), code=FINDING)
    assert "3 rows, and then the read failed" in done.stdout
    assert "disk on fire" in done.stderr


@pytest.mark.parametrize(("how", "sign"), [("crash", "SIGSEGV"), ("exit", "status: 0")])
@pytest.mark.parametrize("function", ["create", "get_next"])
def test_a_crash_is_reported(read, how, sign, function):
    assert sign in read(code=FINDING, **{how: function})["error"]["message"]


def test_what_the_library_logs_or_prints_goes_to_stderr_without_secrets(hosted):
    secrets = {"apiToken": "hunter2", "server": "pg://ada:s3cr3t@db", "message": "hunter2 s3cr3t"}
    arguments = hosted.arguments(
        log="read", print="create,get_next", fail_after_batches=1, **secrets
    )
    done = hosted.command.run("read", "--json", *arguments, code=FINDING)
    assert ids(json.loads(done.stdout)) == [1, 2, 3]
    assert "WARN: level 2: ****" in done.stderr
    assert "no line end" in done.stderr
    assert "DEBUG" not in done.stderr
    assert not any(secret in done.stdout + done.stderr for secret in ("hunter2", "s3cr3t"))


def test_a_malformed_option_is_not_shown(command):
    message = command.error(WRONG_USAGE, "read", RANGE, "-o", "end=1", "-o", "password:hunter2")
    assert message == "--option number 2 is not of the form KEY=VALUE"
