"""Writes rows into sinks that drop their batches. All read them from the same, fastest source."""

from collections.abc import Iterator
from dataclasses import replace

from bench import worker
from bench.engines import (
    FERRULE_C,
    OUR_JAR,
    OURS,
    PEER_JARS,
    PROPOSAL,
    PYTHON,
    Engine,
    Running,
    started,
)
from bench.report import Target
from bench.shapes import FLAT, NESTED, SHAPES
from bench.timing import Case, Results


def sink(engine: Engine, name: str) -> Engine:
    return replace(engine, format=name, jars=OUR_JAR + PEER_JARS, conf=FERRULE_C.conf)


# Spark's own cost of making the rows, which no sink can go below.
FLOOR = replace(FERRULE_C, name="noop", format="noop")
PROPOSAL_SINK = sink(PROPOSAL, "dev.ferrule.bench.ProposalSink")
BY_ROWS = {"spark.ferrule.columnarWrites.enabled": "false"}
SINKS = [
    *(replace(it, conf=it.conf | BY_ROWS) for it in OURS),
    PROPOSAL_SINK,
    sink(PYTHON, PYTHON.format),
    FLOOR,
]


def measure(case: Case, engines: list[Running], runs: int, results: Results) -> None:
    with case.file() as file:

        def work(running: Running, passes: int) -> float:
            source = {"path": f"{file}#{passes}"}
            rows = passes * case.shape.rows
            return running.call(worker.copy, FERRULE_C.format, source, running.engine.format, rows)

        for it in engines:
            # Starts Python's workers, and loads the file.
            work(it, 0)
        results.measure(case, engines, work, runs)


def run(cases: list[Case], names: list[str], runs: int) -> list[Target]:
    results = Results()
    with started([it for it in SINKS if it.name in names or it is FLOOR]) as engines:
        for case in cases:
            measure(case, engines, runs, results)
    results.print("Writing")
    return [target for ours in OURS for target in _targets(results, ours)]


def _targets(results: Results, ours: Engine) -> Iterator[Target]:
    goals = [(PROPOSAL, shape.name, [shape], 2) for shape in FLAT]
    goals += [(PROPOSAL, NESTED.name, [NESTED], 1), (PYTHON, "all shapes", SHAPES, 4)]
    for peer, what, shapes, goal in goals:
        if ratios := results.speeds(ours, peer, shapes):
            yield Target(
                f"{ours.name} against {peer.name}: writing {what}, worst case", min(ratios), goal
            )
