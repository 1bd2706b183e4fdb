"""Every type is written with its values, at any nesting and from any class of row."""

from random import Random

import pyarrow as pa
import pytest
from pyspark.ml.linalg import DenseVector, VectorUDT
from pyspark.sql import types as t
from support.errors import Containing, raises
from support.random_data import LEAVES, random_batch, random_field
from support.source import WRITE_TO, only_c
from support.values import assert_same_values
from support.versions import since
from support.writes import scala_object, task_writer

pytestmark = [pytest.mark.versions, pytest.mark.usefixtures("by_rows")]

FLAT = pa.schema((f"c{i}", arrow_type) for i, (arrow_type, _) in enumerate(LEAVES))


def nested_schema(random):
    return pa.schema(random_field(random, f"n{i}", depth=4)[0] for i in range(4))


def assert_written_as_spark_writes_arrow(sink, frame):
    sink.save(frame)
    assert_same_values(sink.commits()[-1], frame._collect_as_arrow())


def test_every_flat_type(source, sink, set_conf):
    set_conf("spark.sql.session.timeZone", "Asia/Tokyo")
    set_conf("spark.sql.execution.arrow.useLargeVarTypes", True)
    set_conf("spark.sql.execution.arrow.maxRecordsPerBatch", 67)
    random = Random(0)
    batches = [random_batch(random, FLAT, rows) for rows in (1, 8, 65, 130)]
    sink.save(source.load(batches))
    assert_same_values(sink.commits()[0], batches)
    # test_types.py holds the reader's schema to the specification.
    [schema] = source.journal.calls("create_reader")
    assert sink.journal.calls("writer_schema") == [schema]
    assert {*map(tuple, sink.journal.calls("data_writer_schema"))} == {tuple(schema)}


@pytest.mark.parametrize("seed", range(10))
def test_random_nested_schemas(source, sink, set_conf, interface, seed):
    random = Random(f"write {interface} {seed}")
    set_conf("spark.sql.execution.arrow.maxRecordsPerBatch", random.choice([1, 9, 100]))
    schema = nested_schema(random)
    batches = [random_batch(random, schema, rows) for rows in (9, 33)]
    sink.save(source.load(batches))
    assert_same_values(sink.commits()[0], batches)
    assert sink.journal.calls("writer_schema") == source.journal.calls("create_reader")


def test_a_null_struct_advances_each_of_its_children(spark, sink):
    inner = "named_struct('n', id, 's', string(id), 'l', array(id), 'in', named_struct('b', true))"
    frame = spark.range(4, numPartitions=1).selectExpr(f"if(id % 2 = 0, NULL, {inner}) AS s")
    assert_written_as_spark_writes_arrow(sink, frame)
    [[batch]] = sink.commits()
    assert batch.column("s").field("n").to_pylist()[1::2] == [1, 3]


def test_rows_with_no_columns(spark, sink):
    sink.save(spark.range(3, numPartitions=1).select())
    assert [batch.shape for batch in sink.commits()[0]] == [(3, 0)]


def test_wide_rows_large_values_and_deep_nesting(spark, sink):
    columns = [
        *(f"if(id = {i % 3}, NULL, {i}) AS c{i}" for i in range(130)),
        "repeat('🦀', id * 200000) AS large",
        f"{'array(' * 20}id{')' * 20} AS deep",
    ]
    assert_written_as_spark_writes_arrow(sink, spark.range(3).selectExpr(*columns))


@pytest.mark.parametrize(
    "value",
    [
        "NULL",
        "make_ym_interval(-1, int(id))",
        "make_dt_interval(1, 2, 3, id)",
        "cast(string(id) as char(3))",
        pytest.param("parse_json(concat('[', id, ',\"🦀\"]'))", marks=since(4, 0)),
        pytest.param("string(id) COLLATE UTF8_LCASE", marks=since(4, 0)),
        pytest.param("make_time(23, 59, id)", marks=since(4, 1)),
    ],
)
def test_the_other_types_of_sparks_arrow_mapping(spark, sink, set_conf, value):
    set_conf("spark.sql.timeType.enabled", True)
    frame = spark.range(3, numPartitions=1).selectExpr(f"if(id = 1, NULL, {value}) AS v")
    nested = frame.selectExpr("v", "array(v, v) AS a", "named_struct('v', v) AS s")
    assert_written_as_spark_writes_arrow(sink, nested)


