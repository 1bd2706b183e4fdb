"""Scans and a write, on one core."""

from dataclasses import dataclass

from bench import report
from bench.engines import Running
from bench.parquet import contest, work
from bench.parquet.work import Run
from bench.report import Target


@dataclass(frozen=True)
class Scan:
    name: str
    table: str
    aggregates: list[str]
    condition: str = "true"
    goal: float | None = None

    def __call__(self, it: Running) -> Run:
        return it.call(
            work.aggregate, it.engine.format, self.table, self.aggregates, self.condition
        )


def _each(aggregate: str, columns: str) -> list[str]:
    return [aggregate.format(column) for column in columns.split()]


_KEYS = "sold_date sold_time item customer cdemo hdemo addr store promo"
_STORE_SALES = _each("sum(ss_{}_sk)", _KEYS) + _each("sum(ss_{})", "quantity ticket_number")
_LINEITEM = [
    *_each("sum(l_{})", "orderkey partkey suppkey linenumber"),
    *_each("max(l_{})", "shipdate commitdate receiptdate"),
    *_each("sum(octet_length(l_{}))", "returnflag linestatus shipinstruct shipmode comment"),
]
_DECIMALS = "quantity extendedprice discount tax"
_NESTED = _each("sum({})", "user.n octet_length(user.s) list[0] size(list) size(tags)")
_EVENTS = ["sum(id)", "max(amount)", "sum(octet_length(name))"]

SCANS = [
    Scan("store_sales", "store_sales", _STORE_SALES, goal=1.5),
    Scan("lineitem", "lineitem", _LINEITEM + _each("max(l_{})", _DECIMALS), goal=2),
    Scan("lineitem-sums", "lineitem", _LINEITEM + _each("sum(l_{})", _DECIMALS)),
    Scan("nested", "nested", _NESTED),
    Scan("long-strings", "long_strings", ["sum(octet_length(text))"]),
    Scan("selective", "sorted", _EVENTS, "id BETWEEN 12345678 AND 12355678"),
    Scan("count", "sorted", ["count(*)"]),
    Scan("small-files", "small_files", _EVENTS),
    Scan("tiny", "tiny", _EVENTS),
]
# Each with the source of its rows: Spark's reader for both, or each engine's own.
WRITES = {"write": "parquet", "copy": None}
NAMES = [*(scan.name for scan in SCANS), *WRITES]


def run(names: list[str], runs: int) -> list[Target]:
    rows, targets = [], []
    with contest.engines(cores=1) as running:
        for scan in (it for it in SCANS if it.name in names):
            result = contest.measure(scan.name, running, scan, runs)
            result.check_answers(scan.name)
            rows.append([scan.name, *result.cells()])
            if scan.goal:
                targets.append(Target(f"Reading {scan.name}", result.speed, scan.goal))
        for name in (it for it in WRITES if it in names):
            result = _measure_write(name, running, runs)
            rows.append([name, *result.cells()])
            size = float(str(result.ours.answer)) / float(str(result.sparks.answer))
            targets += [
                Target(f"lineitem, {name}", result.speed, 2),
                Target(f"lineitem, {name}: size of the files", size, 1.1, at_most=True),
            ]
    report.table("Parquet", ["Work", *contest.HEADER], rows)
    return targets


def _measure_write(name: str, running: list[Running], runs: int) -> contest.Result:
    def write(it: Running) -> Run:
        return it.call(work.write, it.engine.format, WRITES[name] or it.engine.format, "lineitem")

    return contest.measure(name, running, write, runs, warm_up_runs=1)
