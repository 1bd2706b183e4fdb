"""Every type arrives with its values, at any nesting. Any other type is refused by name."""

from decimal import Decimal
from random import Random

import pyarrow as pa
import pytest
from pyspark.ml.linalg import DenseVector, VectorUDT
from pyspark.sql import types as t
from support.random_data import LEAVES, random_batch, random_field
from support.script import Script
from support.source import INFER
from support.values import assert_reads_as
from support.versions import SPARK, since

pytestmark = pytest.mark.versions

VARIANT = pa.struct(
    [
        pa.field("value", pa.binary(), nullable=False),
        pa.field("metadata", pa.binary(), nullable=False, metadata={"variant": "true"}),
    ]
)


def nested_lists(depth):
    kind, value = pa.int32(), 7
    for _ in range(depth):
        kind, value = pa.list_(kind), [value]
    return pa.record_batch({"deep": pa.array([value], kind)})


@pytest.mark.parametrize("codegen", [True, False], ids=["generated", "interpreted"])
def test_every_flat_type(source, set_conf, codegen):
    set_conf("spark.sql.codegen.wholeStage", codegen)
    set_conf("spark.sql.codegen.factoryMode", "FALLBACK" if codegen else "NO_CODEGEN")
    schema = pa.schema((f"c{i}", arrow_type) for i, (arrow_type, _) in enumerate(LEAVES))
    random = Random(0)
    batches = [random_batch(random, schema, rows) for rows in (1, 8, 65, 130)]
    frame = source.load(batches)
    assert [field.dataType for field in frame.schema] == [spark_type for _, spark_type in LEAVES]
    assert_reads_as(frame, *batches)


@pytest.mark.parametrize("seed", range(12))
def test_random_nested_schemas(source, interface, seed):
    random = Random(f"{interface} {seed}")
    fields = [random_field(random, f"c{i}", depth=4) for i in range(4)]
    schema = pa.schema(arrow_field for arrow_field, _ in fields)
    spark_schema = t.StructType([spark_field for _, spark_field in fields])
    batches = [random_batch(random, schema, rows) for rows in (9, 0, 33)]
    frame = source.load(batches, schema=spark_schema if seed % 3 == 0 else None)
    if seed % 3:
        assert frame.schema == spark_schema
    assert_reads_as(frame, *batches)


def test_the_host_exports_the_formats_of_the_specification(source, set_conf):
    set_conf("spark.sql.session.timeZone", "Asia/Tokyo")
    set_conf("spark.sql.execution.arrow.useLargeVarTypes", True)
    formats = {
        "boolean": "b?",
        "tinyint": "c?",
        "smallint": "s?",
        "int": "i?",
        "bigint": "l?",
        "float": "f?",
        "double": "g?",
        "decimal(20,3)": "d:20,3?",
        "string": "u?",
        "binary": "z?",
        "date": "tdD?",
        "timestamp": "tsu:Asia/Tokyo?",
        "timestamp_ntz": "tsu:?",
        "array<int>": "+l?<element i?>",
        "map<string,int>": "+m?<entries +s<key u, value i?>>",
        "struct<a:int>": "+s?<a i?>",
    }
    schema = ", ".join(f"c{i} {kind}" for i, kind in enumerate(formats))
    assert source.load(schema=schema, partitions=0).collect() == []
    expected = [f"c{i} {format}" for i, format in enumerate(formats.values())]
    assert source.journal.calls("create_reader") == [expected]


def test_a_stream_may_use_other_arrow_types_for_the_same_spark_types(source):
    batch = pa.record_batch(
        {
            "large": pa.array(["a"], pa.large_string()),
            "view": pa.array([b"more than twelve bytes"], pa.binary_view()),
            "at": pa.array([5], pa.timestamp("us", "America/Lima")),
        }
    )
    assert_reads_as(source.load(batch, schema="large string, view binary, at timestamp"), batch)


def test_a_child_of_a_null_struct_is_null(source):
    inner = pa.StructArray.from_arrays([pa.array([1, 2]), pa.array([[1], [2]])], ["n", "l"])
    fields = [pa.field("text", pa.string(), nullable=False), pa.field("inner", inner.type)]
    children = [pa.array(["shown", "hidden"]), inner]
    outer = pa.StructArray.from_arrays(children, fields=fields, mask=pa.array([False, True]))
    frame = source.load(pa.record_batch({"s": outer}))
    rows = frame.select("s.text", "s.inner", "s.inner.n", "s.inner.l").collect()
    assert rows == [("shown", (1, [1]), 1, [1]), (None, None, None, None)]


def test_decimals_are_summed_exactly(source):
    values = [Decimal("99999.99"), Decimal("-0.01"), None]
    batch = pa.record_batch({f"p{p}": pa.array(values, pa.decimal128(p, 2)) for p in (7, 18, 30)})
    sums = source.load(batch).selectExpr("sum(p7)", "sum(p18)", "sum(p30)")
    assert sums.collect() == [(Decimal("99999.98"),) * 3]


def test_wide_decimals_around_the_ends_of_their_halves(source):
    ends = [2**63, 2**64, 3 * 2**64, 10**38 - 2]
    values = [Decimal(sign * end + step) for end in ends for sign in (1, -1) for step in (-1, 0, 1)]
    batch = pa.record_batch({"d": pa.array(values, pa.decimal128(38, 0))})
    rows = source.load(batch).selectExpr("string(d)").collect()
    assert [Decimal(text) for (text,) in rows] == values


