"""The sessions of one Connect server, on the executors of one local cluster."""

import atexit
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.application import connect_server, free_port, process
from support.journal import wait_for
from support.packages import checksum, write_package
from support.source import Source, build_of
from support.streams import assert_streams_with
from support.versions import SPARK, since

pytestmark = pytest.mark.versions


@pytest.fixture(scope="module")
def port():
    return free_port()


@pytest.fixture(scope="module")
def server(tmp_path_factory, builds, port):
    home = tmp_path_factory.mktemp("connect")
    package = write_package(home / "servers.sparkpkg", builds[3].path, "servers")
    with connect_server(home, port, {"spark.files": package}) as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    with process() as client:
        yield client


def connect(port):
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession(f"sc://127.0.0.1:{port}")
    # PySpark can deadlock when the garbage collector closes a session inside a call of another.
    atexit.register(id, session)
    return session


def add(session, package):
    session.addArtifact(str(package), file=package.suffix != ".jar")


@pytest.mark.parametrize("file", ["mine.sparkpkg", "mine.jar"])
def test_each_session_reads_its_own_build_at_the_same_time(client, port, builds, tmp_path, file):
    @client.call
    def _(_):
        sources = [Source(connect(port), "mine", tmp_path) for _ in range(3)]
        for source, build in zip(sources, builds[:2], strict=False):
            add(
                source.spark, write_package(tmp_path / str(build.number) / file, build.path, "mine")
            )

        with ThreadPoolExecutor(2) as pool:
            read = pool.map(lambda source: {source.build_number() for _ in range(5)}, sources[:2])
            assert list(read) == [{builds[0].number}, {builds[1].number}]
        with pytest.raises(Exception, match="DATA_SOURCE_NOT_FOUND"):
            sources[2].build_number()
        for source in sources:
            assert Source(source.spark, "servers", tmp_path).build_number() == builds[3].number


def test_each_session_offers_its_own_settings(client, port, builder, tmp_path):
    library = builder.build("c", EXTENSION_SIZE=24).path

    @client.call
    def _(_):
        sources = {mark: Source(connect(port), "curious", tmp_path) for mark in "ab"}
        for mark, source in sources.items():
            add(source.spark, write_package(tmp_path / "curious.sparkpkg", library, "curious"))
            source.spark.conf.set("test.exact", mark)
        for mark, source in sources.items():
            source.save(source.load())
            assert {seen["test.exact"] for seen in source.journal.settings("session")} == {mark}


def test_add_jar_gives_no_session_a_package(client, port, builds, tmp_path):
    @client.call
    def _(_):
        adding, other = connect(port), connect(port)
        jar = write_package(tmp_path / "shared.jar", builds[0].path, "servers", "by_add_jar")
        adding.sql(f"ADD JAR '{jar}'")
        for session, mentions in [(adding, 1), (other, 0)]:
            assert Source(session, "servers", tmp_path).build_number() == builds[3].number
            rows = session.read.format("ferrule_sources").load().collect()
            assert "by_add_jar" not in {row.name for row in rows}
            assert sum("use addArtifact" in str(row.reason) for row in rows) == mentions


def test_sql_tables_the_listing_and_errors(client, port, builds, tmp_path):
    @client.call
    def _(_):
        source = Source(connect(port), "by_sql", tmp_path)
        spark, package = (
            source.spark,
            write_package(tmp_path / "sql.sparkpkg", builds[0].path, "by_sql"),
        )
        spark.sql(f"ADD FILE '{package}'")
        options = ", ".join(f"{key} '{value}'" for key, value in source.build_options().items())
        spark.sql(f"CREATE TABLE over_connect USING by_sql OPTIONS ({options})")
        assert build_of(spark.sql("SELECT * FROM over_connect")) == builds[0].number

        for session, expected in [
            (spark, [("available", "added file", checksum(package), "C")]),
            (connect(port), []),
        ]:
            session.sql("CREATE TEMPORARY VIEW sources USING ferrule_sources")
            query = "SELECT status, origin, checksum, interface FROM sources WHERE name = 'by_sql'"
            assert session.sql(query).collect() == expected

        with pytest.raises(
            Exception, match=r"\[NATIVE_DATA_SOURCE_ERROR\].*by_sql: boom"
        ) as raised:
            source.load(fail="get_next", message="boom").collect()
        assert SPARK < (4, 0) or raised.value.getCondition() == "NATIVE_DATA_SOURCE_ERROR"


def test_each_session_pushes_down_writes_and_streams_with_its_own_build(
    client, port, builds, tmp_path
):
    @client.call
    def _(_):
        sessions = [connect(port) for _ in range(2)]
        for spark, build in zip(sessions, builds, strict=False):
            add(spark, write_package(tmp_path / f"{build.number}.sparkpkg", build.path, "both"))

        for spark, build in zip(sessions, builds, strict=False):
            source, sink = (Source(spark, "both", tmp_path) for _ in range(2))
            sink.save(source.load().filter("id > 1"), "overwrite")
            assert sink.committed_rows() == [[(2,), (3,)]]
            assert sink.writing_build() == build.number
            assert len(source.journal.calls("push_filters")) == 1
            with pytest.raises(Exception, match=r"\[NATIVE_DATA_SOURCE_ERROR\].*both: boom"):
                sink.save(spark.range(1), fail="commit", message="boom")
            assert_streams_with(
                build, Source(spark, "both", tmp_path), tmp_path / str(build.number)
            )


@since(4, 0)
def test_a_closed_session_gives_back_what_it_held(server, client, port, builds, tmp_path):
    def served(jvm):
        return [it for it in jvm.served_copies() if it.name.startswith("closing")]

    @client.call
    def _(_):
        for turn in range(11):
            names = [f"closing_{turn}_{number}" for number in range(120)]
            session, build = connect(port), builds[turn % len(builds)]
            add(session, write_package(tmp_path / f"closing{turn}.sparkpkg", build.path, *names))
            assert Source(session, names[-1], tmp_path).build_number() == build.number
            session.stop()

    @server.call
    def _(jvm):
        # Spark itself holds on to its most recent plans and jobs.
        assert wait_for(lambda: len(served(jvm)) <= 2, between=jvm.collect_garbage), served(jvm)
