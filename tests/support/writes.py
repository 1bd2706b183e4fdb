"""Which way a write took, what its sink got byte for byte, and a writer to call by hand."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyspark.sql import SparkSession

from support.jvm import memory_manager
from support.source import Source
from support.values import columns

COLUMNAR = "ColumnarToNative"
FALLBACKS = "number of batches read row by row"
OUTPUT_ROWS = "number of output rows"


def scala_object(spark: SparkSession, name: str):
    return getattr(getattr(spark._jvm, f"org.apache.spark.{name}$"), "MODULE$")


def _items(sequence) -> list:
    return [sequence.apply(index) for index in range(sequence.size())]


def last_plan(spark: SparkSession) -> dict[str, dict[str, str]]:
    """The metrics of each operator of the last query, as the SQL tab shows them."""
    spark._jsc.sc().listenerBus().waitUntilEmpty()
    store = spark._jsparkSession.sharedState().statusStore()
    execution = store.executionsList().last().executionId()
    pairs = store.executionMetrics(execution).mkString("\0").split("\0")
    values = dict(pair.split(" -> ") for pair in pairs if pair)
    return {
        node.name().split()[0]: {
            metric.name(): values.get(str(metric.accumulatorId()), "0")
            for metric in _items(node.metrics())
        }
        for node in _items(store.planGraph(execution).allNodes())
        if node.name().startswith(("Columnar", "Append", "Overwrite"))
    }


def committed_buffers(sink: Source) -> list[dict]:
    """The schema and buffers of each batch of the last commit, without the padding of bitmaps."""

    def without_padding(node: dict) -> dict:
        bitmaps = 2 if bytes.fromhex(node["format"]) == b"b" else 1
        for index, digits in enumerate(node["buffers"][:bitmaps]):
            if digits is not None:
                bits = int.from_bytes(bytes.fromhex(digits), "little")
                node["buffers"][index] = bits % (1 << node["length"])
        return node | {"children": [without_padding(child) for child in node["children"]]}

    _, *winners = sink.journal.calls("commit")[-1]
    batches = sink.journal.calls("batch")
    files = [file for winner in winners for by, file in batches if by == winner]
    return [without_padding(json.loads(Path(file).read_text())) for file in files]


def committed_values(sink: Source) -> list[tuple]:
    """The schema and values of each batch of the last commit."""
    return [(it.schema, columns([it], it.num_columns)) for it in sink.commits()[-1]]


def _task_context(spark: SparkSession):
    """Spark's empty one, with the memory manager that any real task has."""
    task = scala_object(spark, "TaskContext").empty()
    field = task.getClass().getDeclaredField("taskMemoryManager")
    field.setAccessible(True)
    field.set(task, spark._jvm.org.apache.spark.memory.TaskMemoryManager(memory_manager(spark), 0))
    return task


@contextmanager
def task_writer(spark: SparkSession, table: str) -> Iterator[object]:
    """Plays a write to `table` with one task, as an engine would, and commits it."""
    state = spark._jsparkSession.sessionState()
    insert = state.sqlParser().parsePlan(f"INSERT INTO {table} SELECT * FROM {table}")
    mode = scala_object(spark, "sql.execution.CommandExecutionMode").SKIP()
    write = state.executePlan(insert, mode).optimizedPlan().write().get().toBatch()
    connector = spark._jvm.org.apache.spark.sql.connector.write
    factory = write.createBatchWriterFactory(connector.PhysicalWriteInfoImpl(1))

    tasks = scala_object(spark, "TaskContext")
    tasks.setTaskContext(_task_context(spark))
    messages = spark.sparkContext._gateway.new_array(connector.WriterCommitMessage, 1)
    writer = factory.createWriter(0, 0)
    try:
        yield writer
        messages[0] = writer.commit()
    finally:
        writer.close()
        tasks.unset()
        (write.abort if messages[0] is None else write.commit)(messages)
