"""Work that runs beside the test, which can then cancel it or kill its tasks."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from pyspark.sql import SparkSession

GROUP = "background"


@contextmanager
def in_background(
    spark: SparkSession, work: Callable[[], object], interrupt_thread: bool = False
) -> Iterator[Future]:
    def run() -> object:
        spark.sparkContext.setJobGroup(GROUP, "runs beside a test", interrupt_thread)
        return work()

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(run)
        finally:
            spark.sparkContext.cancelJobGroup(GROUP)


def _await_kills(spark: SparkSession) -> None:
    """A local executor takes its orders in turn, so a later job runs after them."""
    spark.range(1).collect()


def cancel(spark: SparkSession, job: Future) -> None:
    spark.sparkContext.cancelJobGroup(GROUP)
    with pytest.raises(Exception, match=f"cancelled job group {GROUP}"):
        job.result(timeout=30)
    _await_kills(spark)


def kill_attempt(spark: SparkSession, task_attempt_id: str) -> None:
    """Spark then runs the task again, even where it would not retry a failure."""
    assert spark._jsc.sc().killTaskAttempt(int(task_attempt_id), False, "the test says so")
    _await_kills(spark)
