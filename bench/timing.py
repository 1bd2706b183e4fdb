"""Times engines over one file of a shape, in turns."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import report
from bench.engines import SCRATCH, Engine, Running
from bench.shapes import Shape

RUN_SECONDS = 0.25
WARM_UP_RUNS = 2
# Its runs are long, and its target is far from the noise.
PYTHON_RUNS = 1

# The seconds that an engine takes for so many passes over the file.
Work = Callable[[Running, int], float]


@dataclass(frozen=True)
class Case:
    shape: Shape
    batch_rows: int
    nulls: bool

    def cells(self) -> list[str]:
        batch_rows = min(self.batch_rows, self.shape.rows)
        return [self.shape.name, f"{batch_rows:,}", "10%" if self.nulls else "none"]

    @contextmanager
    def file(self) -> Iterator[Path]:
        # A name of its own, because each engine keeps the latest file in memory by its name.
        file = SCRATCH / f"{'-'.join(self.cells()).replace('%', '')}.arrow"
        self.shape.write(file, self.shape.rows, self.batch_rows, self.nulls)
        try:
            yield file
        finally:
            file.unlink()


class Timer:
    """One engine's warmed-up work."""

    def __init__(self, running: Running, work: Work) -> None:
        self.engine = running.engine
        self._running, self._work = running, work
        self.pass_seconds: list[float] = []
        self._passes = 1
        for _ in range(0 if self.engine.is_python else WARM_UP_RUNS):
            self.time()
            self._passes = math.ceil(RUN_SECONDS / max(self.pass_seconds.pop(), RUN_SECONDS / 50))

    def time(self) -> None:
        # A query over no batches has the fixed cost, which the five-row query reports instead.
        seconds = self._work(self._running, self._passes) - self._work(self._running, 0)
        self.pass_seconds.append(seconds / self._passes)


class Results:
    """Nanoseconds per row, by case and by engine name."""

    def __init__(self) -> None:
        self._times: list[tuple[Case, dict[str, float]]] = []

    def measure(self, case: Case, engines: list[Running], work: Work, runs: int) -> None:
        # The engines take turns, so that a slow moment of the machine hits them alike.
        timers = [Timer(it, work) for it in engines]
        for turn in range(runs):
            for timer in timers:
                if not timer.engine.is_python or turn < PYTHON_RUNS:
                    timer.time()
        times = {it.engine.name: median(it.pass_seconds) * 1e9 / case.shape.rows for it in timers}
        shown = ", ".join(f"{name} {it:.1f}" for name, it in times.items())
        report.progress(f"{', '.join(case.cells())}: {shown}")
        self._times.append((case, times))

    def print(self, title: str) -> None:
        def cells(times: dict[str, float]) -> list[str]:
            first, *others = times.values()
            return [f"{first:.1f}", *(f"{it:.1f} ({it / first:.2f}x)" for it in others)]

        report.table(
            f"{title}: nanoseconds per row, and as a multiple of the first column",
            ["Shape", "Batch", "Nulls", *self._times[0][1]],
            ([*case.cells(), *cells(times)] for case, times in self._times),
        )

    def speeds(self, ours: Engine, peer: Engine, shapes: list[Shape]) -> list[float]:
        """How many times as fast ours is, in each measured case of these shapes."""
        return [
            times[peer.name] / times[ours.name]
            for case, times in self._times
            if {peer.name, ours.name} <= times.keys() and case.shape in shapes
        ]
