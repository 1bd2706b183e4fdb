"""Spark's own Parquet source and ours, each in its own JVM, taking turns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import mean, median

from bench import report, worker
from bench.engines import FERRULE_C, Engine, Running, started
from bench.parquet.work import Run

OURS = replace(FERRULE_C, name="native_parquet", format="native_parquet")
SPARKS = Engine("Spark", "parquet")
HEADER = ["Spark, s", "Ours, s", "Speed", "Spark, CPU s", "Ours, CPU s", "Speed by CPU"]

WARM_UP_RUNS = 5
# Short work is repeated for this long, before it is timed and while it is.
LEAST_SECONDS = 2


@contextmanager
def engines(cores: int) -> Iterator[list[Running]]:
    master = {"spark.master": f"local[{cores}]"}
    with started([replace(it, conf=it.conf | master) for it in [SPARKS, OURS]]) as running:
        print(f"\n{report.hardware()}, {running[0].call(worker.versions)}, local[{cores}]")
        yield running


@dataclass(frozen=True)
class Result:
    sparks: Run
    ours: Run

    @property
    def speed(self) -> float:
        return self.sparks.seconds / self.ours.seconds

    def cells(self) -> list[str]:
        def compared(sparks: float, ours: float) -> list[str]:
            return [f"{sparks:.3f}", f"{ours:.3f}", f"{sparks / ours:.2f}x"]

        wall = compared(self.sparks.seconds, self.ours.seconds)
        return wall + compared(self.sparks.cpu_seconds, self.ours.cpu_seconds)

    def check_answers(self, name: str) -> None:
        if self.sparks.answer != self.ours.answer:
            raise SystemExit(f"{name}: {self.ours.answer}, but Spark has {self.sparks.answer}")


def measure(
    name: str,
    running: list[Running],
    work: Callable[[Running], Run],
    runs: int,
    warm_up_runs: int = WARM_UP_RUNS,
) -> Result:
    def rounds(least: int) -> list[list[Run]]:
        done: list[list[Run]] = []
        while len(done) < least or sum(run.seconds for it in done for run in it) < LEAST_SECONDS:
            done.append([work(it) for it in running])
        return done

    def summary(each: tuple[Run, ...]) -> Run:
        # The system counts CPU time in steps of 10 ms, which only a mean evens out.
        cpu_seconds = mean(it.cpu_seconds for it in each)
        return Run(median(it.seconds for it in each), cpu_seconds, each[-1].answer)

    rounds(warm_up_runs)
    result = Result(*map(summary, zip(*rounds(runs), strict=True)))
    report.progress(f"{name}: {' '.join(result.cells())}")
    return result
