"""Whether a task's memory depends on the size of its partition."""

from dataclasses import replace

from bench import report, worker
from bench.engines import FERRULE_C, started
from bench.report import Target

# `native_range` allocates each batch anew: 8 bytes a row, and so 0.8 GB and 16 GB.
ROWS = [10**8, 2 * 10**9]


def run() -> list[Target]:
    peaks = []
    # With the whole heap resident from the start, any growth is native.
    with started([replace(FERRULE_C, java_options="-XX:+AlwaysPreTouch")]) as [ferrule]:
        for rows in [ROWS[0]] * 5 + ROWS:
            timed = ferrule.call(worker.aggregate, "native_range", {"end": str(rows)}, ["max(id)"])
            if timed.answer != (rows - 1,):
                raise SystemExit(f"The greatest of {rows} numbers is not {timed.answer}")
            peaks.append(ferrule.call(worker.peak_resident_mib))
    small, large = peaks[-2:]
    header = [f"{rows:,} rows" for rows in ROWS]
    report.table("Peak resident MiB, one partition", header, [[f"{small:.0f}", f"{large:.0f}"]])
    return [Target("Peak memory at 20 times the rows", large / small, 1.01, at_most=True)]
