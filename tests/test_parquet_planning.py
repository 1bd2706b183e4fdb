"""What native_parquet tells the optimizer and takes from it. Spark's own reader is the judge."""

import pyarrow as pa
import pytest
from parquet.judge import assert_same, load, rows, write
from pyspark.sql import functions as F
from support.plans import estimate, executed_plan, scan_of
from support.versions import since

pytestmark = pytest.mark.versions

EVERY_KIND = """
    id, string(id) s, binary(string(id)) b, id % 2 = 0 flag, tinyint(1) tiny, smallint(1) small,
    float(id) f, cast(id AS DECIMAL(18, 2)) narrow, cast(id AS DECIMAL(19, 2)) wide,
    date'2020-01-01' d, timestamp'2020-01-01' t, array(id) list, map(string(id), id) pairs,
    named_struct('a', id, 'b', string(id)) nested
"""


@pytest.fixture
def days(tmp_path):
    """Ten rows in each of `day=0` to `day=3`, and in a partition for null."""
    for number, day in enumerate([0, 1, 2, 3, "__HIVE_DEFAULT_PARTITION__"]):
        write(tmp_path / f"day={day}" / "part", id=range(number * 10, number * 10 + 10))
    return tmp_path


def test_the_size_is_the_one_that_sparks_reader_has(spark, set_conf, tmp_path):
    spark.sql(f"SELECT {EVERY_KIND} FROM range(500)").write.parquet(str(tmp_path / "t"))
    set_conf("spark.sql.sources.fileCompressionFactor", "2.5")
    ours, sparks = (load(spark, tmp_path / "t", source=it) for it in ("native_parquet", "parquet"))
    # The width of each type counts in the whole row, and so in every share of it.
    for columns in [["*"], [F.lit(1)], ["id"], ["s", "wide", "pairs"], ["nested"]]:
        size, row_count = estimate(ours.select(*columns))
        assert size == pytest.approx(estimate(sparks.select(*columns))[0], abs=2), columns
        assert row_count is None


def test_only_the_partitions_that_are_left_count_and_no_file_is_opened(spark, days):
    frame = load(spark, days)
    for file in days.glob("*/part"):
        file.write_bytes(bytes(1000))
    sizes = [estimate(frame.where(it))[0] for it in ["true", "day < 2", "day = 9"]]
    assert sizes == [5000, 2000, 1]


def test_a_small_table_is_broadcast(spark, days, create):
    create("TABLE people USING native_parquet", {"path": str(days)})
    for small in [load(spark, days), spark.table("people")]:
        assert "BroadcastHashJoin" in executed_plan(spark.range(10**9).join(small, "id"))


@pytest.mark.parametrize("adaptive", [True, False])
def test_a_join_reads_only_the_partitions_that_it_needs(spark, set_conf, days, adaptive):
    set_conf("spark.sql.adaptive.enabled", adaptive)
    facts = load(spark, days)
    for day in [0, 3, "__HIVE_DEFAULT_PARTITION__"]:
        (days / f"day={day}" / "part").write_bytes(b"not to be opened")
    many = spark.range(25_010).selectExpr("int(id) key").where("key > 0 AND key != 3")
    for keys, expected in [(many, range(10, 30)), (many.where("key % 99999 = 0"), [])]:
        joined = facts.join(keys.hint("broadcast"), F.col("DAY") == keys.key)
        assert sorted(row.id for row in joined.collect()) == list(expected)
    by_id = facts.join(many.hint("broadcast"), facts.id == many.key)
    assert "dynamicpruning" not in executed_plan(by_id)


@pytest.mark.parametrize("adaptive", [True, False])
def test_equal_scans_keep_their_own_runtime_filters(spark, set_conf, days, adaptive):
    set_conf("spark.sql.adaptive.enabled", adaptive)
    facts = load(spark, days)

    def ids(day):
        keys = spark.range(9).selectExpr("int(id) day").where(f"day % 9 = {day}")
        return facts.join(keys.hint("broadcast"), "day").select("id").repartition(2)

    together = ids(1).union(ids(2)).union(ids(1)).union(facts.select("id").repartition(2))
    expected = [*range(10, 30), *range(10, 20), *range(50)]
    assert sorted(row.id for row in together.collect()) == sorted(expected)
    assert "ReusedExchange" in executed_plan(together)


@since(4, 2)
def test_a_scalar_subquery_prunes_partitions(spark, days):
    facts = load(spark, days)
    (days / "day=0" / "part").write_bytes(b"not to be opened")
    latest = "SELECT min(id) FROM {facts} WHERE day = (SELECT int(max(id)) FROM range(4))"
    assert spark.sql(latest, facts=facts).collect() == [(30,)]


def test_only_the_needed_fields_are_read(spark, tmp_path):
    def point(n):
        return (
            None
            if n % 4 == 0
            else {"x": n if n % 3 else None, "y": str(n), "in": {"p": n, "q": -n}}
        )

    points = pa.array([point(n) for n in range(12)])
    offsets = [0, 0, 1, 3, 3, 4, 6, 6, 7, 9, 9, 10, 12]
    keys = pa.array([{"k": n, "l": n % 2} for n in range(12)])
    path = write(
        tmp_path / "t",
        {"row_group_size": 5},
        s=points,
        list=pa.ListArray.from_arrays(offsets, points),
        pairs=pa.MapArray.from_arrays(offsets, pa.array(range(12)), points),
        keyed=pa.MapArray.from_arrays(offsets, keys, points),
    )
    for columns, read in [
        (["S.X", "s.in.q"], "s:struct<x:bigint,in:struct<q:bigint>>"),
        (["list.y"], "list:array<struct<y:string>>"),
        (["explode(list.in.p)"], None),
        (["map_values(pairs).x a", "pairs[1].y b"], "pairs:map<bigint,struct<x:bigint,y:string>>"),
        (["map_keys(keyed).l"], None),
        (["s IS NULL", "s.y"], None),
    ]:
        assert_same(spark, path, columns=[F.expr(it) for it in columns])
        scan = scan_of(load(spark, path).selectExpr(*columns)).scan()
        assert read is None or scan.readSchema().catalogString() == f"struct<{read}>"
    for condition in ["s.in.p > 6", "s IS NOT NULL", "s.x IS NULL", "get(list, 0).x = 1"]:
        ours, sparks = (
            load(spark, path, source=it).where(condition).select("s.y")
            for it in ("native_parquet", "parquet")
        )
        assert rows(ours) == rows(sparks) != [], condition
    assert_same(spark, path, "s STRUCT<new: INT, x: BIGINT>", columns=["s.new", "s.x"])
