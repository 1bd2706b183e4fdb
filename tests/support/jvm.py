"""Starts a JVM and watches what it prints."""

import gc
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyspark
import pytest
from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from support.journal import wait_for
from support.versions import SPARK

REPOSITORY = Path(__file__).resolve().parents[2]
DIST = REPOSITORY / "dist"
TARGET = REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target")
EXTENSION = "dev.ferrule.spark.FerruleExtensions"
COLUMNAR_WRITES = "spark.ferrule.columnarWrites.enabled"
PATHS_SETTING = "spark.sql.dataSource.native.paths"

JNI_COMPLAINT = re.compile(
    r"^(?:WARNING in native method|FATAL ERROR in native method|WARNING: JNI"
    r"|Warning: Calling other JNI functions|Warning: SIG\w+ handler).*\n?.*",
    re.MULTILINE,
)


def fail_on_jni_complaint(output: str) -> None:
    if complaint := JNI_COMPLAINT.search(output):
        pytest.fail(complaint[0], pytrace=False)


def spark_environment(home: Path) -> dict[str, str]:
    """Links to PySpark's folders, because the workers of a local cluster write under SPARK_HOME."""
    spark_home = home / "spark"
    if not spark_home.exists():
        spark_home.mkdir(parents=True)
        for folder in ["bin", "jars", "python"]:
            (spark_home / folder).symlink_to(Path(pyspark.__file__).parent / folder)
    return {
        "SPARK_HOME": str(spark_home),
        "SPARK_SCALA_VERSION": "2.13" if SPARK >= (4, 0) else "2.12",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }


def memory_manager(spark: SparkSession):
    """Py4J cannot list the methods of a `SparkEnv`: some need classes that PySpark lacks."""
    java, core = spark._jvm.java.lang, spark._jvm.org.apache.spark
    returns = java.invoke.MethodType.methodType(core.memory.MemoryManager._java_lang_class)
    getter = java.invoke.MethodHandles.publicLookup().findVirtual(
        core.SparkEnv._java_lang_class, "memoryManager", returns
    )
    return getter.invokeWithArguments([spark._jsc.sc().env()])


class Jvm:
    """Stock Spark under -Xcheck:jni, which knows of Ferrule only through `spark.jars`."""

    def __init__(
        self,
        home: Path,
        settings: dict[str, object] | None = None,
        java_options: Sequence[str] = (),
    ) -> None:
        self.home = home
        self.temp = home / "tmp"
        self.packages = home / "packages"
        self.library_path = home / "java-library-path"
        self.prefix = home / "prefix"
        self.load_journal = home / "loads.journal"
        for folder in (
            self.temp,
            self.packages,
            self.library_path,
            self.prefix / "bin",
            self.prefix / "lib",
        ):
            folder.mkdir(parents=True, exist_ok=True)

        conf = self._conf(home, java_options)
        conf.setAll([(key, str(value)) for key, value in (settings or {}).items()])
        log = home / "jvm.log"
        with pytest.MonkeyPatch.context() as patch, log.open("wb") as output:
            patch.chdir(home)
            for name, value in spark_environment(home).items():
                patch.setenv(name, value)
            patch.setenv("PATH", str(self.prefix / "bin"), prepend=os.pathsep)
            patch.setenv("TEST_LIBRARY_LOAD_JOURNAL", str(self.load_journal))
            self._environment = dict(os.environ)
            gateway = launch_gateway(conf, {"stdout": output, "stderr": subprocess.STDOUT})
            self.spark = SparkSession(SparkContext(conf=conf, gateway=gateway))
        self._process = gateway.proc
        self._log = log.open(errors="replace")

    def _conf(self, home: Path, more_java_options: Sequence[str]) -> SparkConf:
        java_options = [
            "-Xcheck:jni",
            f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties')}",
            f"-Djava.io.tmpdir={self.temp}",
            f"-XX:ErrorFile={home}/hs_err_pid%p.log",
            # Short queries finish sooner without the optimizing compiler and collector threads.
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=256m",
            "-XX:+UseSerialGC",
        ]
        settings = {
            "spark.master": "local[2]",
            "spark.app.name": "ferrule-tests",
            "spark.jars": str(DIST / "ferrule.jar"),
            "spark.driver.extraJavaOptions": " ".join(
                [*java_options, f"-Djava.library.path={self.library_path}", *more_java_options]
            ),
            # Each executor of a local cluster has its own working folder.
            "spark.executor.extraJavaOptions": " ".join(
                [*java_options, f"-Djava.library.path={home}/executor-lib"]
            ),
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": "2",
            # The default, zstd-jni, itself makes -Xcheck:jni complain.
            "spark.shuffle.mapStatus.compression.codec": "lz4",
            "spark.sql.warehouse.dir": str(home / "warehouse"),
            PATHS_SETTING: f"{DIST},{self.packages}",
        }
        if SPARK < (4, 0):
            # Later versions find it in the jar.
            settings["spark.sql.extensions"] = EXTENSION
        return SparkConf().setAll(list(settings.items()))

    def new_output(self) -> str:
        """What the JVM has printed since the last call."""
        return self._log.read()

    def collect_garbage(self) -> None:
        gc.collect()
        self.spark._jvm.System.gc()

    def served_copies(self) -> list[Path]:
        """The packages that the driver holds for executors."""
        return list(self.temp.glob("ferrule-*/copy-*/*"))

    @contextmanager
    def executor_on_another_host(self) -> Iterator[None]:
        """One more executor for a cluster, on this machine's loopback under another name."""
        context = self.spark.sparkContext
        driver = f"127.0.0.1:{context.getConf().get('spark.driver.port')}"
        executor_id, folder = "1000", self.home / "other-host"
        folder.mkdir()
        command = [
            self.home / "spark" / "bin" / "spark-class",
            *context.getConf().get("spark.executor.extraJavaOptions").split(),
            "org.apache.spark.executor.CoarseGrainedExecutorBackend",
            *("--driver-url", f"spark://CoarseGrainedScheduler@{driver}"),
            *("--app-id", context.applicationId, "--executor-id", executor_id, "--cores", "1"),
            *("--hostname", "localhost", "--bind-address", "127.0.0.1"),
        ]

        def has_joined() -> bool:
            return context._jsc.sc().getExecutorIds().contains(executor_id)

        with (
            (folder / "log").open("wb") as log,
            subprocess.Popen(
                command, cwd=folder, env=self._environment, stdout=log, stderr=log
            ) as process,
        ):
            try:
                assert wait_for(has_joined, seconds=90)
                yield
            finally:
                process.terminate()
        assert wait_for(lambda: not has_joined())

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def mapped_files(self) -> set[Path]:
        maps = Path(f"/proc/{self._process.pid}/maps").read_text()
        return {Path(path) for path in re.findall(r" (/.*?)(?: \(deleted\))?$", maps, re.MULTILINE)}

    def stop(self) -> None:
        """Fails if the JVM hangs or crashes on its way out."""
        try:
            self.spark.stop()
            # PySpark's gateway exits when its standard input ends.
            self._process.stdin.close()
            assert self._process.wait(timeout=60) == 0
        finally:
            self._process.kill()
