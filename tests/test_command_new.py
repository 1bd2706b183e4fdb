"""`ferrule new`, and the way from there to a query."""

import json
import tomllib

import pytest
from support.authoring import QUICK_BUILDS, cargo, new_package
from support.command import COULD_NOT_WORK, WRONG_USAGE, Command
from support.jvm import REPOSITORY


def test_from_the_installed_wheel_to_a_query(installed, spark, add_paths, tmp_path):
    command = Command(installed.command)
    (tmp_path / "Cargo.toml").write_text('[workspace]\nresolver = "3"\n')
    package = new_package(command, tmp_path, "my-greetings")
    add_paths(package)
    frame = spark.read.format("my-greetings").option("rows", 100_001).load()
    assert frame.count() == 100_001
    assert frame.where("id = 100000").collect() == [(100_000, "Hello, 100000!")]

    crate = package.parent
    ours, theirs = (locked(folder) for folder in (REPOSITORY, crate))
    assert theirs - ours == {("my-greetings", "0.1.0")}

    # The package follows the code, and not the crate's name.
    source = crate / "src" / "lib.rs"
    exports = '"first" => Greetings, "Second" => Greetings'
    source.write_text(source.read_text().replace('"my-greetings" => Greetings', exports))
    packed = command.at(crate / "src", **QUICK_BUILDS).json("pack")
    assert (packed["path"], packed["sources"]) == (str(package), ["Second", "first"])


def locked(folder):
    packages = tomllib.loads((folder / "Cargo.lock").read_text())["package"]
    return {(package["name"], package["version"]) for package in packages}


def test_the_connector_is_short_and_safe(command, tmp_path):
    created = command.at(tmp_path).json("new", "deep/er/short")
    assert created == {"name": "short", "path": f"{tmp_path}/deep/er/short", "language": "rust"}
    code = (tmp_path / "deep/er/short/src/lib.rs").read_text()
    assert len(code.splitlines()) < 60
    assert "unsafe" not in code
    assert "my_source" not in code


def test_the_crate_can_move_and_join_a_workspace(command, tmp_path):
    command.at(tmp_path).run("new", "before")
    outer = tmp_path / "outer"
    outer.mkdir()
    (outer / "Cargo.toml").write_text('[workspace]\nresolver = "3"\nmembers = ["after"]\n')
    manifest = (tmp_path / "before").rename(outer / "after") / "Cargo.toml"
    manifest.write_text(manifest.read_text().split("[workspace]")[0])

    metadata = json.loads(cargo(outer).run("metadata", "--no-deps", "--format-version=1").stdout)
    dependencies = [it for package in metadata["packages"] for it in package["dependencies"]]
    paths = {it["path"] for it in dependencies if "path" in it}
    vendored = ("abi", "harness", "loader", "sdk")
    assert paths == {f"{outer}/after/third-party/ferrule/{name}" for name in vendored}
    assert "remove `[workspace]`" in command.at(outer).run("new", "another").stderr


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        *((name, "use a-z") for name in ("My", "1st", "a b", 'a"b', "$(id)", "é", ".", "..")),
        ("a" * 65, "at most 64"),
        ("parquet", "try my_parquet"),
        ("ferrule_sdk", "dependencies"),
    ],
)
def test_bad_names(command, tmp_path, name, advice):
    assert advice in command.at(tmp_path).error(WRONG_USAGE, "new", name)
    assert list(tmp_path.iterdir()) == []


def test_what_exists_stays(command, tmp_path):
    (tmp_path / "folder").mkdir()
    for file in ("folder/Cargo.toml", "file"):
        (tmp_path / file).write_text("mine")
    (tmp_path / "link").symlink_to("nowhere")
    before = sorted(tmp_path.rglob("*"))

    for name in ("folder", "file", "link"):
        assert "exists already" in command.at(tmp_path).error(WRONG_USAGE, "new", name)
    assert f"{tmp_path}/file" in command.at(tmp_path).error(COULD_NOT_WORK, "new", "file/below")
    assert sorted(tmp_path.rglob("*")) == before
    assert (tmp_path / "folder/Cargo.toml").read_text() == (tmp_path / "file").read_text() == "mine"
