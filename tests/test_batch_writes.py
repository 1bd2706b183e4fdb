"""The ways to write a batch, how its rows are cut up, and what cannot be written."""

import pytest
from pyspark.errors import AnalysisException
from support.errors import Containing, raises
from support.source import CAN_READ, CAN_TRUNCATE_STREAM, CAN_WRITE, only_c
from support.versions import SPARK, since

pytestmark = pytest.mark.versions

PEOPLE = "SELECT * FROM VALUES (1L, 'Ada'), (2L, 'Grace') AS people(id, name)"
ROWS = [(1, "Ada"), (2, "Grace")]
MAX_RECORDS = "spark.sql.execution.arrow.maxRecordsPerBatch"
MAX_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch"


def batch_sizes(source):
    [batches] = source.commits()
    return [batch.num_rows for batch in batches]


@pytest.mark.parametrize(("mode", "passed"), [("append", "append"), ("overwrite", "truncate")])
def test_save(spark, source, mode, passed):
    source.save(spark.sql(PEOPLE), mode, Colour="Red🦀")
    assert source.committed_rows() == [ROWS]
    assert source.journal.calls("create_writer") == [[passed, None]]
    assert {options["colour"] for options in source.journal.options()} == {"Red🦀"}
    # The frame gives the schema.
    assert source.journal.calls("schema") == []


@pytest.mark.parametrize("mode", ["error", "ignore"])
def test_the_other_save_modes_are_refused(spark, source, mode):
    with pytest.raises(Exception, match=r"(?i)append.*overwrite"):
        source.save(spark.sql(PEOPLE), mode)
    assert source.journal.calls("create_writer") == []


def test_the_ferrule_format(spark, source):
    writer = spark.sql(PEOPLE).write.format("ferrule").mode("append")
    writer.save("/a path", **source.options(source=source.name))
    assert source.committed_rows() == [ROWS]
    assert {options["path"] for options in source.journal.options()} == {"/a path"}


@pytest.mark.parametrize("target", ["TABLE", "TEMPORARY VIEW"])
def test_insert(spark, source, create, target):
    create(f"{target} people (id BIGINT, name STRING) USING {source.name}", source.options())
    spark.sql(f"INSERT INTO people {PEOPLE}")
    spark.sql("INSERT OVERWRITE people VALUES (3, 'Edsger')")
    spark.sql("INSERT INTO people (name, id) VALUES ('Alan', 4)")
    assert source.committed_rows() == [ROWS, [(3, "Edsger")], [(4, "Alan")]]
    modes = [mode for mode, _ in source.journal.calls("create_writer")]
    assert modes == ["append", "truncate", "append"]
    assert {tuple(it.schema.names) for batches in source.commits() for it in batches} == {
        ("id", "name")
    }
    # Some versions of Spark give a table with no path one in the warehouse.
    assert {key for it in source.journal.options() for key in it} <= {"script", "journal", "path"}


def test_insert_from_the_same_table(spark, source, create):
    create(f"TABLE people USING {source.name}", source.options())
    spark.sql("INSERT INTO people SELECT id * 10 FROM people WHERE id > 1")
    assert source.committed_rows() == [[(20,), (30,)]]


def test_create_table_as_select(spark, source, create):
    create(f"TABLE people USING {source.name}", source.options(), f"AS {PEOPLE}")
    assert source.committed_rows() == [ROWS]
    assert spark.table("people").dtypes == [("id", "bigint"), ("name", "string")]


def test_a_table_whose_first_write_fails_is_not_created(spark, source, create):
    options = source.options(fail="commit", message="disk full")
    with pytest.raises(Exception, match="disk full"):
        create(f"TABLE people USING {source.name}", options, f"AS {PEOPLE}")
    assert not spark.catalog.tableExists("people")


@pytest.mark.usefixtures("create")
def test_save_as_table(spark, source, set_conf):
    for mode in ["error", "append", "overwrite"]:
        spark.sql(PEOPLE).write.saveAsTable("people", source.name, mode, **source.options())
        if SPARK < (4, 0):
            # Spark drops the writer's options when it appends to a table that exists.
            set_conf(f"spark.datasource.{source.name}.journal", str(source.journal.path))
    assert source.committed_rows() == [ROWS] * 3
    # Spark replaces the table, but only the library can drop the rows that it holds.
    assert [mode for mode, _ in source.journal.calls("create_writer")][1:] == ["append", "truncate"]


def test_a_write_that_is_only_explained_creates_no_writer(spark, source, create):
    create(f"TABLE people (id BIGINT, name STRING) USING {source.name}", source.options())
    [(plan,)] = spark.sql(f"EXPLAIN INSERT INTO people {PEOPLE}").collect()
    assert "Error" not in plan
    assert "ferrule" not in plan.lower()
    assert source.journal.calls("create_writer") == []


@pytest.mark.parametrize(
    ("records", "rows", "sizes"),
    [(4, 10, [4, 4, 2]), (5, 10, [5, 5]), (None, 10_001, [10_000, 1]), (0, 25_000, [25_000])],
    ids=str,
)
def test_a_batch_ends_at_the_most_rows(spark, source, set_conf, records, rows, sizes):
    if records is not None:
        set_conf(MAX_RECORDS, records)
    source.save(spark.range(rows, numPartitions=1))
    assert batch_sizes(source) == sizes
    assert source.committed_rows() == [[(id,) for id in range(rows)]]


