"""The fixed cost of a micro-batch, from its source's offset to its sink's commit."""

from dataclasses import replace
from statistics import median

from bench import report, worker
from bench.engines import FERRULE_C, PYTHON, Engine, started
from bench.report import Target

ROWS = "10"
BATCHES = 30
ROUNDS = 8

# Each engine's format is its source. Beside it are that source's options, and the sink.
OURS = replace(FERRULE_C, name="native_range to a native sink", format="native_range")
BUILT_IN = Engine("rate-micro-batch to noop", "rate-micro-batch")
QUERIES = [
    (OURS, {"end": str(10**15), "rowsPerBatch": ROWS}, FERRULE_C.format),
    (BUILT_IN, {"rowsPerBatch": ROWS, "numPartitions": "1"}, "noop"),
    (replace(PYTHON, name="Python source to noop"), {"rows": ROWS}, "noop"),
]


def run() -> list[Target]:
    times: dict[str, list[float]] = {engine.name: [] for engine, _, _ in QUERIES}
    with started([engine for engine, _, _ in QUERIES]) as running:
        for _ in range(ROUNDS):
            for it, (engine, options, sink) in zip(running, QUERIES, strict=True):
                arguments = engine.format, options, sink, BATCHES, int(ROWS)
                times[engine.name].append(it.call(worker.micro_batch_millis, *arguments))

    # The first half warms up.
    millis = {name: median(each[ROUNDS // 2 :]) for name, each in times.items()}
    report.table(
        f"A micro-batch of {ROWS} rows, in ms",
        list(millis),
        [[f"{it:.1f}" for it in millis.values()]],
    )
    ratio = millis[OURS.name] / millis[BUILT_IN.name]
    return [Target("Time of a tiny micro-batch over Spark's own", ratio, 1.1, at_most=True)]
