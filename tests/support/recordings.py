"""Rebuilds with pyarrow the arrays that a test library got from the host and wrote to files."""

import ctypes
import json
from pathlib import Path

import pyarrow as pa

from support.c_data import CSchema

_SchemaRelease = dict(CSchema._fields_)["release"]


@_SchemaRelease
def _release(schema) -> None:
    schema.contents.release = _SchemaRelease()


def _bytes(digits: str | None) -> bytes | None:
    return None if digits is None else bytes.fromhex(digits)


def _schema(node: dict) -> CSchema:
    """ctypes keeps alive all that the struct points to."""
    children = [ctypes.pointer(_schema(child)) for child in node["children"]]
    return CSchema(
        format=_bytes(node["format"]),
        name=_bytes(node["name"]),
        metadata=ctypes.cast(ctypes.c_char_p(_bytes(node["metadata"])), ctypes.c_void_p),
        flags=node["flags"],
        n_children=len(children),
        children=(ctypes.POINTER(CSchema) * len(children))(*children),
        release=_release,
    )


def _array(node: dict, kind: pa.DataType) -> pa.Array:
    buffers = [None if it is None else pa.py_buffer(_bytes(it)) for it in node["buffers"]]
    children = [_array(child, kind.field(i).type) for i, child in enumerate(node["children"])]
    return pa.Array.from_buffers(
        kind, node["length"], buffers or [None], node["null_count"], children=children or None
    )


def recorded_batch(path: str) -> pa.RecordBatch:
    """Fails unless the batch is valid in full, down to its null counts and its UTF-8."""
    root = json.loads(Path(path).read_text())
    exported = _schema(root)
    rows = _array(root, pa.struct(pa.Schema._import_from_c(ctypes.addressof(exported))))
    rows.validate(full=True)
    return pa.RecordBatch.from_struct_array(rows)
