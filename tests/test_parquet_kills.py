"""native_parquet's driver is killed, or its store fails, at each step of a write."""

import itertools
import os
import signal
import threading
from functools import partial

import pytest
from jsonl.interrupts import Outcome, interrupted
from parquet import driver
from parquet.driver import assert_tidy, in_child, keys_for
from parquet.judge import write
from parquet.proxy import serving
from parquet.s3 import BUCKET
from test_jsonl_kills import preloaded  # noqa: F401

OLD, NEW, AGAIN = [1, 2, 3], [10, 11], [20, 21]

# The server holds writes back for its first 15 s, which the tests on a disk make use of.
pytestmark = pytest.mark.usefixtures("s3")


@pytest.fixture(scope="module")
def without_jvm(preloaded):  # noqa: F811
    with preloaded() as started:
        started.call(driver.prepare)
        yield started


def at(step, ids):
    """Ids carry their step in their hundreds, so that one query reads the folders of all steps."""
    return [step * 100 + id for id in ids]


def ids_in_files(folder):
    return sorted(id % 100 for id in driver.ids_in_files(folder))


def fill(folder, mode, step):
    old = at(step, OLD)
    write(folder / "a.parquet", id=old[:1])
    write(folder / ("p=1/q=2" if mode == "overwrite" else "") / "b.parquet", id=old[1:])
    return folder


def read_natively(spark, paths, **options):
    reader = spark.read.options(recursiveFileLookup=True, **options)
    found = reader.load(list(map(str, paths)), "native_parquet", "id long").collect()
    steps = range(1, len(paths) + 1)
    return [sorted(row.id % 100 for row in found if row.id // 100 == step) for step in steps]


def assert_old_or_new(seen, folders, new):
    """Other readers may see more than native_parquet does, but never less."""
    for ids, folder in zip(seen, folders, strict=True):
        assert ids in (OLD, new), folder
        assert set(ids) <= set(ids_in_files(folder)), folder
    assert seen[0] == OLD
    assert seen[-1] == new


@pytest.mark.parametrize("by", ["kill", "error"])
@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_each_step_on_a_disk(without_jvm, spark, tmp_path, mode, by):
    outcomes = {}
    for step in itertools.count(1):
        folder = fill(tmp_path / str(step), mode, step)
        job = partial(driver.write, folder, at(step, NEW), mode)
        work = partial(interrupted, job, f"* {folder}*", step, by)
        outcomes[folder] = without_jvm.call(lambda _, work=work: work())
        if outcomes[folder] == Outcome.UNDISTURBED:
            break
    assert step > 15

    new = NEW if mode == "overwrite" else OLD + NEW
    seen = read_natively(spark, list(outcomes))
    assert_old_or_new(seen, outcomes, new)
    for ids, (folder, outcome) in zip(seen, outcomes.items(), strict=True):
        if outcome == Outcome.FAILED:
            assert ids == ids_in_files(folder) == OLD, folder
            assert not list(folder.glob("[._]*")), folder
        elif outcome != Outcome.KILLED:
            assert ids == new, folder
        without_jvm.call(lambda _, folder=folder: driver.write(folder, AGAIN, "overwrite"))
        assert ids_in_files(folder) == AGAIN
        assert_tidy(folder)


def test_an_overwrite_that_clears_up_after_a_kill_is_killed_too(without_jvm, spark, tmp_path):
    folders = []
    for step in itertools.count(1):
        folders.append(folder := fill(tmp_path / str(step), "overwrite", step))

        def twice(_, folder=folder, step=step):
            first = partial(driver.write, folder, at(step, AGAIN), "overwrite")
            assert interrupted(first, f"rename {folder}/.part-0000*", 2) == Outcome.KILLED
            second = partial(driver.write, folder, at(step, NEW), "overwrite")
            return interrupted(second, f"@(rename|unlink) {folder}/*", step)

        if without_jvm.call(twice) == Outcome.UNDISTURBED:
            break
    assert_old_or_new(read_natively(spark, folders), folders, NEW)
    assert_tidy(folders[-1])


class Saboteur:
    """Counts the requests that make changes. At one, it kills the client or loses the answer."""

    def __init__(self, s3, by, pid_file):
        self.s3, self.by, self.pid_file = s3, by, pid_file
        self.lock, self.left = threading.Lock(), 0

    def __call__(self, request):
        with self.lock:
            self.left -= request.command not in ("GET", "HEAD")
            if request.command in ("GET", "HEAD") or self.left > 0:
                request.forward(self.s3)
            elif self.by == "lost_answer":
                request.forward(self.s3, share=self.left != 0)
            else:
                request.drop()
                if self.left == 0:
                    os.kill(int(self.pid_file.read_text()), signal.SIGKILL)


@pytest.mark.parametrize(
    ("mode", "by"), [("append", "kill"), ("overwrite", "kill"), ("overwrite", "lost_answer")]
)
def test_each_step_on_s3(without_jvm, spark, s3, tmp_path, mode, by):
    pid_file = tmp_path / "pid"
    saboteur, results = Saboteur(s3, by, pid_file), {}

    def run(prefix, ids, mode, endpoint):
        def work():
            pid_file.write_text(str(os.getpid()))
            driver.write(f"s3://{BUCKET}/{prefix}", ids, mode)

        # Loading the system's certificates would take most of the time.
        environment = keys_for(s3, endpoint) | {"SSL_CERT_FILE": str(s3.certificate)}
        return without_jvm.call(lambda _: in_child(work, environment))

    with serving(saboteur) as proxy:
        for step in itertools.count(1):
            s3.upload(fill(tmp_path / "old", mode, step), prefix := f"kills/{mode}-{by}/{step}")
            saboteur.left = step
            results[prefix] = run(prefix, at(step, NEW), mode, proxy)
            if saboteur.left > 0:
                break
    assert step > 10
    assert results[prefix] == 0

    new = NEW if mode == "overwrite" else OLD + NEW
    seen = read_natively(spark, [f"s3://{BUCKET}/{it}" for it in results], **s3.options())
    for ids, (prefix, result) in zip(seen, results.items(), strict=True):
        published = result == 0 or "the rows are published" in str(result)
        assert ids in ([OLD, new] if result == -signal.SIGKILL else [new if published else OLD])
        assert set(ids) <= set(ids_in_files(s3.download(prefix, tmp_path / "left" / prefix)))

        assert run(prefix, AGAIN, "overwrite", s3.endpoint) == 0
        folder = s3.download(prefix, tmp_path / "again" / prefix)
        assert ids_in_files(folder) == AGAIN
        assert_tidy(folder)
        # Only an upload that has no record yet, and so no bytes, can be lost.
        for key in s3.open_uploads(prefix):
            assert not list((tmp_path / "left" / prefix).glob(f".{key.split('/')[-1]}.staged"))
            assert ids == OLD or by == "lost_answer"
    assert sum(len(s3.open_uploads(prefix)) for prefix in results) <= 2
