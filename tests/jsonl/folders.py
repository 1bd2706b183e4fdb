"""What is in an output folder."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

PRIVATE = "_native_jsonl"


def listed(folder: Path) -> list[Path]:
    """The names that Spark looks at, in the file system's order."""
    names = os.listdir(folder) if folder.exists() else []
    return [folder / name for name in names if not name.startswith(("_", "."))]


def ids_in_files(files: Iterable[Path]) -> list[int]:
    return sorted(json.loads(line)["id"] for file in files for line in file.read_bytes().split())


def ids_in(folder: Path) -> list[int]:
    """Like Spark, this skips a link that leads nowhere."""
    return ids_in_files(filter(Path.exists, listed(folder)))


def assert_tidy(folder: Path) -> None:
    assert sorted(os.listdir(folder / PRIVATE)) == ["lock", "state.json"]
    for file in listed(folder):
        assert not file.is_symlink()
        assert file.read_bytes() != b"\n"


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
