"""No classic session gets the library of another, whichever of them is the active one."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.errors import raises
from support.jvm import PATHS_SETTING
from support.packages import write_package
from support.source import Source, build_of
from support.streams import assert_streams_with
from support.versions import since

pytestmark = pytest.mark.versions

NAME = "per_session"


@pytest.fixture
def activate(spark):
    def run(session):
        spark._jvm.SparkSession.setActiveSession(session._jsparkSession)

    yield run
    run(spark)


@pytest.fixture
def sources(spark, builds, tmp_path):
    """Two sessions with different builds and default options under one name, and one with none."""
    sources = [Source(spark.newSession(), NAME, tmp_path) for _ in range(3)]
    for source, build in zip(sources, builds[:2], strict=False):
        package = write_package(tmp_path / f"{build.number}.sparkpkg", build.path, NAME)
        source.spark.conf.set(PATHS_SETTING, str(package))
        source.spark.conf.set(f"spark.datasource.{NAME}.token", f"of {build.number}")
    return sources


def on_a_new_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def write(source):
    source.save(source.spark.range(1))


@pytest.mark.parametrize("active", [0, 1])
def test_sessions_alternate_on_one_thread(sources, builds, activate, active):
    for _ in range(2):
        for source, build in zip(sources, builds[:2], strict=False):
            activate(sources[active].spark)
            assert source.build_number() == build.number
            assert {seen["token"] for seen in source.journal.options()} == {f"of {build.number}"}
        activate(sources[active].spark)
        with raises("DATA_SOURCE_NOT_FOUND"):
            sources[2].load()
    assert sources[2].journal.call_order() == []


def test_a_thread_with_no_active_session(sources, builds, package):
    package(builds[2].path, NAME)
    assert on_a_new_thread(sources[0].build_number) == builds[0].number
    with raises("DATA_SOURCE_NOT_FOUND"):
        on_a_new_thread(sources[2].load)
    with raises("DATA_SOURCE_NOT_FOUND"):
        on_a_new_thread(lambda: write(sources[2]))


def test_the_general_format_needs_no_active_session(sources, builds):
    def read():
        reader = sources[1].spark.read.format("ferrule").option("source", NAME)
        return build_of(reader.load(**sources[1].build_options()))

    def save():
        writer = sources[1].spark.range(1).write.format("ferrule").mode("append")
        writer.save(**sources[1].options(source=NAME))

    assert on_a_new_thread(read) == builds[1].number
    on_a_new_thread(save)
    assert sources[1].writing_build() == builds[1].number


def test_a_stream_uses_the_sources_of_its_own_session(sources, builds, activate, checkpoint):
    activate(sources[0].spark)
    assert_streams_with(builds[1], sources[1], checkpoint)


def test_a_write_finds_only_the_sources_of_its_own_session(sources, builds, activate):
    activate(sources[0].spark)
    write(sources[1])
    assert sources[1].writing_build() == builds[1].number
    assert {seen["token"] for seen in sources[1].journal.options()} == {f"of {builds[1].number}"}
    activate(sources[0].spark)
    with raises("DATA_SOURCE_NOT_FOUND"):
        write(sources[2])


@since(4, 0)
def test_a_file_added_by_sql_belongs_to_its_session(spark, builds, activate, tmp_path, checkpoint):
    owner, other = (Source(spark.newSession(), NAME, tmp_path) for _ in range(2))
    for source in [owner, other]:
        # The default, except in classic PySpark.
        source.spark.conf.set("spark.sql.artifact.isolation.enabled", "true")
    owner.spark.sql(f"ADD FILE '{write_package(tmp_path / 'own.sparkpkg', builds[0].path, NAME)}'")
    assert owner.build_number() == builds[0].number
    assert owner.load_build().cache().first().build == builds[0].number
    spark.catalog.clearCache()
    activate(owner.spark)
    assert_streams_with(builds[0], owner, checkpoint)
    for use in [other.load, lambda: write(other)]:
        activate(owner.spark)
        with raises("DATA_SOURCE_NOT_FOUND"):
            use()


def test_a_catalog_table_is_read_with_each_sessions_build(spark, sources, builds, activate):
    activate(sources[0].spark)
    sources[0].spark.catalog.createTable("shared", source=NAME, **sources[0].build_options())
    try:
        for source, build in zip(sources, builds[:2], strict=False):
            assert build_of(source.spark.sql("SELECT * FROM shared")) == build.number
        assert spark.conf.get("spark.sql.catalog.spark_catalog", None) in {None, "builtin"}
    finally:
        sources[0].spark.sql("DROP TABLE shared")
