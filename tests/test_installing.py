"""Ferrule gets to users by pip and by Maven."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.java import compile_java
from support.jvm import DIST, REPOSITORY, TARGET, spark_environment
from support.packages import write_zip
from support.wheel import QUIET, Environment, built_wheel

VERSION = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]["version"]


def assert_runs_the_demo(environment, folder):
    def output(*command):
        variables = os.environ | spark_environment(folder / "home")
        return subprocess.check_output(command, cwd=folder, env=variables, text=True)

    pq.write_table(pa.table({"n": [1, 41, None], "s": ["a", None, "bc"]}), folder / "t.parquet")
    demo = shutil.copy(REPOSITORY / "examples" / "demo.py", folder)
    report = output(environment.python, demo, "t.parquet")
    assert "The answers agree" in report
    assert "max of n 41 41" in " ".join(report.split())
    assert "native_parquet" in output(environment.command, "list")


@pytest.mark.versions
def test_from_the_wheel(installed, tmp_path):
    assert_runs_the_demo(installed, tmp_path)


def test_from_a_git_url(tmp_path):
    def git(*arguments, cwd=tmp_path / "repository"):
        return subprocess.check_output(["git", *arguments], cwd=cwd, text=True)

    # The files as they are now, committed or not.
    files = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY)
    for file in filter(lambda it: (REPOSITORY / it).is_file(), files.split("\0")):
        (tmp_path / "repository" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / file, tmp_path / "repository" / file, follow_symlinks=False)
    git("init", "--quiet")
    git("add", "--all")
    git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "-m", "All")

    # Starts from the dependencies that are already compiled, which saves minutes.
    target = tmp_path / "target"
    for built in [TARGET / "release", *TARGET.glob("*-linux-*")]:
        shutil.copytree(built, target / built.name)
    (target / "tools").symlink_to(TARGET / "tools")

    environment = Environment(tmp_path / "environment")
    environment.install(f"git+{(tmp_path / 'repository').as_uri()}", CARGO_TARGET_DIR=target)
    shutil.rmtree(target)
    shutil.rmtree(tmp_path / "repository")
    assert_runs_the_demo(environment, tmp_path)


def test_the_wheel_leaves_pyspark_to_the_user():
    with zipfile.ZipFile(built_wheel()) as wheel:
        assert (
            "Requires-Dist"
            not in wheel.read(f"ferrule_spark-{VERSION}.dist-info/METADATA").decode()
        )
        assert {name.split("/")[0] for name in wheel.namelist()} == {
            "ferrule",
            f"ferrule_spark-{VERSION}.dist-info",
        }


def test_a_type_checker_sees_the_users_own_builder(installed, tmp_path):
    code = """
import ferrule
from pyspark.sql import SparkSession
spark = ferrule.configure(SparkSession.builder).getOrCreate()
reveal_type((spark, ferrule.add_package(spark, "x")))
"""
    mypy = [sys.executable, "-m", "mypy", "--python-executable", installed.python, "-c", code]
    revealed = subprocess.check_output(mypy, cwd=tmp_path, text=True)
    assert "pyspark.sql.session.SparkSession, list[str]" in revealed.replace("builtins.", "")


@pytest.mark.versions
def test_from_a_local_maven_repository_in_java(tmp_path):
    # A package is also a jar.
    connector = shutil.copy(DIST / "native_range.sparkpkg", tmp_path / "range.jar")
    for artifact, file in [("ferrule", DIST / "ferrule.jar"), ("native_range", connector)]:
        install = [
            *("mvn", "--batch-mode", "--quiet", "install:install-file", f"-Dfile={file}"),
            *("-DgroupId=dev.ferrule", f"-DartifactId={artifact}", f"-Dversion={VERSION}"),
            *("-Dpackaging=jar", f"-DlocalRepositoryPath={tmp_path / '.m2' / 'repository'}"),
        ]
        subprocess.run(install, cwd=tmp_path, check=True)
    job = compile_java(
        tmp_path / "Job.java",
        """public class Job {
          public static void main(String[] arguments) throws Exception {
            try (var spark = org.apache.spark.sql.SparkSession.builder().getOrCreate()) {
              long rows = spark.read().format("native_range").option("end", 7).load().count();
              System.out.println("rows: " + rows);
            }
          }
        }""",
    )
    variables = spark_environment(tmp_path) | {"SPARK_SUBMIT_OPTS": f"-Duser.home={tmp_path}"}
    command = [
        Path(variables["SPARK_HOME"], "bin", "spark-submit"),
        *("--master=local[1]", "--class=Job"),
        f"--packages=dev.ferrule:ferrule:{VERSION},dev.ferrule:native_range:{VERSION}",
        *(f"--conf={key}={value}" for key, value in QUIET.items()),
        write_zip(tmp_path / "job.jar", {"Job.class": job}),
    ]
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | variables, text=True)
    assert "rows: 7" in output.splitlines()
