"""`ferrule pack` with libraries that are already built."""

import os
import shutil
import zipfile

import pytest
from support.authoring import ENTRY_POINT, data_source, shared_library
from support.command import COULD_NOT_WORK, FINDING, WRONG_USAGE
from support.packages import MANIFEST, PLATFORM, checksum

ORIGIN = "-Wl,-rpath,$ORIGIN"


@pytest.fixture
def ferrule(command, tmp_path):
    return command.at(tmp_path)


def entries(package):
    with zipfile.ZipFile(package) as archive:
        return archive.namelist()


def providers(report):
    return {it["name"]: it["provider"] for it in report["libraries"][0]["dependencies"]}


def test_several_platforms_give_the_same_bytes_in_any_order(ferrule, tmp_path):
    files = {
        "linux-aarch64": ("aarch64-linux-gnu", "libone.so"),
        "linux-x86_64": ("x86_64-linux-gnu", "libone.so"),
        "osx-aarch64": ("aarch64-macos", "libone.dylib"),
    }
    libraries = [
        data_source(tmp_path / target / file, "one", "two", target=target)
        for target, file in files.values()
    ]
    report = ferrule.json("pack", *libraries)
    assert report["manifest"] == {
        "abiVersion": 1,
        "dataSources": ["one", "two"],
        "libraries": {platform: f"{platform}/{file}" for platform, (_, file) in files.items()},
    }
    assert report["warnings"] == []

    for library in libraries:
        library.chmod(0o600)
        os.utime(library, (1e9, 1e9))
    ferrule.at(TZ="Asia/Tokyo").run("pack", *reversed(libraries), "-o", "again.sparkpkg")
    first, again = tmp_path / "one.sparkpkg", tmp_path / "again.sparkpkg"
    assert checksum(first) == checksum(again) == report["checksum"]
    (tmp_path / "plain").touch()
    assert first.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_jar_works_in_spark(ferrule, builder, interface, add_paths, source_named, tmp_path):
    name = f"jarred_{interface}"
    report = ferrule.json("pack", builder.build(interface).path, "--source", name, "--jar")
    assert report["libraries"][0]["interface"] == interface.upper()
    assert entries(tmp_path / f"{name}.jar")[:2] == ["META-INF/MANIFEST.MF", MANIFEST]
    add_paths(report["path"])
    source = source_named(name)
    source.save(source.spark.range(1), keep_batches=True)
    assert [row for rows in source.committed_rows() for row in rows] == [(0,)]


def test_dependencies_that_travel_and_those_that_do_not(ferrule, tmp_path):
    def build(file, code, *flags):
        return shared_library(tmp_path / file, code, *flags)

    inner = build("libinner.so.1.2", "int inner() { return 1; }", "-Wl,-soname,libinner.so.1")
    code = "int inner(); int outer() { return inner(); }"
    outer = build("libouter.so", code, inner, "-Wl,-soname,libouter.so")
    code = "int outer();" + ENTRY_POINT % "outer()"
    (tmp_path / "NOTICE").write_text("text")
    both = ("--with", outer, "--with", inner, "--with", "NOTICE")

    def pack(flags, *arguments):
        library = build("libmain.so", code, outer, *flags)
        return ferrule.json("pack", library, "--source", "main", *arguments)

    alone = pack([])
    assert providers(alone) == {"libouter.so": "node"}
    assert "needs libouter.so, which will not travel" in alone["warnings"][0]

    lost = pack([], *both)
    assert providers(lost) == {"libouter.so": "unreachable"}
    assert "-Wl,-rpath,'$ORIGIN'" in lost["warnings"][0]

    # A RUNPATH serves only the library that has it, and an RPATH also its dependencies.
    half = pack([ORIGIN, "-Wl,--enable-new-dtags"], *both)
    assert providers(half) == {"libouter.so": "package", "libinner.so.1": "unreachable"}
    assert "libinner.so.1: cannot open" in ferrule.error(FINDING, "read", "main.sparkpkg")

    whole = pack([ORIGIN, "-Wl,--disable-new-dtags"], *both)
    assert providers(whole) == {"libouter.so": "package", "libinner.so.1": "package"}
    assert whole["warnings"] == []
    assert "spark_ds_init" in ferrule.error(FINDING, "read", "main.sparkpkg")
    files = ("NOTICE", "libinner.so.1", "libmain.so", "libouter.so")
    assert entries(whole["path"])[1:] == [f"{PLATFORM}/{file}" for file in files]


