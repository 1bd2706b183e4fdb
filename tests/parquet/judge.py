"""Spark's own reader as the judge: the same answer, or a refusal that says why."""

import contextlib

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import functions as F
from support.errors import Containing, raises

MICROSECONDS = {
    "timestampFormat": "G yyyy-MM-dd HH:mm:ss.SSSSSS",
    "timestampNTZFormat": "G yyyy-MM-dd HH:mm:ss.SSSSSS",
}


def load(spark, path, schema=None, source="native_parquet", **options):
    paths = [str(p) for p in path] if isinstance(path, list) else str(path)
    return spark.read.load(paths, source, schema, **options)


def rows(frame):
    """As text, since Python has no value for some timestamps and NaN equals nothing."""
    return sorted(row[0] for row in frame.select(F.to_json(F.struct("*"), MICROSECONDS)).collect())


def assert_same(spark, path, schema=None, columns=("*",), **options):
    ours, sparks = (
        load(spark, path, schema, source, **options).select(*columns)
        for source in ("native_parquet", "parquet")
    )
    assert ours.schema == sparks.schema, path
    assert rows(ours) == rows(sparks), path


def assert_refused(spark, path, *words, schema=None, **options):
    with raises("NATIVE_DATA_SOURCE_ERROR", name="native_parquet", msg=Containing(*words)):
        load(spark, path, schema, **options).collect()


def write(path, options=None, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **(options or {}))
    return path


@contextlib.contextmanager
def settings(spark, values):
    for key, value in values.items():
        spark.conf.set(f"spark.sql.parquet.{key}", value)
    try:
        yield
    finally:
        for key in values:
            spark.conf.unset(f"spark.sql.parquet.{key}")


def spark_write(spark, path, select, **parquet_settings):
    with settings(spark, parquet_settings):
        spark.sql(f"SELECT {select}").write.parquet(str(path))
    return path
