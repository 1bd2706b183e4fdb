"""Arrow vectors over a library's own buffers, for engines and for Spark's Arrow UDF operator."""

from collections.abc import Iterator
from random import Random

import pyarrow as pa
import pyspark
import pytest
from pyspark.sql import functions as f
from support.plans import executed_plan, scan_of
from support.random_data import LEAVES, random_batch, random_field
from support.source import only_c
from support.streams import Collector, run_to_the_end
from support.values import assert_reads_as
from support.versions import SPARK, since

pytestmark = pytest.mark.versions

SETTING = "spark.ferrule.arrowVectors"
NODE = "NativeArrowUdf"


def numbered(rows, batch_rows):
    """Each batch has buffers of its own, since a script cannot hold slices."""
    starts = range(0, rows, batch_rows)
    parts = (pa.arange(start, min(start + batch_rows, rows)) for start in starts)
    return [pa.record_batch({"id": ids, "text": ids.cast(pa.string())}) for ids in parts]


def every_type(seed):
    """Batches whose first column is `id`. An empty one is among them."""
    random = Random(seed)
    flat = [pa.field(f"c{i}", kind) for i, (kind, _) in enumerate(LEAVES)]
    nested = [random_field(random, f"n{i}", depth=3)[0] for i in range(8)]
    others = [pa.field("span", pa.duration("us"))]
    schema = pa.schema([pa.field("id", pa.int64()), *flat, *nested, *others])
    batches = [random_batch(random, schema, rows) for rows in (9, 0, 70)]
    return [it.append_column("nothing", pa.nulls(len(it))) for it in batches]


def identity(kind="long"):
    return f.arrow_udf(lambda values: values, kind)


def wrong_rows(frame):
    """The number of rows, and of those whose `same` or `text` is not their `id`."""
    counts = frame.selectExpr("count(*)", "count_if(same != id or text != string(id))")
    return tuple(counts.first())


@pytest.fixture
def arrow_bytes(spark):
    """What Arrow Java has allocated or wrapped since the test began."""
    allocator = spark._jvm.org.apache.spark.sql.util.ArrowUtils.rootAllocator()
    before = allocator.getAllocatedMemory()
    return lambda: allocator.getAllocatedMemory() - before


def test_spark_reads_every_type_from_arrow_vectors(source, interface, set_conf):
    set_conf(SETTING, True)
    batches = every_type(interface)
    frame = source.load(batches, misalign=1 if interface == "jni" else 0)
    assert_reads_as(frame, *batches)
    assert frame.count() == 79
    assert source.journal.live() == {}
    assert source.journal.most_live_at_once("batch") == 1


def test_an_engine_keeps_the_librarys_own_buffers(source, engine, set_conf, arrow_bytes):
    set_conf(SETTING, True)
    vectors = engine.keepVectors(scan_of(source.load(numbered(6, 2), misalign=8)))
    assert source.journal.live() == {"batch": 3}
    assert [vector.toString() for vector in vectors] == ["[0, 1]", "[2, 3]", "[4, 5]"]
    assert {vector.getDataBuffer().memoryAddress() % 64 for vector in vectors} == {8}
    for left, vector in zip([2, 1, 0], vectors, strict=True):
        vector.close()
        assert source.journal.live()["batch"] == left
    assert arrow_bytes() == 0


@only_c
def test_an_unknown_value_of_the_setting_is_refused(source, set_conf):
    set_conf(SETTING, "always")
    with pytest.raises(Exception, match=f"{SETTING} is 'always'. Set it to auto, true or false"):
        source.load().collect()


@since(4, 2)
@pytest.mark.parametrize(("interface", "rows"), [("jni", 200), ("c", 200), ("c", 2_000_000)])
def test_an_identity_udf_beside_a_column_that_passes_through(source, arrow_bytes, rows):
    frame = source.load(numbered(rows, 1000)).withColumn("same", identity()("id"))
    assert NODE in executed_plan(frame)
    assert wrong_rows(frame) == (rows, 0)
    assert source.journal.live() == {}
    assert arrow_bytes() == 0


@since(4, 2)
@only_c
def test_every_type_passes_through_and_reaches_python(source):
    batches = every_type("udf")
    frame = source.load(batches)

    @f.arrow_udf("long")
    def nulls(values):
        values.validate(full=True)
        return pa.repeat(values.null_count, len(values))

    counted = frame.select(*map(nulls, frame.columns))
    assert NODE in executed_plan(counted)
    assert counted.collect()[-1] == tuple(column.null_count for column in batches[-1].columns)

    kinds = ["id", "c12", "c13", "c14", "c15", "c18"]
    copies = [identity(frame.schema[name].dataType)(name).alias(f"same {name}") for name in kinds]
    both = frame.select("*", *copies)
    assert NODE in executed_plan(both)
    for name in kinds:
        batches = [it.append_column(f"same {name}", it[name]) for it in batches]
    assert_reads_as(both, *batches)


