"""Writes whose input is columnar: from a native scan, and from Spark's Parquet reader."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from bench import worker, write
from bench.engines import OURS, PROPOSAL, SCRATCH, Engine, Running, started
from bench.report import Target
from bench.shapes import SHAPES
from bench.timing import Case, Results

# What Spark's reader takes to fill its vectors, below which no write from it can go.
READER = Engine("reader alone", "parquet")


def _only_read(path: str) -> float:
    """In the worker: the seconds to count the batches of a scan."""
    start = time.perf_counter()
    plan = SparkSession.active().read.parquet(path)._jdf.queryExecution().sparkPlan()
    # Of more than 100 columns, the reader gives rows.
    (plan.executeColumnar() if plan.supportsColumnar() else plan.execute()).count()
    return time.perf_counter() - start


def _measure_parquet(case: Case, engines: list[Running], runs: int, results: Results) -> None:
    with case.file() as file, tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
        table = pa.ipc.open_file(str(file)).read_all()
        whole = Path(scratch, "whole")
        pq.write_table(table, whole, store_decimal_as_integer=True)

        def work(running: Running, passes: int) -> float:
            folder = Path(scratch, str(passes))
            if not folder.exists():
                folder.mkdir()
                pq.write_table(table[:0], folder / "empty", store_decimal_as_integer=True)
                for index in range(passes):
                    (folder / str(index)).hardlink_to(whole)
            if running.engine is READER:
                return running.call(_only_read, str(folder))
            source, rows = {"path": str(folder)}, passes * case.shape.rows
            return running.call(worker.copy, "parquet", source, running.engine.format, rows)

        results.measure(case, engines, work, runs)


def run(cases: list[Case], runs: int) -> list[Target]:
    native, parquet = Results(), Results()
    with started([*OURS, write.PROPOSAL_SINK, READER]) as engines:
        for case in cases:
            write.measure(case, engines[:-1], runs, native)
            _measure_parquet(case, engines, runs, parquet)
    return [*_report("a native scan", native, 10), *_report("Spark's Parquet reader", parquet, 2)]


def _report(source: str, results: Results, goal: float) -> Iterator[Target]:
    results.print(f"Writing from {source}")
    for ours in OURS:
        worst = min(results.speeds(ours, PROPOSAL, SHAPES))
        yield Target(f"{ours.name} against the proposal: from {source}, worst case", worst, goal)
