"""A test library as a test uses it: by name, through Spark, with a journal of its own."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.streaming import DataStreamWriter

from support.errors import Containing, raises
from support.journal import Journal
from support.recordings import recorded_batch
from support.script import BUILD_NUMBER, Script

Data = Script | pa.RecordBatch | pa.Table | list[pa.RecordBatch]

INFER = "infer the schema of"
PLAN = "plan a scan of"
READ = "read"
COMMIT_OFFSET = "commit an offset of"
PLAN_WRITE = "plan a write to"
WRITE_TO = "write to"
COMMIT = "commit a write to"

# Capability bits of the C interface.
CAN_READ, CAN_READ_STREAM, CAN_WRITE, CAN_WRITE_STREAM, CAN_TRUNCATE, CAN_TRUNCATE_STREAM = (
    1 << bit for bit in range(6)
)

only_c = pytest.mark.parametrize("interface", ["c"])
only_jni = pytest.mark.parametrize("interface", ["jni"])

NUMBERS = pa.record_batch({"id": [1, 2, 3]})


def build_of(frame: DataFrame) -> int:
    """The one number in all rows."""
    [(number,)] = set(frame.collect())
    return number


class Scripted:
    """The files of a test library: its scripts and its journal."""

    def __init__(self, parent: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="source-", dir=parent))
        self._script_count = 0
        self.journal = Journal(self._folder / "journal")

    def options(self, data: Data = NUMBERS, **more: object) -> dict[str, str]:
        """The options that make the library return `data`."""
        self._script_count += 1
        path = self._folder / f"script-{self._script_count}"
        path.write_bytes((data if isinstance(data, Script) else Script.of(data)).encode())
        options = {"script": path, "journal": self.journal.path, **more}
        return {key: str(value) for key, value in options.items()}


class Source(Scripted):
    def __init__(self, spark: SparkSession, name: str, parent: Path) -> None:
        super().__init__(parent)
        self.spark = spark
        self.name = name

    def load(self, data: Data = NUMBERS, schema=None, **options: object) -> DataFrame:
        reader = self.spark.read.format(self.name).options(**self.options(data, **options))
        return reader.load(schema=schema)

    def save(self, frame: DataFrame, mode: str = "append", **options: object) -> None:
        frame.write.format(self.name).mode(mode).save(**self.options(**options))

    def sink_of(self, stream: DataFrame, **options: object) -> DataStreamWriter:
        return stream.writeStream.format(self.name).options(**self.options(**options))

    def commits(self) -> list[list[pa.RecordBatch]]:
        """For each commit, the batches of the task attempts that its messages name, in order."""
        batches = self.journal.calls("batch")
        return [
            [recorded_batch(file) for winner in winners for by, file in batches if by == winner]
            for _, *winners in self.journal.calls("commit")
        ]

    def committed_rows(self) -> list[list[tuple]]:
        """The rows of each commit, sorted."""
        return [
            sorted(tuple(row.values()) for batch in batches for row in batch.to_pylist())
            for batches in self.commits()
        ]

    def build_options(self) -> dict[str, str]:
        """The options that make the library return its build's number, from four tasks."""
        script = Script.of(pa.record_batch({"build": [0]}))
        script.batch.at(0).buffers[1] = BUILD_NUMBER
        return self.options(script, partitions=4)

    def load_build(self) -> DataFrame:
        return self.spark.read.format(self.name).load(**self.build_options())

    def build_number(self) -> int:
        """Which build answers to this name, as a query returns it."""
        return build_of(self.load_build())

    def writing_build(self) -> int:
        """The one build that all writing tasks have run."""
        [number] = {int(number) for [number] in self.journal.calls("written_by")}
        return number

    def assert_works(self) -> None:
        assert self.load().collect() == [(1,), (2,), (3,)]

    @contextmanager
    def fails(self, action: str, *texts: str, column: str | None = None) -> Iterator[None]:
        """Expects NATIVE_DATA_SOURCE_ERROR from this source, with these texts in its `msg`."""
        message = Containing(*texts, *([] if column is None else [f"`{column}`"]))
        with raises("NATIVE_DATA_SOURCE_ERROR", name=self.name, action=action, msg=message):
            yield

    def assert_refused(
        self, data: Data, action: str, *texts: str, column=None, schema=None, **options: object
    ) -> None:
        """Reading `data` fails, the failure closes all that was open, and the next query works."""
        with self.fails(action, *texts, column=column):
            self.load(data, schema, **options).collect()
        self.journal.assert_all_closed()
        self.assert_works()
