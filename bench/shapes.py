"""The seeded data of the benchmarks, and the query over each kind of it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

MILLION = 1 << 20
NULL_SHARE = 0.1


class Columns:
    """Makes random columns of one length."""

    def __init__(self, rows: int, nulls: bool, random: np.random.Generator) -> None:
        self._rows, self._nulls, self._random = rows, nulls, random

    def _is_null(self) -> pa.Array | None:
        return pa.array(self._random.random(self._rows) < NULL_SHARE) if self._nulls else None

    def _array(
        self, kind: pa.DataType, *parts: np.ndarray, child: pa.Array | None = None
    ) -> pa.Array:
        is_valid = self._random.random(self._rows) >= NULL_SHARE
        validity = pa.py_buffer(np.packbits(is_valid, bitorder="little")) if self._nulls else None
        buffers = [validity, *map(pa.py_buffer, parts)]
        children = None if child is None else [child]
        return pa.Array.from_buffers(kind, self._rows, buffers, children=children)

    def _offsets(self, shortest: int, longest: int) -> np.ndarray:
        lengths = self._random.integers(shortest, longest + 1, self._rows)
        return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)

    def ints(self) -> pa.Array:
        return self._array(pa.int32(), self._random.integers(-(10**6), 10**6, self._rows, np.int32))

    def doubles(self) -> pa.Array:
        return self._array(pa.float64(), self._random.random(self._rows))

    def strings(self, shortest: int, longest: int) -> pa.Array:
        offsets = self._offsets(shortest, longest)
        letters = self._random.integers(ord("a"), ord("z") + 1, offsets[-1], np.uint8)
        return self._array(pa.string(), offsets, letters)

    def small_decimals(self) -> pa.Array:
        low = self._random.integers(1 - 10**7, 10**7, self._rows)
        return self._array(pa.decimal128(7, 2), np.column_stack([low, low >> 63]))

    def wide_decimals(self) -> pa.Array:
        return self._array(
            pa.decimal128(38, 10), self._random.integers(-(2**40), 2**40, (self._rows, 2))
        )

    def structs(self) -> pa.Array:
        fields = [self.ints(), self.strings(4, 12)]
        return pa.StructArray.from_arrays(fields, ["a", "b"], mask=self._is_null())

    def lists(self) -> pa.Array:
        offsets = self._offsets(1, 5)
        elements = Columns(offsets[-1], self._nulls, self._random).ints()
        return self._array(pa.list_(pa.int32()), offsets, child=elements)

    def maps(self) -> pa.Array:
        offsets = self._offsets(1, 3)
        keys = pa.array(np.arange(offsets[-1], dtype=np.int32))
        values = Columns(offsets[-1], self._nulls, self._random).ints()
        return pa.MapArray.from_arrays(offsets, keys, values, mask=self._is_null())


@dataclass(frozen=True)
class Shape:
    """`rows` makes the data at least 64 MiB, twice a large cache, in every engine's own form."""

    name: str
    rows: int
    # How to make each column, and a cheap aggregate of it, in which `{0}` is its name.
    columns: list[tuple[Callable[[Columns], pa.Array], str]]

    def aggregates(self) -> list[str]:
        return [aggregate.format(f"c{index}") for index, (_, aggregate) in enumerate(self.columns)]

    def write(self, path: Path, rows: int, batch_rows: int, nulls: bool) -> None:
        """Writes an Arrow IPC file."""
        columns = Columns(rows, nulls, np.random.default_rng(1))
        table = pa.table(
            {f"c{index}": make(columns) for index, (make, _) in enumerate(self.columns)}
        )
        with pa.ipc.new_file(str(path), table.schema) as file:
            file.write_table(table, batch_rows)


SUM = "sum({0})"
# The comparison always holds. It makes Spark read the string, and not only its length.
BYTES = "sum(if({0} < '~', octet_length({0}), 0))"

INTS = Shape("ints", 2 * MILLION, [(Columns.ints, SUM)] * 11)
DOUBLES = Shape("doubles", MILLION, [(Columns.doubles, SUM)] * 11)
SHORT_STRINGS = Shape("short strings", 2 * MILLION, [(lambda it: it.strings(4, 12), BYTES)] * 4)
LONG_STRINGS = Shape("long strings", MILLION, [(lambda it: it.strings(50, 150), BYTES)] * 2)
SMALL_DECIMALS = Shape("small decimals", 4 * MILLION, [(Columns.small_decimals, SUM)] * 4)
WIDE_DECIMALS = Shape("wide decimals", MILLION, [(Columns.wide_decimals, "max({0})")] * 4)
NESTED = Shape(
    "nested",
    2 * MILLION,
    [
        (Columns.structs, "sum({0}.a + octet_length({0}.b))"),
        (Columns.lists, "sum(array_max({0}))"),
        (Columns.maps, "sum(array_max(map_values({0})))"),
    ],
)
WIDE_TABLE = Shape("200 columns", MILLION // 8, [(Columns.ints, SUM)] * 200)

FLAT = [INTS, DOUBLES, SHORT_STRINGS, LONG_STRINGS, SMALL_DECIMALS, WIDE_DECIMALS, WIDE_TABLE]
SHAPES = [*FLAT, NESTED]
