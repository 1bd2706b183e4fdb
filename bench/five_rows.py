"""The fixed cost of a query: its lookup, schema, plan and one task."""

from random import Random
from statistics import median

from bench import report
from bench.engines import ON_HEAP, OURS, PYTHON, SCRATCH, Running
from bench.report import Target
from bench.shapes import INTS

ROUNDS = 200
PYTHON_ROUNDS = 10


def run(engines: list[Running]) -> list[Target]:
    file = SCRATCH / "five-rows.arrow"
    INTS.write(file, rows=5, batch_rows=5, nulls=False)
    seconds: dict[str, list[float]] = {it.engine.name: [] for it in engines}
    answers = set()
    for turn in range(ROUNDS):
        # An engine's compiler may still be at work during the next one's turn.
        for it in Random(turn).sample(engines, len(engines)):
            if it.engine is not PYTHON or turn < PYTHON_ROUNDS:
                timed = it.aggregate(file, 1, INTS.aggregates())
                seconds[it.engine.name].append(timed.seconds)
                answers.add(timed.answer)
    if len(answers) > 1:
        raise SystemExit(f"The answers differ on five rows: {answers}")

    # The first half warms up.
    millis = {name: median(times[len(times) // 2 :]) * 1e3 for name, times in seconds.items()}
    report.table(
        "A query over five rows, in ms", list(millis), [[f"{it:.1f}" for it in millis.values()]]
    )
    return [
        Target(
            f"{ours.name}: time of five rows over on-heap's",
            millis[ours.name] / millis[ON_HEAP.name],
            1.1,
            at_most=True,
        )
        for ours in OURS
        if {ours.name, ON_HEAP.name} <= millis.keys()
    ]
