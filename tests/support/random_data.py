"""Seeded Arrow data of every type in the specification, nested at random."""

import math
from decimal import Context, Decimal
from random import Random

import pyarrow as pa
from pyspark.sql import types as t

LEAVES = [
    (pa.bool_(), t.BooleanType()),
    (pa.int8(), t.ByteType()),
    (pa.int16(), t.ShortType()),
    (pa.int32(), t.IntegerType()),
    (pa.int64(), t.LongType()),
    (pa.float32(), t.FloatType()),
    (pa.float64(), t.DoubleType()),
    # Spark reads a decimal as an int up to 9 digits, and as a long up to 18.
    *(
        (pa.decimal128(precision, scale), t.DecimalType(precision, scale))
        for precision, scale in [(1, 0), (9, 2), (10, 10), (18, 4), (19, 0), (38, 18)]
    ),
    *((kind, t.StringType()) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, t.BinaryType()) for kind in (pa.binary(), pa.large_binary(), pa.binary_view())),
    (pa.date32(), t.DateType()),
    (pa.timestamp("us", "UTC"), t.TimestampType()),
    (pa.timestamp("us", "Asia/Kathmandu"), t.TimestampType()),
    (pa.timestamp("us"), t.TimestampNTZType()),
]
FLOATS = [0.0, -0.0, math.nan, math.inf, -math.inf, 1e-40, 0.1]
# A view holds up to 12 bytes inline.
TEXT_LENGTHS = [0, 1, 3, 11, 12, 13, 40]


def random_field(random: Random, name: str, depth: int) -> tuple[pa.Field, t.StructField]:
    arrow_type, spark_type = random_type(random, depth)
    nullable = random.random() < 0.75
    return pa.field(name, arrow_type, nullable), t.StructField(name, spark_type, nullable)


def random_type(random: Random, depth: int) -> tuple[pa.DataType, t.DataType]:
    shape = random.choice(["leaf", "list", "map", "struct"]) if depth else "leaf"
    if shape == "leaf":
        return random.choice(LEAVES)
    if shape == "struct":
        fields = [random_field(random, f"f{i}", depth - 1) for i in range(random.randint(1, 3))]
        arrow_fields, spark_fields = zip(*fields, strict=True)
        return pa.struct(arrow_fields), t.StructType(list(spark_fields))
    arrow_child, spark_child = random_field(random, random.choice(["item", "x"]), depth - 1)
    if shape == "list":
        return pa.list_(arrow_child), t.ArrayType(spark_child.dataType, spark_child.nullable)
    arrow_key, spark_key = random_type(random, random.randrange(depth))
    return (
        pa.map_(pa.field("k", arrow_key, nullable=False), arrow_child),
        t.MapType(spark_key, spark_child.dataType, spark_child.nullable),
    )


def random_batch(random: Random, schema: pa.Schema, rows: int) -> pa.RecordBatch:
    return pa.record_batch([random_array(random, field, rows) for field in schema], schema)


def random_array(random: Random, field: pa.Field, length: int) -> pa.Array:
    """Null structs, lists and maps have values beneath them, which a reader must not show."""
    null_share = random.choice([0, 0.3, 0.3, 0.9]) if field.nullable else 0
    nulls = [random.random() < null_share for _ in range(length)]
    kind = field.type
    if not pa.types.is_nested(kind):
        return pa.array([None if null else _random_value(random, kind) for null in nulls], kind)

    validity = pa.array([not null for null in nulls]).buffers()[1] if any(nulls) else None
    if pa.types.is_struct(kind):
        children = [random_array(random, child, length) for child in kind]
        return pa.Array.from_buffers(kind, length, [validity], children=children)
    # The offsets need not start at zero, nor reach the end of the child.
    offsets = [random.choice([0, 0, 2])]
    for _ in range(length):
        offsets.append(offsets[-1] + random.randrange(4))
    child = random_array(random, kind.field(0), offsets[-1] + random.choice([0, 0, 1]))
    buffers = [validity, pa.array(offsets, pa.int32()).buffers()[1]]
    return pa.Array.from_buffers(kind, length, buffers, children=[child])


def _random_value(random: Random, kind: pa.DataType) -> object:
    if pa.types.is_boolean(kind):
        return random.random() < 0.5
    if pa.types.is_floating(kind):
        return random.choice([*FLOATS, random.uniform(-1e9, 1e9)])
    if pa.types.is_decimal(kind):
        largest = 10**kind.precision - 1
        unscaled = _random_integer(random, -largest, largest)
        return Decimal(unscaled).scaleb(-kind.scale, Context(prec=38))
    if pa.types.is_primitive(kind):
        bound = 2 ** (kind.bit_width - 1)
        return _random_integer(random, -bound, bound - 1)
    length = random.choice(TEXT_LENGTHS)
    if "binary" in str(kind):
        return random.randbytes(length)
    return "".join(random.choices(random.choice(["abc", "a\0é€🦀"]), k=length))


def _random_integer(random: Random, low: int, high: int) -> int:
    return random.choice([low, high, -1, 0, *(random.randint(low, high) for _ in range(4))])
