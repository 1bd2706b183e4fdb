"""The second table: a library completes the schema that a user gave to a batch read."""

import pyarrow as pa
import pytest
from support.source import INFER

pytestmark = pytest.mark.versions

DAYS = pa.record_batch({"id": [1], "day": [7]})


@pytest.fixture(scope="module")
def completing(builder):
    """Completes any schema to that of its data."""
    return builder.build("c", EXTENSION_SIZE=32).path


@pytest.fixture
def source(package, completing):
    return package(completing)


def test_columns_are_added_and_moved_and_keep_their_comments(source):
    for given in ["day BIGINT COMMENT 'mine'", "day BIGINT COMMENT 'mine', id BIGINT"]:
        frame = source.load(DAYS, given)
        assert frame.collect() == [(1, 7)]
        assert frame.schema["day"].metadata == {"comment": "mine"}
    with source.fails(INFER, column="other"):
        source.load(DAYS, "other BIGINT")


def test_an_inferred_schema_and_that_of_a_write_are_not_completed(spark, source):
    source.load(DAYS)
    source.save(spark.range(1).toDF("other"))
    assert source.journal.call_order("schema") == ["schema"]


def test_a_table_keeps_its_declared_schema(spark, source, create):
    create(f"TABLE people (day BIGINT, id BIGINT) USING {source.name}", source.options(DAYS))
    assert spark.table("people").columns == ["day", "id"]
    assert source.journal.call_order("schema") == []