@since(4, 2)
@only_c
def test_wide_columns_that_pass_through_stay_within_the_limit(source, set_conf):
    """Spark would read all of this ahead, since the UDF's own input is so small."""
    set_conf("spark.ferrule.taskMemoryLimit", "4m")
    batches = [it.append_column("wide", pa.repeat(b"x" * 2000, 100)) for it in numbered(5000, 100)]
    frame = source.load(batches).withColumn("same", identity()("id"))
    sums = frame.selectExpr("sum(length(wide))", "count_if(same != id or text != string(id))")
    assert sums.collect() == [(5000 * 2000, 0)]
    assert NODE in executed_plan(sums)
    assert 1 < source.journal.most_live_at_once("batch") < 20


@since(4, 2)
@only_c
def test_a_batch_beyond_the_limit_may_follow_a_small_one(source, set_conf):
    set_conf("spark.ferrule.taskMemoryLimit", "100k")
    widths = zip(numbered(400, 100), [1, 2000, 1, 2000], strict=True)
    batches = [it.append_column("wide", pa.repeat(b"x" * width, 100)) for it, width in widths]
    frame = source.load(batches).withColumn("same", identity()("id"))
    sums = frame.selectExpr("sum(length(wide))", "count_if(same != id)")
    assert sums.collect() == [(200 * 2001, 0)]
    assert NODE in executed_plan(sums)


@since(4, 2)
@only_c
def test_a_task_that_ends_early_returns_its_batches(source, arrow_bytes):
    frame = source.load(numbered(50_000, 1000))
    assert frame.select("text", identity()("id")).take(1) == [("0", 0)]
    with pytest.raises(Exception, match="ZeroDivisionError"):
        frame.select("text", f.arrow_udf(lambda values: 1 / 0, "long")("id")).collect()
    # The reader leaves its last batch to the collector, since Spark has started threads.
    assert source.journal.live()["batch"] <= 2
    assert arrow_bytes() == 0


@since(4, 2)
@only_c
@pytest.mark.parametrize("setting", ["auto", "true"])
def test_udfs_of_other_shapes(source, set_conf, setting):
    def in_one_batch(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        yield pa.concat_arrays(list(batches))

    set_conf(SETTING, setting)
    frame = source.load(numbered(3000, 500))
    first = f.arrow_udf(lambda values, _: values, "long")
    for same, is_direct in [
        (f.pandas_udf(lambda values: values, "long")("id"), True),
        (f.udf(lambda value: value, "long", useArrow=True)("id"), pyspark.__version__ != "4.2.0"),
        (first(identity()(values=frame.id), "text"), True),
        (identity()(frame.id + 1) - 1, False),
        (f.arrow_udf(in_one_batch, "long")("id"), False),
    ]:
        query = frame.withColumn("same", same)
        assert (NODE in executed_plan(query), wrong_rows(query)) == (is_direct, (3000, 0))


@since(4, 2)
@only_c
@pytest.mark.parametrize(
    ("key", "value"),
    [
        (SETTING, False),
        ("spark.sql.execution.arrow.useLargeVarTypes", True),
        ("spark.sql.execution.arrow.maxRecordsPerOutputBatch", 500),
    ],
)
def test_settings_that_keep_the_udf_off_arrow_vectors(source, set_conf, key, value):
    set_conf(key, value)
    frame = source.load(numbered(1000, 500)).withColumn("same", identity("string")("text"))
    assert NODE not in executed_plan(frame)
    assert wrong_rows(frame) == (1000, 0)


@since(4, 2)
@only_c
def test_a_udf_over_a_stream(spark, source, checkpoint):
    stream = spark.readStream.format(source.name).load(**source.options(numbered(4, 2)))
    sink = Collector()
    run_to_the_end(sink.writer(stream.select(identity()("id") + 1)), checkpoint)
    assert sink.batches == [[1, 2, 3, 4]]


@pytest.mark.skipif(SPARK >= (4, 2), reason="the operator takes columns")
@only_c
def test_an_older_spark_gives_its_udf_rows(source, set_conf):
    set_conf(SETTING, True)
    same = f.udf(lambda value: value, "long", useArrow=True)
    frame = source.load(numbered(3000, 500)).withColumn("same", same("id"))
    assert NODE not in executed_plan(frame)
    assert wrong_rows(frame) == (3000, 0)
