"""Spark's own reader as the judge: the same answer, or a refusal that says why."""

import contextlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from support.errors import Containing, raises

SPARK_ERRORS = (PySparkException, Py4JJavaError)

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


def assert_both_fail(spark, path, *words, schema=None, **options):
    assert_refused(spark, path, *words, schema=schema, **options)
    with pytest.raises(SPARK_ERRORS):
        load(spark, path, schema, "parquet", **options).collect()


def assert_refused(spark, path, *words, schema=None, **options):
    with raises("NATIVE_DATA_SOURCE_ERROR", name="native_parquet", msg=Containing(*words)):
        load(spark, path, schema, **options).collect()


def write(path, options=None, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **(options or {}))
    return path


def tree(root, *names):
    """A file for each name, whose one row has that name in the column `file`."""
    for name in names:
        write(root / name, file=[name])
    return root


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
