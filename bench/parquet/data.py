"""The files, which Spark's own writer makes on first use."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from bench.engines import SCRATCH
from bench.shapes import MILLION

FOLDER = SCRATCH / "parquet"
TPCH_SCALE = 1
TPCH = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]


def _between(low: int, high: int, of: str, salt: int) -> str:
    return f"{low} + pmod(xxhash64({of}, {salt}), {high - low + 1})"


def _store_sales(spark: SparkSession) -> DataFrame:
    """The keys of TPC-DS at scale 10: a ticket has about 12 lines, and 4.5% of a key is null."""
    ticket = "(id + pmod(xxhash64(id div 12), 12)) div 12"
    keys = {
        "sold_date_sk": (2_450_816, 2_452_642, ticket),
        "sold_time_sk": (28_800, 75_599, ticket),
        "item_sk": (1, 102_000, "id"),
        "customer_sk": (1, 500_000, ticket),
        "cdemo_sk": (1, 1_920_800, ticket),
        "hdemo_sk": (1, 7_200, ticket),
        "addr_sk": (1, 250_000, ticket),
        "store_sk": (1, 102, ticket),
        "promo_sk": (1, 500, "id"),
        "quantity": (1, 100, "id"),
    }
    columns = {name: _between(*key, salt) for salt, (name, key) in enumerate(keys.items())}
    columns["ticket_number"] = ticket
    return spark.range(20 * MILLION, numPartitions=1).selectExpr(
        [
            f"int(if(pmod(xxhash64(id, '{name}'), 1000) < 45, null, {value})) AS ss_{name}"
            for name, value in columns.items()
        ]
    )


def _nested(spark: SparkSession) -> DataFrame:
    number = _between(0, MILLION, "id", 0)
    return spark.range(3 * MILLION, numPartitions=1).selectExpr(
        f"if(id % 10 = 0, null, struct({number} AS n, concat('user', {number}) AS s)) AS user",
        "transform(sequence(0, id % 7), i -> pmod(xxhash64(id, i), 1000)) AS list",
        f"map('a', {number} / 7, concat('k', id % 50), double(id)) AS tags",
    )


def _long_strings(spark: SparkSession) -> DataFrame:
    words = "concat(repeat(concat(md5(string(id)), ' and some words '), 1 + id % 20), 'é')"
    return spark.range(MILLION, numPartitions=1).selectExpr(f"{words} AS text")


def _events(rows: int, files: int) -> Callable[[SparkSession], DataFrame]:
    return lambda spark: spark.range(rows, numPartitions=files).selectExpr(
        "id",
        f"{_between(0, MILLION, 'id', 0)} / 100 AS amount",
        f"concat('user', {_between(0, 10_000, 'id', 1)}) AS name",
    )


def _tpch(table: str) -> Callable[[SparkSession], DataFrame]:
    def generate(spark: SparkSession) -> DataFrame:
        tpchgen = Path(sys.executable).with_name("tpchgen-cli")
        options = [f"--scale-factor={TPCH_SCALE}", f"--tables={table}", "--quiet"]
        subprocess.run([tpchgen, "parquet", *options, "-o", FOLDER / "generated"], check=True)
        return spark.read.parquet(str(FOLDER / "generated" / f"{table}.parquet"))

    return generate


_TABLES = {
    "store_sales": _store_sales,
    "nested": _nested,
    "long_strings": _long_strings,
    "sorted": _events(20 * MILLION, 1),
    "tiny": _events(1000, 1),
    **{table: _tpch(table) for table in TPCH},
}
_SMALL_FILES = "small_files"


def path(table: str) -> str:
    """Runs in an engine's process."""
    folder = FOLDER / table
    if not (folder / "_SUCCESS").exists():
        spark = SparkSession.active()
        if table == _SMALL_FILES:
            writer = _events(MILLION, 1)(spark).write.option("maxRecordsPerFile", 100)
        else:
            writer = _TABLES[table](spark).write
        codec = "zstd" if table == "store_sales" else None
        writer.parquet(str(folder), "overwrite", compression=codec)
        shutil.rmtree(FOLDER / "generated", ignore_errors=True)
    return str(folder)
