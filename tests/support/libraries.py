"""Compiles the test libraries of tests/libraries."""

import itertools
import os
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "libraries"
JNI_PREFIX = "Java_org_apache_spark_sql_datasource_NativeBridge_"
SONAME = "libtest_library.so"

# The C table's slots by the JNI methods that do the same job.
JNI_METHODS = {
    "create": "createDataSource",
    "close": "closeDataSource",
    "create_reader": "createReader",
    "prune_columns": "pruneColumns",
    "close_reader": "closeReader",
    "schema": "schema",
    "partitions": "partitions",
    "read": "read",
}


@dataclass(frozen=True)
class Library:
    path: Path
    number: int


class Builder:
    """Each build is a new file with its own number, and with the symbols and soname of the rest."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = itertools.count(1)
        self._objects: dict[tuple, Path] = {}

    def build(
        self,
        interface: str,
        *,
        without: Iterable[str] = (),
        hide: Iterable[str] = (),
        undefined_symbol: str | None = None,
        **macros: object,
    ) -> Library:
        """`without` leaves out functions, by their names in the C table, and `hide` any symbols."""
        hidden = list(hide)
        if interface == "jni":
            hidden += [JNI_PREFIX + JNI_METHODS[function] for function in without]
        elif without:
            macros["EMPTY_SLOTS"] = " ".join(f"EMPTY({function})" for function in without)
        main = {"c": "c/library.c", "prerelease": "c/prerelease.c", "jni": "jni/library.cpp"}

        number = next(self._numbers)
        identity: dict[str, object] = {"BUILD_NUMBER": number}
        if undefined_symbol:
            identity["UNDEFINED_SYMBOL"] = undefined_symbol
        objects = [self._compile(SOURCES / main[interface], macros)]
        for source in sorted(SOURCES.glob("common/*.c")):
            objects.append(self._compile(source, identity if source.stem == "build" else {}))

        path = self._folder / f"libtest_{interface}_{number}.so"
        flags = ["-shared", f"-Wl,-soname,{SONAME}"]
        if hidden:
            exports = path.with_suffix(".map")
            exports.write_text(f"{{ global: *; local: {'; '.join(hidden)}; }};")
            flags.append(f"-Wl,--version-script={exports}")
        _run("c++" if interface == "jni" else "cc", *flags, *objects, "-o", path)
        return Library(path, number)

    def _compile(self, source: Path, macros: dict[str, object]) -> Path:
        key = (source, *macros.items())
        if key not in self._objects:
            output = self._folder / f"{len(self._objects)}.o"
            if source.suffix == ".c":
                compiler = ["cc", "-std=c11", "-D_DEFAULT_SOURCE"]
            else:
                compiler = ["c++", "-std=c++17", *(f"-I{folder}" for folder in _jni_includes())]
            defines = [f"-D{name}={value}" for name, value in macros.items()]
            flags = ["-Wall", "-Wextra", "-Werror", "-fPIC", "-g", *defines]
            _run(*compiler, *flags, "-c", source, "-o", output)
            self._objects[key] = output
        return self._objects[key]


def _jni_includes() -> list[Path]:
    home = os.environ.get("JAVA_HOME") or Path(shutil.which("javac")).resolve().parents[1]
    return [Path(home, "include"), Path(home, "include", "linux")]


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)
