"""`ferrule check` passes correct sources, and finds each fault that the C test library can show."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.command import FINDING, FINE, WRONG_USAGE
from support.hosted import Hosted, flags
from support.jvm import DIST
from support.libraries import BATCH_READ, STREAM_READ, WRITE
from support.random_data import random_batch
from support.script import Field, Script
from support.source import CAN_READ, CAN_WRITE, CAN_WRITE_STREAM, NUMBERS
from test_array_checks import BATCH, FAULTS, PATHS
from test_layouts import SCHEMA as ALL_TYPES
from test_schema_checks import PLANNED, STREAM_SCHEMAS, empty_script

READS = ["read", "partitions", "pruning", "limit", "pushdown", "cancellation"]
WRITES = ["write", "abort", "overwrite", "epochs"]
CHECKS = ["load", "lifecycle", "schema", *READS, "offsets", *WRITES]


def part(first):
    ids = [first, first + 1]
    return pa.record_batch({"a": ids, "b": [None, first * 10], "c": [-first, 0]})


PARTS = Script.of(*([part(at), part(at + 2)] for at in (10, 20, 30)))
FLOATS = pa.record_batch({"x": [1.0, float("nan")]})


def only(*checks):
    return "--skip=" + ",".join(check for check in CHECKS if check not in checks)


def verdicts(command, *arguments, code=FINE):
    report = command.json("check", *arguments, code=code)
    assert report["passed"] == (code == FINE)
    assert [verdict["check"] for verdict in report["checks"]] == CHECKS
    return {verdict["check"]: verdict for verdict in report["checks"]}


def having(status, report):
    return [check for check, verdict in report.items() if verdict["status"] == status]


def assert_found(hosted, check, text, *arguments):
    """The finding is that of this check, and its step or message has the text."""
    report = verdicts(hosted.command, *arguments, only(check), code=FINDING)
    assert text in report[check]["step"] + ": " + report[check]["message"]


def test_a_correct_library_passes_all_and_is_called_by_the_rules(hosted):
    arguments = hosted.arguments(PARTS, max_rows=1, limit="apply", use="all", move_inputs=1)
    report = verdicts(hosted.command, *arguments, *hosted.scratch(), "--commit-offsets")
    assert having("passed", report) == CHECKS
    assert report["read"]["notes"] == ["12 rows in 3 partitions"]
    assert report["offsets"]["notes"] == ["12 rows in 3 micro-batches"]
    assert [report[check]["notes"] for check in WRITES] == [[]] * 4
    assert hosted.journal.calls("commit_offset") == [["1"]]
    hosted.journal.assert_all_closed()


def test_nothing_is_written_or_consumed_unless_it_is_allowed(hosted):
    report = verdicts(hosted.command, *hosted.arguments(PARTS))
    assert having("skipped", report) == WRITES
    assert hosted.journal.call_order("create_writer", "commit_offset") == []


def test_writes_get_none_of_the_options_for_reading(hosted, command, library, tmp_path):
    sink = Hosted(command, library, tmp_path)
    verdicts(command, *hosted.arguments(table="precious"), *sink.scratch(), only(*WRITES))
    assert hosted.journal.call_order("create_writer") == []
    assert sink.journal.calls("commit")
    assert not any("table" in options for options in sink.journal.options())


@pytest.mark.parametrize(
    ("read", "scratch"),
    [
        ({"uri": "u", "table": "t"}, {"uri": "u", "TABLE": "t"}),
        ({"uri": "u", "table": "t"}, {"uri": "u"}),
        ({"table": "t"}, {"table": "t", "size": 1}),
        ({"path": "data", "a": 1}, {"path": "file:data/", "a": 2}),
        ({"path": "data/new/part"}, {"path": "link"}),
        ({"path": "data"}, {"path": "link/new"}),
        ({"path": "data"}, {"path": "missing/../link/new"}),
        ({"path": "file:d%61ta"}, {"path": "data/new"}),
    ],
)
def test_a_scratch_destination_that_may_be_the_data_is_refused(hosted, tmp_path, read, scratch):
    (tmp_path / "data").mkdir()
    (tmp_path / "link").symlink_to("data")
    arguments = [*flags("--option", read), *flags("--scratch", scratch)]
    command = hosted.command.at(tmp_path)
    message = command.error(WRONG_USAGE, "check", hosted.library, "--source=test", *arguments)
    assert "may hold the data that is read" in message


HARMLESS = [
    {"shuffle": 1},
    {"limit": "claim", "misalign": 1},
    {"block": "release", "native_thread": 1, "log": "create,read"},
    {"growth": 2, "offset": '{"at": #}'},
    {"max_rows": "unlimited"},
    {"partitions": 0},
    {"capabilities": CAN_READ},
]


@pytest.mark.parametrize("options", HARMLESS, ids=lambda options: ",".join(options))
def test_what_a_source_may_do_is_no_finding(hosted, options):
    numbers = Script.of(NUMBERS, pa.record_batch({"id": [4, 5]}))
    verdicts(hosted.command, *hosted.arguments(numbers, **options))
    hosted.journal.assert_all_closed()


def test_all_types_are_read_filtered_and_written(hosted):
    batch = random_batch(Random(1), ALL_TYPES, 30)
    sink = hosted.options(batch, capabilities=CAN_WRITE | CAN_WRITE_STREAM, keep_batches=1)
    report = verdicts(hosted.command, *hosted.arguments(batch), *flags("--scratch", sink))
    assert having("skipped", report) == ["overwrite"]
    assert len(hosted.journal.calls("writer_schema")[0]) == len(ALL_TYPES)
    hosted.journal.assert_all_closed()


def test_reads_that_have_nothing_to_do_with_writes_are_no_finding(hosted):
    sink = flags("--scratch", hosted.options(no_result="commit_data_writer"))
    report = verdicts(hosted.command, *hosted.arguments(), *sink, only(*WRITES))
    assert all("no rows were read back" in report[check]["notes"][0] for check in WRITES)


@pytest.mark.parametrize(
    "build",
    [
        {"TABLE_SIZE": 152},
        {"TABLE_SIZE": 256},
        {"without": ["push_domains", "push_limit", "commit_offset", "last_error"]},
        {"without": BATCH_READ},
    ],
    ids=["short table", "long table", "nothing optional", "only streams"],
)
def test_a_library_may_leave_out_what_is_optional(builder, hosted, build):
    hosted.library = builder.build("c", **build).path
    assert "offsets" in having("passed", verdicts(hosted.command, *hosted.arguments(PARTS)))


def test_without_a_schema_the_reads_are_skipped_until_one_is_given(builder, hosted):
    hosted.library = builder.build("c", without=["schema"]).path
    assert "none was given" in verdicts(hosted.command, *hosted.arguments())["read"]["reason"]
    report = verdicts(hosted.command, *hosted.arguments(), "--schema", "id bigint")
    assert having("skipped", report) == ["schema", *WRITES]


def test_native_range(command):
    options = flags("--option", {"end": -500, "step": -7, "partitions": 3, "rowsPerBatch": 30})
    report = verdicts(command, DIST / "native_range.sparkpkg", *options, "--commit-offsets")
    assert having("skipped", report) == WRITES
    assert "for 0 of" not in report["pushdown"]["notes"][1]


def test_native_parquet(command, tmp_path):
    numbers = [4.0, float("nan"), None, None, -0.0, -0.0, 7.5, float("inf")]
    nested = [None if at % 3 == 0 else {"n": at} for at in range(8)]
    table = pa.table({"x": numbers, "s": [*"abc", "", "é", None, "🦀", "z" * 99], "in": nested})
    for name in "ab":
        pq.write_table(table, tmp_path / f"{name}.parquet", row_group_size=2)
    report = verdicts(command, DIST / "native_parquet.sparkpkg", "-o", f"path={tmp_path}")
    assert having("skipped", report) == ["offsets", *WRITES]


def test_native_jsonl(command, tmp_path):
    report = verdicts(command, DIST / "native_jsonl.sparkpkg", f"--scratch=path={tmp_path}/out")
    assert having("passed", report) == ["load", "lifecycle", *WRITES]


@pytest.mark.parametrize("options", [{"end": 10**18}, {"end": 10**6, "partitions": 10**4}], ids=str)
def test_a_huge_source_is_sampled(command, options):
    arguments = [DIST / "native_range.sparkpkg", *flags("--option", options), "--max-rows=1000"]
    report = verdicts(command, *arguments, only("read", "limit", "offsets"))
    assert "cut short" in report["read"]["notes"][1]
    assert "the full scan was cut short at 1000 rows" in report["limit"]["notes"]


def test_an_endless_source_is_sampled(hosted):
    report = verdicts(hosted.command, *hosted.arguments(PARTS, endless=1), "--effort=0")
    assert "cut short: 0 of 3 partitions" in report["read"]["notes"][1]
    assert "too long" in report["partitions"]["reason"]
    assert "there was time for 1 of" in report["pushdown"]["notes"][0]


def test_scans_that_are_too_long_to_compare_are_counted(hosted):
    arguments = hosted.arguments(pa.record_batch({"id": range(9)}), shuffle=1)
    report = verdicts(hosted.command, *arguments, "--max-rows=3", only("pushdown"))
    assert "had too many rows to show" in report["pushdown"]["notes"][-1]


def test_a_fault_past_the_sample_may_still_be_found(hosted):
    arguments = hosted.arguments(partitions=1000, fail="read", only_partition=999)
    assert_found(hosted, "read", "partition 999", *arguments, "--max-rows=5")


def test_a_crash_names_its_step_and_the_other_checks_still_run(hosted):
    arguments = [*hosted.arguments(PARTS, crash="push_limit"), *hosted.scratch()]
    report = verdicts(hosted.command, *arguments, code=FINDING)
    assert having("passed", report) == [check for check in CHECKS if check != "limit"]
    text = hosted.command.run("check", *arguments, code=FINDING).stdout
    assert "FAILED  limit         while planning a scan with the limit 1:\n" in text
    assert "SIGSEGV" in text
    assert text.endswith("13 passed, 1 failed, 0 skipped\n")


@pytest.mark.parametrize("how", ["hang", "block"])
def test_a_hang_is_a_finding_and_is_not_waited_for_again(hosted, how):
    arguments = hosted.arguments(capabilities=CAN_READ, **{how: "get_next"})
    report = verdicts(hosted.command, *arguments, "--timeout=2", code=FINDING)
    assert having("failed", report) == ["read"]
    assert report["read"]["step"] == "reading partition 0 of a full scan"
    assert "hung" in report["read"]["message"]
    assert report["limit"]["reason"] == "`read` must pass first"


def test_what_the_library_prints_spoils_nothing_and_shows_no_secret(hosted):
    noise = {"print": "create,get_next,write", "log": "create", "message": "hunter2"}
    arguments = [
        *hosted.arguments(**noise),
        *hosted.scratch(password="hunter2", fail="abort", **noise),
    ]
    done = hosted.command.run("check", "--json", *arguments, code=FINDING)
    failed = [it["check"] for it in json.loads(done.stdout)["checks"] if it["status"] == "failed"]
    assert failed == ["abort", "overwrite", "epochs"]
    assert "no line end" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


# The check that calls each function first.
CALLERS = {
    "lifecycle": ["create"],
    "schema": ["schema"],
    "read": ["create_reader", "prune_columns", "partitions", "read", "get_schema", "get_next"],
    "limit": ["push_limit"],
    "pushdown": ["push_filters"],
    "offsets": [function for function in STREAM_READ if "close" not in function],
    "write": [function for function in WRITE if "close" not in function and function != "abort"],
    "abort": ["abort"],
}
CLOSERS = {
    "lifecycle": ["close"],
    "read": ["close_reader", "release"],
    "offsets": ["close_stream_reader"],
    "write": ["close_writer", "close_data_writer"],
}
SINKS = {
    "read": ["add_partition", "set_state"],
    "offsets": ["add_partition", "set_state", "initial_offset", "latest_offset"],
    "write": ["set_state", "commit_data_writer"],
}
EMPTY_RESULTS = {
    "lifecycle": ["create"],
    "schema": ["schema"],
    "read": ["create_reader"],
    "offsets": ["create_stream_reader", "initial_offset", "latest_offset"],
    "write": ["create_writer", "create_data_writer"],
}


def each(table):
    return [(check, function) for check, functions in table.items() for function in functions]


# The check that finds it, a part of its step or message, and the options.
OPTION_FAULTS = [
    *((check, "on fire", {"fail": it, "message": "on fire"}) for check, it in each(CALLERS)),
    *((check, "SIGSEGV", {"crash": it}) for check, it in each(CALLERS) + each(CLOSERS)),
    *((check, "", {"no_result": it}) for check, it in each(EMPTY_RESULTS)),
    *(
        (check, "was given" if "_" in call else "2 times", {"misuse": it, "sink": call})
        for check, it in each(SINKS)
        for call in ("again", "empty", "null_data", "negative_length", "huge_length")
        # One more partition is no fault.
        if "_" in call or it != "add_partition"
    ),
    *(
        ("read", f"`{it}` is NULL", {"null_callback": it})
        for it in ("get_schema", "get_next", "get_last_error", "release")
    ),
    ("lifecycle", "neither", {"capabilities": 0}),
    ("lifecycle", "other capabilities", {"flaw": "changing_capabilities"}),
    ("lifecycle", "exited: the library crashed", {"crash_at_exit": "create"}),
    ("read", "hung", {"block": "read"}),
    ("write", "hung", {"block": "write", "ignore_interrupt": 1}),
    ("read", "exit status: 0", {"exit": "get_next"}),
    ("read", "gave no message", {"fail_after_batches": 1}),
    ("read", "partition 2", {"fail": "get_next", "only_partition": 2, "only_once": 1}),
    ("partitions", "the same rows", {"flaw": "unrepeatable"}),
    ("partitions", "in two tasks at once", {"flaw": "one_stream_at_a_time"}),
    ("pruning", "not as planned", {"prune": "no"}),
    ("pruning", "only `b`, `c`", {"flaw": "swaps_pruned"}),
    ("pruning", "lacks 12 rows", {"flaw": "no_columns_no_rows"}),
    ("limit", "0 rows of the 1 due", {"flaw": "short_limit", "limit": "apply"}),
    ("pushdown", "b IS NULL", {"flaw": "forgets_null"}),
    ("pushdown", "lacks 1 row, such as {a: 10, b: NULL, c: -10}", {"flaw": "open_bounds"}),
    ("cancellation", "as if it were complete", {"ignore_interrupt": 1}),
    ("cancellation", "until its own release", {"flaw": "short_lived_batch"}),
    ("offsets", "as if it were complete", {"ignore_interrupt": 1}),
    ("offsets", "the replay lacks 4 rows", {"flaw": "shifting_offsets"}),
    ("offsets", "compared with its parts", {"flaw": "inclusive_start"}),
    ("offsets", "up to its offset", {"flaw": "commit_drops_all"}),
    ("offsets", "JSON", {"offset": "at #"}),
    ("offsets", "line break", {"latest_offset": "[#,\n0]"}),
    ("offsets", "JSON", {"initial_offset": "0 0"}),
    ("offsets", "at least 1", {"max_rows": 0}),
    ("offsets", "limit kind 7", {"limit_kind": 7}),
    ("write", "before the commit", {"flaw": "no_staging"}),
    ("write", "lacks 5 rows", {"flaw": "loses_task"}),
    ("write", "surplus of 5 rows", {"flaw": "all_attempts"}),
    ("abort", "surplus of 5 rows", {"flaw": "abort_publishes"}),
    ("abort", "lacks 10 rows", {"flaw": "abort_deletes"}),
    ("overwrite", "overwrite was aborted", {"flaw": "early_truncate"}),
    ("overwrite", "only its own rows", {"flaw": "no_truncate"}),
    ("epochs", "committed again", {"flaw": "repeats_epochs"}),
    ("epochs", "another query", {"flaw": "ignores_query"}),
    ("epochs", "only its own rows", {"flaw": "no_truncate"}),
    ("epochs", "replay of the committed epoch", {"flaw": "abort_deletes"}),
]


def assert_all_found(hosted, subtests, cases):
    """Runs them side by side, since each mostly waits for its processes."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = {name: pool.submit(assert_found, hosted, *case) for name, case in cases.items()}
    for name, result in results.items():
        with subtests.test(name):
            result.result()


