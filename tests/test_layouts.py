"""Valid Arrow arrays that are easy to misread."""

from decimal import Decimal
from random import Random

import pyarrow as pa
import pytest
from support.random_data import LEAVES, random_batch
from support.script import Script, bitmap, int32s, int128s
from support.values import assert_reads_as

SCHEMA = pa.schema(
    [
        *((f"c{i}", arrow_type) for i, (arrow_type, _) in enumerate(LEAVES)),
        ("nested", pa.map_(pa.string(), pa.list_(pa.struct([("d", pa.decimal128(30, 2))])))),
    ]
)
BATCH = random_batch(Random(1), SCHEMA, 70)


def arrays_of(array):
    yield array
    for child in array.children:
        yield from arrays_of(child)


@pytest.mark.parametrize("null_count", [-1, 0])
def test_the_bitmap_says_what_is_null_whatever_the_null_count(source, null_count):
    script = Script.of(BATCH)
    for array in arrays_of(script.batch):
        if array.buffers[0] is not None:
            array.null_count = null_count
    assert_reads_as(source.load(script), BATCH)


def test_bits_past_the_length_are_not_nulls(source):
    schema = pa.schema([pa.field("id", pa.int64(), nullable=False)])
    script = Script.of(pa.record_batch([[1, 2, 3]], schema))
    for array in arrays_of(script.batch):
        array.buffers[0], array.null_count = bitmap(1, 1, 1, 0, 0), -1
    assert source.load(script).collect() == [(1,), (2,), (3,)]


def test_buffers_aligned_to_eight_bytes(source):
    assert_reads_as(source.load(BATCH, misalign=8), BATCH)


def test_an_empty_batch_with_null_buffers_in_mid_stream(source):
    script = Script.of([BATCH, random_batch(Random(1), SCHEMA, 0), BATCH])
    for array in arrays_of(script.partitions[0][1]):
        array.length, array.null_count, array.buffers = 0, 0, [None] * len(array.buffers)
    assert_reads_as(source.load(script), BATCH, BATCH)


def test_empty_children_with_null_buffers(source):
    lists = pa.array([[], None], pa.list_(pa.list_(pa.string())))
    batch = pa.record_batch({"l": lists, "s": ["", None]})
    script = Script.of(batch)
    for array in arrays_of(script.batch.at(0, 0)):
        array.buffers = [None] * len(array.buffers)
    script.batch.at(1).buffers[2] = None
    assert_reads_as(source.load(script), batch)


@pytest.mark.parametrize("sizes", [b"", None], ids=["empty sizes", "NULL sizes"])
def test_string_views_with_no_data_buffer(source, sizes):
    batch = pa.record_batch({"s": pa.array(["", "twelve bytes", None], pa.string_view())})
    script = Script.of(batch)
    script.batch.at(0).buffers[2:] = [sizes]
    assert_reads_as(source.load(script), batch)


def test_string_views_into_several_data_buffers(source):
    parts = [pa.array([f"the text of buffer {i}", "short"], pa.string_view()) for i in range(3)]
    batch = pa.record_batch({"s": pa.concat_arrays(parts)})
    script = Script.of(batch)
    assert len(script.batch.at(0).buffers) == 6
    assert_reads_as(source.load(script), batch)


def test_string_offsets_need_not_start_at_zero(source):
    script = Script.of(pa.record_batch({"s": ["ab", "cd"]}))
    script.batch.at(0).buffers[1:] = [int32s(3, 4, 6), b"...abc..."]
    assert source.load(script).collect() == [("a",), ("bc",)]


def test_columns_may_be_longer_than_their_batch(source):
    script = Script.of(BATCH)
    script.batch.length = 33
    assert_reads_as(source.load(script), BATCH.slice(0, 33))


def test_what_lies_under_a_null_is_not_checked_as_a_value(source):
    script = Script.of(pa.record_batch({"d": pa.array([None, Decimal(5)], pa.decimal128(3, 0))}))
    script.batch.at(0).buffers[1] = int128s(10**30, 5)
    assert source.load(script).collect() == [(None,), (Decimal(5),)]


def test_a_required_child_may_be_null_under_a_null_parent(source):
    required = pa.field("a", pa.int64(), nullable=False)
    batch = pa.record_batch(
        {
            "s": pa.array([{"a": 1}, {"a": 2}], pa.struct([required])),
            "l": pa.array([[1], [2]], pa.list_(required)),
            "m": pa.array([{1: 1}, {2: 2}], pa.map_(pa.int64(), required)),
        }
    )
    script = Script.of(batch)
    for path in [(0,), (0, 0), (1,), (1, 0), (2,), (2, 0, 1)]:
        array = script.batch.at(*path)
        array.buffers[0], array.null_count = bitmap(1, 0), 1
    assert source.load(script).collect() == [((1,), [1], {1: 1}), (None, None, None)]
