"""The command line."""

import argparse
from itertools import product

from bench import engines, five_rows, lookup, memory, report, scan, worker
from bench.shapes import MILLION, SHAPES

PARTS = ["scan", "five-rows", "memory", "lookup"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cargo xtask bench")

    def choose(option: str, choices: list[str]) -> None:
        parser.add_argument(option, nargs="+", choices=choices, default=choices)

    choose("--parts", PARTS)
    choose("--engines", [engine.name for engine in engines.ENGINES])
    choose("--shapes", [shape.name for shape in SHAPES])
    choose("--nulls", ["no", "yes"])
    parser.add_argument("--batch-rows", nargs="+", type=int, default=[1024, 8192, MILLION])
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each scan")
    return parser.parse_args()


def main() -> None:
    chosen = parse_arguments()
    engines.write_our_packages()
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
                shapes = [shape for shape in SHAPES if shape.name in chosen.shapes]
                matrix = product(shapes, chosen.batch_rows, (it == "yes" for it in chosen.nulls))
                targets += scan.run([scan.Case(*case) for case in matrix], running, chosen.runs)
    if "memory" in chosen.parts:
        targets += memory.run()
    if "lookup" in chosen.parts:
        targets += lookup.run()
    report.targets(targets)


if __name__ == "__main__":
    main()
