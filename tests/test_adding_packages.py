"""Every way to hand a package to a classic session."""

from pathlib import Path

import pytest
from support.application import application
from support.errors import raises
from support.java import SPARK_JARS, maven_jar
from support.jvm import DIST
from support.packages import write_package
from support.source import Source
from support.versions import SPARK, since

pytestmark = pytest.mark.versions


def publish_to_maven(repository, library, name):
    folder = repository / "org" / "example" / name / "1.0"
    write_package(folder / f"{name}-1.0.jar", library, name)
    (folder / f"{name}-1.0.pom").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>org.example</groupId>"
        f"<artifactId>{name}</artifactId><version>1.0</version></project>"
    )
    settings = repository / "ivysettings.xml"
    settings.write_text(
        '<ivysettings><settings defaultResolver="only"/><resolvers>'
        f'<ibiblio name="only" m2compatible="true" root="{repository.as_uri()}"/>'
        "</resolvers></ivysettings>"
    )
    return settings


@pytest.fixture(scope="module")
def app(tmp_path_factory, builds):
    home = tmp_path_factory.mktemp("adding")

    def package(file, build, *names):
        return write_package(home / "given" / file, builds[build].path, *names).as_uri()

    files = [package("z.sparkpkg", 0, "by_files", "first"), package("a b.SPARKPKG", 1, "by_files")]
    settings = {
        "spark.files": ",".join(
            [*files, package("i.sparkpkg", 2, "in_image").replace("file", "local", 1)]
        ),
        "spark.yarn.dist.files": package("y.sparkpkg", 3, "by_yarn") + "#alias",
        "spark.jars": f"{DIST / 'ferrule.jar'},{package('j.jar', 2, 'by_jars')}",
        "spark.jars.packages": "org.example:by_packages:1.0",
        "spark.jars.ivySettings": publish_to_maven(home / "maven", builds[3].path, "by_packages"),
        "spark.jars.ivy": home / "ivy",
    }
    with application(home, settings) as app:
        yield app


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("first", 0),
        ("by_files", 1),
        ("in_image", 2),
        ("by_yarn", 3),
        ("by_jars", 2),
        ("by_packages", 3),
    ],
)
def test_at_the_start(app, builds, tmp_path, name, build):
    assert (
        app.call(lambda jvm: Source(jvm.spark, name, tmp_path).build_number())
        == builds[build].number
    )


WAYS = {
    "sc_add_file": (".sparkpkg", lambda spark, path: spark.sparkContext.addFile(path)),
    "sql_add_file": (
        ".sparkpkg",
        lambda spark, path: spark.sql(f"ADD FILE '{Path(path).as_uri()}'"),
    ),
    "sql_add_jar": (".jar", lambda spark, path: spark.sql(f"ADD JAR '{Path(path).as_uri()}'")),
    "artifact": (".sparkpkg", lambda spark, path: spark.addArtifact(path, file=True)),
    "scala_artifact": (
        ".jar",
        lambda spark, path: spark._jsparkSession.addArtifact(Path(path).as_uri()),
    ),
}


@pytest.mark.parametrize(
    "way", [pytest.param(way, marks=[since(4, 0)] * ("artifact" in way)) for way in WAYS]
)
def test_the_last_added_wins_and_earlier_frames_keep_their_build(app, builds, tmp_path, way):
    extension, add = WAYS[way]

    @app.call
    def _(jvm):
        source = Source(jvm.spark, way, tmp_path)
        write_package(jvm.packages / f"{way}.sparkpkg", builds[0].path, way)
        frames = [source.load_build()]
        for build in builds[1:3]:
            # Spark's ADD JAR cannot put a path with a space on the class path.
            file = (
                tmp_path / f"{way}{'_' if way == 'sql_add_jar' else ' '}{build.number}{extension}"
            )
            add(jvm.spark, str(write_package(file, build.path, way)))
            frames.append(source.load_build())
        assert [frame.first().build for frame in frames] == [it.number for it in builds[:3]]
        source.build_number()
        assert jvm.new_output().count(f"The data source {way} comes from") == 2


def test_a_broken_package_leaves_the_session_what_it_had(app, builds, tmp_path):
    @app.call
    def _(jvm):
        add = jvm.spark.sparkContext.addFile
        add(str(write_package(tmp_path / "good.sparkpkg", builds[0].path, "kept")))
        add(
            str(
                write_package(
                    tmp_path / "later.sparkpkg", builds[1].path, "kept", "lost", abiVersion=2
                )
            )
        )
        assert Source(jvm.spark, "kept", tmp_path).build_number() == builds[0].number
        with raises("INVALID_NATIVE_DATA_SOURCE_PACKAGE.UNSUPPORTED_ABI_VERSION"):
            Source(jvm.spark, "lost", tmp_path).load()


@pytest.fixture
def hdfs(tmp_path):
    """The URL of a real HDFS on loopback, and a function that puts a file there."""
    [api] = SPARK_JARS.glob("hadoop-client-api-*.jar")
    jars = [
        maven_jar("org.apache.hadoop", "hadoop-client-minicluster", api.stem.rsplit("-", 1)[1]),
        maven_jar("org.junit.jupiter", "junit-jupiter-api", "5.13.4"),
    ]
    with application(
        tmp_path / "hdfs", {"spark.driver.extraClassPath": ":".join(map(str, jars))}
    ) as server:

        @server.call
        def url(jvm):
            hadoop = jvm.spark._jvm.org.apache.hadoop
            conf = hadoop.conf.Configuration()
            conf.set("hdfs.minidfs.basedir", str(jvm.home / "data"))
            return getattr(hadoop.hdfs, "MiniDFSCluster$Builder")(conf).build().getURI().toString()

        def put(file):
            @server.call
            def _(jvm):
                path = jvm.spark._jvm.org.apache.hadoop.fs.Path
                system = path(url).getFileSystem(jvm.spark._jsc.hadoopConfiguration())
                system.copyFromLocalFile(True, path(str(file)), path(f"/{file.name}"))

            return f"{url}/{file.name}"

        yield put


@pytest.mark.skipif(SPARK < (4, 3), reason="each Hadoop needs another test server")
def test_packages_on_hdfs(hdfs, builds, tmp_path):
    urls = [
        hdfs(write_package(tmp_path / f"{n}.sparkpkg", builds[n].path, f"remote{n}"))
        for n in range(3)
    ]
    with application(
        tmp_path / "app", {"spark.files": urls[0], "spark.yarn.dist.files": urls[1]}
    ) as app:

        @app.call
        def _(jvm):
            jvm.spark.sql(f"ADD FILE '{urls[2]}'")
            for n in range(3):
                assert Source(jvm.spark, f"remote{n}", tmp_path).build_number() == builds[n].number
