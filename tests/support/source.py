"""A test library as a test uses it: by name, through Spark, with a journal of its own."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from support.errors import Containing, raises
from support.journal import Journal
from support.script import BUILD_NUMBER, Script

Data = Script | pa.RecordBatch | pa.Table | list[pa.RecordBatch]

INFER = "infer the schema of"
PLAN = "plan a scan of"
READ = "read"

NUMBERS = pa.record_batch({"id": [1, 2, 3]})


def build_of(frame: DataFrame) -> int:
    """The one number in all rows."""
    [(number,)] = set(frame.collect())
    return number


class Source:
    def __init__(self, spark: SparkSession, name: str, parent: Path) -> None:
        self.spark = spark
        self.name = name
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

    def load(self, data: Data = NUMBERS, schema=None, **options: object) -> DataFrame:
        reader = self.spark.read.format(self.name).options(**self.options(data, **options))
        return reader.load(schema=schema)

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
