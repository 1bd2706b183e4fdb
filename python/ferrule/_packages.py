"""Adds packages to a running session."""

from __future__ import annotations

import functools
import os
import re
import shutil
import tempfile
import uuid
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Union

from ferrule._command import ask
from ferrule._errors import FerruleError
from ferrule._files import JAR

if TYPE_CHECKING:
    from pyspark.sql import Row, SparkSession
    from pyspark.sql.connect.session import SparkSession as ConnectSession

    Session = Union[SparkSession, ConnectSession]


def add_package(spark: Session, path: str | os.PathLike[str]) -> list[str]:
    """Checks a package, adds it to the session, and returns the names of its data sources.

    `path` is a path or a `file:` URI on this machine. The package that was added last gets a name,
    so call this again after a rebuild. In classic PySpark, all sessions get the package.

    Raises `FerruleError` if the package is bad, or if Spark cannot use it.
    """
    if not hasattr(spark, "read"):
        raise TypeError("`add_package` takes a session, and then a path")
    package = ask("inspect", os.path.expanduser(path))
    if package["kind"] != "package":
        raise FerruleError(f"{package['path']} is a library. Make a package with `ferrule pack`.")
    names: list[str] = package["sources"]
    in_use = {
        row.name
        for row in sources(spark)
        if (row.checksum, row.origin, row.status)
        == (package["checksum"], "added file", "available")
    }
    if in_use.issuperset(names):
        return names

    copy = _copy(Path(package["path"]))
    if _is_classic(spark):
        spark.sparkContext.addFile(str(copy))
    else:
        spark.addArtifact(str(copy), file=True)
        copy.unlink()
    for row in sources(spark):
        if row.path is None or row.path.endswith(copy.name):
            _report(row, package["path"])
    return names


def _is_classic(spark: Session) -> bool:
    from pyspark.sql import SparkSession

    return isinstance(spark, SparkSession)


def sources(spark: Session) -> list[Row]:
    """All that the session can see."""
    try:
        return spark.read.format("ferrule_sources").load().collect()
    except Exception as error:  # Its class depends on the version and the kind of session.
        if "DATA_SOURCE_NOT_FOUND" not in str(error):
            raise
        raise FerruleError(
            "This Spark does not have Ferrule's jar. Make the session with "
            f"`ferrule.configure(builder)`, or start Spark's server with `--jars {JAR}`."
        ) from error


def _report(row: Row, path: str) -> None:
    if row.status == "ignored":
        raise FerruleError(f"Spark cannot use {path}: {row.reason}")
    if row.status == "hidden":
        warnings.warn(f"`{row.name}` of {path} is hidden: {row.reason}", stacklevel=3)


def _copy(package: Path) -> Path:
    """Spark takes each file name only once, and reads `:`, `#` and `%` in it as parts of a URI."""
    stem = re.sub(r"[^A-Za-z0-9_]", "_", package.stem)[:64]
    copy = Path(_copies().name, f"{stem}-{uuid.uuid4().hex[:8]}.sparkpkg")
    return shutil.copyfile(package, copy)


@functools.cache
def _copies() -> tempfile.TemporaryDirectory[str]:
    """Lasts until Python exits, because a classic driver serves an added file from where it is."""
    return tempfile.TemporaryDirectory(prefix="ferrule-")
