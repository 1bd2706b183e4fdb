"""The peer on Spark's Python data source API, in its fastest form: Arrow batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql.datasource import (
    DataSource,
    DataSourceArrowWriter,
    DataSourceReader,
    DataSourceStreamReader,
    InputPartition,
    WriterCommitMessage,
)
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

NAME = "bench_python"


class Reader(DataSourceReader):
    """Yields Arrow batches straight from the page cache."""

    def __init__(self, path: str) -> None:
        self._file, self._passes = path.rsplit("#", 1)

    def open(self) -> pa.ipc.RecordBatchFileReader:
        return pa.ipc.open_file(pa.memory_map(self._file))

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        file = self.open()
        for _ in range(int(self._passes)):
            yield from map(file.get_batch, range(file.num_record_batches))


class StreamReader(DataSourceStreamReader):
    """Always has so many more numbers."""

    def __init__(self, rows: int) -> None:
        self._rows = rows

    def initialOffset(self) -> dict[str, int]:
        return {"rows": 0}

    def latestOffset(self, start: Any, limit: Any) -> dict[str, int]:
        return {"rows": start["rows"] + self._rows}

    def partitions(self, start: dict[str, int], end: dict[str, int]) -> list[InputPartition]:
        return [InputPartition((start["rows"], end["rows"]))]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        yield pa.record_batch({"id": np.arange(*partition.value)})


@dataclass
class Count(WriterCommitMessage):
    rows: int


class Writer(DataSourceArrowWriter):
    def __init__(self, expected_rows: int) -> None:
        self._expected_rows = expected_rows

    def write(self, iterator: Iterator[pa.RecordBatch]) -> Count:
        return Count(sum(batch.num_rows for batch in iterator))

    def commit(self, messages: list[Any]) -> None:
        if (rows := sum(count.rows for count in messages)) != self._expected_rows:
            raise ValueError(f"{rows} rows arrived, not {self._expected_rows}")


class Source(DataSource):
    @classmethod
    def name(cls) -> str:
        return NAME

    def schema(self) -> StructType | str:
        if "rows" in self.options:
            return "id long"
        return from_arrow_schema(Reader(self.options["path"]).open().schema)

    def reader(self, schema: StructType) -> Reader:
        return Reader(self.options["path"])

    def streamReader(self, schema: StructType) -> StreamReader:
        return StreamReader(int(self.options["rows"]))

    def writer(self, schema: StructType, overwrite: bool) -> Writer:
        return Writer(int(self.options["expect_rows"]))
