"""Whether a task's memory depends on the size of its partition."""

from collections.abc import Callable

from bench import report, worker
from bench.engines import FERRULE_C, Running, started
from bench.report import Target

# `native_range` allocates each batch anew: 8 bytes a row, and so 0.8 GB and 16 GB.
ROWS = [10**8, 2 * 10**9]


def read(ferrule: Running, rows: int) -> None:
    timed = ferrule.call(worker.aggregate, "native_range", {"end": str(rows)}, ["max(id)"])
    if timed.answer != (rows - 1,):
        raise SystemExit(f"The greatest of {rows} numbers is not {timed.answer}")


def write(ferrule: Running, rows: int) -> None:
    ferrule.call(worker.copy, "native_range", {"end": str(rows)}, FERRULE_C.format, rows)


def peaks(work: Callable[[Running, int], None]) -> list[float]:
    found = []
    # The whole heap is resident from the start, so any growth is native.
    with started([FERRULE_C]) as [ferrule]:
        for rows in [ROWS[0]] * 5 + ROWS:
            work(ferrule, rows)
            found.append(ferrule.call(worker.peak_resident_mib))
    return found[-2:]


def run() -> list[Target]:
    results = {"reading": peaks(read), "writing": peaks(write)}
    report.table(
        "Peak resident MiB, one partition",
        ["", *(f"{rows:,} rows" for rows in ROWS)],
        ([name, *(f"{peak:.0f}" for peak in both)] for name, both in results.items()),
    )
    return [
        Target(f"Peak memory of {name} 20 times the rows", large / small, 1.01, at_most=True)
        for name, (small, large) in results.items()
    ]
