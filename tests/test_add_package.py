"""`ferrule.add_package`, alike in a classic session and on a remote Connect server."""

import os
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession
from support.application import application, connect_server, free_port
from support.jvm import PATHS_SETTING
from support.packages import entry_of, write_package
from support.source import Source

pytestmark = pytest.mark.versions


@pytest.fixture(scope="module", params=["classic", "connect"])
def user(request, installed, tmp_path_factory):
    """Runs a function with `ferrule` and a session, in the folder of the test."""
    home, site = tmp_path_factory.mktemp("adding"), str(installed.site)

    def runner(process, session):
        def run(folder, function):
            @process.call
            def _(jvm):
                sys.path.append(site)
                os.chdir(folder)
                function(__import__("ferrule"), session(jvm))

        return run

    if request.param == "classic":
        with application(home, {"spark.master": "local-cluster[1,1,1024]"}) as driver:
            yield runner(driver, lambda jvm: jvm.spark)
        return

    port = free_port()

    def remote(_):
        builder = SparkSession.builder.remote(f"sc://127.0.0.1:{port}")
        return __import__("ferrule").configure(builder).getOrCreate()

    with (
        connect_server(home, port, {PATHS_SETTING: ""}),
        installed.user(tmp_path_factory.mktemp("client")) as client,
    ):
        yield runner(client, remote)


@pytest.fixture
def run(user, tmp_path):
    return lambda function: user(tmp_path, function)


def test_the_bundled_connectors_are_there(run):
    @run
    def _(ferrule, spark):
        assert spark.read.format("native_range").load(end=3).count() == 3


def test_paths_as_users_type_them(run, builds, tmp_path):
    ways = {
        "relative.sparkpkg": lambda path: path.name,
        "build:12 #1 50%,é.sparkpkg": lambda path: path.name,
        "-dash.zip": lambda path: Path(path.name),
        "a uri%20.jar": Path.as_uri,
    }

    @run
    def _(ferrule, spark):
        for build, (file, spell) in zip(builds, ways.items(), strict=True):
            name = f"typed_{build.number}"
            package = write_package(tmp_path / file, build.path, name)
            assert ferrule.add_package(spark, spell(package)) == [name]
            package.unlink()
            assert Source(spark, name, tmp_path).build_number() == build.number


def test_the_home_folder_and_mistaken_arguments(run, builds, tmp_path):
    write_package(tmp_path / "home.sparkpkg", builds[0].path, "at_home")

    @run
    def _(ferrule, spark):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HOME", str(tmp_path))
            assert ferrule.add_package(spark, "~/home.sparkpkg") == ["at_home"]
        with pytest.raises(TypeError, match="takes a session"):
            ferrule.add_package("home.sparkpkg", spark)
        with pytest.raises(TypeError, match="takes a builder"):
            ferrule.configure(spark)


def test_the_last_build_wins_and_is_sent_once(run, builds, tmp_path):
    @run
    def _(ferrule, spark):
        for build in [builds[0], builds[1], builds[0], builds[0]]:
            package = tmp_path / str(build.number) / "rebuilt.sparkpkg"
            if not package.exists():
                write_package(package, build.path, "rebuilt")
            ferrule.add_package(spark, package)
            assert Source(spark, "rebuilt", tmp_path).build_number() == build.number
        assert spark.read.format("ferrule_sources").load().where("name = 'rebuilt'").count() <= 3


def test_what_is_no_sound_package_is_not_added(run, builds, tmp_path):
    (tmp_path / "text.sparkpkg").write_text("no zip")
    write_package(tmp_path / "newer.sparkpkg", builds[0].path, "bad", abiVersion=2)
    write_package(tmp_path / "hollow.sparkpkg", tmp_path / "text.sparkpkg", "bad")

    @run
    def _(ferrule, spark):
        listing = spark.read.format("ferrule_sources")
        before = listing.load().count()
        for path, message in [
            ("missing.sparkpkg", "missing.sparkpkg"),
            ("text.sparkpkg", "text.sparkpkg.*zip"),
            ("hollow.sparkpkg", "not a shared library"),
            (builds[0].path, "ferrule pack"),
            ("newer.sparkpkg", "version 2"),
        ]:
            with pytest.raises(ferrule.FerruleError, match=message) as raised:
                ferrule.add_package(spark, path)
        assert raised.value.condition.endswith(".UNSUPPORTED_ABI_VERSION")
        assert listing.load().count() == before


def test_what_only_spark_knows_is_reported(run, builds, tmp_path):
    library = builds[0].path
    elsewhere = {"linux-x86_64-musl": entry_of(library)}

    @run
    def _(ferrule, spark):
        with pytest.warns(UserWarning, match="`csv`.*hidden: a Java data source"):
            ferrule.add_package(spark, write_package(tmp_path / "csv.sparkpkg", library, "csv"))
        package = write_package(tmp_path / "musl.sparkpkg", library, "musl", libraries=elsewhere)
        with pytest.raises(ferrule.FerruleError, match=r"cannot use .*musl\.sparkpkg.*platform"):
            ferrule.add_package(spark, package)
