"""The release runs on old systems and processors, and says so where it cannot run."""

import io
import platform
import re
import subprocess
import zipfile

import pytest
from support.application import application
from support.jvm import DIST
from support.packages import write_zip
from support.wheel import built_wheel

SYSTEM_LIBRARIES = re.compile(r"(lib(c|m|dl|rt|pthread|util)|ld-linux-.*)\.so\.\d")


def elf_files(name, content):
    """Also those in an archive, at any depth."""
    if content.startswith(b"\x7fELF"):
        yield name, content
    elif content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for entry in archive.namelist():
                yield from elf_files(f"{name}/{entry}", archive.read(entry))


def test_nothing_needs_more_than_glibc_2_17(tmp_path):
    released = [
        DIST / "ferrule",
        DIST / "ferrule.jar",
        *DIST.glob("*.sparkpkg"),
        *DIST.glob("*.whl"),
    ]
    binaries = dict(it for file in released for it in elf_files(file.name, file.read_bytes()))
    assert sum(name.startswith(built_wheel().name) for name in binaries) >= 5
    for name, content in binaries.items():
        (tmp_path / "binary").write_bytes(content)
        text = subprocess.check_output(["readelf", "-dVW", tmp_path / "binary"], text=True)
        versions = re.findall(r"Name: GLIBC_(\S+)", text)
        assert max(tuple(map(int, it.split("."))) for it in versions) <= (2, 17), name
        needed = re.findall(r"Shared library: \[(.*)\]", text)
        assert all(map(SYSTEM_LIBRARIES.fullmatch, needed)), (name, needed)


def test_a_platform_that_the_jar_lacks(tmp_path):
    with zipfile.ZipFile(DIST / "ferrule.jar") as jar:
        entries = {name: jar.read(name) for name in jar.namelist() if not name.endswith(".so")}
    entries["dev/ferrule/spark/bridge/native/platforms.txt"] = "osx-aarch64, windows-x86_64"

    with application(tmp_path, {"spark.jars": write_zip(tmp_path / "other.jar", entries)}) as app:

        @app.call
        def _(jvm):
            message = (
                f"is for osx-aarch64, windows-x86_64, and this is Linux on {platform.machine()}"
            )
            with pytest.raises(Exception, match=message):
                jvm.spark.read.format("ferrule").load(source="native_range")
            # Spark has its own error for a short name, so the cause is in the log.
            with pytest.raises(Exception, match="DATA_SOURCE_NOT_FOUND"):
                jvm.spark.read.format("native_range").load()
            assert message in jvm.new_output()