@pytest.mark.parametrize(
    ("value", "limit", "sizes"),
    [
        ("repeat('x', 1000)", "3500", [4, 4, 2]),
        ("map(id, array(struct(repeat('x', 1200))))", "4k", [4, 4, 2]),
        ("array_repeat(id, 125)", "1", [1] * 10),
    ],
)
def test_a_batch_ends_after_the_row_that_reaches_the_most_bytes(
    spark, source, set_conf, value, limit, sizes
):
    set_conf(MAX_BYTES, limit)
    source.save(spark.range(10, numPartitions=1).selectExpr(f"{value} AS value"))
    assert batch_sizes(source) == sizes


@pytest.mark.parametrize(
    "habit",
    [{"keep_batches": True}, {"keep_batches": True, "native_thread": True}, {"move_inputs": True}],
    ids=" and ".join,
)
def test_a_library_may_keep_or_release_its_batches(spark, source, set_conf, habit):
    set_conf(MAX_RECORDS, 64)
    columns = ["id", "if(id % 3 = 0, NULL, string(id)) AS text", "array(id, -id) AS pair"]
    source.save(spark.range(1000).selectExpr(*columns), **habit)
    expected = [(id, str(id) if id % 3 else None, [id, -id]) for id in range(1000)]
    assert source.committed_rows() == [expected]


@only_c
def test_capabilities_belong_to_the_source_and_are_checked_at_analysis(spark, source):
    unrunnable = spark.range(1).selectExpr("assert_true(id < 0) AS id")
    for mode in ["append", "overwrite"]:
        with raises("DATA_SOURCE_BATCH_WRITE_NOT_SUPPORTED", description=source.name):
            source.save(unrunnable, mode, capabilities=CAN_READ)
    with pytest.raises(AnalysisException, match="truncate"):
        source.save(unrunnable, "overwrite", capabilities=CAN_WRITE | CAN_TRUNCATE_STREAM)
    assert source.journal.calls("create_writer") == []

    source.save(spark.sql(PEOPLE), capabilities=CAN_WRITE)
    assert source.committed_rows() == [ROWS]


@only_c
@pytest.mark.parametrize(
    ("capabilities", "statement", "error"),
    [(CAN_READ, "INTO", "BATCH_WRITE_NOT_SUPPORTED"), (CAN_WRITE, "OVERWRITE", "truncate")],
)
def test_a_tables_capabilities_are_checked(spark, source, create, capabilities, statement, error):
    create(f"TABLE people USING {source.name}", source.options(capabilities=capabilities))
    with pytest.raises(Exception, match=error):
        spark.sql(f"INSERT {statement} people VALUES (1)")
    assert source.journal.calls("create_writer") == []


def test_an_overwrite_of_some_rows_is_refused(spark, source, create):
    create(f"TEMPORARY VIEW people USING {source.name}", source.options())
    with pytest.raises(AnalysisException, match=r"(?i)overwrite"):
        spark.sql("INSERT INTO people REPLACE WHERE id = 1 VALUES (1)")
    assert source.journal.calls("create_writer") == []


@pytest.fixture
def refuses_partitioning(source):
    def expect(by_spark_3=False):
        """Spark 3.5 itself refuses to partition a new table by the columns of its query."""
        if by_spark_3 and SPARK < (4, 0):
            return pytest.raises(AnalysisException, match="not a valid partition column")
        return raises("NATIVE_DATA_SOURCE_ERROR", name=source.name, msg=Containing("partition"))

    yield expect
    assert source.journal.calls("create_writer") == []


@pytest.fixture
def writer(spark, source, create):
    return spark.sql(PEOPLE).write.format(source.name).options(**source.options())


@pytest.mark.parametrize("method", ["partitionBy", pytest.param("clusterBy", marks=since(4, 0))])
def test_partitioning_is_refused_by_save(writer, refuses_partitioning, method):
    with refuses_partitioning():
        getattr(writer, method)("id").mode("append").save()


def test_partitioning_is_refused_by_save_as_table(writer, refuses_partitioning):
    with refuses_partitioning(by_spark_3=True):
        writer.partitionBy("id").saveAsTable("people")


def test_bucketing_is_refused_by_save_as_table(writer, refuses_partitioning):
    with refuses_partitioning():
        writer.bucketBy(2, "id").saveAsTable("people")


@pytest.mark.parametrize("clause", ["PARTITIONED BY (name)", "CLUSTERED BY (id) INTO 2 BUCKETS"])
@pytest.mark.parametrize("as_select", [False, True], ids=["insert", "as select"])
def test_a_tables_partitioning_is_refused(
    spark, source, create, refuses_partitioning, clause, as_select
):
    with refuses_partitioning(by_spark_3=as_select and "PARTITIONED" in clause):
        if as_select:
            create(f"TABLE people USING {source.name} {clause}", source.options(), f"AS {PEOPLE}")
        else:
            columns = "(id BIGINT, name STRING)"
            create(f"TABLE people {columns} USING {source.name} {clause}", source.options())
            spark.sql(f"INSERT INTO people {PEOPLE}")
