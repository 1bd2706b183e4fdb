"""The command line."""

import argparse
from itertools import product
from pathlib import Path

from bench import (
    arrow,
    baseline,
    columnar,
    engines,
    five_rows,
    lookup,
    memory,
    micro_batch,
    report,
    scan,
    sdk,
    worker,
    write,
)
from bench.parquet import files, tpch
from bench.shapes import MILLION, SHAPES
from bench.timing import Case

PARTS = [
    "scan",
    "five-rows",
    "sdk",
    "write",
    "columnar",
    "arrow",
    "micro-batch",
    "memory",
    "lookup",
    "parquet",
    "tpch",
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cargo xtask bench")

    def choose(option: str, choices: list[str]) -> None:
        parser.add_argument(option, nargs="+", choices=choices, default=choices)

    choose("--parts", PARTS)
    choose("--engines", [engine.name for engine in engines.ENGINES])
    choose("--shapes", [shape.name for shape in SHAPES])
    choose("--workloads", files.NAMES)
    choose("--queries", tpch.NAMES)
    choose("--nulls", ["no", "yes"])
    parser.add_argument("--batch-rows", nargs="+", type=int, default=[1024, 8192, MILLION])
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each case")
    parser.add_argument("--against", type=Path, help="only compare reads with this other jar")
    return parser.parse_args()


def main() -> None:
    chosen = parse_arguments()
    engines.write_our_packages()
    shapes = [shape for shape in SHAPES if shape.name in chosen.shapes]

    def cases(batch_rows: list[int]) -> list[Case]:
        return [
            Case(*it) for it in product(shapes, batch_rows, (it == "yes" for it in chosen.nulls))
        ]

    if chosen.against:
        report.targets(baseline.run(chosen.against, cases(chosen.batch_rows), chosen.runs))
        return

    targets = []
    if {"scan", "five-rows"} & set(chosen.parts):
        with engines.started(
            [it for it in engines.ENGINES if it.name in chosen.engines]
        ) as running:
            print(f"{report.hardware()}, {running[0].call(worker.versions)}, local[1]")
            # First, because it also warms up Spark's planner for the scans.
            if "five-rows" in chosen.parts:
                targets += five_rows.run(running)
            if "scan" in chosen.parts:
                targets += scan.run(cases(chosen.batch_rows), running, chosen.runs)
    if "sdk" in chosen.parts:
        # Its cost is for each batch, so the largest ones would only hide it.
        chosen_cases = cases([it for it in chosen.batch_rows if it < MILLION])
        targets += sdk.run([it for it in chosen_cases if it.shape in scan.HEADLINE])
    if "write" in chosen.parts:
        # The size of the source's batches means nothing to a sink of rows.
        targets += write.run(cases([8192]), chosen.engines, chosen.runs)
    if "columnar" in chosen.parts:
        targets += columnar.run(cases([8192]), chosen.runs)
    if "arrow" in chosen.parts:
        targets += arrow.run(chosen.runs)
    if "micro-batch" in chosen.parts:
        targets += micro_batch.run()
    if "memory" in chosen.parts:
        targets += memory.run()
    if "lookup" in chosen.parts:
        targets += lookup.run()
    if "parquet" in chosen.parts:
        targets += files.run(chosen.workloads, chosen.runs)
    if "tpch" in chosen.parts:
        targets += tpch.run(chosen.queries, chosen.runs)
    report.targets(targets)


if __name__ == "__main__":
    main()
