"""Data sources written in Rust or C, for unmodified Apache Spark.

spark = ferrule.configure(SparkSession.builder).getOrCreate()
spark.read.format("native_parquet").load("lineitem.parquet").show()
"""

from ferrule._builder import configure
from ferrule._errors import FerruleError
from ferrule._files import CONNECTORS, JAR
from ferrule._packages import add_package

__all__ = ["CONNECTORS", "JAR", "FerruleError", "add_package", "configure"]