def test_each_faulty_option_is_found(hosted, subtests):
    cases = {}
    for check, text, options in OPTION_FAULTS:
        if check in WRITES:
            arguments = [*hosted.arguments(), *hosted.scratch(**options)]
        else:
            arguments = [*hosted.arguments(PARTS, **{"max_rows": 1} | options), "--commit-offsets"]
        arguments += ["--timeout=2"] * (text == "hung")
        cases[f"{check} {options}"] = (check, text, *arguments)
    assert_all_found(hosted, subtests, cases)


def test_each_faulty_array_and_stream_schema_is_found(hosted, subtests):
    scripts = {}
    for fault, (edit, places) in FAULTS.items():
        for place in places:
            script = scripts[f"{fault} in {place}"] = Script.of([BATCH, BATCH])
            edit(script.batch.at(*PATHS[place]))
    for fault, (schema, _) in STREAM_SCHEMAS.items():
        scripts[fault] = empty_script(PLANNED)
        scripts[fault].stream_schema = Field.of(pa.schema(schema))
    scripts["not UTF-8"] = Script.of(pa.record_batch({"s": ["abc"]}))
    scripts["not UTF-8"].batch.at(0).buffers[2] = b"\xffbc"
    cases = {
        name: ("read", "Failed to read", *hosted.arguments(it)) for name, it in scripts.items()
    }
    assert_all_found(hosted, subtests, cases)


