"""Runs one query over Parquet data through `native_parquet` and through Spark's own reader.

Usage: cargo xtask demo [FILE_OR_FOLDER]
"""

import subprocess
import sys
import time
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

import ferrule

ROOT = Path(__file__).resolve().parent.parent
NATIVE, BUILT_IN = "native_parquet", "parquet"
WARM_UP_RUNS = 2
TIMED_RUNS = 3


def tpch_lineitem() -> Path:
    """The table at scale factor 1, generated on first use."""
    folder = ROOT / "target" / "tpch"
    file = folder / "lineitem.parquet"
    if not file.exists():
        print(f"Generating TPC-H lineitem in {folder}", file=sys.stderr)
        tpchgen = Path(sys.executable).with_name("tpchgen-cli")
        subprocess.run([tpchgen, "parquet", "--tables=lineitem", "-o", folder], check=True)
    return file


def start_spark() -> SparkSession:
    builder = (
        SparkSession.builder.master("local[*]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "ERROR")
    )
    return ferrule.configure(builder).getOrCreate()


def summary(field: T.StructField) -> tuple[str, Column]:
    """A labelled aggregate that reads the column and does not depend on the order of rows."""
    column = F.col("`" + field.name.replace("`", "``") + "`")
    if isinstance(field.dataType, T.StringType | T.BinaryType):
        return f"bytes of {field.name}", F.sum(F.octet_length(column))
    if isinstance(field.dataType, T.AtomicType) and field.dataType.typeName() != "variant":
        return f"max of {field.name}", F.max(column)
    return f"count of {field.name}", F.count(column)


def query(spark: SparkSession, source: str, path: Path) -> tuple[dict[str, str], float]:
    """The answers by label, and the seconds from `load` to the result."""
    start = time.perf_counter()
    table = spark.read.format(source).load(str(path))
    aggregates = dict([("rows", F.count("*")), *map(summary, table.schema)])
    row = table.agg(*(value.cast("string") for value in aggregates.values())).collect()[0]
    return dict(zip(aggregates, map(str, row), strict=True)), time.perf_counter() - start


def main() -> None:
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else tpch_lineitem()
    spark = start_spark()
    answers: dict[str, dict[str, str]] = {}
    seconds: dict[str, list[float]] = {NATIVE: [], BUILT_IN: []}
    for _ in range(WARM_UP_RUNS + TIMED_RUNS):
        for source, times in seconds.items():
            try:
                answers[source], elapsed = query(spark, source, path)
            except PySparkException as error:
                sys.exit(f'format("{source}") failed: {error}')
            times.append(elapsed)
    best = {source: min(times[WARM_UP_RUNS:]) for source, times in seconds.items()}

    rows = [("", NATIVE, BUILT_IN)]
    rows += [(key, answers[NATIVE].get(key, ""), it) for key, it in answers[BUILT_IN].items()]
    rows += [(f"seconds, best of {TIMED_RUNS}", f"{best[NATIVE]:.3f}", f"{best[BUILT_IN]:.3f}")]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"\n{path} on Spark {spark.version}\n")
    for label, ours, theirs in rows:
        print(f"{label:<{widths[0]}}  {ours:>{widths[1]}}  {theirs:>{widths[2]}}")
    if answers[NATIVE] != answers[BUILT_IN]:
        sys.exit("\nThe answers differ.")
    print(f"\nThe answers agree. {NATIVE} ran at {best[BUILT_IN] / best[NATIVE]:.2f}x the speed.")


if __name__ == "__main__":
    main()
