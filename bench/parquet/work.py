"""What runs in an engine's process, and is timed there."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pyspark.sql import SparkSession

from bench import worker
from bench.parquet import data


class Run(NamedTuple):
    seconds: float
    # Of all the JVM's threads, native ones too.
    cpu_seconds: float
    answer: object


def _timed(work: Callable[[], object]) -> Run:
    cpu, start = worker.cpu_seconds(), time.perf_counter()
    answer = work()
    return Run(time.perf_counter() - start, worker.cpu_seconds() - cpu, answer)


def aggregate(source: str, table: str, aggregates: list[str], condition: str) -> Run:
    """From `load` to the result, so listing and planning count."""
    read, path = SparkSession.active().read.format(source), data.path(table)
    return _timed(lambda: read.load(path).where(condition).selectExpr(aggregates).collect())


def write(sink: str, source: str, table: str) -> Run:
    """The answer is the size of the files."""
    spark, target = SparkSession.active(), data.FOLDER / f"written-{sink}"
    shutil.rmtree(target, ignore_errors=True)
    rows = spark.read.format(source).load(data.path(table))
    run = _timed(lambda: rows.write.format(sink).mode("append").save(str(target)))
    return run._replace(answer=sum(it.stat().st_size for it in Path(target).glob("*.parquet")))


def define_tpch(source: str) -> None:
    for table in data.TPCH:
        SparkSession.active().read.format(source).load(data.path(table)).createTempView(table)


def query(text: str) -> Run:
    return _timed(lambda: SparkSession.active().sql(text).collect())