def test_a_faulty_schema_is_found(hosted):
    assert_found(hosted, "schema", "`n`", *hosted.arguments(empty_script({"n": pa.uint8()})))
    script = Script.of(NUMBERS)
    script.stream_schema.children[0].name = b"other"
    arguments = hosted.arguments(script, flaw="changing_schema")
    assert_found(hosted, "schema", "struct<other:bigint>", *arguments)


def test_a_lost_nan_is_found(hosted):
    assert_found(hosted, "pushdown", "x = NaN", *hosted.arguments(FLOATS, flaw="forgets_nan"))


def test_a_partition_that_only_its_planner_can_read_is_found(hosted):
    report = verdicts(hosted.command, *hosted.arguments(flaw="local_state"), code=FINDING)
    assert having("failed", report) == ["partitions"]
    assert "as an executor would" in report["partitions"]["step"]


def test_rows_that_change_are_not_blamed_on_pushdown(hosted):
    script = Script.of(*map(part, range(50)))
    arguments = hosted.arguments(script, flaw="unrepeatable", partitions=1, capabilities=CAN_READ)
    report = verdicts(hosted.command, *arguments, code=FINDING)
    assert having("failed", report) == ["partitions"]
    assert "differ from one full scan to the next" in report["pushdown"]["reason"]


