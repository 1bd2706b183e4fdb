"""Aggregates over all columns of data that is in memory, and larger than the caches."""

from collections.abc import Iterator
from statistics import geometric_mean

from bench.engines import ON_HEAP, OURS, PROPOSAL, PYTHON, UNCHECKED, Engine, Running
from bench.report import Target
from bench.shapes import FLAT, INTS, SHAPES, SHORT_STRINGS, SMALL_DECIMALS
from bench.timing import Case, Results

HEADLINE = [INTS, SHORT_STRINGS, SMALL_DECIMALS]


def measure(case: Case, engines: list[Running], runs: int, results: Results) -> None:
    query = case.shape.aggregates()
    with case.file() as file:
        answers = {it.engine.name: it.aggregate(file, 1, query).answer for it in engines}
        if len(set(answers.values())) > 1:
            raise SystemExit(f"The answers differ on {file.name}: {answers}")
        results.measure(
            case, engines, lambda it, passes: it.aggregate(file, passes, query).seconds, runs
        )


def run(cases: list[Case], engines: list[Running], runs: int) -> list[Target]:
    results = Results()
    for case in cases:
        measure(case, engines, runs, results)
    results.print("Reading")
    return [target for ours in OURS for target in _targets(results, ours)]


def _targets(results: Results, ours: Engine) -> Iterator[Target]:
    """Those that the chosen shapes and engines allow."""

    def name(peer: Engine, what: str) -> str:
        return f"{ours.name} against {peer.name}: {what}"

    for shape in HEADLINE:
        if ratios := results.speeds(ours, PROPOSAL, [shape]):
            yield Target(name(PROPOSAL, f"{shape.name}, worst case"), min(ratios), 2)
    for peer, goal in [(PROPOSAL, 3), (PYTHON, 6)]:
        if ratios := results.speeds(ours, peer, HEADLINE):
            what = "geometric mean of ints, short strings and small decimals"
            yield Target(name(peer, what), geometric_mean(ratios), goal)
    for peer in [PROPOSAL, UNCHECKED]:
        if ratios := results.speeds(ours, peer, SHAPES):
            yield Target(name(peer, "worst case of all"), min(ratios), 1)
    if ratios := results.speeds(ours, ON_HEAP, FLAT):
        yield Target(name(ON_HEAP, "flat types, geometric mean"), geometric_mean(ratios), 0.95)
        yield Target(name(ON_HEAP, "flat types, worst case"), min(ratios), 0.95)
