"""What Spark's plans show, and what planning offers a library."""

import re

from pyspark.sql import DataFrame

from support.source import Source


def executed_plan(frame: DataFrame) -> str:
    """Plans the scans and runs nothing."""
    return frame._jdf.queryExecution().executedPlan().toString()


def scan_of(frame: DataFrame):
    """The one `BatchScanExec` of the plan."""
    return frame._jdf.queryExecution().sparkPlan().collectLeaves().head()


def shown_as_pushed(frame: DataFrame) -> dict[str, str]:
    """What follows each `Pushed...:` in the scan's description, unless that is an empty list."""
    _, *parts = re.split(r",? Pushed(\w+): ", scan_of(frame).scan().description())
    return {key: text for key, text in zip(parts[::2], parts[1::2], strict=True) if text != "[]"}


def offered_filters(
    source: Source, frame: DataFrame, first_column: list | None = None
) -> list[str]:
    """Plans the frame, or runs it if given what its first column must hold."""
    earlier = len(source.journal.calls("push_filters"))
    if first_column is None:
        executed_plan(frame)
    else:
        assert [row[0] for row in frame.collect()] == first_column
    [filters] = source.journal.calls("push_filters")[earlier:] or [[]]
    return filters


def estimate(frame: DataFrame) -> tuple[int, int | None]:
    """The bytes and the rows that the optimizer takes the result to have."""
    statistics = frame._jdf.queryExecution().optimizedPlan().stats()
    rows = statistics.rowCount()
    return int(str(statistics.sizeInBytes())), int(str(rows.get())) if rows.isDefined() else None