def test_small_values_of_a_decimal_with_a_large_scale_can_be_cast(source):
    values = pa.array(map(Decimal, ["0", "0.001", "-0.001", "1.5"]), pa.decimal128(38, 20))
    frame = source.load(pa.record_batch({"d": values})).selectExpr("cast(d as bigint)")
    assert frame.collect() == [(0,), (0,), (0,), (1,)]


def test_intervals_and_null(source):
    batch = pa.record_batch(
        {
            "months": pa.array([-14, None], pa.int32()).view(pa.month_interval()),
            "micros": pa.array([None, -(2**63)], pa.duration("us")),
            "nothing": pa.nulls(2),
            "nested": pa.array([[None], None], pa.list_(pa.null())),
        }
    )
    frame = source.load(batch)
    kinds = ["interval year to month", "interval day to second", "void", "array<void>"]
    assert [kind for _, kind in frame.dtypes] == kinds
    assert_reads_as(frame, batch)


def test_calendar_intervals(source):
    batch = pa.record_batch({"i": pa.array([(1, -2, 3000), None], pa.month_day_nano_interval())})
    if SPARK < (4, 0):
        source.assert_refused(batch, INFER, "does not read", column="i")
    else:
        assert_reads_as(source.load(batch), batch)


@since(4, 1)
@pytest.mark.parametrize("given", [False, True], ids=["inferred", "given"])
def test_time(source, set_conf, given):
    set_conf("spark.sql.timeType.enabled", True)
    field = pa.field("at", pa.time64("ns"), metadata={"SPARK::time::precision": "3"})
    batch = pa.record_batch([[0, None, 86_399_999_000_000]], pa.schema([field]))
    frame = source.load(batch, schema="at time(3)" if given else None)
    assert frame.dtypes == [("at", "time(3)")]
    assert_reads_as(frame, batch)


@since(4, 0)
@pytest.mark.parametrize("schema", [None, "v variant, l array<variant>"])
def test_variant(source, schema):
    variant = t.VariantVal.parseJson('{"a":[1,"🦀"]}')
    value = {"value": variant.value, "metadata": variant.metadata}
    columns = {
        "v": pa.array([value, None], VARIANT),
        "l": pa.array([[], [value]], pa.list_(VARIANT)),
    }
    frame = source.load(pa.record_batch(columns), schema)
    assert frame.dtypes == [("v", "variant"), ("l", "array<variant>")]
    rows = frame.selectExpr("to_json(v)", "to_json(l)").collect()
    assert rows == [('{"a":[1,"🦀"]}', "[]"), (None, '[{"a":[1,"🦀"]}]')]


@since(4, 0)
def test_a_collation_travels_as_a_plain_string_and_still_applies(source):
    batch = pa.record_batch({"s": ["Ada", "ADA", "Bob"], "l": [["X"], ["x"], ["y"]]})
    frame = source.load(batch, "s string collate UTF8_LCASE, l array<string collate UNICODE_CI>")
    assert frame.filter("s = 'ada' AND l[0] = 'x'").collect() == [("Ada", ["X"]), ("ADA", ["x"])]
    assert source.journal.calls("create_reader") == [["s u?", "l +l?<element u?>"]]


def test_a_user_defined_type_travels_as_its_sql_type(source):
    fields = [("size", pa.int32()), ("indices", pa.list_(pa.int32()))]
    kind = pa.struct([("type", pa.int8()), *fields, ("values", pa.list_(pa.float64()))])
    batch = pa.record_batch({"v": pa.array([{"type": 1, "values": [1.5, 2.5]}, None], kind)})
    frame = source.load(batch, t.StructType().add("v", VectorUDT()))
    assert frame.collect() == [(DenseVector([1.5, 2.5]),), (None,)]


def test_deep_nesting_is_read(source):
    frame = source.load(nested_lists(60))
    assert frame.selectExpr("deep" + "[0]" * 60).collect() == [(7,)]


def test_nesting_past_100_levels_is_refused(source):
    source.assert_refused(nested_lists(101), INFER, "`deep", "100")


UNSUPPORTED = [
    pa.dictionary(pa.int32(), pa.string()),
    pa.uint8(),
    pa.float16(),
    pa.decimal256(10, 2),
    pa.large_list(pa.int32()),
    pa.list_(pa.int32(), 2),
    pa.list_view(pa.int32()),
    pa.timestamp("ms"),
    pa.timestamp("ns", "UTC"),
]
PLACES = {
    "c": lambda kind: kind,
    "c.a": lambda kind: pa.struct([("ok", pa.int8()), ("a", kind)]),
    "c.element": pa.list_,
    "c.key": lambda kind: pa.map_(kind, pa.int8()),
    "c.value.element.a": lambda kind: pa.map_(pa.int8(), pa.list_(pa.struct([("a", kind)]))),
}


@pytest.mark.parametrize("kind", UNSUPPORTED, ids=str)
def test_an_unsupported_type_is_refused_at_any_depth(source, kind):
    for column, wrap in PLACES.items():
        with source.fails(INFER, column=column):
            source.load(Script.of(schema=pa.schema([("ok", pa.int8()), ("c", wrap(kind))])))
    source.assert_works()
