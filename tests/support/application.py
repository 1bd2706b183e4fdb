"""Spark applications with settings of their own, each driven by a Python process of its own."""

import multiprocessing
import os
import pickle
import signal
import socket
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pytest
from pyspark import cloudpickle

from support.java import connect_jars
from support.jvm import DIST, JNI_COMPLAINT, Jvm

# In an application's process.
_jvm: Jvm | None = None


class _Failure(str):
    """The traceback of a call."""


def _call(pickled: bytes) -> object:
    try:
        return pickle.loads(pickled)(_jvm)
    except BaseException:
        # Spark's exceptions cannot leave their process.
        return _Failure(traceback.format_exc(limit=-8))


def _start(home: Path, settings: dict[str, object], java_options: list[str]) -> None:
    global _jvm
    _jvm = Jvm(home, settings, java_options)


class Process:
    def __init__(self, pool: ProcessPoolExecutor) -> None:
        self._pool = pool

    def call(self, function: Callable[[Jvm], object]) -> object:
        """Runs a function in the process, with its `Jvm` if it has one. Also a decorator."""
        result = self._pool.submit(_call, cloudpickle.dumps(function)).result(timeout=180)
        if isinstance(result, _Failure):
            pytest.fail(result, pytrace=False)
        return result


@contextmanager
def process() -> Iterator[Process]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pid = pool.submit(os.getpid).result()
        try:
            yield Process(pool)
        finally:
            # It may hang. Its JVM ends with it.
            os.kill(pid, signal.SIGKILL)


@contextmanager
def application(
    home: Path,
    settings: dict[str, object],
    *java_options: str,
    prepare: Callable[[Jvm], object] = lambda _: None,
) -> Iterator[Process]:
    """Also checks that the application's end leaves none of Ferrule's files behind."""
    with process() as driver:
        driver.call(prepare)
        driver.call(lambda _: _start(home, settings, list(java_options)))
        try:
            yield driver
        finally:
            driver.call(Jvm.stop)
    if complaints := JNI_COMPLAINT.findall((home / "jvm.log").read_text(errors="replace")):
        pytest.fail(str(complaints))
    assert list(home.rglob("ferrule-*/")) == []


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def connect_server(
    home: Path, port: int, settings: dict[str, object]
) -> AbstractContextManager[Process]:
    server = {
        "spark.master": "local-cluster[1,2,1024]",
        "spark.jars": ",".join(map(str, [DIST / "ferrule.jar", *connect_jars()])),
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        # As in Spark's own start script. A JVM that PySpark starts has these off.
        "spark.sql.artifact.isolation.enabled": "true",
        "spark.sql.artifact.isolation.alwaysApplyClassloader": "true",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    return application(home, server | settings)
