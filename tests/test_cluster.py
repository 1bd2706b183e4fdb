"""Executors in processes of their own, which cannot reach the driver's files.

The driver knows its packages and libraries as `/proc/self/cwd/...`, which is another folder in each
process.
"""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.application import application
from support.errors import LIBRARY, raises
from support.journal import wait_for
from support.jvm import PATHS_SETTING
from support.packages import checksum, write_package
from support.source import WRITE_TO, Source, build_of
from support.streams import assert_streams_with

pytestmark = pytest.mark.versions

POOL_SIZE = 128
# Enough that a task writes batches before it asks for the right to commit.
ROWS = 50_000


@pytest.fixture(scope="module", params=["JavaSerializer", "KryoSerializer"])
def cluster(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    (home / "executor-lib").mkdir()
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.serializer": f"org.apache.spark.serializer.{request.param}",
        "spark.task.maxFailures": 2,
        # Spark speculates only on another host, which one test adds.
        "spark.speculation": "true",
        "spark.speculation.quantile": 0.5,
        "spark.speculation.efficiency.enabled": "false",
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        PATHS_SETTING: "/proc/self/cwd/packages",
    }
    with application(home, settings, "-Djava.library.path=/proc/self/cwd/java-library-path") as app:
        yield app


def replace(path, library):
    path.unlink(missing_ok=True)
    shutil.copy(library.path, path)


