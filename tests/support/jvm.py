"""Starts the one JVM of a test run and watches what it prints."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

REPOSITORY = Path(__file__).resolve().parents[2]
DIST = REPOSITORY / "dist"
PATHS_SETTING = "spark.sql.dataSource.native.paths"

JNI_COMPLAINT = re.compile(
    r"^(?:WARNING in native method|FATAL ERROR in native method|WARNING: JNI"
    r"|Warning: Calling other JNI functions|Warning: SIG\w+ handler).*\n?.*",
    re.MULTILINE,
)


def fail_on_jni_complaint(output: str) -> None:
    if complaint := JNI_COMPLAINT.search(output):
        pytest.fail(complaint[0], pytrace=False)


class Jvm:
    """Stock Spark under -Xcheck:jni, which knows of Ferrule only through `spark.jars`."""

    def __init__(self, home: Path) -> None:
        self.packages = home / "packages"
        self.library_path = home / "java-library-path"
        self.prefix = home / "prefix"
        self.load_journal = home / "loads.journal"
        for folder in (self.packages, self.library_path, self.prefix / "bin", self.prefix / "lib"):
            folder.mkdir(parents=True)

        conf = self._conf(home)
        log = home / "jvm.log"
        with pytest.MonkeyPatch.context() as patch, log.open("wb") as output:
            patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
            patch.setenv("PYSPARK_PYTHON", sys.executable)
            patch.setenv("PATH", str(self.prefix / "bin"), prepend=os.pathsep)
            patch.setenv("TEST_LIBRARY_LOAD_JOURNAL", str(self.load_journal))
            gateway = launch_gateway(conf, {"stdout": output, "stderr": subprocess.STDOUT})
            self.spark = SparkSession(SparkContext(conf=conf, gateway=gateway))
        self._process = gateway.proc
        self._log = log.open(errors="replace")

    def _conf(self, home: Path) -> SparkConf:
        java_options = [
            "-Xcheck:jni",
            f"-Djava.library.path={self.library_path}",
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
            "spark.driver.extraJavaOptions": " ".join(java_options),
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(home / "warehouse"),
            PATHS_SETTING: f"{DIST},{self.packages}",
        }
        return SparkConf().setAll(list(settings.items()))

    def new_output(self) -> str:
        """What the JVM has printed since the last call."""
        return self._log.read()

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
