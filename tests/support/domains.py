"""The domains that the C library was given, and what they allow under Spark's ordering."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import pyarrow as pa

from support.recordings import recorded_batch


def _key(scalar: pa.Scalar) -> object:
    """Orders as Spark does: Python compares strings by code points, which is UTF-8's order."""
    return scalar.value if scalar.is_valid and pa.types.is_temporal(scalar.type) else scalar.as_py()


@dataclass(frozen=True)
class Range:
    low: object
    high: object
    low_inclusive: bool
    high_inclusive: bool

    def __post_init__(self) -> None:
        for bound, inclusive in [(self.low, self.low_inclusive), (self.high, self.high_inclusive)]:
            assert inclusive is not None
            assert not (bound is None and inclusive)
            assert not isinstance(bound, float) or repr(bound) not in {"nan", "-0.0"}
        if None not in (self.low, self.high):
            assert self.low < self.high or self.holds(self.low)

    def holds(self, value: object) -> bool:
        above = self.low is None or self.low < value or (self.low_inclusive and self.low == value)
        below = (
            self.high is None or value < self.high or (self.high_inclusive and self.high == value)
        )
        return above and below

    def precedes(self, other: Self) -> bool:
        shared = self.high_inclusive and other.low_inclusive
        return self.high < other.low or (self.high == other.low and not shared)

    def __str__(self) -> str:
        if self.low is None and self.high is None:
            return "all"
        if self.low == self.high:
            return str(self.low)
        low, high = ("" if bound is None else bound for bound in (self.low, self.high))
        return f"{'(['[self.low_inclusive]}{low},{high}{')]'[self.high_inclusive]}"


@dataclass(frozen=True)
class Domain:
    path: tuple[int, ...]
    null_allowed: bool
    nan_allowed: bool
    ranges: list[Range]
    # None if the host gave no ranges, which allows all values.
    bound_type: pa.DataType | None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Fails unless the ranges have the form that the specification gives them."""
        path, null_allowed, nan_allowed, file = text.split(";", 3)
        ranges, bound_type = [Range(None, None, False, False)], None
        if file:
            batch = recorded_batch(file)
            bound_type = batch.schema.types[0]
            assert batch.schema == pa.schema(
                [
                    *(pa.field(end, bound_type) for end in ("low", "high")),
                    *(pa.field(f"{end}_inclusive", pa.bool_(), False) for end in ("low", "high")),
                ]
            )
            ranges = [Range(*map(_key, row)) for row in zip(*batch.columns, strict=True)]
            assert all(first.precedes(second) for first, second in pairwise(ranges))
        flags = ({"0": False, "1": True}[flag] for flag in (null_allowed, nan_allowed))
        return cls(tuple(map(int, path.split())), *flags, ranges, bound_type)

    def allows(self, batch: pa.RecordBatch, row: int) -> bool:
        scalar = batch.column(self.path[0])[row]
        for index in self.path[1:]:
            scalar = scalar[index] if scalar.is_valid else scalar
        value = _key(scalar)
        if value is None:
            return self.null_allowed
        if isinstance(value, float) and math.isnan(value):
            return self.nan_allowed
        return any(each.holds(value) for each in self.ranges)

    def __str__(self) -> str:
        """Such as `null nan (,1.0) 2.0 [3.0,4.0)`, and empty if it allows nothing."""
        words = ["null"] * self.null_allowed + ["nan"] * self.nan_allowed
        return " ".join([*words, *map(str, self.ranges)])


def parse_domains(texts: list[str]) -> list[Domain]:
    """Those of one call, which must be sorted by path."""
    domains = [Domain.parse(text) for text in texts]
    assert all(first.path < second.path for first, second in pairwise(domains))
    return domains
