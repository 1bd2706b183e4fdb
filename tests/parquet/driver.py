"""Writes without a JVM, each in a child of a process that is there only to fork them."""

import os
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from jsonl import host

from parquet.s3 import KEY_ID, S3, SECRET

# Nothing listens there, so a chain of credentials that gets too far ends on this machine.
NOWHERE = "http://127.0.0.1:1"


def keys_for(s3: S3, endpoint: str | None = None) -> dict[str, str]:
    return {
        "AWS_ENDPOINT_URL": endpoint or s3.endpoint,
        "AWS_ACCESS_KEY_ID": KEY_ID,
        "AWS_SECRET_ACCESS_KEY": SECRET,
    }


def prepare(_: object = None) -> None:
    host.SOURCE = "native_parquet"
    host.table()
    # The first array imports pandas, which each child would otherwise do again.
    pa.array([0])
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    for name in ("ENDPOINT_URL", "ENDPOINT_URL_STS", "EC2_METADATA_SERVICE_ENDPOINT"):
        os.environ[f"AWS_{name}"] = NOWHERE


def write(path: object, ids: list[int], mode: str = "append") -> None:
    host.write(str(path).encode(), ids, mode)


def in_child(work: Callable[[], object], environment: dict[str, str]) -> str | int:
    """The error's text, or the exit code."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        with os.fdopen(reading) as pipe:
            error = pipe.read()
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return error or code
    try:
        os.environ.update(environment)
        work()
    except BaseException as error:
        os.write(writing, repr(error).encode())
    finally:
        os._exit(0)


def ids_in_files(folder: Path) -> list[int]:
    """What a reader finds that knows of no journal."""
    files = (path for path in folder.rglob("[!._]*") if path.is_file())
    return sorted(id for path in files for id in pq.ParquetFile(path).read()["id"].to_pylist())


def assert_tidy(folder: Path) -> None:
    others = [path.name for path in folder.iterdir() if not path.match("part-*-c???*.parquet")]
    assert others == ["_SUCCESS"], folder
