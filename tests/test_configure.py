"""`ferrule.configure`, in each way that PySpark starts."""

import os
import subprocess
from pathlib import Path

import pytest
from pyspark.sql import SparkSession
from support.java import connect_jars, csv_source_jar
from support.jvm import DIST, EXTENSION, PATHS_SETTING, spark_environment
from support.packages import write_package
from support.source import Source
from support.wheel import QUIET
from support.writes import COLUMNAR, last_plan

pytestmark = pytest.mark.versions


@pytest.fixture
def users_jar(tmp_path):
    (tmp_path / "rows.csv").write_text("a\nb\n")
    return csv_source_jar(tmp_path / "users.jar", "org.example.Users", "users")


def assert_has_both(spark):
    assert spark.read.format("native_range").load(end=3).count() == 3
    assert spark.read.format("users").load(str(Path("rows.csv").resolve())).count() == 2


def test_jars_of_the_defaults_file_and_paths_set_later_stay(installed, users_jar, builds, tmp_path):
    defaults = f"spark.jars {users_jar}\nspark.sql.extensions org.example.Extensions\n"
    (tmp_path / "spark-defaults.conf").write_text(defaults)
    mine = write_package(tmp_path / "mine" / "x.sparkpkg", builds[0].path, "Native_Parquet")

    with installed.user(tmp_path) as user:

        @user.call
        def _(_):
            import ferrule

            os.environ["SPARK_CONF_DIR"] = str(tmp_path)
            builder = SparkSession.builder.master("local-cluster[1,1,1024]").config(map=QUIET)
            assert ferrule.configure(builder) is builder
            spark = builder.config(PATHS_SETTING, str(mine.parent)).getOrCreate()
            for session in [spark, spark.newSession(), builder.getOrCreate()]:
                assert_has_both(session)
                source = Source(session, "native_parquet", tmp_path)
                assert source.build_number() == builds[0].number
            assert spark.conf.get("spark.jars") == f"{users_jar.as_uri()},{ferrule.JAR.as_uri()}"
            assert spark.conf.get("spark.sql.extensions") == f"org.example.Extensions,{EXTENSION}"
            # Spark 4 finds the extension in the jar too, and so adds its rule twice.
            source.save(source.load())
            assert COLUMNAR in last_plan(spark)
            assert source.committed_rows() == [[(1,), (2,), (3,)]]
            spark.stop()

            # The JVM outlives its context, and already has the jar.
            spark = ferrule.configure(SparkSession.builder.master("local[1]")).getOrCreate()
            assert ferrule.JAR.as_uri() in spark.conf.get("spark.jars")
            assert_has_both(spark)
            spark.stop()


@pytest.mark.parametrize("own_ferrule", [[], [DIST / "ferrule.jar"]], ids=["ours", "users"])
def test_under_spark_submit(installed, users_jar, tmp_path, own_ferrule):
    (tmp_path / "job.py").write_text(
        """
import ferrule
from pyspark.sql import SparkSession
spark = ferrule.configure(SparkSession.builder).getOrCreate()
print(spark.read.format("native_range").load(end=3).count())
print(spark.read.format("users").load("rows.csv").count())
print(spark.conf.get("spark.jars").count("ferrule.jar"))
"""
    )
    variables = spark_environment(tmp_path) | {"PYSPARK_PYTHON": str(installed.python)}
    command = [
        Path(variables["SPARK_HOME"], "bin", "spark-submit"),
        *("--master=local[1]", "--jars", ",".join(map(str, [users_jar, *own_ferrule]))),
        *(f"--conf={key}={value}" for key, value in QUIET.items()),
        "job.py",
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | variables, text=True, capture_output=True
    )
    assert done.stdout.split() == ["3", "2", "1"], done.stderr
    assert "added already" not in done.stderr


def test_a_session_that_is_already_running(installed, users_jar, tmp_path):
    with installed.user(tmp_path) as user:

        @user.call
        def _(_):
            import ferrule

            builder = SparkSession.builder.master("local-cluster[1,1,1024]").config(map=QUIET)
            spark = builder.config("spark.jars", str(users_jar)).getOrCreate()
            with pytest.raises(ferrule.FerruleError, match=r"does not have.*ferrule\.configure"):
                ferrule.add_package(spark, DIST / "native_range.sparkpkg")
            assert ferrule.configure(SparkSession.builder).getOrCreate() is spark
            assert_has_both(spark)
            spark.stop()


def test_a_local_connect_server(installed, users_jar, tmp_path):
    settings = QUIET | {
        "spark.jars": ",".join(map(str, [users_jar, *connect_jars()])),
        "spark.connect.grpc.binding.address": "127.0.0.1",
    }
    with installed.user(tmp_path) as user:

        @user.call
        def _(_):
            import ferrule

            builder = SparkSession.builder.remote("local[1]").config(map=settings)
            spark = ferrule.configure(builder).getOrCreate()
            assert "connect" in type(spark).__module__
            assert_has_both(spark)
            spark.stop()