def test_a_new_glibc_is_a_warning(ferrule, tmp_path):
    code = "#include <sys/random.h>\n" + ENTRY_POINT % "getrandom(library, 0, 0)"
    library = shared_library(tmp_path / "libspark_datasource_modern.so", code)
    done = ferrule.run("pack", library)
    assert f"warning: The library for {PLATFORM} needs glibc 2.25 or newer" in done.stderr
    assert (tmp_path / "modern.sparkpkg").is_file()


def test_refusals_leave_the_earlier_package(ferrule, tmp_path):
    good = data_source(tmp_path / "good.so", "good")
    data_source(tmp_path / "nameless.so")
    data_source(tmp_path / "other.so", "other", target="riscv64-linux-gnu")
    shared_library(tmp_path / "plain.so", "int plain;")
    shutil.copy(good, tmp_path / "a:b.so")
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "good.so").write_text("another")
    earlier = ferrule.json("pack", good)["checksum"]
    before = sorted(tmp_path.iterdir())

    for arguments, code, part in [
        ("nameless.so", WRONG_USAGE, "give it with --source"),
        ("nameless.so --source ../up", WRONG_USAGE, "give one with --output"),
        ("nameless.so --source= -o good.sparkpkg", FINDING, "non-empty strings"),
        ("good.so --source bad", FINDING, "has no data source `bad`, only good"),
        ("good.so other.so", FINDING, "has no data source `other`"),
        ("good.so nameless.so", WRONG_USAGE, f"one library for {PLATFORM}"),
        ("good.so --with other.so", WRONG_USAGE, "built for linux-riscv64"),
        ("good.so --with sub/good.so", WRONG_USAGE, "would both be"),
        ("good.so --with missing", COULD_NOT_WORK, "missing"),
        ("good.so -o good.so", WRONG_USAGE, "name it *.sparkpkg"),
        ("good.so -o no/where.jar", COULD_NOT_WORK, "no/where.jar: make the folder"),
        ("good.so --target linux-aarch64", WRONG_USAGE, "cannot be used with"),
        ("sub", WRONG_USAGE, "inside a crate"),
        ("--release", WRONG_USAGE, "is in no crate"),
        ("good.sparkpkg", WRONG_USAGE, "a package already"),
        ("plain.so --source good", FINDING, "it is no data source"),
        ("good.so.c --source good", FINDING, "not a shared library"),
        ("a:b.so", FINDING, "a:b.so"),
    ]:
        assert part in ferrule.error(code, "pack", *arguments.split()), arguments
    assert sorted(tmp_path.iterdir()) == before
    assert checksum(tmp_path / "good.sparkpkg") == earlier


def test_a_jar_is_replaced_only_if_it_is_a_package(ferrule, tmp_path):
    library, jar = data_source(tmp_path / "app.so", "app"), tmp_path / "app.jar"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("Main.class", "mine")
    for arguments in (["--jar"], ["-o", jar]):
        assert "is no package" in ferrule.error(WRONG_USAGE, "pack", library, *arguments)
    assert entries(jar) == ["Main.class"]

    jar.unlink()
    assert ferrule.json("pack", library, "--jar") == ferrule.json("pack", library, "--jar")


def test_a_name_that_spark_has_is_a_warning(ferrule, tmp_path):
    [warning] = ferrule.json("pack", data_source(tmp_path / "mine.so", "CSV"))["warnings"]
    assert 'format("CSV") means another source' in warning
