"""What the SDK adds to a read, against plain C that only hands over the same batches."""

import math
import os
import subprocess
from dataclasses import replace
from statistics import geometric_mean, median

from bench import report, worker
from bench.engines import (
    FERRULE_C,
    LIBRARIES,
    PATHS,
    ROOT,
    SCRATCH,
    Running,
    started,
    write_package,
)
from bench.report import Target
from bench.timing import Case

ROUNDS = 24
RUN_SECONDS = 0.15


def build_package() -> str:
    library, package = SCRATCH / "libreplay.so", SCRATCH / "replay.sparkpkg"
    source, headers = ROOT / "bench" / "replay.c", ROOT / "abi" / "include"
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", f"-I{headers}"]
    subprocess.run(["cc", *flags, source, "-o", library], check=True)
    write_package(package, FERRULE_C.format, library)
    os.environ["BENCH_SDK_LIBRARY"] = str(LIBRARIES / "libbench_source.so")
    return str(package)


def measure(case: Case, spark: Running) -> tuple[float, float]:
    """Nanoseconds per row in plain C, and the SDK's time over that in the median round."""
    with case.file() as file:

        def query(**options: str) -> worker.Timed:
            return spark.call(worker.aggregate, FERRULE_C.format, options, case.shape.aggregates())

        def plain(passes: int) -> worker.Timed:
            return query(path=f"{file}#1", replay=str(passes))

        def sdk(passes: int) -> worker.Timed:
            return query(path=f"{file}#{passes}")

        if plain(4).answer != sdk(4).answer:
            raise SystemExit(f"The answers differ on {file.name}")
        passes = math.ceil(RUN_SECONDS * 4 / (plain(4).seconds - plain(0).seconds))
        times: dict[object, list[float]] = {plain: [], sdk: []}
        for turn in range(ROUNDS):
            for run in [plain, sdk] if turn % 2 else [sdk, plain]:
                times[run].append(run(passes).seconds - run(0).seconds)
    ratio = median(ours / theirs for ours, theirs in zip(times[sdk], times[plain], strict=True))
    return median(times[plain]) * 1e9 / passes / case.shape.rows, ratio


def run(cases: list[Case]) -> list[Target]:
    with started([replace(FERRULE_C, conf={PATHS: build_package()})]) as [spark]:
        results = [measure(case, spark) for case in cases]
    report.table(
        "The SDK against plain C",
        ["Shape", "Batch", "Nulls", "Plain C, ns per row", "SDK"],
        (
            [*case.cells(), f"{nanos:.1f}", f"{ratio - 1:+.1%}"]
            for case, (nanos, ratio) in zip(cases, results, strict=True)
        ),
    )
    cost = 100 * (geometric_mean(ratio for _, ratio in results) - 1)
    return [Target("The SDK's cost over plain C, geometric mean", cost, 2, "%", at_most=True)]
