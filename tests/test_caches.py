"""A cached read never hides a write."""

from pathlib import Path

import pyarrow as pa
import pytest
from support.script import Script

pytestmark = pytest.mark.versions

# Unlike the schema of any write.
NOT_NULL = pa.schema([pa.field("id", pa.int64(), nullable=False)])


@pytest.fixture(autouse=True)
def _clean_up(spark):
    yield
    spark.catalog.clearCache()
    spark.sql("DROP TABLE IF EXISTS cached")


def set_rows(options, count):
    """The test libraries keep nothing that is written, so this stands for a write's effect."""
    batch = pa.record_batch([list(range(count))], NOT_NULL)
    Path(options["script"]).write_bytes(Script.of(batch).encode())


def test_a_write_refreshes_the_reads_of_its_data_and_no_others(spark, source):
    written, other = source.options(), source.options()

    def counts():
        reader = spark.read.format(source.name)
        return [reader.load(**it, fetch=1).cache().count() for it in [written, other]]

    for rows, mode in [(3, None), (4, "append"), (1, "overwrite")]:
        set_rows(written, rows)
        set_rows(other, rows)
        if mode:
            spark.range(1).write.format(source.name).mode(mode).save(**written, compress="no")
        assert counts() == [rows, 3]


def test_a_table_is_refreshed_by_any_sessions_insert_and_on_request(spark, source):
    options = source.options()
    set_rows(options, 3)
    spark.catalog.createTable("cached", source=source.name, **options)
    frame = spark.table("cached").filter("id >= 0").cache()
    assert frame.count() == 3

    other_session = spark.newSession()
    for rows, session, statement in [
        (4, spark, "REFRESH TABLE cached"),
        (5, spark, "INSERT INTO cached VALUES (1)"),
        (6, other_session, "INSERT INTO cached VALUES (1)"),
        (7, spark, "REFRESH TABLE cached"),
    ]:
        set_rows(options, rows)
        session.sql(statement)
        assert frame.count() == rows, statement