OPTIONAL = ["push_domains", "push_limit", "prune_columns", "commit_offset"]
REQUIRED = ["create", "close", "read", *BATCH_READ, *STREAM_READ, *WRITE]

BUILD_FAULTS = [
    ("load", "no_such_symbol", {"undefined_symbol": "no_such_symbol"}),
    ("load", "exports neither", {"hide": ["spark_ds_init"]}),
    ("load", "version", {"ABI_VERSION": 2}),
    ("load", "code 3", {"INIT_STATUS": 3}),
    ("load", "SIGABRT", {"INIT_STATUS": "(abort(), 0)"}),
    ("load", "no function table", {"NO_TABLE": 1}),
    ("load", "fewer than 16", {"TABLE_SIZE": 8}),
    ("load", "`ferrule_init` has 4 bytes", {"EXTENSION_SIZE": 4}),
    ("lifecycle", "lacks the required function", {"TABLE_SIZE": 144}),
    *(("lifecycle", f"`{it}`", {"without": [it]}) for it in REQUIRED if it not in OPTIONAL),
]


def test_each_faulty_build_is_found(builder, hosted, subtests):
    offsets = "16,24,40,64,96,112,168"
    hosted.library = builder.build("prerelease", TABLE_SIZE=176, OFFSETS=offsets).path
    cases = {"a pre-release layout": ("load", "ebuild", *hosted.arguments())}
    for check, text, build in BUILD_FAULTS:
        hosted.library = builder.build("c", **build).path
        claims = {"capabilities": 127} if "without" in build else {}
        cases[str(build)] = (check, text, *hosted.arguments(**claims))
    assert_all_found(hosted, subtests, cases)


def test_a_scratch_path_with_content_is_used_only_on_request(command, tmp_path):
    data = tmp_path / "my data"
    data.mkdir()
    arguments = [DIST / "native_jsonl.sparkpkg", only("write")]
    command.run("check", *arguments, f"--scratch=path={data}")
    before = sorted(tmp_path.rglob("*"))

    for path in (data, data.as_uri(), "new/../my data", next(data.glob("*.jsonl")), "."):
        scratch = f"--scratch=path={path}"
        assert "not empty" in command.at(tmp_path).error(WRONG_USAGE, "check", *arguments, scratch)
    assert sorted(tmp_path.rglob("*")) == before

    command.run("check", *arguments, f"--scratch=path={data}", "--reuse-scratch")
    assert sorted(tmp_path.rglob("*")) != before
