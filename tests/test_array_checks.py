"""A batch that breaks a rule fails its query, names the column, and is released."""

from decimal import Decimal

import pyarrow as pa
import pytest
from support.script import NullList, Script, bitmap, int32s, int64s, int128s
from support.source import READ

LONG_TEXT = "more than twelve bytes"


def required(name):
    return pa.field(name, pa.int64(), nullable=False)


SCHEMA = pa.schema(
    [
        required("id"),
        ("text", pa.string()),
        ("large", pa.large_binary()),
        ("view", pa.string_view()),
        ("small", pa.decimal128(5, 2)),
        ("s", pa.struct([required("a"), ("wide", pa.decimal128(38, 0))])),
        ("l", pa.list_(required("item"))),
        ("m", pa.map_(pa.string(), required("value"))),
    ]
)
ROW = [1, "ab", b"ab", LONG_TEXT, Decimal(1), {"a": 1, "wide": Decimal(1)}, [1], {"k": 1}]
BATCH = pa.record_batch([[value] * 3 for value in ROW], SCHEMA)

# The child indices that lead to each array. None is the batch itself.
PATHS = {
    None: (),
    **{name: (index,) for index, name in enumerate(SCHEMA.names)},
    "s.a": (5, 0),
    "s.wide": (5, 1),
    "l.element": (6, 0),
    "m entries": (7, 0),
    "m.key": (7, 0, 0),
    "m.value": (7, 0, 1),
}


def change(**fields):
    return lambda array: vars(array).update(fields)


def buffer(index, content):
    return lambda array: array.buffers.__setitem__(index, content)


def one_null(null_count):
    def edit(array):
        array.buffers[0], array.null_count = bitmap(1, 1, 0), null_count

    return edit


def last_view(length, buffer_index, offset):
    def edit(array):
        view = int32s(length) + LONG_TEXT.encode()[:4] + int32s(buffer_index, offset)
        array.buffers[1] = array.buffers[1][:32] + view

    return edit


# Each fault, and the arrays that it is tried on.
FAULTS = {
    "an offset": (change(offset=1, length=2), [None]),
    "a slice": (change(offset=1), ["id", "s.a", "l.element", "m entries", "m.key"]),
    "a negative length": (change(length=-1), [None, "id"]),
    "too short": (change(length=2), ["text", "s.a", "l.element", "m entries", "m.key", "m.value"]),
    "a child too few": (lambda array: array.children.pop(), [None, "s", "l", "m entries"]),
    "a child too many": (lambda array: array.children.append(array.at(0)), [None, "s"]),
    "a NULL child": (lambda array: array.children.__setitem__(0, None), [None, "s", "l"]),
    "NULL children": (change(children=NullList(1)), ["l"]),
    "NULL buffers": (lambda a: setattr(a, "buffers", NullList(len(a.buffers))), [None, "id", "s"]),
    "a buffer too few": (lambda array: array.buffers.pop(), ["id", "text", "l"]),
    "NULL values": (buffer(1, None), ["id", "text", "view", "small", "l"]),
    "NULL data": (buffer(2, None), ["text", "large", "view"]),
    "NULL buffer sizes": (buffer(-1, None), ["view"]),
    "nulls and no bitmap": (change(null_count=1), [None, "text", "s.wide"]),
    "unknown nulls and no bitmap": (change(null_count=-1), [None, "text"]),
    "a null count below -1": (change(null_count=-2, buffers=[bitmap(1, 1, 1)]), [None]),
    "a null": (one_null(1), [None, "id", "s.a", "l.element", "m entries", "m.key", "m.value"]),
    "an uncounted null": (one_null(-1), [None, "id", "m.key"]),
    "a null counted as none": (one_null(0), ["id"]),
    "falling offsets": (buffer(1, int32s(0, 2, 1, 3)), ["text", "l", "m", "m.key"]),
    "a negative offset": (buffer(1, int32s(-1, 0, 1, 2)), ["text", "l"]),
    "falling large offsets": (buffer(1, int64s(0, 2**32 + 2, 4, 6)), ["large"]),
    "a negative large offset": (buffer(1, int64s(-(2**32), 2, 4, 6)), ["large"]),
    "a value of 4 GiB": (buffer(1, int64s(0, 2, 4, 2**32 + 6)), ["large"]),
    "a view into no buffer": (last_view(13, 1, 0), ["view"]),
    "a view into buffer -1": (last_view(13, -1, 0), ["view"]),
    "a view past its buffer": (last_view(13, 0, 3 * len(LONG_TEXT) - 12), ["view"]),
    "a view before its buffer": (last_view(13, 0, -1), ["view"]),
    "a view whose end overflows": (last_view(2**31 - 1, 0, 2), ["view"]),
    "a view of negative length": (last_view(-1, 0, 0), ["view"]),
    "a digit too many": (buffer(1, int128s(1, 1, 10**5)), ["small"]),
    "a digit too many below zero": (buffer(1, int128s(1, -(10**5), 1)), ["small"]),
    "digits in the high word": (buffer(1, int128s(2**64 + 1, 1, 1)), ["small"]),
    "39 digits": (buffer(1, int128s(1, 1, 10**38)), ["s.wide"]),
    "the least 128-bit value": (buffer(1, int128s(1, 1, -(2**127))), ["s.wide"]),
}


def test_the_batch_without_a_fault_is_read(source):
    assert len(source.load([BATCH, BATCH]).collect()) == 6


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_array_is_refused(source, subtests, fault):
    edit, places = FAULTS[fault]
    for place in places:
        script = Script.of([BATCH, BATCH])
        edit(script.batch.at(*PATHS[place]))
        # A fault between an array and its child may be laid on either.
        if place == "m entries" or "child" in fault:
            name = place and f"`{place.split()[0]}"
        else:
            name = place and f"`{place}`"
        with subtests.test(place), source.fails(READ, *filter(None, [name])):
            source.load(script).collect()
    source.journal.assert_all_closed()
    source.assert_works()


def test_a_length_past_32_bits_does_not_wrap_around(source):
    script = Script.of(BATCH.select([]))
    script.batch.length = 2**32 + 3
    with source.fails(READ):
        source.load(script).count()


def test_a_batch_that_pyarrow_sliced_is_refused(source):
    source.assert_refused(pa.record_batch({"id": [1, 2, 3]}).slice(1), READ, "offset", column="id")


def test_nullability_is_that_of_the_planned_schema(source):
    script = Script.of(pa.record_batch({"id": [1, None]}))
    script.stream_schema.children[0].flags = 0
    assert source.load(script).collect() == [(1,), (None,)]
    script.inferred_schema, script.stream_schema = script.stream_schema, script.inferred_schema
    source.assert_refused(script, READ, "null", column="id")


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        pytest.param(pa.month_day_nano_interval(), (0, 0, 1), id="a fraction of a microsecond"),
        pytest.param(pa.time64("ns"), -1_000_000, id="before the day"),
        pytest.param(pa.time64("ns"), 86_400 * 10**9, id="after the day"),
        pytest.param(pa.time64("ns"), 1_000, id="finer than the precision"),
    ],
)
def test_a_value_that_spark_cannot_hold_is_refused(source, set_conf, kind, value):
    set_conf("spark.sql.timeType.enabled", True)
    field = pa.field("at", kind, metadata={"SPARK::time::precision": "3"})
    batch = pa.record_batch([[None, value]], pa.schema([field]))
    with source.fails(READ, column="at"):
        source.load(batch).selectExpr("CAST(at AS STRING)").collect()
    source.assert_works()
