"""Writes whose input is columnar: from a native scan, and from Spark's Parquet reader."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bench import worker, write
from bench.engines import OURS, PROPOSAL, SCRATCH, Running, started
from bench.report import Target
from bench.shapes import SHAPES
from bench.timing import Case, Results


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
            source, rows = {"path": str(folder)}, passes * case.shape.rows
            return running.call(worker.copy, "parquet", source, running.engine.format, rows)

        results.measure(case, engines, work, runs)


def run(cases: list[Case], runs: int) -> list[Target]:
    native, parquet = Results(), Results()
    with started([*OURS, write.PROPOSAL_SINK]) as engines:
        for case in cases:
            write.measure(case, engines, runs, native)
            _measure_parquet(case, engines, runs, parquet)
    return [*_report("a native scan", native, 10), *_report("Spark's Parquet reader", parquet, 2)]


def _report(source: str, results: Results, goal: float) -> Iterator[Target]:
    results.print(f"Writing from {source}")
    for ours in OURS:
        worst = min(results.speeds(ours, PROPOSAL, SHAPES))
        yield Target(f"{ours.name} against the proposal: from {source}, worst case", worst, goal)
