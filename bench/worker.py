"""What runs in an engine's own process."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

PYTHON_FORMAT = "bench_python"


class Timed(NamedTuple):
    seconds: float
    answer: tuple[object, ...]


class PythonReader(DataSourceReader):
    """Yields Arrow batches straight from the page cache."""

    def __init__(self, path: str) -> None:
        self._file, self._passes = path.rsplit("#", 1)

    def open(self) -> pa.ipc.RecordBatchFileReader:
        return pa.ipc.open_file(pa.memory_map(self._file))

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        file = self.open()
        for _ in range(int(self._passes)):
            yield from map(file.get_batch, range(file.num_record_batches))


class PythonSource(DataSource):
    @classmethod
    def name(cls) -> str:
        return PYTHON_FORMAT

    def schema(self) -> StructType:
        return from_arrow_schema(PythonReader(self.options["path"]).open().schema)

    def reader(self, schema: StructType) -> DataSourceReader:
        return PythonReader(self.options["path"])


def start(conf: dict[str, str], python_source: bool) -> None:
    # A local cluster starts its executors from this installation.
    os.environ.update(SPARK_HOME=str(Path(pyspark.__file__).parent), SPARK_SCALA_VERSION="2.13")
    spark = SparkSession(SparkContext(conf=SparkConf().setAll(list(conf.items()))))
    if python_source:
        spark.dataSource.register(PythonSource)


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


def peak_resident_mib() -> float:
    status = Path(f"/proc/{jvm().ProcessHandle.current().pid()}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) / 1024


def lookup_millis(source: str, count: int) -> float:
    """The mean time for Spark to find a format."""
    return float(jvm().dev.ferrule.bench.LookupTimer.millis(source, count))


def set_conf(key: str, value: str) -> None:
    SparkSession.active().conf.set(key, value)
