"""Scripts: Arrow C Data structs that the test libraries replay verbatim.

pyarrow exports real data, `Field.of` and `Array.of` copy the exported structs, and a test edits the
copies to make any fault. `libraries/common/script.c` reads what `Script.encode` writes.
"""

import ctypes
import struct
from copy import deepcopy
from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from support.c_data import CArray, CSchema, buffer_size, exported, metadata_bytes

# In place of a buffer: one int64 that holds the number of the build that replays the script.
BUILD_NUMBER = object()


def _numbers(*numbers: int) -> bytes:
    return struct.pack(f"={len(numbers)}q", *numbers)


def _sized(data: bytes | object | None) -> bytes:
    if isinstance(data, bytes):
        return _numbers(len(data)) + data
    return _numbers(-2 if data is BUILD_NUMBER else -1)


def _optional(node: "Field | Array | None") -> bytes:
    return _numbers(0) if node is None else _numbers(1) + node.encode()


@dataclass(frozen=True)
class NullList:
    """In place of a list of buffers or children: a NULL pointer beside this count."""

    count: int


def _list(items, encode) -> bytes:
    if isinstance(items, NullList):
        return _numbers(items.count, 0)
    return _numbers(len(items), 1) + b"".join(map(encode, items))


@dataclass
class Field:
    """An `ArrowSchema`. None stands for a NULL pointer."""

    format: bytes | None
    name: bytes | None
    metadata: bytes | None
    flags: int
    children: "list[Field | None] | NullList"
    dictionary: "Field | None"

    @classmethod
    def of(cls, schema: pa.Schema) -> Self:
        with exported(schema, CSchema) as root:
            return cls.copy(root)

    @classmethod
    def copy(cls, source: CSchema) -> Self:
        children = [cls.copy(source.children[i].contents) for i in range(source.n_children)]
        dictionary = cls.copy(source.dictionary.contents) if source.dictionary else None
        metadata = metadata_bytes(source)
        return cls(source.format, source.name, metadata, source.flags, children, dictionary)

    def encode(self) -> bytes:
        texts = [None if text is None else text + b"\0" for text in (self.format, self.name)]
        own = b"".join(map(_sized, [*texts, self.metadata])) + _numbers(self.flags)
        return own + _list(self.children, _optional) + _optional(self.dictionary)


@dataclass
class Array:
    """An `ArrowArray`. None stands for a NULL pointer."""

    length: int
    null_count: int
    offset: int
    buffers: list[bytes | object | None] | NullList
    children: "list[Array | None] | NullList"
    dictionary: "Array | None"

    @classmethod
    def of(cls, batch: pa.RecordBatch) -> Self:
        with exported(batch, CArray) as root:
            return cls.copy(root, Field.of(batch.schema))

    @classmethod
    def copy(cls, source: CArray, field: Field) -> Self:
        buffers = [
            ctypes.string_at(address, buffer_size(field.format.decode(), source, i))
            if (address := source.buffers[i])
            else None
            for i in range(source.n_buffers)
        ]
        children = [
            cls.copy(source.children[i].contents, child) for i, child in enumerate(field.children)
        ]
        dictionary = field.dictionary and cls.copy(source.dictionary.contents, field.dictionary)
        return cls(source.length, source.null_count, source.offset, buffers, children, dictionary)

    def at(self, *path: int) -> "Array":
        """The array that these child indices lead to."""
        return self.children[path[0]].at(*path[1:]) if path else self

    def encode(self) -> bytes:
        own = _numbers(self.length, self.null_count, self.offset) + _list(self.buffers, _sized)
        return own + _list(self.children, _optional) + _optional(self.dictionary)


@dataclass
class Script:
    inferred_schema: Field
    stream_schema: Field
    partitions: list[list[Array]]

    @classmethod
    def of(cls, *partitions: pa.RecordBatch | pa.Table | list[pa.RecordBatch], schema=None) -> Self:
        """Takes the schema from the first partition unless it is given."""
        if schema is None:
            first = partitions[0]
            schema = first[0].schema if isinstance(first, list) else first.schema
        field = Field.of(schema)
        arrays = [[Array.of(batch) for batch in _batches(each)] for each in partitions]
        return cls(field, deepcopy(field), arrays)

    @property
    def batch(self) -> Array:
        """The last batch, which is where tests put their faults."""
        return self.partitions[-1][-1]

    def encode(self) -> bytes:
        partitions = [
            _sized(_numbers(len(batches)) + b"".join(batch.encode() for batch in batches))
            for batches in self.partitions
        ]
        schemas = _sized(self.inferred_schema.encode()) + _sized(self.stream_schema.encode())
        return schemas + _numbers(len(partitions)) + b"".join(partitions)


def _batches(partition: pa.RecordBatch | pa.Table | list[pa.RecordBatch]) -> list[pa.RecordBatch]:
    if isinstance(partition, pa.Table):
        return partition.to_batches()
    return partition if isinstance(partition, list) else [partition]


def int32s(*values: int) -> bytes:
    return struct.pack(f"={len(values)}i", *values)


def int64s(*values: int) -> bytes:
    return _numbers(*values)


def int128s(*values: int) -> bytes:
    return b"".join(value.to_bytes(16, "little", signed=True) for value in values)


def bitmap(*bits: int) -> bytes:
    return sum(bit << i for i, bit in enumerate(bits)).to_bytes((len(bits) + 7) // 8, "little")
