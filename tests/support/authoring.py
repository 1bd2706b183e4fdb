"""What the author of a connector does, and small libraries to pack."""

import subprocess
import sysconfig
from pathlib import Path

from support.command import Command
from support.jvm import REPOSITORY, TARGET

HEADER = REPOSITORY / "abi" / "include" / "spark_datasource.h"
TOOLS = TARGET / "tools"
ZIG = Path(sysconfig.get_path("purelib", vars={"base": TOOLS}), "ziglang", "zig")

# Dependencies are compiled once for all runs, and without the optimizations that no test needs.
QUICK_BUILDS = {
    "CARGO_TARGET_DIR": TARGET / "generated",
    "CARGO_INCREMENTAL": 0,
    "CARGO_PROFILE_DEV_DEBUG": "false",
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": 0,
    "CARGO_PROFILE_RELEASE_LTO": "off",
}

ENTRY_POINT = """
#include "spark_datasource.h"
int spark_ds_init(const SparkDsHost* host, const SparkDsLibrary** library) { return %s; }
"""


def new_package(command: Command, parent: Path, name: str) -> Path:
    """Creates a crate, runs its test, packs it and checks the package."""
    command.at(parent).run("new", name)
    ferrule = command.at(parent / name, **QUICK_BUILDS)
    assert "1 passed" in cargo(parent / name).run("test").stdout
    ferrule.run("pack")
    ferrule.run("check", f"{name}.sparkpkg")
    return parent / name / f"{name}.sparkpkg"


def cargo(crate: Path) -> Command:
    return Command(Path("cargo")).at(crate, **QUICK_BUILDS)


def shared_library(path: Path, code: str, *flags: object, target: str | None = None) -> Path:
    """Compiles C, for a `target` with Zig and without a C library, which would take long."""
    path.parent.mkdir(parents=True, exist_ok=True)
    source = path.with_name(f"{path.name}.c")
    source.write_text(code)
    compiler = [ZIG, "cc", "-target", target, "-nostdlib", "-O1"] if target else ["cc"]
    options = ["-shared", "-fPIC", f"-I{HEADER.parent}", "-o", path]
    subprocess.run([*compiler, *options, source, *map(str, flags)], check=True)
    return path


def data_source(
    path: Path, *names: str, flags: tuple[object, ...] = (), target: str | None = None
) -> Path:
    """A library that looks like a data source, for commands that do not load it."""
    listed = r'\0" "'.join(names)
    code = ENTRY_POINT % 1 + (f'FERRULE_DATA_SOURCES("{listed}");' if names else "")
    return shared_library(path, code, *flags, target=target)
