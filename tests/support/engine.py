"""The test engine of tests/libraries/engine, in the shared session."""

from pathlib import Path

from pyspark.sql import SparkSession

from support.java import compile_java
from support.libraries import SOURCES, Builder
from support.packages import write_zip


def load_class(spark: SparkSession, name: str, folder: Path):
    """The driver's class loader is also that of a local executor."""
    code = (SOURCES / "engine" / f"{name}.java").read_text()
    compiled = compile_java(folder / f"{name}.java", code)
    jar = write_zip(folder / f"{name}.jar", {f"{name}.class": compiled})
    jvm = spark._jvm
    jvm.Thread.currentThread().getContextClassLoader().addURL(jvm.java.net.URL(jar.as_uri()))
    return getattr(jvm, name)


def load_engine(spark: SparkSession, builder: Builder, folder: Path):
    """Returns the class `Engine`."""
    engine = load_class(spark, "Engine", folder)
    engine.load(str(builder.build_engine()))
    return engine
