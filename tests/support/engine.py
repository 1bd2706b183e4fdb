"""The test engine of tests/libraries/engine, in the shared session."""

from pathlib import Path

from pyspark.sql import SparkSession

from support.java import compile_java
from support.libraries import SOURCES, Builder
from support.packages import write_zip


def load_engine(spark: SparkSession, builder: Builder, folder: Path):
    """Returns the class `Engine`. The driver's class loader is also that of a local executor."""
    code = (SOURCES / "engine" / "Engine.java").read_text()
    jar = write_zip(
        folder / "engine.jar", {"Engine.class": compile_java(folder / "Engine.java", code)}
    )
    jvm = spark._jvm
    jvm.Thread.currentThread().getContextClassLoader().addURL(jvm.java.net.URL(jar.as_uri()))
    jvm.Engine.load(str(builder.build_engine()))
    return jvm.Engine
