"""Compares what Spark read or wrote with what pyarrow holds."""

import pyarrow as pa
from pyspark.sql import DataFrame


def plain(scalar: pa.Scalar) -> object:
    """A value that compares exactly: times as integers, and NaN and -0.0 by their text."""
    if not scalar.is_valid:
        return None
    kind = scalar.type
    if pa.types.is_struct(kind):
        return tuple(plain(scalar[i]) for i in range(kind.num_fields))
    if pa.types.is_list(kind) or pa.types.is_map(kind):
        return [plain(element) for element in scalar.values]
    if pa.types.is_floating(kind):
        return repr(scalar.as_py())
    if pa.types.is_temporal(kind) and kind != pa.month_day_nano_interval():
        return scalar.value
    return scalar.as_py()


def columns(batches: list[pa.RecordBatch], count: int) -> list[list[object]]:
    return [[plain(value) for batch in batches for value in batch.column(i)] for i in range(count)]


def assert_same_values(actual: list[pa.RecordBatch], expected: list[pa.RecordBatch]) -> None:
    """However the rows are cut into batches."""
    all_names = {tuple(batch.schema.names) for batch in [*actual, *expected]}
    assert len(all_names) <= 1
    names = next(iter(all_names), ())
    left, right = columns(actual, len(names)), columns(expected, len(names))
    assert dict(zip(names, left, strict=True)) == dict(zip(names, right, strict=True))


def assert_reads_as(frame: DataFrame, *batches: pa.RecordBatch) -> None:
    """The frame has the values of these batches, in order."""
    assert all(batch.schema.names == frame.columns for batch in batches)
    # `toArrow` knows no interval types, and would cast what this returns as Spark wrote it.
    assert_same_values(frame._collect_as_arrow(), list(batches))
