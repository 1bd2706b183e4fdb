"""The 22 queries of TPC-H, on all cores. Their texts come from the jar of Spark's own tests."""

import os
import zipfile
from functools import partial
from statistics import geometric_mean

from bench import report
from bench.engines import ROOT, Running
from bench.parquet import contest, data, work
from bench.parquet.work import Run
from bench.report import Target

QUERIES = ROOT / "bench" / "peers" / "target" / "queries" / "spark-sql-tests.jar"
NAMES = [f"q{n}" for n in range(1, 23)]


def texts() -> dict[str, str]:
    with zipfile.ZipFile(QUERIES) as jar:
        return {name: jar.read(f"tpch/{name}.sql").decode() for name in NAMES}


def _query(text: str, it: Running) -> Run:
    return it.call(work.query, text)


def run(names: list[str], runs: int) -> list[Target]:
    results, chosen = {}, {name: texts()[name] for name in names}
    with contest.engines(cores=os.cpu_count() or 1) as running:
        for it in running:
            it.call(work.define_tpch, it.engine.format)
            # Or the first queries would pay for compiling all of Spark.
            for text in chosen.values():
                _query(text, it)
        for name, text in chosen.items():
            results[name] = contest.measure(name, running, partial(_query, text), runs, 1)
            results[name].check_answers(name)
    report.table(
        f"TPC-H at scale {data.TPCH_SCALE}",
        ["Query", *contest.HEADER],
        ([name, *it.cells()] for name, it in results.items()),
    )
    speeds = [it.speed for it in results.values()]
    return [
        Target("TPC-H, geometric mean", geometric_mean(speeds), 1),
        Target("TPC-H, worst query", min(speeds), 1),
    ]
