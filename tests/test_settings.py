"""The second table: a library gets the settings that it asks for, of its query's own session."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.command import FINDING
from support.errors import stack_trace
from support.hosted import Hosted
from support.jvm import PATHS_SETTING
from support.packages import write_package
from support.source import Source
from support.streams import Feed, run_to_the_end
from support.versions import SPARK

pytestmark = pytest.mark.versions

NAME = "with_settings"
# The library asks for this, `test.exact`, `test.prefix.`, `fs.s3a.` and two that are never set.
REBASE = "spark.sql.parquet.datetimeRebaseModeInRead"
SECRET = "hunter2-🦀"


@pytest.fixture(scope="module")
def extended(builder):
    return builder.build("c", EXTENSION_SIZE=24).path


@pytest.fixture
def source(package, extended):
    return package(extended, NAME)


@pytest.fixture
def set_hadoop(spark):
    configuration, keys = spark._jsc.hadoopConfiguration(), []

    def change(key, value):
        keys.append(key)
        configuration.set(key, value)

    yield change
    for key in keys:
        configuration.unset(key)


def marks(source):
    return {seen.get("test.exact") for seen in source.journal.settings("session")}


def test_a_library_gets_what_it_asks_for_and_no_more(spark, source, set_conf, set_hadoop):
    session = {"test.exact": "🦀", "test.prefix.Key": "", "fs.s3a.endpoint": "the user's"}
    for key, value in {**session, "test.exact.not": "1", "TEST.prefix.not": "1"}.items():
        set_conf(key, value)
    set_conf("spark.sql.leafNodeDefaultParallelism", "37")
    set_hadoop("test.unasked", "operator")
    set_hadoop("fs.s3a.endpoint", "the ${test.unasked}'s")
    source.assert_works()
    source.save(spark.range(1))

    sessions, hadoops = source.journal.settings("session"), source.journal.settings("hadoop")
    assert len(sessions) == len(source.journal.calls("create")) == 4
    assert sessions == [session | {REBASE: "CORRECTED" if SPARK >= (4, 0) else "EXCEPTION"}] * 4
    for hadoop in hadoops:
        assert hadoop["fs.defaultFS"] == "file:///"
        assert hadoop["fs.s3a.endpoint"] == "the operator's"
        # The one is a default of Hadoop's, and the other is asked for by no key or prefix.
        assert {"fs.s3a.threads.max", "test.unasked"}.isdisjoint(hadoop)
    assert source.journal.calls("parallelism") == [["37"]] * 4


@pytest.mark.parametrize(
    ("size", "expected"), [(8, []), (12, []), (16, [{}]), (120, [{"test.exact": "1"}])]
)
def test_a_shorter_or_longer_table(builder, package, set_conf, size, expected):
    source = package(builder.build("c", EXTENSION_SIZE=size).path)
    set_conf("test.exact", "1")
    assert source.load(schema="id BIGINT").count() == 3
    seen = source.journal.settings("session")
    assert [{key: it[key] for key in it if key != REBASE} for it in seen[-1:]] == expected


def test_each_operation_has_its_own_session(spark, extended, tmp_path, set_conf, checkpoint):
    set_conf("test.exact", "active")
    own = spark.newSession()
    own.conf.set(PATHS_SETTING, str(write_package(tmp_path / "own.sparkpkg", extended, NAME)))
    own.conf.set("test.exact", "own")
    set_conf(PATHS_SETTING, own.conf.get(PATHS_SETTING))
    source = Source(own, NAME, tmp_path)
    # Spark 3.5 does not tell a source whose reader is asking for a schema.
    schema = None if SPARK >= (4, 0) else "id BIGINT"

    def work():
        source.load(schema=schema).createOrReplaceTempView("n")
        query = "SELECT id FROM n JOIN n b USING (id) WHERE id < (SELECT max(id) FROM n)"
        assert own.sql(query).count() == 2
        source.save(own.range(1))
        own.catalog.createTable("of_settings", source=NAME, **source.options())
        try:
            assert own.table("of_settings").count() == 3
            own.sql("INSERT INTO of_settings VALUES (1)")
        finally:
            own.sql("DROP TABLE of_settings")
        stream = own.readStream.format(NAME).load(schema=schema, **source.options())
        run_to_the_end(source.sink_of(stream), checkpoint)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()
    assert len(source.journal.calls("commit")) == 3
    assert marks(source) == {"own"}


def test_a_scan_keeps_its_settings_and_differs_by_them(source, set_conf):
    frame = source.load(schema="id BIGINT")

    def scan(mark):
        set_conf("test.exact", mark)
        return frame.select("id")._jdf.queryExecution().optimizedPlan().scan()

    first, same, other = scan("a"), scan("a"), scan("b")
    assert first.equals(same)
    assert not first.equals(other)
    first.planInputPartitions()
    assert marks(source) == {"a"}


def test_no_plan_or_task_has_a_secret(spark, source, set_conf, set_hadoop, capsys):
    set_conf("test.prefix.password", SECRET)
    set_hadoop("fs.s3a.secret.key", SECRET)
    frame = source.load(use="all").filter("id > 1")
    frame.explain(mode="extended")
    assert SECRET not in capsys.readouterr().out
    scan = frame._jdf.queryExecution().optimizedPlan().collectLeaves().head().scan()
    serializer = spark._jvm.org.apache.commons.lang3.SerializationUtils
    sent = serializer.serialize(scan.createReaderFactory())
    assert NAME.encode() in sent
    assert SECRET.encode() not in sent


def test_errors_hide_secrets(spark, source, set_conf, set_hadoop, checkpoint, log):
    set_conf("test.prefix.password", SECRET)
    set_hadoop("fs.s3a.secret.key", "sesame")
    said = {"message": f"refused {SECRET} and sesame"}
    for work in [
        lambda: source.load(fail="schema", **said),
        lambda: source.load(fail="partitions", **said).collect(),
        lambda: source.load(fail="get_next", **said).collect(),
        lambda: source.save(spark.range(1), fail="write", **said),
        lambda: source.save(spark.range(1), fail="commit", **said),
        lambda: run_to_the_end(
            Feed(source, 1, fail="get_next", **said).load().writeStream.format("noop"), checkpoint
        ),
    ]:
        with pytest.raises(Exception, match=r"refused \*+\(redacted\) and \*+\(") as raised:
            work()
        assert SECRET not in f"{stack_trace(raised.value)}{log()}"


def test_a_nul_in_a_setting_is_refused(source, set_conf):
    set_conf("test.exact", "a\0b")
    with source.fails("create", "setting `test.exact` contains U+0000"):
        source.load()


def test_the_command_offers_settings(command, extended, tmp_path):
    hosted = Hosted(command, extended, tmp_path)
    given = ["--conf=test.exact=1", "--conf=unasked=1", f"--hadoop-conf=fs.s3a.secret.key={SECRET}"]
    said = command.error(FINDING, "read", *hosted.arguments(fail="schema", message=SECRET), *given)
    assert "(redacted)" in said
    assert SECRET not in said
    assert hosted.journal.settings("session")[-1] == {"test.exact": "1"}
    assert hosted.journal.settings("hadoop")[-1] == {"fs.s3a.secret.key": SECRET}
