"""What the jar costs the lookups of other formats, and what many or large packages cost."""

import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from bench import report, worker
from bench.engines import (
    OUR_JAR,
    PATHS,
    PEER_JARS,
    ROOT,
    SCRATCH,
    Engine,
    Running,
    started,
    write_package,
)
from bench.report import Target

JVMS = 3
LOOKUPS = 1000
ROUNDS = 7
LARGE_BYTES = 500_000_000

RANGE = ROOT / "dist" / "native_range.sparkpkg"
FOLDER = SCRATCH / "lookup"


def with_packages(name: str, folder: Path) -> Engine:
    return Engine(name, "native_range", PEER_JARS + OUR_JAR, conf={PATHS: str(folder)})


def many_packages(count: int) -> Engine:
    """`native_range`, and packages that are listed but never loaded."""
    folder = FOLDER / str(count)
    for number in range(1, count):
        write_package(folder / f"source{number}.sparkpkg", f"source{number}", ROOT / "LICENSE")
    shutil.copy(RANGE, folder)
    return with_packages(f"{count:,} packages", folder)


def csv_lookups() -> list[Target]:
    stock, hundred = Engine("without the jar", "csv", PEER_JARS), many_packages(100)
    broken = replace(
        hundred, name="bridge cannot load", conf={"spark.ferrule.tempDir": "/dev/null"}
    )
    engines = [stock, hundred, many_packages(1000), broken]
    first: dict[str, list[float]] = {it.name: [] for it in engines}
    warm: dict[str, list[float]] = {it.name: [] for it in engines}
    for _ in range(JVMS):
        with started(engines) as running:
            for it in running:
                first[it.engine.name].append(it.call(worker.lookup_millis, "csv", 1))
            for turn in range(2 * ROUNDS):
                for it in running:
                    millis = it.call(worker.lookup_millis, "csv", LOOKUPS)
                    warm[it.engine.name] += [millis] * (turn >= ROUNDS)
    rows = ([name, f"{median(first[name]):.0f}", f"{median(warm[name]):.3f}"] for name in first)
    report.table('A lookup of format("csv"), in ms', ["", "First", "Warm"], rows)

    def added(times: dict[str, list[float]]) -> float:
        return median(times[hundred.name]) - median(times[stock.name])

    return [
        Target("Added to a first lookup by 100 packages", added(first), 150, " ms", at_most=True),
        Target("Added to a warm lookup by 100 packages", added(warm), 0.3, " ms", at_most=True),
    ]


def large_package() -> Path:
    """`native_range` with a file beside its library that does not compress."""
    package = Path(shutil.copy(RANGE, FOLDER / "large.sparkpkg"))
    with zipfile.ZipFile(package, "a") as archive:
        library = Path(archive.namelist()[-1])
        archive.writestr(
            str(library.with_name("data")), np.random.default_rng(1).bytes(LARGE_BYTES)
        )
    return package


def query_seconds(running: Running, source: str) -> float:
    options = {"source": source, "end": "5"}
    return running.call(worker.aggregate, "ferrule", options, ["max(id)"]).seconds


def package_queries() -> None:
    """Each JVM first reads a small package, so that the times are those of the packages."""
    small = with_packages("", RANGE)
    cases = {
        "small package": RANGE,
        "500 MB package": large_package(),
        "1,000 packages": FOLDER / "1000",
    }
    rows = []
    for master in ["local[1]", "local-cluster[1,1,1024]"]:
        with started([replace(small, conf={**small.conf, "spark.master": master})]) as [spark]:
            for _ in range(20):
                query_seconds(spark, "native_range")
            for name, path in cases.items():
                spark.call(worker.set_conf, PATHS, str(path))
                first, *later = (query_seconds(spark, "native_range") for _ in range(11))
                rows.append([name, master, f"{first:.2f}", f"{median(later):.2f}"])
    report.table("A five-row query, in seconds", ["", "Master", "First", "Later"], rows)


def run() -> list[Target]:
    try:
        targets = csv_lookups()
        package_queries()
        return targets
    finally:
        shutil.rmtree(FOLDER)
