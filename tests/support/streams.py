"""Streaming queries that end, and a stream that a test feeds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.streaming import DataStreamWriter, StreamingQuery

from support.libraries import Library
from support.script import Script
from support.source import NUMBERS, Source


@contextmanager
def running(writer: DataStreamWriter, checkpoint: Path) -> Iterator[StreamingQuery]:
    query = writer.start(checkpointLocation=str(checkpoint))
    try:
        yield query
    finally:
        query.stop()


def run_to_the_end(writer: DataStreamWriter, checkpoint: Path, **trigger: object) -> StreamingQuery:
    with running(writer.trigger(**trigger or {"availableNow": True}), checkpoint) as query:
        assert query.awaitTermination(60)
    return query


class Feed:
    """The ids 0, 1, 2 and so on, each in a partition of its own. Offset n follows n of them."""

    def __init__(self, source: Source, count: int, **options: object) -> None:
        self._source = source
        self._options = source.options(**options)
        self.grow_to(count)

    def grow_to(self, count: int) -> None:
        partitions = [pa.record_batch({"id": [number]}) for number in range(count)]
        # A running query may read the script at any time.
        script = Path(self._options["script"])
        draft = script.with_suffix(".draft")
        draft.write_bytes(Script.of(*partitions, schema=NUMBERS.schema).encode())
        draft.replace(script)

    def load(self, **options: object) -> DataFrame:
        reader = self._source.spark.readStream.format(self._source.name)
        return reader.load(**self._options | options)


class Collector:
    """A sink that keeps the first column of each micro-batch, sorted."""

    def __init__(self) -> None:
        self.batches: list[list[object]] = []

    def writer(self, stream: DataFrame) -> DataStreamWriter:
        def keep(batch: DataFrame, _: int) -> None:
            self.batches.append(sorted(row[0] for row in batch.collect()))

        return stream.writeStream.foreachBatch(keep)


def assert_streams_with(build: Library, source: Source, checkpoints: Path) -> None:
    """A query's cloned session finds this build as source, as sink, and inside `foreachBatch`."""
    stream = source.spark.readStream.format(source.name).load(**source.build_options())
    name, options = source.name, source.build_options()

    # Connect runs this in a process that cannot import the tests.
    def read_and_save(batch, _):
        again = batch.sparkSession.read.format(name).load(**options)
        batch.union(again).write.format(name).mode("append").save(**options)

    run_to_the_end(source.sink_of(stream), checkpoints / "sink")
    run_to_the_end(stream.writeStream.foreachBatch(read_and_save), checkpoints / "each")
    assert source.committed_rows() == [[(build.number,)] * count for count in (4, 8)]
    assert source.writing_build() == build.number
    source.journal.assert_all_closed()
