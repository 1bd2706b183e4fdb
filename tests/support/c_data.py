"""Reads the structs that pyarrow exports through Arrow's C data interface."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int32, c_int64, c_void_p


class CSchema(Structure):
    pass


class CArray(Structure):
    pass


def _tree_fields(node: type[Structure]) -> list[tuple[str, type]]:
    return [
        ("children", POINTER(POINTER(node))),
        ("dictionary", POINTER(node)),
        ("release", CFUNCTYPE(None, POINTER(node))),
        ("private_data", c_void_p),
    ]


CSchema._fields_ = [
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    *_tree_fields(CSchema),
]
CArray._fields_ = [
    *((name, c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", POINTER(c_void_p)),
    *_tree_fields(CArray),
]

# Bytes per value, by the start of the format.
WIDTHS = {
    1: ("c", "C"),
    2: ("s", "S", "e"),
    4: ("i", "I", "f", "tdD", "tts", "ttm", "tiM"),
    8: ("l", "L", "g", "tdm", "ttu", "ttn", "ts", "tD", "tiD"),
    16: ("tin",),
}


@contextmanager
def exported(value, struct_type: type[Structure]) -> Iterator[Structure]:
    root = struct_type()
    value._export_to_c(ctypes.addressof(root))
    try:
        yield root
    finally:
        root.release(root)


def metadata_bytes(schema: CSchema) -> bytes | None:
    if not schema.metadata:
        return None
    size = 4
    for _ in range(2 * c_int32.from_address(schema.metadata).value):
        size += 4 + c_int32.from_address(schema.metadata + size).value
    return ctypes.string_at(schema.metadata, size)


def buffer_size(format: str, array: CArray, index: int) -> int:
    """The bytes of a buffer that its array uses, which the interface leaves to the consumer."""
    slots = array.offset + array.length
    if format.startswith("+u"):
        return slots * (1, 4)[index]
    if index == 0 or format == "b":
        return (slots + 7) // 8
    if format in ("u", "z", "U", "Z", "+l", "+L", "+m"):
        offset = c_int64 if format[-1].isupper() else c_int32
        if index == 1:
            return (slots + 1) * ctypes.sizeof(offset)
        return ctypes.cast(array.buffers[1], POINTER(offset))[slots]
    if format in ("vu", "vz"):
        last = array.n_buffers - 1
        if index in (1, last):
            return slots * 16 if index == 1 else (last - 2) * 8
        return ctypes.cast(array.buffers[last], POINTER(c_int64))[index - 2]
    return slots * _width(format)


def _width(format: str) -> int:
    if format in ("+vl", "+vL"):
        return 4 if format == "+vl" else 8
    if format.startswith("w:"):
        return int(format[2:])
    if format.startswith("d:"):
        _, _, *bits = format.split(",")
        return int(bits[0]) // 8 if bits else 16
    return next(width for width, starts in WIDTHS.items() if format.startswith(starts))
