"""Seeded Parquet files, and filters that cut through their values."""

from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from support.random_data import random_array, random_field

CODECS = ["none", "snappy", "gzip", "lz4"]


def random_table(random: Random) -> pa.Table:
    """Columns are drawn from pools of few or many values, in order, in runs or at random."""
    rows = random.choice([1, 70, 5000, 9000])
    fields, columns = [pa.field("id", pa.int64(), False)], [pa.array(range(rows))]
    for depth in [0] * 9 + [1, 1, 2, 3]:
        field = _field(random, f"c{len(fields)}", depth)
        pool = random_array(random, field, random.choice([3, 40, 40 if depth else 1500]))
        picks = random.choices(range(len(pool)), k=rows)
        if random.random() < 0.6:
            picks.sort()
            pool = pool if depth else pool.sort()
        fields.append(field)
        columns.append(pool.take(picks))
    return pa.table(columns, schema=pa.schema(fields))


def _field(random: Random, name: str, depth: int) -> pa.Field:
    while "view" in str((field := random_field(random, name, depth)[0]).type):
        pass
    return field


def write_with_pyarrow(random: Random, table: pa.Table, path: object) -> None:
    flat = [field for field in table.schema if not pa.types.is_nested(field.type)]
    options = {
        # Spark's own compressor for zstd makes -Xcheck:jni complain.
        "compression": random.choice([*CODECS, "zstd"]),
        "data_page_version": random.choice(["1.0", "2.0"]),
        "row_group_size": random.choice([700, 4500, 10**6]),
        "data_page_size": random.choice([200, 5000, 10**6]),
        "write_batch_size": random.choice([37, 1024]),
        "dictionary_pagesize_limit": random.choice([100, 2000, 10**6]),
        "write_page_index": random.random() < 0.7,
        "write_page_checksum": random.random() < 0.5,
        "write_statistics": random.random() < 0.9,
        "use_compliant_nested_type": random.random() < 0.5,
        "store_decimal_as_integer": random.random() < 0.5,
        "bloom_filter_options": {
            field.name: {"ndv": 2000}
            for field in flat
            if random.random() < 0.4 and field.type != pa.bool_()
        },
    }
    if random.random() < 0.4:
        options["use_dictionary"] = False
        options["column_encoding"] = {f.name: random.choice(_encodings(f.type)) for f in flat}
    pq.write_table(table, path, **options)


def _encodings(kind: pa.DataType) -> list[str]:
    if pa.types.is_integer(kind) or pa.types.is_temporal(kind):
        return ["PLAIN", "DELTA_BINARY_PACKED"]
    if pa.types.is_floating(kind):
        return ["PLAIN", "BYTE_STREAM_SPLIT"]
    if pa.types.is_boolean(kind):
        return ["PLAIN", "RLE"]
    if pa.types.is_decimal(kind):
        return ["PLAIN"]
    return ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"]


def spark_write_options(random: Random, table: pa.Table) -> dict[str, object]:
    return {
        "compression": random.choice(CODECS),
        "parquet.writer.version": random.choice(["v1", "v2"]),
        "parquet.block.size": random.choice([30_000, 10**8]),
        "parquet.page.row.count.limit": random.choice([150, 3000, 20_000]),
        "parquet.dictionary.page.size": random.choice([200, 4000, 10**6]),
        "parquet.enable.dictionary": random.random() < 0.7,
        "parquet.columnindex.truncate.length": random.choice([2, 64]),
        "parquet.bloom.filter.max.bytes": 4096,
        **{
            f"parquet.bloom.filter.enabled#{name}": random.random() < 0.4
            for name in table.column_names
        },
    }


def random_filter(random: Random, table: pa.Table) -> str:
    """One or two conditions on columns or on the fields of structs."""
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    names = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
    chosen = random.sample(names, random.choice([1, 1, 2]))
    return " AND ".join(_condition(random, name, pc.drop_null(table[name])) for name in chosen)


def _condition(random: Random, name: str, values: pa.ChunkedArray) -> str:
    if len(values) == 0 or random.random() < 0.15:
        return f"{name} IS {random.choice(['', 'NOT '])}NULL"
    a, b = (_literal(random.choice(values)) for _ in range(2))
    comparisons = [f"{name} {operator} {a}" for operator in ("=", "=", "<", "<=", ">", ">=", "<>")]
    others = [f"{name} IN ({a}, {b})", f"({name} = {a} OR {name} IS NULL)"]
    return random.choice(comparisons + others)


def _literal(value: pa.Scalar) -> str:
    kind = value.type
    if pa.types.is_timestamp(kind):
        name = "timestamp" if kind.tz else "timestamp_ntz"
        return f"cast(timestamp_micros({value.value}) AS {name})"
    if pa.types.is_date(kind):
        return f"date_from_unix_date({value.value})"
    if pa.types.is_decimal(kind):
        return f"cast('{value}' AS decimal({kind.precision}, {kind.scale}))"
    if pa.types.is_floating(kind):
        return f"cast('{value}' AS {kind})"
    if pa.types.is_primitive(kind):
        return str(value)
    binary = f"X'{value.as_buffer().to_pybytes().hex()}'"
    return f"string({binary})" if "string" in str(kind) else binary
