"""Compiles the test libraries of tests/libraries."""

import itertools
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "libraries"
JNI_PREFIX = "Java_org_apache_spark_sql_datasource_NativeBridge_"
SONAME = "libtest_library.so"

# The functions of each operation, by their names in the C table. Both reads also need `read`.
BATCH_READ = [
    "create_reader",
    "push_domains",
    "push_limit",
    "prune_columns",
    "partitions",
    "close_reader",
]
STREAM_READ = [
    *("create_stream_reader", "default_read_limit", "initial_offset", "latest_offset"),
    *("stream_partitions", "commit_offset", "close_stream_reader"),
]
WRITE = [
    *("create_writer", "commit", "abort", "close_writer", "create_data_writer", "write"),
    *("commit_data_writer", "abort_data_writer", "close_data_writer"),
]


def jni_methods(function: str) -> list[str]:
    """The JNI methods that do the job of a slot of the C table."""
    irregular = {
        "create": ["createDataSource"],
        "close": ["closeDataSource"],
        "push_domains": ["pushPredicates"],
        "create_writer": ["createWriter", "createStreamWriter"],
    }
    return irregular.get(function, [re.sub("_(.)", lambda match: match[1].upper(), function)])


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
            hidden += [JNI_PREFIX + method for each in without for method in jni_methods(each)]
        elif without:
            macros["EMPTY_SLOTS"] = " ".join(f"EMPTY({function})" for function in without)

        number = next(self._numbers)
        identity: dict[str, object] = {"BUILD_NUMBER": number}
        if undefined_symbol:
            identity["UNDEFINED_SYMBOL"] = undefined_symbol
        sources = sorted([*SOURCES.glob(f"{interface}/*.c*"), *SOURCES.glob("common/*.c")])
        macros_of = {"library": macros, "build": identity}
        objects = [self._compile(source, macros_of.get(source.stem, {})) for source in sources]

        path = self._folder / f"libtest_{interface}_{number}.so"
        flags = ["-shared", "-pthread", f"-Wl,-soname,{SONAME}"]
        if hidden:
            exports = path.with_suffix(".map")
            exports.write_text(f"{{ global: *; local: {'; '.join(hidden)}; }};")
            flags.append(f"-Wl,--version-script={exports}")
        _run("c++" if interface == "jni" else "cc", *flags, *objects, "-o", path)
        return Library(path, number)

    def build_engine(self) -> Path:
        """The native half of the engine that takes streams from the host."""
        path = self._folder / "libengine.so"
        engine = self._compile(SOURCES / "engine" / "engine.cpp", {})
        _run("c++", "-shared", "-pthread", engine, "-o", path)
        return path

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
