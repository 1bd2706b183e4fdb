"""What Spark's SQL tab shows, from the store behind it."""

from pyspark.sql import SparkSession

from support.journal import wait_for

BATCHES = "number of native batches"
SIZE = "size of native batches"
TIME = "time in native code"
PEAK = "peak native memory of a task"
LIMIT_SETTING = "spark.ferrule.taskMemoryLimit"
OUT_OF_MEMORY = "NATIVE_DATA_SOURCE_OUT_OF_MEMORY"

_UNITS = {"B": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "ms": 1, "s": 1000}


def _items(sequence) -> list:
    return [sequence.apply(index) for index in range(sequence.size())]


def _number(shown: str) -> float:
    number, _, unit = shown.replace(",", "").partition(" ")
    return float(number) * _UNITS.get(unit, 1)


def native_metrics(spark: SparkSession, back: int = 1) -> list[dict[str, float]]:
    """For each native write and scan of a recent query, from the top. Times are in milliseconds."""
    spark._jsc.sc().listenerBus().waitUntilEmpty()
    store = spark._jsparkSession.sharedState().statusStore()
    query = store.executionsList(store.executionsCount() - back, 1).head().executionId()
    assert wait_for(lambda: store.execution(query).get().metricValues() is not None)
    lines = store.executionMetrics(query).mkString("\0").split("\0")
    shown = dict(line.strip("()").replace(" -> ", ",", 1).split(",", 1) for line in lines)
    nodes = (
        {
            metric.name(): _number(shown.get(str(metric.accumulatorId()), "0"))
            for metric in _items(node.metrics())
            if "dev.ferrule" in metric.metricType()
        }
        for node in _items(store.planGraph(query).allNodes())
    )
    return [node for node in nodes if node]
