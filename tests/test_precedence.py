"""Java and Python sources come before native ones, and the listing says so."""

import os

import pytest
from support.application import application
from support.java import csv_source_jar
from support.packages import checksum, write_package
from support.source import Source, build_of
from support.versions import since

pytestmark = pytest.mark.versions

PYTHON_SOURCE = """
from pyspark.sql.datasource import DataSource, DataSourceReader

class Reader(DataSourceReader):
    def read(self, partition):
        yield ("python",)

class DefaultSource(DataSource):
    @classmethod
    def name(cls):
        return "{name}"

    def schema(self):
        return "language string"

    def reader(self, schema):
        return Reader()
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home = tmp_path_factory.mktemp("precedence")
    # Spark finds the installed Python sources by this prefix.
    (home / "pyspark_installed.py").write_text(PYTHON_SOURCE.format(name="installed_python"))
    with application(home, {}, prepare=lambda _: os.environ.update(PYTHONPATH=str(home))) as app:
        yield app


def listed(spark, name):
    rows = spark.read.format("ferrule_sources").load().collect()
    return [(row.status, row.reason) for row in rows if row.name == name]


def assert_hidden_but_reachable(source, kind, build):
    [(status, reason)] = listed(source.spark, source.name)
    assert status == "hidden"
    assert f"a {kind} data source has this name" in reason
    reader = source.spark.read.format("ferrule").option("source", source.name)
    assert build_of(reader.load(**source.build_options())) == build.number


@since(4, 0)
def test_an_installed_python_source_wins_from_the_first_lookup(app, builds, tmp_path):
    @app.call
    def _(jvm):
        write_package(jvm.packages / "installed.sparkpkg", builds[0].path, "installed_python")
        for _ in range(2):
            assert jvm.spark.read.format("installed_python").load().collect() == [("python",)]
        assert_hidden_but_reachable(
            Source(jvm.spark, "installed_python", tmp_path), "Python", builds[0]
        )


@since(4, 0)
def test_a_python_source_can_be_registered_over_a_native_name(app, builds, tmp_path):
    @app.call
    def _(jvm):
        write_package(jvm.packages / "taken.sparkpkg", builds[0].path, "taken")
        source = Source(jvm.spark, "taken", tmp_path)
        assert source.build_number() == builds[0].number

        module = {"__name__": "__main__"}
        exec(PYTHON_SOURCE.format(name="TAKEN"), module)
        jvm.spark.dataSource.register(module["DefaultSource"])
        assert jvm.spark.read.format("taken").load().collect() == [("python",)]
        assert_hidden_but_reachable(source, "Python", builds[0])
        assert Source(jvm.spark.newSession(), "taken", tmp_path).build_number() == builds[0].number


@pytest.mark.parametrize(
    ("name", "java_class", "short_name"),
    [
        ("by_short_name", "org.example.Registered", "By_Short_Name"),
        ("org.example.ByClass", "org.example.ByClass", None),
        ("by_package", "by_package.DefaultSource", None),
    ],
)
def test_a_java_source_wins_once_its_jar_is_added(
    app, builds, tmp_path, name, java_class, short_name
):
    jar = csv_source_jar(tmp_path / f"{name}.jar", java_class, short_name)
    (tmp_path / "rows.csv").write_text("java")

    @app.call
    def _(jvm):
        write_package(jvm.packages / f"{name}.sparkpkg", builds[0].path, name)
        source = Source(jvm.spark, name, tmp_path)
        assert source.build_number() == builds[0].number
        jvm.spark.sql(f"ADD JAR '{jar}'")
        reader = jvm.spark.read.format(name).schema("language string")
        assert reader.load(str(tmp_path / "rows.csv")).collect() == [("java",)]
        assert_hidden_but_reachable(source, "Java", builds[0])


def test_a_package_cannot_take_ferrules_own_names(spark, package, builds):
    for name in ["ferrule", "ferrule_sources"]:
        assert_hidden_but_reachable(package(builds[0].path, name), "Java", builds[0])


def test_the_listing_is_current_and_loads_nothing(
    spark, jvm, builder, add_paths, install, tmp_path
):
    spark.sql("CREATE OR REPLACE TEMPORARY VIEW sources USING ferrule_sources")
    c, jni = builder.build("c"), builder.build("jni")
    installed, library = install(jni.path)
    folder = tmp_path / "listed"
    good = write_package(folder / "a.sparkpkg", c.path, installed.name)
    foreign = write_package(
        folder / "b.sparkpkg", c.path, "foreign", libraries={"os-cpu": f"lib/{c.path.name}"}
    )
    broken = folder / "c.sparkpkg"
    broken.write_text("not a zip")
    add_paths(folder, "s3a://bucket/x.sparkpkg")

    rows = {row.path: row for row in spark.sql("SELECT * FROM sources").collect()}
    assert rows[str(good)] == (
        installed.name,
        "available",
        "configured package",
        str(good),
        checksum(good),
        "C",
        None,
    )
    assert rows[str(library)][:6] == (
        installed.name,
        "hidden",
        "installed library",
        str(library),
        checksum(library),
        "JNI",
    )
    for path, reason in [
        (library, f"{good} comes first"),
        (foreign, "only for os-cpu"),
        (broken, "not a zip file"),
        ("s3a://bucket/x.sparkpkg", "use ADD FILE"),
    ]:
        assert reason in rows[str(path)].reason
        assert rows[str(path)].status == ("hidden" if path == library else "ignored")
    assert not {c.path.name, library.name} & {file.name for file in jvm.mapped_files()}


@pytest.mark.parametrize("way", ["name", "ferrule", "table"])
def test_settings_give_default_options(spark, source, way):
    options = source.options(colour="typed")
    defaults = {f"spark.datasource.{source.name}.{key}": "default" for key in ["Colour", "size"]}
    settings = {**defaults, "spark.datasource.another.token": "secret"}
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        if way == "table":
            spark.catalog.createTable("with_defaults", source=source.name, **options)
            frame = spark.table("with_defaults")
        elif way == "ferrule":
            frame = spark.read.format("ferrule").load(**options, source=source.name)
        else:
            frame = spark.read.format(source.name).load(**options)
        assert frame.count() == 3
    finally:
        spark.sql("DROP TABLE IF EXISTS with_defaults")
        for key in settings:
            spark.conf.unset(key)
    for seen in source.journal.options():
        seen.pop("path", None)
        assert seen == {**options, "size": "default"}
