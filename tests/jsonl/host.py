"""Drives the packaged connector through the C interface, as Spark does but without a JVM."""

import ctypes
import functools
import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path

import pyarrow as pa
from support.c_data import CArray, CSchema, exported
from support.jvm import DIST
from support.packages import MANIFEST

SOURCE = "native_jsonl"  # A process may set another before its first call.
SCHEMA = pa.schema({"id": pa.int64()})
SINK = CFUNCTYPE(None, c_void_p, c_void_p, c_int64)

# Byte offsets in the function table.
LAST_ERROR, CREATE, CREATE_WRITER, CLOSE = 16, 24, 56, 64
COMMIT, ABORT, CLOSE_WRITER = 152, 160, 168
CREATE_DATA_WRITER, WRITE, COMMIT_DATA_WRITER, ABORT_DATA_WRITER, CLOSE_DATA_WRITER = range(
    176, 216, 8
)


class SinkError(Exception):
    pass


class Struct(ctypes.Structure):
    """Starts with its size. Each field takes eight bytes, and is an integer or a pointer."""

    @classmethod
    def of(cls, *values: object) -> object:
        def word(value: object) -> type:
            kinds = {int: c_int64, bytes: c_char_p, type(None): c_void_p}
            return kinds.get(type(value), type(value))

        values = (8 + 8 * len(values), *values)
        fields = [(f"f{index}", word(value)) for index, value in enumerate(values)]
        return ctypes.pointer(type("Info", (cls,), {"_fields_": fields})(*values))


def array_of(kind: type, values: list) -> object:
    return ctypes.pointer((kind * len(values))(*values))


HOST = Struct.of(1, b"4.3.0", None, None)


@functools.cache
def table() -> int:
    with zipfile.ZipFile(DIST / f"{SOURCE}.sparkpkg") as package:
        [entry] = json.loads(package.read(MANIFEST))["libraries"].values()
        with tempfile.TemporaryDirectory() as folder:
            library = ctypes.CDLL(package.extract(entry, folder))
    address = c_void_p()
    assert library.spark_ds_init(HOST, byref(address)) == 0
    return address.value


def function(slot: int, result: type | None = None):
    return CFUNCTYPE(result)(c_void_p.from_address(table() + slot).value)


def call(slot: int, *arguments: object) -> None:
    if function(slot, c_int)(*arguments):
        raise SinkError(function(LAST_ERROR, c_char_p)().decode())


def collect_into(received: list[bytes]) -> tuple[object, None]:
    return SINK(lambda _, data, length: received.append(ctypes.string_at(data, length))), None


class Write:
    """One write of a column `id`. With an epoch, it is a micro-batch of `query`."""

    def __init__(self, folder: Path, mode="append", epoch: int | None = None, query="q") -> None:
        self._epoch = -1 if epoch is None else epoch
        self._handle, source, state = c_void_p(), c_void_p(), []
        option = (array_of(c_char_p, [text]) for text in (b"path", bytes(folder)))
        call(CREATE, Struct.of(SOURCE.encode(), *option, 1), byref(c_int64()), byref(source))
        info = Struct.of(int(mode == "overwrite"), None if epoch is None else query.encode())
        try:
            with exported(SCHEMA, CSchema) as schema:
                rest = (*collect_into(state), byref(self._handle))
                call(CREATE_WRITER, source, byref(schema), info, *rest)
        finally:
            function(CLOSE)(source)
        [self._state] = state

    def __enter__(self) -> "Write":
        return self

    def __exit__(self, *_: object) -> None:
        function(CLOSE_WRITER)(self._handle)

    @contextmanager
    def attempt(self, ids: Iterable[int]) -> Iterator[c_void_p]:
        """A task attempt that has written its rows."""
        handle, task = c_void_p(), Struct.of(0, 0, 0, None)
        with exported(SCHEMA, CSchema) as schema:
            info = Struct.of(ctypes.pointer(schema), self._state, len(self._state), self._epoch)
            call(CREATE_DATA_WRITER, task, info, byref(handle))
        try:
            array = CArray()
            pa.record_batch([list(ids)], SCHEMA)._export_to_c(ctypes.addressof(array))
            call(WRITE, handle, byref(array))
            yield handle
        except SinkError:
            call(ABORT_DATA_WRITER, handle, Struct.of())
            raise
        finally:
            function(CLOSE_DATA_WRITER)(handle)

    def task(self, ids: Iterable[int]) -> bytes:
        """Returns the message of an attempt that succeeds."""
        message = []
        with self.attempt(ids) as handle:
            call(COMMIT_DATA_WRITER, handle, Struct.of(), *collect_into(message))
        return message[0]

    def commit(self, *messages: bytes) -> None:
        self._finish(COMMIT, list(messages))

    def abort(self) -> None:
        self._finish(ABORT, [])

    def _finish(self, slot: int, messages: list[bytes]) -> None:
        lists = array_of(c_char_p, messages), array_of(c_int64, [len(it) for it in messages])
        call(slot, self._handle, Struct.of(self._epoch, *lists, len(messages), 0))


def write(folder: Path, ids: list[int], *arguments: object, **named: object) -> None:
    """A whole write, of two tasks."""
    with Write(folder, *arguments, **named) as job:
        try:
            job.commit(job.task(ids[:1]), job.task(ids[1:]))
        except SinkError:
            with suppress(SinkError):
                job.abort()
            raise
