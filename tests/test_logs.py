"""The log callback of the C interface."""

import re

import pytest

pytestmark = pytest.mark.versions

MESSAGE = "100% {} ${java:version} 🦀"
# By the library's level. Those that the interface does not define count as INFO.
LEVELS = {0: "INFO", 1: "ERROR", 2: "WARN", 3: "INFO", 4: "DEBUG", 5: "TRACE", 6: "INFO"}


@pytest.fixture
def interface():
    return "c"


@pytest.fixture
def set_level(spark):
    log4j = spark._jvm.org.apache.logging.log4j

    def change(name):
        log4j.core.config.Configurator.setLevel("dev.ferrule", log4j.Level.valueOf(name))

    yield change
    change("DEBUG")


def logged_levels(text):
    lines = re.findall(rf"^\S+ (\w+) ferrule: .*level (\d): {re.escape(MESSAGE)}$", text, re.M)
    return {int(level): name for name, level in lines}


@pytest.mark.parametrize("function", ["create", "read", "create_data_writer"])
@pytest.mark.parametrize("thread", [{}, {"native_thread": True}], ids=["caller", "native thread"])
def test_lines_reach_sparks_log_at_their_level(source, log, function, thread):
    options = {"log": function, "message": MESSAGE, **thread}
    source.save(source.load(**options), **options)
    assert logged_levels(log()) == {key: name for key, name in LEVELS.items() if name != "TRACE"}
    assert "not UTF-8: \ufffd" in log()


@pytest.mark.parametrize(("name", "enabled"), [("WARN", [1, 2]), ("TRACE", list(LEVELS))])
def test_the_loggers_level_decides_what_is_enabled(source, log, set_level, name, enabled):
    source.assert_works()
    set_level(name)
    source.load(log="read", message=MESSAGE, native_thread=True).collect()
    assert source.journal.calls("log_enabled") == [[str(level)] for level in enabled]
    assert logged_levels(log()) == {level: LEVELS[level] for level in enabled}


def test_native_threads_that_logged_are_not_left_in_the_jvm(spark, source, set_level):
    set_level("ERROR")
    threads = spark._jvm.java.lang.Thread.activeCount
    source.assert_works()
    before = threads()
    source.load(log="read", message=MESSAGE, native_thread=True, partitions=100).collect()
    assert len(source.journal.calls("log_enabled")) == 100
    assert threads() < before + 50
