"""What a change costs a read: this build's jar against another, in turns."""

from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from bench import scan
from bench.engines import FERRULE_C, started
from bench.report import Target
from bench.timing import Case, Results

# One JVM may compile a query better than another, so each jar gets several.
JVMS = 3


def run(jar: Path, cases: list[Case], runs: int) -> list[Target]:
    other = replace(FERRULE_C, name=jar.name, jars=[jar.resolve()])
    results = Results()
    for _ in range(JVMS):
        with started([FERRULE_C, other]) as engines:
            for case in cases:
                scan.measure(case, engines, runs, results)
    results.print(f"Reading, against {jar.name}")
    speed = geometric_mean(results.speeds(FERRULE_C, other, [case.shape for case in cases]))
    return [Target(f"Time beyond that of {jar.name}", 100 / speed - 100, 2, "%", at_most=True)]
