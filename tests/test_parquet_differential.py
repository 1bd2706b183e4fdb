"""native_parquet against Spark's reader on random files. FERRULE_PARQUET_SEEDS sets how many."""

import os
from functools import reduce
from random import Random

import pyarrow.parquet as pq
import pytest
from parquet.judge import load
from parquet.random_files import (
    random_filter,
    random_table,
    spark_write_options,
    write_with_pyarrow,
)
from parquet.sessions import MODERN_CALENDAR, sql_settings
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

SEEDS = int(os.environ.get("FERRULE_PARQUET_SEEDS", "8"))
# Spark's pushdown loses NaN and -0.0, and its vectorized reader lacks some encodings.
JUDGE = {
    "parquet.filterPushdown": False,
    "parquet.enableVectorizedReader": False,
    # The older classes cannot hold every date of a filter.
    "datetime.java8API.enabled": True,
    "legacy.allowHashOnMapType": True,
    # Compiling each query would take longer than running it.
    "codegen.wholeStage": False,
    "codegen.factoryMode": "NO_CODEGEN",
}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_files(spark, tmp_path, seed):
    random = Random(seed)
    table, path = random_table(random), tmp_path / "t.parquet"
    with sql_settings(spark, MODERN_CALENDAR | JUDGE):
        if seed % 2:
            path = rewrite_with_spark(spark, random, table, path)
        else:
            write_with_pyarrow(random, table, path)

        ours, sparks = (load(spark, path, source=name) for name in ("native_parquet", "parquet"))
        assert ours.schema == sparks.schema
        filters = ["true", *(random_filter(random, table) for _ in range(6))]
        digests = digest(ours, filters)
        assert digests["true"]["count(1)"] == len(table)
        assert digests == digest(sparks, filters)


def rewrite_with_spark(spark, random, table, path):
    pq.write_table(table, path)
    layout = {
        "parquet.writeLegacyFormat": random.random() < 0.5,
        "parquet.outputTimestampType": random.choice(["INT96", "TIMESTAMP_MICROS"]),
    }
    writer = load(spark, path, source="parquet").write.options(**spark_write_options(random, table))
    with sql_settings(spark, layout):
        writer.parquet(str(path.with_name("rewritten")))
    return path.with_name("rewritten")


def digest(frame, filters):
    """For each filter and column, a hash of the values with their rows' ids."""

    def hashed(field):
        # Only text shows nulls and the sign of zero, but it cannot show all times.
        is_time = any(word in field.dataType.simpleString() for word in ("timestamp", "date"))
        text = F.col(field.name).cast("string")
        return F.bit_xor(F.xxhash64("id", field.name, F.isnull(field.name) if is_time else text))

    hashes = [hashed(field).alias(field.name) for field in frame.schema]
    parts = [frame.where(text).withColumn("filter", F.lit(text)) for text in set(filters)]
    union = reduce(DataFrame.union, parts).coalesce(1)
    digests = union.groupBy("filter").agg(F.count("*"), *hashes).collect()
    return {row["filter"]: row.asDict() for row in digests}
