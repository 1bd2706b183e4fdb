"""`ferrule inspect`, and what all verbs share: paths, errors and exit codes."""

import os
import random
import struct
import subprocess

import pytest
from support.authoring import ENTRY_POINT, data_source, shared_library
from support.command import COULD_NOT_WORK, FINDING, FINE, WRONG_USAGE
from support.jvm import DIST
from support.packages import MANIFEST, PLATFORM, checksum, entry_of, write_package, write_zip

INVALID = "INVALID_NATIVE_DATA_SOURCE_PACKAGE"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return data_source(tmp_path_factory.mktemp("inspect") / "libsome.so", "some")


def test_a_bundled_package(command, tmp_path):
    path = DIST / "native_range.sparkpkg"
    report = command.at(TMPDIR=tmp_path).json("inspect", path)
    assert (report["path"], report["kind"]) == (str(path), "package")
    assert (report["checksum"], report["sources"]) == (checksum(path), ["native_range"])
    [build] = [it for it in report["libraries"] if it["platform"] == PLATFORM]
    assert build["interface"] == "C"
    assert {"name": "libc.so.6", "provider": "system"} in build["dependencies"]
    assert list(tmp_path.iterdir()) == []

    text = command.run("inspect", path).stdout
    assert all(fact in text for fact in (checksum(path), PLATFORM, build["glibc"], "libc.so.6"))


def test_a_library_is_not_loaded(command, tmp_path):
    code = ENTRY_POINT % 1 + "__attribute__((constructor)) void end() { __builtin_trap(); }"
    report = command.json("inspect", shared_library(tmp_path / "libspark_datasource_x.so", code))
    assert (report["kind"], report["sources"], report["manifest"]) == ("library", ["x"], None)
    assert report["platforms"] == [PLATFORM]


@pytest.mark.parametrize("name", ["a:b.sparkpkg", "-x 100%é#.jar", "file:x", "s3:/x.sparkpkg"])
def test_ways_to_name_a_file(command, library, tmp_path, name):
    path = write_package(tmp_path / name, library, "some")
    for given in (name, path, path.as_uri()):
        assert command.at(tmp_path).json("inspect", "--", given)["path"] == str(path)


def test_a_universal_library_for_another_machine(command, tmp_path):
    processors = {"x86_64": 0x01000007, "aarch64": 0x0100000C}
    header, body, start = struct.pack(">II", 0xCAFEBABE, 2), b"", 4096
    for processor, number in processors.items():
        part = data_source(tmp_path / processor, "mac", target=f"{processor}-macos").read_bytes()
        header += struct.pack(">5I", number, 0, start + len(body), len(part), 0)
        body += part
    universal = tmp_path / "libmac.dylib"
    universal.write_bytes(header.ljust(start, b"\0") + body)

    libraries = {f"osx-{processor}": entry_of(universal) for processor in processors}
    package = write_package(tmp_path / "mac.sparkpkg", universal, "mac", libraries=libraries)
    report = command.json("inspect", package)
    assert (report["platforms"], report["warnings"]) == (sorted(libraries), [])


def test_a_manifest_that_its_library_contradicts(command, library, tmp_path):
    libraries = {"osx-aarch64": entry_of(library)}
    path = write_package(tmp_path / "p.sparkpkg", library, "else", libraries=libraries, note=1)
    report = command.json("inspect", path)
    assert report["manifest"]["note"] == 1
    assert report["warnings"] == [
        f"The library for osx-aarch64 is built for {PLATFORM}.",
        "The library for osx-aarch64 has no data source `else`, only some.",
    ]


def test_unsound_files_have_sparks_conditions(command, library, tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    def packed(library, **changes):
        return write_package(tmp_path / f"{library.name}.sparkpkg", library, "some", **changes)

    flipped = bytearray(packed(library).read_bytes())
    flipped[len(flipped) // 2] ^= 0xFF
    cut = written("cut.so", library.read_bytes()[:2000])
    for path, condition in [
        (written("empty.sparkpkg", b""), f"{INVALID}.INVALID_MANIFEST"),
        (write_zip(tmp_path / "broken.zip", {MANIFEST: "{"}), f"{INVALID}.INVALID_MANIFEST"),
        (packed(library, abiVersion=2), f"{INVALID}.UNSUPPORTED_ABI_VERSION"),
        (written("flipped.sparkpkg", flipped), f"{INVALID}.INVALID_LIBRARY"),
        (packed(cut), f"{INVALID}.INVALID_LIBRARY"),
        (packed(shared_library(tmp_path / "plain.so", "int x;")), f"{INVALID}.INVALID_LIBRARY"),
        (cut, "INVALID_NATIVE_DATA_SOURCE_LIBRARY.CANNOT_LOAD"),
    ]:
        error = command.json("inspect", path, code=FINDING)["error"]
        assert error["condition"] == condition
        assert str(path) in error["message"]


def test_damage_never_crashes_it(command, library, tmp_path):
    randomness, codes = random.Random(5), set()
    for _ in range(100):
        content = bytearray(library.read_bytes())
        for _ in range(randomness.randint(1, 40)):
            # The tables are at both ends.
            content[randomness.randint(-2000, 2000)] = randomness.randrange(256)
        (tmp_path / "damaged.so").write_bytes(content)
        done = subprocess.run(
            [command.path, "inspect", tmp_path / "damaged.so"], capture_output=True
        )
        codes.add(done.returncode)
    assert codes == {FINE, FINDING}


def test_errors_and_exit_codes(command, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "special file" in command.error(FINDING, "inspect", tmp_path / "pipe")
    assert "missing" in command.error(COULD_NOT_WORK, "inspect", tmp_path / "missing")
    assert "local path" in command.error(WRONG_USAGE, "inspect", "s3://bucket/x.sparkpkg")
    assert "<PATH>" in command.error(WRONG_USAGE, "inspect")

    done = command.run("inspect", tmp_path, code=FINDING)
    assert (done.stdout, done.stderr[:7]) == ("", "error: ")
    assert "Exit codes" in command.run("--json", "--help").stdout


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_no_error(command, library, options):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as closed:
        arguments = [command.path, "inspect", library, *options]
        done = subprocess.run(arguments, stdout=closed, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (FINE, b"")
