"""native_jsonl's driver is killed, or its disk fails, at each step of a write."""

import itertools
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest
from jsonl.folders import PRIVATE, assert_tidy, ids_in, ids_in_files, listed
from jsonl.host import Write, write
from jsonl.interrupts import Outcome, interrupted
from py4j.protocol import Py4JError
from pyspark.sql import functions as F
from support.application import process
from support.jvm import Jvm
from support.streams import run_to_the_end

OLD, NEW = [1, 2, 3], [10, 11]


@pytest.fixture(scope="module")
def preloaded(tmp_path_factory):
    """Starts processes that have `interrupt.c` in them."""
    library = tmp_path_factory.mktemp("interrupt") / "interrupt.so"
    source = Path(__file__).parent / "jsonl" / "interrupt.c"
    flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, source, "-o", library, "-ldl"], check=True)

    @contextmanager
    def start(**settings):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LD_PRELOAD", str(library))
            for name, value in settings.items():
                patch.setenv(f"INTERRUPT_{name}", str(value))
            with process() as started:
                patch.undo()
                yield started

    return start


@pytest.fixture(scope="module")
def without_jvm(preloaded):
    with preloaded(HASTE=1) as started:
        yield started


def fill(folder):
    write(folder, OLD[:2], epoch=0)
    write(folder, OLD[2:], epoch=1)
    (folder / "_notes").write_text("not the sink's")


def recover(folder, kills):
    """Lets the next writer tidy up. With `kills`, several die first, each one change later."""

    def start_and_abort():
        with Write(folder) as job:
            job.abort()

    rows, step = ids_in(folder), 1
    changes = f"@(rename|linkat|unlink|unlinkat) {folder}/*"
    while kills and interrupted(start_and_abort, changes, step) == Outcome.KILLED:
        assert ids_in(folder) == rows, step
        step += 1
    start_and_abort()
    assert ids_in(folder) == rows


def interrupt_each_step(home, old, mode, epoch, by):
    """Returns copies of the folder as each interruption left it, with the rows that they have."""
    new = NEW if mode == "overwrite" else old + NEW
    left = {}
    for step in itertools.count(1):
        folder = home / f"folder-{step}"
        if old:
            fill(folder)
        run = partial(write, folder, NEW, mode, epoch)
        outcome = interrupted(run, f"* {folder}*", step, by)
        rows = ids_in(folder)
        allowed = {Outcome.KILLED: [old, new], Outcome.FAILED: [old]}.get(outcome, [new])
        assert rows in allowed, (step, outcome, rows)
        if listed(folder):
            left[shutil.copytree(folder, home / f"left-{step}", symlinks=True)] = rows

        recover(folder, kills=by == "kill")
        assert_tidy(folder)

        if epoch is not None:
            # Other rows show whether a replay is ignored exactly when it should be.
            write(folder, NEW if rows == old else [99], mode, epoch)
        elif rows == old:
            run()
        assert ids_in(folder) == new, step
        assert_tidy(folder)
        assert not old or (folder / "_notes").read_text() == "not the sink's"
        if outcome == Outcome.UNDISTURBED:
            assert step > 20
            return left


@pytest.mark.parametrize(
    ("old", "mode", "epoch", "by"),
    [
        ([], "append", 0, "kill"),
        (OLD, "append", 2, "kill"),
        (OLD, "append", None, "error"),
        pytest.param(OLD, "overwrite", 2, "kill", marks=pytest.mark.versions),
        (OLD, "overwrite", None, "error"),
    ],
)
def test_each_step_leaves_the_old_rows_or_the_new(
    without_jvm, spark, tmp_path, old, mode, epoch, by
):
    left = without_jvm.call(lambda _: interrupt_each_step(tmp_path, old, mode, epoch, by))
    assert len({tuple(rows) for rows in left.values()}) == (2 if old else 1)

    frame = spark.read.json([str(folder) for folder in left], "id long", mode="FAILFAST")
    by_folder = frame.groupBy(F.regexp_extract(F.input_file_name(), r"/(left-\d+)/", 1))
    read = dict(by_folder.agg(F.sort_array(F.collect_list("id"))).collect())
    assert read == {folder.name: rows for folder, rows in left.items()}


@pytest.mark.parametrize("round", range(6))
def test_a_listing_that_spans_the_switch_is_never_silently_wrong(without_jvm, tmp_path, round):
    """The order of a listing depends on the random names, hence the rounds."""
    folder = tmp_path / "out"
    before, after = (folder / PRIVATE / "commit" / name for name in ("before", "after"))
    write(folder, OLD)
    overwrite = partial(write, folder, NEW, "overwrite")
    outcome = without_jvm.call(lambda _: interrupted(overwrite, f"rename {before}", 1))
    assert outcome == Outcome.KILLED

    names, results = listed(folder), []
    for cut in range(len(names) + 1):
        found = [name for name in names[:cut] if name.exists()]
        before.rename(after)
        found += [name for name in names[cut:] if name.exists()]
        with suppress(FileNotFoundError):
            results.append(ids_in_files(found))
        after.rename(before)
    assert results == [NEW]


def stream_into(spark, folder, checkpoint):
    numbers = spark.readStream.format("native_range").load(end=40, rowsPerBatch=10, partitions=2)
    run_to_the_end(numbers.writeStream.format("native_jsonl").option("path", folder), checkpoint)


def overwrite(spark, folder):
    spark.range(10, 12).write.format("native_jsonl").save(str(folder), mode="overwrite")


@pytest.fixture
def kill_spark(preloaded, tmp_path_factory):
    """Runs work in a Spark of its own, whose JVM must be killed at the given step."""

    def run(work, steps, step):
        home = tmp_path_factory.mktemp("killed")
        with preloaded(STEPS=steps, AT=step) as driver:

            @driver.call
            def _(_):
                jvm = Jvm(home)
                with pytest.raises((Py4JError, ConnectionError)):
                    work(jvm.spark)
                assert jvm._process.wait(timeout=30) == -signal.SIGKILL

    return run


def read_by_spark(spark, folder):
    return sorted(row.id for row in spark.read.json(str(folder)).collect())


def test_a_stream_is_exactly_once_across_killed_drivers(kill_spark, spark, tmp_path, checkpoint):
    folder = tmp_path / "out"
    commit = folder / PRIVATE / "commit"
    stream = partial(stream_into, folder=str(folder), checkpoint=checkpoint)

    # Just before the second micro-batch is published, and then just after.
    kill_spark(stream, f"rename {commit}/before/rows", 2)
    assert read_by_spark(spark, folder) == list(range(10))
    kill_spark(stream, f"rename {commit}/state.json", 1)
    assert read_by_spark(spark, folder) == list(range(20))

    stream(spark)
    assert read_by_spark(spark, folder) == list(range(40))
    assert_tidy(folder)


def test_an_overwrite_that_is_killed_keeps_the_old_rows(kill_spark, spark, tmp_path):
    folder = tmp_path / "out"
    fill(folder)
    # One of the two old files has become a link.
    kill_spark(partial(overwrite, folder=folder), f"rename {folder / PRIVATE}/commit/draft", 2)
    assert read_by_spark(spark, folder) == OLD

    overwrite(spark, folder)
    assert read_by_spark(spark, folder) == NEW
    assert_tidy(folder)
