"""The wheel as a user has it, and PySpark started by the user's own code."""

import os
import platform
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.application import Process, process
from support.jvm import DIST, spark_environment

QUIET = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


def built_wheel() -> Path:
    [wheel] = DIST.glob(f"ferrule_spark-*_{platform.machine()}.whl")
    return wheel


class Environment:
    """A new virtual environment, in which this one's PySpark counts as installed."""

    def __init__(self, folder: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        self.python, self.command = folder / "bin" / "python", folder / "bin" / "ferrule"
        self.site = Path(sysconfig.get_path("purelib", vars={"base": folder}))
        (self.site / "spark.pth").write_text(sysconfig.get_path("purelib"))

    def install(self, requirement: Path | str, **variables: object) -> None:
        pip = [self.python, "-m", "pip", "install", "--quiet", requirement]
        subprocess.run(pip, check=True, env=os.environ | {k: str(v) for k, v in variables.items()})

    @contextmanager
    def user(self, home: Path) -> Iterator[Process]:
        """A process that can import `ferrule`, and has not started Spark."""
        site, variables = str(self.site), spark_environment(home)

        def prepare(_):
            sys.path.append(site)
            os.environ.update(variables)
            os.chdir(home)

        with process() as user:
            user.call(prepare)
            yield user
