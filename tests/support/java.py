"""Jars for tests: built from a few lines of Java, or fetched with Maven."""

import os
import subprocess
from pathlib import Path

import pyspark

from support.jvm import DIST, REPOSITORY
from support.packages import write_zip
from support.versions import SPARK

SPARK_JARS = Path(pyspark.__file__).parent / "jars"


def compile_java(source: Path, code: str) -> bytes:
    source.write_text(code)
    javac = Path(os.environ["JAVA_HOME"], "bin", "javac") if "JAVA_HOME" in os.environ else "javac"
    class_path = f"{SPARK_JARS}/*:{DIST / 'ferrule.jar'}"
    subprocess.run([javac, "-proc:none", "-cp", class_path, source], check=True)
    return source.with_suffix(".class").read_bytes()


def csv_source_jar(jar: Path, class_name: str, short_name: str | None = None) -> Path:
    """A Java data source that reads CSV, registered under a short name if it is given one."""
    package, simple_name = class_name.rsplit(".", 1)
    folder = jar.with_suffix("")
    folder.mkdir()
    compiled = compile_java(
        folder / f"{simple_name}.java",
        f"""package {package};
        public class {simple_name}
            extends org.apache.spark.sql.execution.datasources.csv.CSVFileFormat {{
          public String shortName() {{ return "{short_name}"; }}
        }}""",
    )
    entries = {f"{class_name.replace('.', '/')}.class": compiled}
    if short_name:
        entries["META-INF/services/org.apache.spark.sql.sources.DataSourceRegister"] = class_name
    return write_zip(jar, entries)


def maven_jar(group: str, artifact: str, version: str) -> Path:
    jar = REPOSITORY / "target" / "test-jars" / f"{artifact}-{version}.jar"
    if not jar.exists():
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy"
        options = [f"-Dartifact={group}:{artifact}:{version}", f"-DoutputDirectory={jar.parent}"]
        subprocess.run(
            ["mvn", "--batch-mode", "--quiet", goal, *options], cwd=REPOSITORY, check=True
        )
    return jar


def connect_jars() -> list[Path]:
    """What PySpark lacks to be a Connect server."""
    return [maven_jar("org.apache.spark", "spark-connect_2.12", "3.5.7")] if SPARK < (4, 0) else []
