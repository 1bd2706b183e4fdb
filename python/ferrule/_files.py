"""What the wheel holds beside this code."""

import os
from pathlib import Path

_HOME = Path(__file__).resolve().parent

JAR = _HOME / "ferrule.jar"
"""The jar, for Spark's `--jars`."""

CONNECTORS = _HOME / "connectors"
"""The folder of the bundled packages, for `spark.sql.dataSource.native.paths`."""

COMMAND = _HOME / "bin" / ("ferrule.exe" if os.name == "nt" else "ferrule")
