"""Aggregates over all columns of data that is in memory, and larger than the caches."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from bench import report
from bench.engines import ON_HEAP, OURS, PROPOSAL, PYTHON, SCRATCH, UNCHECKED, Engine, Running
from bench.report import Target
from bench.shapes import FLAT, INTS, SHORT_STRINGS, SMALL_DECIMALS, Shape

RUN_SECONDS = 0.25
WARM_UP_RUNS = 2
# Its runs are long, and its target is far from the noise.
PYTHON_RUNS = 1
HEADLINE = [INTS, SHORT_STRINGS, SMALL_DECIMALS]


@dataclass(frozen=True)
class Case:
    shape: Shape
    batch_rows: int
    nulls: bool

    def cells(self) -> list[str]:
        batch_rows = min(self.batch_rows, self.shape.rows)
        return [self.shape.name, f"{batch_rows:,}", "10%" if self.nulls else "none"]


# Nanoseconds per row by engine name.
Results = list[tuple[Case, dict[str, float]]]


class Scan:
    """One engine's warmed-up query over one file."""

    def __init__(self, running: Running, file: Path, query: list[str]) -> None:
        self.engine = running.engine
        self._running, self._file, self._query = running, file, query
        self.pass_seconds: list[float] = []
        self._passes = 1
        for _ in range(0 if self.engine is PYTHON else WARM_UP_RUNS):
            self.time()
            self._passes = math.ceil(RUN_SECONDS / max(self.pass_seconds.pop(), RUN_SECONDS / 50))

    def _seconds(self, passes: int) -> float:
        return self._running.aggregate(self._file, passes, self._query).seconds

    def time(self) -> None:
        # A query over no batches has the fixed cost, which the five-row query reports instead.
        seconds = self._seconds(self._passes) - self._seconds(0)
        self.pass_seconds.append(seconds / self._passes)


def measure(case: Case, engines: list[Running], runs: int) -> dict[str, float]:
    # A name of its own, because each engine keeps the latest file in memory by its name.
    file = SCRATCH / f"{'-'.join(case.cells()).replace('%', '')}.arrow"
    case.shape.write(file, case.shape.rows, case.batch_rows, case.nulls)
    try:
        return _measure_file(file, case.shape, engines, runs)
    finally:
        file.unlink()


def _measure_file(file: Path, shape: Shape, engines: list[Running], runs: int) -> dict[str, float]:
    query = shape.aggregates()
    answers = {it.engine.name: it.aggregate(file, 1, query).answer for it in engines}
    if len(set(answers.values())) > 1:
        raise SystemExit(f"The answers differ on {file.name}: {answers}")

    # The engines take turns, so that a slow moment of the machine hits them alike.
    scans = [Scan(it, file, query) for it in engines]
    for turn in range(runs):
        for scan in scans:
            if scan.engine is not PYTHON or turn < PYTHON_RUNS:
                scan.time()
    return {scan.engine.name: median(scan.pass_seconds) * 1e9 / shape.rows for scan in scans}


def run(cases: list[Case], engines: list[Running], runs: int) -> list[Target]:
    results: Results = []
    for case in cases:
        times = measure(case, engines, runs)
        report.progress(
            f"{', '.join(case.cells())}: "
            + ", ".join(f"{name} {it:.1f}" for name, it in times.items())
        )
        results.append((case, times))

    def cell(name: str, times: dict[str, float]) -> str:
        base = engines[0].engine.name
        return f"{times[name]:.1f}" + (
            "" if name == base else f" ({times[name] / times[base]:.2f}x)"
        )

    header = ["Shape", "Batch", "Nulls", *(it.engine.name for it in engines)]
    rows = ([*case.cells(), *(cell(name, times) for name in times)] for case, times in results)
    report.table("Nanoseconds per row, and as a multiple of the first column", header, rows)
    return [target for ours in OURS for target in _targets(results, ours)]


def _targets(results: Results, ours: Engine) -> Iterator[Target]:
    """Those that the chosen shapes and engines allow."""

    def speeds(peer: Engine, shapes: list[Shape] | None = None) -> list[float]:
        return [
            times[peer.name] / times[ours.name]
            for case, times in results
            if {peer.name, ours.name} <= times.keys() and (shapes is None or case.shape in shapes)
        ]

    def name(peer: Engine, what: str) -> str:
        return f"{ours.name} against {peer.name}: {what}"

    for shape in HEADLINE:
        if ratios := speeds(PROPOSAL, [shape]):
            yield Target(name(PROPOSAL, f"{shape.name}, worst case"), min(ratios), 2)
    for peer, goal in [(PROPOSAL, 3), (PYTHON, 6)]:
        if ratios := speeds(peer, HEADLINE):
            what = "geometric mean of ints, short strings and small decimals"
            yield Target(name(peer, what), geometric_mean(ratios), goal)
    for peer in [PROPOSAL, UNCHECKED]:
        if ratios := speeds(peer):
            yield Target(name(peer, "worst case of all"), min(ratios), 1)
    if ratios := speeds(ON_HEAP, FLAT):
        yield Target(name(ON_HEAP, "flat types, geometric mean"), geometric_mean(ratios), 0.95)
        yield Target(name(ON_HEAP, "flat types, worst case"), min(ratios), 0.95)
