"""Expects the error conditions of the specification, in full."""

from collections.abc import Iterator
from contextlib import contextmanager

import pytest
from py4j.java_gateway import is_instance_of
from py4j.protocol import Py4JJavaError
from pyspark import SparkContext
from pyspark.errors import PySparkException

from support.versions import SPARK

LIBRARY = "INVALID_NATIVE_DATA_SOURCE_LIBRARY"
PACKAGE = "INVALID_NATIVE_DATA_SOURCE_PACKAGE"

# Each condition's SQLSTATE and message parameters.
CONDITIONS = {
    "NATIVE_DATA_SOURCE_ERROR": ("38000", {"action", "name", "msg"}),
    "NATIVE_DATA_SOURCE_OUT_OF_MEMORY": ("53200", {"action", "name", "msg", "setting"}),
    "INVALID_NATIVE_MEMORY_LIMIT": ("22023", {"value"}),
    f"{LIBRARY}.CANNOT_LOAD": ("22023", {"path", "reason"}),
    f"{LIBRARY}.UNSUPPORTED_ABI_VERSION": ("22023", {"path", "version", "supported"}),
    f"{PACKAGE}.INVALID_MANIFEST": ("22023", {"path", "reason"}),
    f"{PACKAGE}.INVALID_LIBRARY": ("22023", {"path", "library", "reason"}),
    f"{PACKAGE}.UNSUPPORTED_ABI_VERSION": ("22023", {"path", "version", "supported"}),
    f"{PACKAGE}.UNSUPPORTED_PLATFORM": ("22023", {"path", "platform", "platforms"}),
    f"{LIBRARY}.REPLACED": ("22023", {"path", "loadedChecksum", "checksum"}),
    "NATIVE_DATA_SOURCE_LIBRARY_NOT_FOUND": ("42K02", {"fileName", "checksum", "path"}),
    "NATIVE_DATA_SOURCE_PACKAGE_NOT_FOUND": ("42K02", {"fileName", "checksum"}),
    "NATIVE_DATA_SOURCE_NOT_ALLOWED": ("42501", {"name", "path", "checksum"}),
    "DATA_SOURCE_NOT_FOUND": ("42K02", {"provider"}),
    "NATIVE_DATA_SOURCE_PACKAGE_CONFLICT": ("42710", {"name", "packages"}),
    "DATA_SOURCE_BATCH_SCAN_NOT_SUPPORTED": ("0A000", {"description"}),
    "DATA_SOURCE_MICRO_BATCH_SCAN_NOT_SUPPORTED": ("0A000", {"description"}),
    "DATA_SOURCE_BATCH_WRITE_NOT_SUPPORTED": ("0A000", {"description"}),
    "DATA_SOURCE_STREAMING_WRITE_NOT_SUPPORTED": ("0A000", {"description"}),
    "DATA_SOURCE_CONTINUOUS_WRITE_NOT_SUPPORTED": ("0A000", {"description"}),
    "UNABLE_TO_INFER_SCHEMA": ("42KD9", {"format"}),
}


class Containing:
    """Equal to any text that holds all of these."""

    def __init__(self, *parts: object) -> None:
        self._parts = [str(part) for part in parts]

    def __eq__(self, text: object) -> bool:
        return isinstance(text, str) and all(part in text for part in self._parts)

    def __repr__(self) -> str:
        return f"<text containing {self._parts}>"


def _thrown(raised: Exception):
    return raised.java_exception if isinstance(raised, Py4JJavaError) else raised._origin


def stack_trace(raised: Exception) -> str:
    """Java's, with all causes and suppressed errors."""
    return SparkContext._jvm.org.apache.spark.util.Utils.exceptionString(_thrown(raised))


def _java_error(raised: Exception):
    """A streaming query wraps its error, and Spark 3.5 also that of a task."""
    error = _thrown(raised)
    wrappers = ["sql.streaming.StreamingQueryException", *["SparkException"] * (SPARK < (4, 0))]
    gateway = SparkContext._gateway
    while error.getCause() and any(
        is_instance_of(gateway, error, f"org.apache.spark.{it}") for it in wrappers
    ):
        error = error.getCause()
    return error


@contextmanager
def raises(condition: str, **expected: object) -> Iterator[None]:
    """Expects the condition with its SQLSTATE, its parameters and a message that shows them all."""
    with pytest.raises((PySparkException, Py4JJavaError)) as raised:
        yield
    error = _java_error(raised.value)
    message = error.getMessage()
    assert error.getErrorClass() == condition, message
    if SPARK >= (4, 0) and condition != "DATA_SOURCE_NOT_FOUND":
        assert raised.value.getCondition() in {condition, "STREAM_FAILED"}

    sql_state, names = CONDITIONS[condition]
    parameters = dict(error.getMessageParameters())
    assert message.startswith(f"[{condition}] ")
    assert error.getSqlState() == sql_state
    assert set(parameters) == names
    assert {name: parameters[name] for name in expected} == expected
    for value in parameters.values():
        assert value
        assert value in message
