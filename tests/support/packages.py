"""Writes .sparkpkg files."""

import hashlib
import json
import platform
import zipfile
from pathlib import Path

MANIFEST = "spark-native-datasource.json"
PLATFORM = f"linux-{platform.machine()}" + ("" if platform.libc_ver()[0] == "glibc" else "-musl")


def entry_of(library: Path) -> str:
    return f"lib/{library.name}"


def write_package(path: Path, library: Path, *names: str, **manifest_changes: object) -> Path:
    manifest = {
        "abiVersion": 1,
        "dataSources": names,
        "libraries": {PLATFORM: entry_of(library)},
        **manifest_changes,
    }
    return write_zip(
        path, {MANIFEST: json.dumps(manifest), entry_of(library): library.read_bytes()}
    )


def write_zip(path: Path, entries: dict[str, str | bytes]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
