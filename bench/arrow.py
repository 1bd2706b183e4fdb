"""Arrow out of a native scan: to a native engine, to an Arrow UDF, and to Comet."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import pyspark
from pyspark.sql import SparkSession, functions

from bench import report, worker
from bench.engines import FERRULE_C, OUR_JAR, PEER_JARS, ROOT, SCRATCH, Running, started
from bench.report import Target
from bench.shapes import INTS, SHORT_STRINGS, SUM, Columns, Shape
from bench.timing import Case

SPARK = tuple(map(int, pyspark.__version__.split(".")[:2]))
ARROW_VECTORS = "spark.ferrule.arrowVectors"
BATCH_ROWS = [1024, 8192]
ROUNDS_PER_RUN = 6
# Over the file, in one stream for the engine and in one query.
PASSES, QUERY_PASSES = 16, 2
TWO_INTS = Shape("2 ints", INTS.rows, [(Columns.ints, SUM)] * 2)

COMET_JAR = ("org.apache.datafusion", "comet-spark-spark4.1_2.13", "1.2.0")
COMET = {
    "spark.plugins": "org.apache.spark.CometPlugin",
    "spark.shuffle.manager": "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
    "spark.memory.offHeap.enabled": "true",
    "spark.memory.offHeap.size": "1g",
    "spark.comet.sparkToColumnar.enabled": "true",
    "spark.comet.sparkToColumnar.supportedOperatorList": "BatchScan",
}


def _build_engine() -> str:
    library = SCRATCH / "libengine.so"
    java = Path(
        os.environ.get("JAVA_HOME") or Path(str(shutil.which("javac"))).resolve().parents[1]
    )
    headers = [ROOT / "abi" / "include", java / "include", java / "include" / "linux"]
    flags = ["-O3", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    flags += [f"-I{folder}" for folder in headers]
    subprocess.run(["cc", *flags, ROOT / "bench" / "engine.c", "-o", library], check=True)
    return str(library)


def _time_engine(engine: str, path: str, rounds: int) -> list[float]:
    """In the worker: the seconds of a direct call and of a hand-off, in turn."""
    spark = SparkSession.active()
    table = spark.read.format(FERRULE_C.format).load(path)
    scan = table._jdf.queryExecution().sparkPlan().collectLeaves().head()
    factory, partition = scan.readerFactory(), scan.inputPartitions().head()
    timer = worker.jvm().dev.ferrule.bench.NativeEngine
    return list(timer.time(spark._jsc, engine, factory, partition, rounds))


def _hand_off(spark: Running, runs: int) -> Target:
    engine, rows, costs = _build_engine(), [], []
    for case in (Case(INTS, batch_rows, False) for batch_rows in BATCH_ROWS):
        with case.file() as file:
            seconds = spark.call(_time_engine, engine, f"{file}#{PASSES}", runs * ROUNDS_PER_RUN)
        direct, handed = seconds[::2], seconds[1::2]
        costs.append(median(ours / theirs for ours, theirs in zip(handed, direct, strict=True)) - 1)
        nanos = median(direct) * 1e9 / PASSES / case.shape.rows
        rows.append([*case.cells(), f"{nanos:.2f}", f"{costs[-1]:+.1%}"])
    header = ["Shape", "Batch", "Nulls", "Direct, ns per row", "Handed off"]
    report.table("A native engine that sums a stream", header, rows)
    return Target(
        "The hand-off's cost over a direct call, worst case", 100 * max(costs), 2, "%", True
    )


def _time_udf(path: str, aggregates: list[str]) -> worker.Timed:
    """In the worker: the first column goes through an identity UDF, and the others beside it."""
    start = time.perf_counter()
    table = SparkSession.active().read.format(FERRULE_C.format).load(path)
    # The type checker does not find it under this name.
    arrow_udf = functions.arrow_udf  # type: ignore[attr-defined]
    identity = arrow_udf(lambda values: values, table.schema["c0"].dataType)
    [row] = table.withColumn("c0", identity("c0")).selectExpr(aggregates).collect()
    return worker.Timed(time.perf_counter() - start, tuple(row))


def _time_scan(path: str, aggregates: list[str]) -> worker.Timed:
    return worker.aggregate(FERRULE_C.format, {"path": path}, aggregates)


def _compare(
    title: str,
    spark: Running,
    query: Callable[[str, list[str]], worker.Timed],
    setting: tuple[str, str, str],
    cases: list[Case],
    runs: int,
) -> list[float]:
    """How many times as fast each case is with the setting's second value as with its first."""
    key, *values = setting
    rows, speeds = [], []
    for case in cases:
        times: dict[str, list[float]] = {value: [] for value in values}
        answers = set()
        with case.file() as file:
            path = f"{file}#{QUERY_PASSES}"
            for _ in range(1 + runs):
                for value in values:
                    spark.call(worker.set_conf, key, value)
                    seconds, answer = spark.call(query, path, case.shape.aggregates())
                    times[value].append(seconds)
                    answers.add(answer)
        if len(answers) != 1:
            raise SystemExit(f"{key} changes the answer on {file.name}")
        # The first turn warms up.
        off, on = (median(times[value][1:]) * 1e3 for value in values)
        speeds.append(off / on)
        rows.append([*case.cells(), f"{off:.0f}", f"{on:.0f}", f"{off / on:.2f}x"])
    header = ["Shape", "Batch", "Nulls", *(f"`{it}`, ms" for it in values), "Speed"]
    report.table(f"{title}, by `{key}`", header, rows)
    return speeds


def _udf(spark: Running, runs: int) -> Target:
    cases = [Case(TWO_INTS, batch_rows, False) for batch_rows in BATCH_ROWS]
    cases += [Case(shape, 8192, True) for shape in [INTS, SHORT_STRINGS]]
    setting = (ARROW_VECTORS, "false", "auto")
    speeds = _compare("An identity `arrow_udf`", spark, _time_udf, setting, cases, runs)
    return Target("An Arrow UDF with Arrow vectors against without, worst case", min(speeds), 1.5)


def _comet(runs: int) -> None:
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy"
    options = [f"-Dartifact={':'.join(COMET_JAR)}", f"-DoutputDirectory={SCRATCH}"]
    subprocess.run(["mvn", "--batch-mode", "--quiet", goal, *options], cwd=ROOT, check=True)
    jar = {"spark.driver.extraClassPath": str(SCRATCH / f"{'-'.join(COMET_JAR[1:])}.jar")}
    cases = [Case(shape, 8192, False) for shape in [INTS, SHORT_STRINGS]]
    with started([replace(FERRULE_C, conf=FERRULE_C.conf | COMET | jar)]) as [spark]:
        setting = ("spark.comet.enabled", "false", "true")
        _compare("Aggregates of a native scan", spark, _time_scan, setting, cases, runs)


def run(runs: int) -> list[Target]:
    with started([replace(FERRULE_C, jars=[*OUR_JAR, *PEER_JARS])]) as [spark]:
        targets = [_hand_off(spark, runs)]
        if SPARK >= (4, 2):
            targets.append(_udf(spark, runs))
    if SPARK == (4, 1):
        _comet(runs)
    return targets
