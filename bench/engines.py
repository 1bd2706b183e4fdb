"""Ferrule and its peers, each in a process and a JVM of its own."""

import json
import multiprocessing
import os
import platform
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ParamSpec, TypeVar

from bench import python_source, worker

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
LIBRARIES = TARGET / "binaries" / f"linux-{platform.machine()}"
SCRATCH = TARGET / "bench"
PATHS = "spark.sql.dataSource.native.paths"
HEAP = "2g"

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Engine:
    name: str
    format: str
    jars: list[Path] = field(default_factory=list)
    java_options: str = ""
    conf: dict[str, str] = field(default_factory=dict)

    @property
    def is_python(self) -> bool:
        return self.format == python_source.NAME

    def spark_conf(self) -> dict[str, str]:
        return {
            "spark.master": "local[1]",
            "spark.driver.memory": HEAP,
            # Or a JVM that makes garbage would spend its first seconds on page faults.
            "spark.driver.extraJavaOptions": f"-Xms{HEAP} -XX:+AlwaysPreTouch {self.java_options}",
            "spark.jars": ",".join(jar.as_uri() for jar in self.jars),
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            **self.conf,
        }


OUR_JAR = [ROOT / "dist" / "ferrule.jar"]
_OUR_CONF = {PATHS: f"{SCRATCH / 'packages'},{ROOT / 'dist'}"}
PEER_JARS = sorted((ROOT / "bench" / "peers" / "target").glob("*.jar"))
_PROPOSAL = "dev.ferrule.bench.ProposalSource"
_PEER_LIBRARY = f"-Dbench.library={LIBRARIES / 'libbench_source_jni.so'}"
_NO_CHECKS = "-Darrow.enable_unsafe_memory_access=true -Darrow.enable_null_check_for_get=false"

FERRULE_C = Engine("Ferrule C", "bench_c", OUR_JAR, conf=_OUR_CONF)
FERRULE_JNI = Engine("Ferrule JNI", "bench_jni", OUR_JAR, conf=_OUR_CONF)
PROPOSAL = Engine("proposal", _PROPOSAL, PEER_JARS, _PEER_LIBRARY)
UNCHECKED = Engine("unchecked", _PROPOSAL, PEER_JARS, f"{_PEER_LIBRARY} {_NO_CHECKS}")
PYTHON = Engine("Python", python_source.NAME)
ON_HEAP = Engine("on-heap", "dev.ferrule.bench.OnHeapSource", PEER_JARS)

OURS = [FERRULE_C, FERRULE_JNI]
ENGINES = [*OURS, PROPOSAL, UNCHECKED, PYTHON, ON_HEAP]


def write_package(path: Path, name: str, library: Path) -> None:
    libraries = {f"linux-{platform.machine()}": library.name}
    manifest = {"abiVersion": 1, "dataSources": [name], "libraries": libraries}
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("spark-native-datasource.json", json.dumps(manifest))
        package.write(library, library.name)


def write_our_packages() -> None:
    for engine, library in zip(OURS, ["libbench_source.so", "libbench_source_jni.so"], strict=True):
        write_package(
            SCRATCH / "packages" / f"{engine.format}.sparkpkg", engine.format, LIBRARIES / library
        )


class Running:
    """An engine whose Spark has started. A call blocks, so only one engine works at a time."""

    def __init__(self, engine: Engine, process: ProcessPoolExecutor) -> None:
        self.engine = engine
        self._process = process
        self.call(worker.start, engine.spark_conf(), engine.is_python)

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self._process.submit(function, *args, **kwargs).result()

    def aggregate(self, file: Path, passes: int, aggregates: list[str]) -> worker.Timed:
        """Every source of the benchmark serves the batches of `file` that many times."""
        return self.call(
            worker.aggregate, self.engine.format, {"path": f"{file}#{passes}"}, aggregates
        )


@contextmanager
def started(engines: list[Engine]) -> Iterator[list[Running]]:
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        running = [
            Running(it, stack.enter_context(ProcessPoolExecutor(1, context))) for it in engines
        ]
        yield running
        for it in running:
            it.call(worker.stop)
