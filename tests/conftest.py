import json
import shutil
import zlib
from types import SimpleNamespace

import pyarrow as pa
import pytest
from parquet.s3 import seaweedfs
from support.command import Command
from support.engine import load_engine
from support.hosted import Hosted
from support.jvm import COLUMNAR_WRITES, DIST, PATHS_SETTING, REPOSITORY, Jvm, fail_on_jni_complaint
from support.libraries import Builder
from support.packages import write_package
from support.source import Source
from support.wheel import Environment, built_wheel

INTERFACES = ["c", "jni"]


@pytest.fixture(scope="session")
def jvm(tmp_path_factory):
    if not (DIST / "ferrule.jar").is_file():
        pytest.exit("dist/ferrule.jar is missing: run `cargo xtask dist`", returncode=1)
    jvm = Jvm(tmp_path_factory.mktemp("jvm"))
    yield jvm
    jvm.stop()
    fail_on_jni_complaint(jvm.new_output())


@pytest.fixture(scope="session")
def spark(jvm):
    """The shared session. The packages in dist/ are among its configured paths."""
    return jvm.spark


@pytest.fixture(autouse=True)
def _watch_jvm(request):
    """Fails the test that makes -Xcheck:jni complain, and ends the run if the JVM dies."""
    jvm = request.getfixturevalue("jvm") if "jvm" in request.fixturenames else None
    yield
    if jvm is None:
        return
    output = jvm.new_output()
    print(output)
    if not jvm.is_alive():
        request.session.shouldstop = f"the JVM died in {request.node.nodeid}"
    assert jvm.is_alive()
    fail_on_jni_complaint(output)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The built wheel, installed outside the checkout."""
    environment = Environment(tmp_path_factory.mktemp("wheel") / "my env, 100%")
    environment.install(built_wheel())
    return environment


@pytest.fixture(scope="session")
def command():
    """The `ferrule` command."""
    return Command(DIST / "ferrule")


@pytest.fixture(scope="session")
def shared_data():
    folder = REPOSITORY.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the public test files are not in {folder}")
    return folder


@pytest.fixture(scope="session")
def predicate_cases(shared_data):
    """Upstream's table of `rows`, and its `cases` of filters on them."""
    published = json.loads((shared_data / "predicate-cases.json").read_text())
    kinds = {
        "INT": pa.int32(),
        "DOUBLE": pa.float64(),
        "STRING": pa.string(),
        "FLOAT": pa.float32(),
    }
    columns = {}
    for index, column in enumerate(published["schema"].split(",")):
        name, kind = column.split()
        values = [row[index] for row in published["rows"]]
        if kind == "DOUBLE":
            values = [None if value is None else float(value) for value in values]
        columns[name] = pa.array(values, kinds[kind])
    return SimpleNamespace(rows=pa.record_batch(columns), cases=published["cases"])


@pytest.fixture(params=INTERFACES)
def interface(request):
    return request.param


@pytest.fixture(scope="session")
def builder(tmp_path_factory):
    return Builder(tmp_path_factory.mktemp("libraries"))


@pytest.fixture(scope="session")
def engine(spark, builder, tmp_path_factory):
    """The Java class of the test engine."""
    return load_engine(spark, builder, tmp_path_factory.mktemp("engine"))


@pytest.fixture(scope="session")
def builds(builder):
    """Four builds with one soname and the same symbols, of both interfaces in turn."""
    return [builder.build(interface) for interface in INTERFACES * 2]


@pytest.fixture(scope="session")
def library(builder):
    """A full build of the C test library, for the command."""
    return builder.build("c").path


@pytest.fixture
def hosted(command, library, tmp_path):
    return Hosted(command, library, tmp_path)


@pytest.fixture(scope="session")
def standard_libraries(builder, jvm):
    """The full build for each interface, configured as the source `scripted_<interface>`."""
    libraries = {interface: builder.build(interface) for interface in INTERFACES}
    for interface, library in libraries.items():
        name = f"scripted_{interface}"
        write_package(jvm.packages / f"{name}.sparkpkg", library.path, name)
    return libraries


@pytest.fixture
def source_named(spark, tmp_path):
    """Makes Sources. After the test, the host must have closed all their handles, each once."""
    sources = []

    def make(name):
        sources.append(Source(spark, name, tmp_path))
        return sources[-1]

    yield make
    for source in sources:
        source.journal.assert_all_closed(spark)


@pytest.fixture
def source(interface, standard_libraries, source_named):
    """The test library, once for each interface."""
    return source_named(f"scripted_{interface}")


@pytest.fixture
def sink(source, source_named):
    """The same library with a journal of its own."""
    return source_named(source.name)


@pytest.fixture
def set_conf(spark):
    """Changes settings of the session until the test ends."""
    originals = {}

    def change(key, value):
        originals.setdefault(key, spark.conf.get(key, None))
        spark.conf.set(key, value)

    yield change
    for key, value in originals.items():
        if value is None:
            spark.conf.unset(key)
        else:
            spark.conf.set(key, value)


@pytest.fixture
def by_rows(set_conf):
    """Writes take rows, even from a scan. test_columnar_writes.py holds the other path to this."""
    set_conf(COLUMNAR_WRITES, False)


@pytest.fixture
def verbatim_filters(set_conf):
    """Filters reach the host as they are written, with no more than their constants folded."""
    rules = [
        *("BooleanSimplification", "ConstantPropagation", "InferFiltersFromConstraints"),
        *("NullDownPropagation", "NullPropagation", "OptimizeIn", "PruneFilters"),
        *("ReplaceNullWithFalseInPredicate", "SimplifyBinaryComparison"),
    ]
    names = (f"org.apache.spark.sql.catalyst.optimizer.{rule}" for rule in rules)
    set_conf("spark.sql.optimizer.excludedRules", ",".join(names))


@pytest.fixture
def create(spark):
    """Creates the table or view `people`, until the test ends."""

    def run(statement, options, rest=""):
        pairs = ", ".join(f"'{key}' '{value}'" for key, value in options.items())
        spark.sql(f"CREATE {statement} OPTIONS ({pairs}) {rest}")

    yield run
    spark.catalog.dropTempView("people")
    spark.sql("DROP TABLE IF EXISTS people")


@pytest.fixture
def checkpoint(tmp_path):
    return tmp_path / "checkpoint"


@pytest.fixture
def log(jvm):
    """Gives what the JVM has printed since the test began."""
    path = jvm.home / "jvm.log"
    start = path.stat().st_size
    return lambda: path.read_bytes()[start:].decode(errors="replace")


@pytest.fixture
def add_paths(spark, set_conf):
    """Adds to the configured paths until the test ends."""

    def add(*paths):
        set_conf(PATHS_SETTING, ",".join([spark.conf.get(PATHS_SETTING), *map(str, paths)]))

    return add


@pytest.fixture
def package(add_paths, source_named, tmp_path):
    """Configures `<tmp_path>/<name>.sparkpkg` with a library, and returns its Source."""

    def configure(library, name="variant"):
        add_paths(write_package(tmp_path / f"{name}.sparkpkg", library, name))
        return source_named(name)

    return configure


@pytest.fixture
def install(jvm, source_named, tmp_path):
    """Installs a library under a name that no other test has, and returns its Source and path."""
    installed = []

    def copy(library, folder=jvm.library_path):
        name = f"installed_{zlib.crc32(bytes(tmp_path)):x}"
        installed.append(folder / f"libspark_datasource_{name}.so")
        shutil.copy(library, installed[-1])
        return source_named(name), installed[-1]

    yield copy
    for path in installed:
        path.unlink()


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("s3")) as server:
        yield server
