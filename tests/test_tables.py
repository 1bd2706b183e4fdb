"""Sources behind SQL tables and views."""

import pyarrow as pa
import pytest
from support.versions import since

pytestmark = pytest.mark.versions

PEOPLE = pa.record_batch({"id": [1, 2], "name": ["Ada", "Grace"]})


@pytest.mark.parametrize(
    "target", ["TABLE people", "TABLE people (id BIGINT, name STRING)", "TEMPORARY VIEW people"]
)
def test_select(spark, source, create, target):
    create(f"{target} USING {source.name.upper()}", source.options(PEOPLE))
    assert spark.sql("SELECT * FROM people").collect() == [(1, "Ada"), (2, "Grace")]
    assert spark.sql("SELECT name FROM people WHERE id = 2").collect() == [("Grace",)]
    assert spark.sql("SELECT count(*) FROM people").collect() == [(2,)]
    assert bool(source.journal.calls("schema")) == ("(" not in target)


def test_the_library_sees_the_users_options_and_path_and_nothing_of_the_catalog(
    spark, source, create, tmp_path
):
    options = source.options(PEOPLE, Colour="Red🦀", path=tmp_path / "data")
    create(f"TABLE people USING {source.name}", options)
    assert spark.table("people").count() == 2
    assert source.journal.options()
    for seen in source.journal.options():
        assert set(seen) == {"script", "journal", "colour", "path"}
        assert seen["colour"] == "Red🦀"
        assert seen["path"].removeprefix("file:") == options["path"]


@since(4, 0)
def test_a_querys_options_override_the_tables(spark, source, create):
    create(f"TABLE people USING {source.name}", source.options(PEOPLE, partitions=2))
    assert spark.table("people").count() == 4
    assert spark.read.option("PARTITIONS", 3).table("people").count() == 6


def test_a_table_of_the_ferrule_format(spark, source, create):
    create("TABLE people USING ferrule", source.options(PEOPLE, source=source.name))
    assert spark.sql("SELECT max(name) FROM people").collect() == [("Grace",)]


def test_the_plan_of_a_table_names_no_class(spark, source, create):
    create(f"TABLE people USING {source.name}", source.options(PEOPLE))
    [(plan,)] = spark.sql("EXPLAIN SELECT * FROM people").collect()
    assert source.name in plan
    assert "ferrule" not in plan.lower()
