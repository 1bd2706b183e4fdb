"""`ferrule list`, judged by the table `ferrule_sources`."""

import pytest
from support.authoring import data_source
from support.command import FINDING, Command
from support.jvm import DIST, PATHS_SETTING
from support.packages import entry_of, write_package

BUNDLED = "bundled connector"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return data_source(tmp_path_factory.mktemp("list") / "libany.so")


def summary(listing):
    return [(row["name"], row["status"], row["origin"]) for row in listing["sources"]]


def test_it_agrees_with_spark(command, spark, set_conf, library, tmp_path):
    write_package(tmp_path / "fine.sparkpkg", library, "Fine", "csv")
    write_package(tmp_path / "rival1.sparkpkg", library, "rival")
    write_package(tmp_path / "rival2.sparkpkg", library, "rival", note="another build")
    write_package(tmp_path / "far.sparkpkg", library, "far", libraries={"os-x": entry_of(library)})
    (tmp_path / "junk.sparkpkg").write_text("junk")
    setting = f"{tmp_path.as_uri()},{tmp_path / 'missing'}"
    set_conf(PATHS_SETTING, setting)

    def configured(rows):
        return [row for row in rows if row["origin"] == "configured package"]

    expected = configured(
        it.asDict() for it in spark.read.format("ferrule_sources").load().collect()
    )
    assert len(expected) == 7
    assert configured(command.json("list", setting, code=FINDING)["sources"]) == expected
    text = command.run("list", setting, code=FINDING).stdout
    assert all(row["path"] in text and (row["reason"] or "") in text for row in expected)


def test_the_connectors_beside_the_command_and_in_the_wheel(command, installed):
    names = sorted(path.stem for path in DIST.glob("*.sparkpkg"))
    for each in (command, Command(installed.command)):
        assert summary(each.json("list")) == [(name, "available", BUNDLED) for name in names]


def test_a_given_package_comes_before_bundled_and_installed_ones(command, library, tmp_path):
    write_package(tmp_path / "a, b" / "mine.sparkpkg", library, "NATIVE_RANGE")
    data_source(tmp_path / "lib" / "libspark_datasource_native_range.so")
    installed = ("native_range", "hidden", "installed library")
    for ferrule, options in [
        (command.at(tmp_path, LD_LIBRARY_PATH=tmp_path / "lib"), []),
        (command.at(tmp_path), ["--library-path", tmp_path / "lib"]),
    ]:
        listing = ferrule.json("list", "a, b", "--source", "Native_Range", *options)
        assert summary(listing) == [("NATIVE_RANGE", "available", "configured package"), installed]


def test_a_name_that_is_not_found(command):
    assert command.json("list", "--source", "absent", code=FINDING) == {"sources": []}
