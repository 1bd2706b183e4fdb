"""Apache DataFusion Comet, as published, computes over a native scan."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.application import application
from support.java import maven_jar
from support.versions import SPARK

pytestmark = [
    pytest.mark.versions,
    pytest.mark.skipif(SPARK != (4, 1), reason="this build of Comet is for Spark 4.1"),
]

# As in docs/arrow.md.
COMET = {
    "spark.plugins": "org.apache.spark.CometPlugin",
    "spark.shuffle.manager": "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
    "spark.memory.offHeap.enabled": "true",
    "spark.memory.offHeap.size": "1g",
    "spark.comet.sparkToColumnar.enabled": "true",
    "spark.comet.sparkToColumnar.supportedOperatorList": "BatchScan",
}
QUERY = """
    SELECT name, count(*), sum(id), max(price), count(tags.first) FROM {table}
    WHERE id % 3 > 0 GROUP BY name
"""


def test_comet_aggregates_a_native_scan(tmp_path):
    ids = range(30_000)
    columns = {
        "id": ids,
        "name": [None if n % 11 == 0 else f"more than twelve bytes, é{n % 7}" for n in ids],
        "price": pa.array(ids, pa.int32()).cast(pa.decimal128(12, 2)),
        "tags": [None if n % 5 == 0 else {"first": n} for n in ids],
    }
    file = str(tmp_path / "sales.parquet")
    pq.write_table(pa.table(columns), file, row_group_size=10_000)
    jar = maven_jar("org.apache.datafusion", "comet-spark-spark4.1_2.13", "1.2.0")
    (home := tmp_path / "home").mkdir()
    settings = COMET | {"spark.driver.extraClassPath": jar}
    # The Arrow library in Comet's jar itself makes -Xcheck:jni complain.
    with application(home, settings, "-XX:-CheckJNICalls") as driver:

        @driver.call
        def _(jvm):
            spark = jvm.spark

            def run(source):
                query = spark.sql(QUERY, table=spark.read.format(source).load(file))
                rows = set(query.collect())
                plan = query._jdf.queryExecution().executedPlan().toString()
                return rows, plan.split("+- == Initial Plan ==")[0]

            spark.conf.set("spark.comet.enabled", False)
            expected, plan = run("parquet")
            assert (len(expected), "Comet" in plan) == (8, False)
            spark.conf.set("spark.comet.enabled", True)
            for arrow_vectors in ["auto", "true"]:
                spark.conf.set("spark.ferrule.arrowVectors", arrow_vectors)
                rows, plan = run("native_parquet")
                assert rows == expected
                *above, feeder, scan = plan.strip().splitlines()
                assert "NativeScan native_parquet" in scan, plan
                assert "CometSparkColumnarToColumnar" in feeder, plan
                assert "CometFilter" in above[-1], plan
                assert plan.count("CometHashAggregate") == 2, plan