def test_a_user_defined_type_is_written_as_its_sql_type(spark, sink):
    schema = t.StructType().add("v", VectorUDT())
    sink.save(spark.createDataFrame([(DenseVector([1.5]),)], schema))
    assert sink.committed_rows() == [
        [({"type": 1, "size": None, "indices": None, "values": [1.5]},)]
    ]


@pytest.mark.parametrize(
    ("value", "column"),
    [
        ("{}", "c"),
        ("named_struct('ok', 'é', 'a', {})", "c.a"),
        ("array('é', {})", "c.element"),
        ("map({}, 1)", "c.key"),
    ],
)
def test_text_that_is_not_utf8_is_refused_by_its_column(spark, sink, value, column):
    # The two halves of é are valid side by side in a buffer, and still no strings.
    halves = "string(unhex(if(id = 0, 'C3', 'A9')))"
    frame = spark.range(2, numPartitions=1).selectExpr("id", f"{value.format(halves)} AS c")
    with sink.fails(WRITE_TO, "UTF-8", column=column):
        sink.save(frame)
    assert sink.journal.call_order("write", "commit", "abort") == ["abort"]


def test_a_struct_with_two_fields_of_one_name_is_refused(spark, sink):
    with raises("NATIVE_DATA_SOURCE_ERROR", name=sink.name, msg=Containing("twin")):
        sink.save(spark.sql("SELECT named_struct('twin', 1, 'twin', 2) AS s"))
    assert sink.journal.calls("create_writer") == []


@only_c
def test_a_column_name_with_a_nul_is_refused(spark, sink):
    with raises("NATIVE_DATA_SOURCE_ERROR", name=sink.name, msg=Containing("before")):
        sink.save(spark.range(1).toDF("before\0after"))
    assert sink.journal.calls("create_writer") == []


def write_rows_directly(spark, rows):
    """Spark's own operators give a writer only `UnsafeRow`s."""
    with task_writer(spark, "people") as writer:
        for row in rows:
            writer.write(row)


def test_rows_that_are_views_of_columns(spark, source, create):
    random = Random(4)
    batch = random_batch(random, pa.schema([*FLAT, *nested_schema(random)]), 12)
    create(f"TEMPORARY VIEW people USING {source.name}", source.options(batch))
    scan = spark.table("people")._jdf.queryExecution().sparkPlan().collectLeaves().head()

    def rows():
        reader = scan.readerFactory().createColumnarReader(scan.inputPartitions().head())
        while reader.next():
            yield from reader.get().rowIterator()
        reader.close()

    write_rows_directly(spark, rows())
    assert_same_values(source.commits()[0], [batch])


def test_rows_of_other_classes(spark, source, create):
    random = Random(3)
    batch = random_batch(random, pa.schema([*FLAT, *nested_schema(random)]), 12)
    create(f"TEMPORARY VIEW people USING {source.name}", source.options(batch))
    table = spark.table("people")._jdf
    catalyst = spark._jvm.org.apache.spark.sql.catalyst
    to_generic = scala_object(spark, "sql.catalyst.expressions.SafeProjection").create(
        table.schema()
    )
    empty = catalyst.expressions.GenericInternalRow(0)

    unsafe_rows = table.queryExecution().executedPlan().executeCollect()

    def rows():
        for index, unsafe in enumerate(unsafe_rows):
            generic = to_generic.apply(unsafe)
            joined = [catalyst.expressions.JoinedRow(empty, it) for it in (generic, unsafe)]
            yield [generic, unsafe, *joined][index % 4]

    write_rows_directly(spark, rows())
    assert_same_values(source.commits()[0], [batch])