def test_a_configured_package_replaced_in_place(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        source, frames = Source(jvm.spark, "replaced", tmp_path), []
        for build in builds[:2]:
            package = write_package(jvm.packages / "é 1.sparkpkg", build.path, "replaced")
            frames.append(source.load_build())
            assert f"é 1.sparkpkg.{checksum(package)}" in {it.name for it in jvm.served_copies()}
        assert [build_of(frame) for frame in frames] == [it.number for it in builds[:2]]
        assert jvm.spark.sparkContext.listFiles == []


def test_concurrent_queries_unpack_a_package_once_in_each_jvm(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        package = write_package(jvm.packages / "busy.sparkpkg", builds[2].path, "busy")
        sources = [Source(jvm.spark, "busy", tmp_path) for _ in range(8)]
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(Source.build_number, sources)) == {builds[2].number}
        assert len([it for it in jvm.served_copies() if it.name.startswith("busy")]) == 1
        assert len(list(jvm.temp.glob(f"ferrule-*/{checksum(package)}"))) == 3


def test_an_executor_that_joins_late(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        package = write_package(jvm.packages / "late.sparkpkg", builds[3].path, "late")
        rows = Source(jvm.spark, "late", tmp_path).load_build()._jdf.rdd()
        package.unlink()
        jvm.spark.read.format("csv").schema("a int").load([])
        jvm.collect_garbage()

        context = jvm.spark._jsc.sc()
        first = str(context.getExecutorIds().mkString(",")).split(",")
        for executor in first:
            assert context.killAndReplaceExecutor(executor)

        def replaced():
            now = set(str(context.getExecutorIds().mkString(",")).split(",")) - {""}
            return len(now) == 2 and now.isdisjoint(first)

        assert wait_for(replaced, seconds=90)
        assert rows.first().getLong(0) == builds[3].number


def test_an_added_package_is_taken_from_sparks_own_copy(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        package = write_package(tmp_path / "added.sparkpkg", builds[0].path, "added")
        jvm.spark.sql(f"ADD FILE '{package}'")
        frame = Source(jvm.spark, "added", tmp_path).load_build()
        on_the_driver = list(jvm.temp.rglob("added.sparkpkg*"))
        assert len(on_the_driver) == 2
        for copy in on_the_driver:
            copy.write_bytes(b"")
        assert build_of(frame) == builds[0].number


@pytest.mark.parametrize("index", [0, 1], ids=["c", "jni"])
def test_streams_find_an_added_package(cluster, builds, tmp_path, checkpoint, index):
    @cluster.call
    def _(jvm):
        name, build = f"streamed_{index}", builds[index]
        jvm.spark.sql(
            f"ADD FILE '{write_package(tmp_path / f'{name}.sparkpkg', build.path, name)}'"
        )
        assert_streams_with(build, Source(jvm.spark, name, tmp_path), checkpoint)


def configured_sink(jvm, build, folder):
    name = f"sink_{build.number}"
    write_package(jvm.packages / f"{name}.sparkpkg", build.path, name)
    return Source(jvm.spark, name, folder)


def attempts_of(sink, partition):
    return [id for id, of, _ in sink.journal.calls("create_data_writer") if of == str(partition)]


def assert_second_attempt_won(sink):
    """Of partition 1, in a write of the numbers below ROWS."""
    sink.journal.assert_all_closed()
    first, second = attempts_of(sink, partition=1)
    assert sink.committed_rows() == [[(id,) for id in range(ROWS)]]
    assert sink.journal.calls("commit")[0][2] == second
    assert first in [attempt for attempt, _ in sink.journal.calls("abort_data_writer")]


@pytest.mark.parametrize("function", ["write", "commit_data_writer"])
def test_a_failed_attempt_is_aborted_and_its_retry_wins(cluster, builds, tmp_path, function):
    @cluster.call
    def _(jvm):
        for build in builds[:2]:
            sink = configured_sink(jvm, build, tmp_path)
            frame = jvm.spark.range(ROWS, numPartitions=2)
            sink.save(frame, fail=function, only_partition=1, only_once=True)
            assert_second_attempt_won(sink)


def test_an_executors_error_keeps_its_condition_and_no_secret(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        for build in builds[:2]:
            sink = configured_sink(jvm, build, tmp_path)
            frame = jvm.spark.range(4, numPartitions=1)
            with sink.fails(WRITE_TO, "no login with *********(redacted)"):
                sink.save(frame, fail="write", token="sesame", message="no login with sesame")
            assert len(attempts_of(sink, partition=0)) == 2
            assert sink.journal.calls("abort") == [["-1", None]]
            sink.journal.assert_all_closed()


def test_a_speculative_attempt_wins_and_the_slow_one_is_aborted(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        with jvm.executor_on_another_host():
            for build in builds[:2]:
                sink = configured_sink(jvm, build, tmp_path)
                frame = jvm.spark.range(ROWS, numPartitions=2)
                sink.save(frame, block="write", only_partition=1, only_once=True)
                # Only the C interface can tell the slow attempt that it has lost.
                if build is builds[0]:
                    sink.journal.await_calls("interrupted")
                sink.journal.resume()
                assert_second_attempt_won(sink)


def test_a_copy_with_another_checksum_is_refused(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        package = write_package(jvm.packages / "forged.sparkpkg", builds[0].path, "forged")
        frame = Source(jvm.spark, "forged", tmp_path).load_build()
        [copy] = [it for it in jvm.served_copies() if it.name.startswith("forged")]
        write_package(copy, builds[1].path, "forged")
        with raises(
            "NATIVE_DATA_SOURCE_PACKAGE_NOT_FOUND",
            fileName=package.name,
            checksum=checksum(package),
        ):
            frame.collect()
        shutil.copy(package, copy)
        assert build_of(frame.select("*")) == builds[0].number


def test_an_installed_library_must_be_the_same_build_on_the_executors(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        file = "libspark_datasource_everywhere.so"
        replace(jvm.library_path / file, builds[0])
        source = Source(jvm.spark, "everywhere", tmp_path)
        for differing in [None, builds[1]]:
            if differing:
                replace(jvm.home / "executor-lib" / file, differing)
            with raises(
                "NATIVE_DATA_SOURCE_LIBRARY_NOT_FOUND",
                fileName=file,
                checksum=checksum(builds[0].path),
            ):
                source.build_number()
        replace(jvm.home / "executor-lib" / file, builds[0])
        assert source.build_number() == builds[0].number


def test_a_replaced_library_is_refused_until_the_loaded_build_returns(cluster, builds, tmp_path):
    old, new = builds[:2]

    @cluster.call
    def _(jvm):
        def install(build):
            for folder in [jvm.library_path, jvm.home / "executor-lib"]:
                replace(folder / "libspark_datasource_upgraded.so", build)

        source = Source(jvm.spark, "upgraded", tmp_path)
        install(old)
        assert source.build_number() == old.number
        install(new)
        with raises(
            f"{LIBRARY}.REPLACED", loadedChecksum=checksum(old.path), checksum=checksum(new.path)
        ):
            source.build_number()
        install(old)
        assert source.build_number() == old.number


def test_ten_times_more_names_than_the_pool_holds(cluster, builds, tmp_path):
    @cluster.call
    def _(jvm):
        def copies():
            return [it for it in jvm.served_copies() if it.name.startswith("many")]

        jvm.spark.conf.set(PATHS_SETTING, "/proc/self/cwd/many.sparkpkg")
        for turn in range(11):
            # Leaves room for the packages that other tests have added.
            names = [f"source_{turn}_{number}" for number in range(POOL_SIZE - 8)]
            build = builds[turn % len(builds)]
            write_package(jvm.home / "many.sparkpkg", build.path, *names)
            for name in [names[0], names[-1]]:
                source = Source(jvm.spark, name, tmp_path)
                assert source.build_number() == build.number
                assert source.journal.names() == {name}
            if turn == 0:
                earliest = Source(jvm.spark, names[7], tmp_path)
                frame = earliest.load_build()

        assert build_of(frame) == builds[0].number
        assert earliest.journal.names() == {"source_0_7"}
        # Spark itself holds on to its most recent plans and jobs.
        assert wait_for(lambda: len(copies()) <= 4, between=jvm.collect_garbage)
