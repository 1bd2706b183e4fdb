"""What runs in an engine's own process."""

import os
import re
import tempfile
import time
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from bench import python_source


class Timed(NamedTuple):
    seconds: float
    answer: tuple[object, ...]


def start(conf: dict[str, str], is_python: bool) -> None:
    # A local cluster starts its executors from this installation.
    os.environ.update(SPARK_HOME=str(Path(pyspark.__file__).parent), SPARK_SCALA_VERSION="2.13")
    spark = SparkSession(SparkContext(conf=SparkConf().setAll(list(conf.items()))))
    if is_python:
        spark.dataSource.register(python_source.Source)


def stop() -> None:
    SparkSession.active().stop()


def jvm() -> Any:
    return SparkSession.active()._jvm


def versions() -> str:
    return f"Spark {SparkSession.active().version}, Java {jvm().System.getProperty('java.version')}"


def aggregate(source: str, options: dict[str, str], aggregates: list[str]) -> Timed:
    """Times a new DataFrame from its lookup to its one row."""
    start = time.perf_counter()
    table = SparkSession.active().read.format(source).options(**options).load()
    [row] = table.selectExpr(aggregates).collect()
    return Timed(time.perf_counter() - start, tuple(row))


def copy(source: str, options: dict[str, str], sink: str, rows: int) -> float:
    """The seconds to write a new DataFrame to a sink, which fails unless it gets so many rows."""
    start = time.perf_counter()
    table = SparkSession.active().read.format(source).options(**options).load()
    # The JNI library has no option but its path.
    table.write.format(sink).mode("append").save(str(rows), expect_rows=rows)
    return time.perf_counter() - start


def micro_batch_millis(
    source: str, options: dict[str, str], sink: str, batches: int, rows: int
) -> float:
    """The mean time from one micro-batch to the next, in a new query that never waits for data."""
    # Stopping a query in the middle of a micro-batch is logged as an error.
    SparkSession.active().sparkContext.setLogLevel("FATAL")
    stream = SparkSession.active().readStream.format(source).options(**options).load()
    with tempfile.TemporaryDirectory() as checkpoint:
        query = stream.writeStream.format(sink).start(checkpointLocation=checkpoint)
        while not query.awaitTermination(1) and len(query.recentProgress) <= batches:
            pass
        query.stop()
    # The first starts the query.
    progress = query.recentProgress[1:]
    if {it.numInputRows for it in progress} != {rows}:
        raise SystemExit(f"A micro-batch of {source} did not have {rows} rows")
    first, last = (datetime.fromisoformat(it.timestamp) for it in [progress[0], progress[-1]])
    return (last - first).total_seconds() * 1e3 / (len(progress) - 1)


@cache
def _jvm_process() -> Path:
    return Path(f"/proc/{jvm().ProcessHandle.current().pid()}")


def cpu_seconds() -> float:
    user, system = (_jvm_process() / "stat").read_text().rsplit(")")[-1].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_resident_mib() -> float:
    status = (_jvm_process() / "status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) / 1024


def lookup_millis(source: str, count: int) -> float:
    """The mean time for Spark to find a format."""
    return float(jvm().dev.ferrule.bench.LookupTimer.millis(source, count))


def set_conf(key: str, value: str) -> None:
    SparkSession.active().conf.set(key, value)
