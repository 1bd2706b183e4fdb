"""Settings of the shared session, for the length of a test."""

import contextlib
from collections.abc import Iterator

from pyspark.sql import SparkSession

# The defaults since Spark 4.0. Spark 3.5 refuses old dates without them.
MODERN_CALENDAR = {
    f"parquet.{kind}RebaseModeIn{way}": "CORRECTED"
    for kind in ("datetime", "int96")
    for way in ("Read", "Write")
}


@contextlib.contextmanager
def sql_settings(spark: SparkSession, values: dict[str, object]) -> Iterator[None]:
    """The keys are those under `spark.sql.`."""
    keys = [f"spark.sql.{key}" for key in values]
    before = [spark.conf.get(key, None) for key in keys]
    for key, value in zip(keys, values.values(), strict=True):
        spark.conf.set(key, value)
    try:
        yield
    finally:
        for key, value in zip(keys, before, strict=True):
            if value is None:
                spark.conf.unset(key)
            else:
                spark.conf.set(key, value)
