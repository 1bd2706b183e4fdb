"""The types and values inside a file: those of Spark's own reader, or a refusal that says why."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet.judge import assert_refused, assert_same, load, rows, spark_write, write
from parquet.sessions import MODERN_CALENDAR, sql_settings
from pyspark.sql import functions as F
from pyspark.sql import types as t
from support.versions import SPARK, since

versions = pytest.mark.versions
FIELD_ID = "parquet.field.id"


@pytest.fixture(autouse=True)
def interpreted(spark):
    """Compiling each query would take longer than running it."""
    with sql_settings(spark, {"codegen.wholeStage": False, "codegen.factoryMode": "NO_CODEGEN"}):
        yield


@pytest.fixture
def modern_calendar(spark):
    with sql_settings(spark, MODERN_CALENDAR):
        yield


def test_public_files(spark, shared_data, modern_calendar):
    files = sorted((shared_data / "parquet").glob("*.parquet"))
    assert files
    # Spark's vectorized reader fails on some of them.
    with sql_settings(spark, {"parquet.enableVectorizedReader": False}):
        for path in files:
            assert_same(spark, path)


@pytest.mark.parametrize(
    "layout",
    [{}, {"outputTimestampType": "TIMESTAMP_MILLIS", "writeLegacyFormat": "true"}],
    ids=["int96", "millis-legacy-format"],
)
def test_files_written_by_spark(spark, tmp_path, modern_calendar, layout):
    select = """
        cast(id / 100 AS decimal(7, 2)) AS d7, cast(-id * 1e20BD AS decimal(38, 10)) AS d38,
        timestamp_micros((id - 250) * 36000000000000007) AS instant,
        timestamp_ntz'1500-01-01 01:02:03.456789' AS wall,
        array(array(id), array(), NULL) AS lists, array_repeat(struct(id), int(id % 3)) AS required,
        array(array(id)) AS nested_required,
        if(id % 4 = 0, NULL, map(string(id), struct(timestamp'1000-01-01' AS t))) AS pairs
        FROM range(0, 500, 1, 1)"""
    assert_same(spark, spark_write(spark, tmp_path / "t", select, **layout))


@versions
def test_types_that_only_other_writers_have(spark, tmp_path):
    unsigned = {
        f"u{bits}": pa.array([0, None, 2**bits - 1], f"uint{bits}") for bits in (8, 16, 32, 64)
    }
    times = {
        f"{unit}_{zone}": pa.array([-1_234_567_890, None, 1], pa.timestamp(unit, zone))
        for unit in ("s", "ms", "us")
        for zone in (None, "Japan")
    }
    path = write(
        tmp_path / "t.parquet",
        **unsigned,
        **times,
        nested=pa.array([[{"u": 2**31}, None], None, []], pa.list_(pa.struct({"u": pa.uint32()}))),
        fixed=pa.array([b"ab", None, b"\xff\0"], pa.binary(2)),
        json=pa.array(["1", None, "{}"], pa.json_()),
        nothing=pa.nulls(3),
        # Only the embedded Arrow schema tells these from plain columns.
        dictionary=pa.array(["a", None, "a"]).dictionary_encode(),
        pair=pa.array([[1, 2], [3, 4], [5, None]], pa.list_(pa.int8(), 2)),
        duration=pa.array([1, None, -1], pa.duration("s")),
    )
    assert_same(spark, path)


@pytest.mark.parametrize(
    "column",
    [
        pa.array([1], pa.timestamp("ns")),
        pa.array([[1]], pa.list_(pa.time32("ms"))),
        pa.array([2**62], pa.timestamp("ms")),
        pa.array([Decimal(1)], pa.decimal256(40, 0)),
        pa.array([bytes(16)], pa.uuid()),
    ],
    ids=lambda column: str(column.type),
)
def test_what_spark_cannot_hold_is_refused_if_it_is_asked_for(spark, tmp_path, column):
    path = write(tmp_path / "t.parquet", odd=column, plain=[1])
    assert_refused(spark, path, "t.parquet", "column `odd")
    assert rows(load(spark, path, "plain bigint")) == ['{"plain":1}']


def test_text_that_is_not_utf8(spark, tmp_path):
    latin1 = pa.array([b"caf\xe9"]).view(pa.string())
    path = write(tmp_path / "t.parquet", s=latin1, n=[1], nested=[{"fine": "a"}])
    assert_refused(spark, path, "t.parquet", "column `s`", "not UTF-8", "binary", schema="s string")
    assert_refused(spark, path, "one of the columns `s`, `nested.fine`")
    assert_same(spark, path, "s binary")


def test_a_decimal_beyond_its_precision(spark, tmp_path):
    too_long = pa.array([Decimal(120)], pa.decimal128(3, 0)).view(pa.decimal128(2, 0))
    path = write(tmp_path / "t.parquet", d=too_long)
    with pytest.raises(Exception, match=r"column `d`.*precision"):
        load(spark, path).collect()
    assert_same(spark, path, "d decimal(3, 0)")


@versions
def test_the_schema_that_spark_recorded(spark, tmp_path):
    spark.sql(
        f"""CREATE TABLE recorded (c char(3) COMMENT 'é', v array<varchar(2)>,
            m interval year to month, d struct<d: interval day to second>)
            USING parquet LOCATION '{tmp_path}/t'"""
    )
    try:
        values = "'a', array('b'), INTERVAL '-1-2' YEAR TO MONTH, struct(make_dt_interval(1, 2))"
        spark.sql(f"INSERT INTO recorded VALUES ({values})")
    finally:
        spark.sql("DROP TABLE recorded")
    assert_same(spark, tmp_path / "t", columns=["*", "d.d"])
    ours, sparks = (load(spark, tmp_path / "t", source=s) for s in ("native_parquet", "parquet"))
    assert rows(ours.where("c = 'a'")) == rows(sparks.where("c = 'a'"))

    path = spark_write(spark, tmp_path / "days", "array(INTERVAL 1 DAY) AS odd")
    assert_refused(spark, path, "part-", "column `odd.element`", "interval day", "give a schema")
    assert_same(spark, path, "odd array<interval day>")


def test_a_user_defined_type_needs_a_schema(spark, tmp_path):
    from pyspark.ml.linalg import Vectors

    frame = spark.createDataFrame([(Vectors.dense(1, 2),), (Vectors.sparse(2, {1: 3}),)], ["v"])
    frame.coalesce(1).write.parquet(str(tmp_path / "t"))
    assert_refused(spark, tmp_path / "t", "column `v`", "VectorUDT")
    assert load(spark, tmp_path / "t", frame.schema).collect() == frame.collect()


@versions
@since(4, 0)
def test_collations_and_variants(spark, tmp_path):
    select = """'a' COLLATE UTF8_LCASE AS s, array('b' COLLATE UNICODE_CI) AS list,
        parse_json('{"a": 1}') AS v, array(parse_json('2'), NULL) AS vs"""
    with sql_settings(spark, {"variant.writeShredding.enabled": False}):
        path = spark_write(spark, tmp_path / "t", select)
    assert_same(spark, path)
    assert load(spark, path).where("s = 'A'").count() == 1
    if SPARK >= (4, 1):
        path = spark_write(spark, tmp_path / "shredded", select)
        assert_refused(spark, path, "part-", "column `v`", "shredded")
        assert_same(spark, path, columns=["s"])


@versions
@since(4, 1)
def test_times_and_voids(spark, tmp_path):
    select = "time'01:02:03.456789' AS t, array(cast('01:02:03.4' AS time(1))) AS ts, NULL AS n, "
    select += "struct(NULL AS n) AS s, array(NULL) AS list"
    times = {"us": pa.array([1, None], pa.time64("us")), "n": pa.nulls(2)}
    if SPARK >= (4, 3):
        times["ns"] = pa.array([1, None], pa.time64("ns"))
    respect = "parquet.reader.respectUnknownTypeAnnotation.enabled"
    with sql_settings(spark, {"timeType.enabled": True, respect: True}):
        for path in (spark_write(spark, tmp_path / "t", select), write(tmp_path / "p", **times)):
            assert load(spark, path).schema == load(spark, path, source="parquet").schema
            # Spark 4.1 cannot make JSON of a time.
            assert_same(spark, path, columns=[F.struct("*").cast("string").alias("text")])


@versions
def test_columns_that_differ_in_order_case_and_presence(spark, tmp_path):
    inner = [{"x": 1, "y": "a"}, None, {"x": None, "y": None}]
    pairs = pa.map_(pa.string(), pa.array(inner).type)
    write(
        tmp_path / "1.parquet",
        a=[1, 2, 3],
        s=inner,
        list=[inner, None, []],
        map=pa.array([list(zip("abc", inner, strict=True)), None, []], pairs),
    )
    write(tmp_path / "2.parquet", extra=[0.5], S=[{"Y": "b", "z": [1], "X": 2}], É=["é"], A=[4])
    write(tmp_path / "3.parquet", other=[1, 2])
    for fields in ("y: string, absent: array<string>, x: bigint", "absent: int"):
        kind = f"struct<{fields}>"
        schema = f"`é` string, s {kind}, a bigint, list array<{kind}>, map map<string, {kind}>"
        assert_same(spark, tmp_path, schema)
    for setting in ("caseSensitive", "legacy.parquet.returnNullStructIfAllFieldsMissing"):
        with sql_settings(spark, {setting: True}):
            assert_same(spark, tmp_path, schema)


def test_only_the_needed_leaves_are_decoded(spark, tmp_path):
    options = {"compression": "none", "write_page_checksum": True}
    path = write(tmp_path / "t.parquet", options, s=[[{"a": "spoil", "b": 1}]])
    path.write_bytes(path.read_bytes().replace(b"spoil", b"spoyl"))
    assert rows(load(spark, path, "s array<struct<b: bigint>>")) == ['{"s":[{"b":1}]}']
    assert_refused(spark, path, "t.parquet")


def test_ambiguous_names(spark, tmp_path):
    path = write(tmp_path / "t.parquet", a=[1], A=[2], b=[3])
    assert_refused(spark, path, "t.parquet", "`a` and `A`", schema="a bigint")
    assert_same(spark, path, "b bigint")
    with sql_settings(spark, {"caseSensitive": True}):
        assert_same(spark, path)


STORED = {
    "i8": pa.array([-128, None], pa.int8()),
    "i32": pa.array([-100, None], pa.int32()),
    "i64": pa.array([-(2**63), None]),
    "u32": pa.array([2**32 - 1, None], pa.uint32()),
    "f32": pa.array([0.1, None], pa.float32()),
    "d5": pa.array([Decimal("-999.99"), None]),
    "d20": pa.array([Decimal("-" + "9" * 20), None]),
    "day": pa.array([-1, None], pa.date32()),
    "utc": pa.array([-1, None], pa.timestamp("ms", "UTC")),
    "ntz": pa.array([-1, None], pa.timestamp("us")),
    "text": ["a", None],
    "bytes": [b"a", None],
    "list": pa.array([[1, None], None], pa.list_(pa.int32())),
}
ALWAYS = [
    "i8 int, i32 tinyint, i64 interval day, u32 int, d5 decimal(9, 2), d20 decimal(38, 0), day int,"
    "utc bigint, ntz timestamp, text binary, bytes string, list array<date>",
]
SINCE_SPARK_4 = [
    "i8 bigint, i32 double, i64 decimal(20, 0), f32 double, d5 decimal(38, 20), day timestamp_ntz,"
    "utc timestamp_ntz, list array<bigint>",
    "i8 double, i32 decimal(12, 2), d5 decimal(12, 2), d20 decimal(25, 5)",
]
NEVER = {
    "i64 int": "bigint",
    "i32 float": "int",
    "i32 string": "int",
    "i32 decimal(9, 0)": "int",
    "d5 decimal(5, 3)": "decimal(5,2)",
    "day timestamp": "date",
    "list int": "an array",
    "text struct<a: int>": "string",
}


@versions
def test_a_given_schema_of_other_types(spark, tmp_path):
    # Spark fails on some widenings of a dictionary.
    options = {"store_decimal_as_integer": True, "use_dictionary": False}
    path = write(tmp_path / "t.parquet", options, **STORED)
    for schema in ALWAYS:
        assert_same(spark, path, schema)
    for schema in SINCE_SPARK_4:
        if SPARK >= (4, 0):
            assert_same(spark, path, schema)
        else:
            assert_refused(spark, path, "cannot be read as", schema=schema)
    for schema, stored in NEVER.items():
        words = f"column `{schema.split()[0]}` is {stored} in the file"
        assert_refused(spark, path, "t.parquet", words, schema=schema)
    # Spark would return the low bits.
    path = write(tmp_path / "big.parquet", a=pa.array([300], pa.int32()))
    assert_refused(spark, path, "column `a`", "does not fit tinyint", schema="a tinyint")


@versions
def test_settings_that_change_types(spark, tmp_path):
    nanos, ntz = (pa.array([-1], pa.timestamp(unit)) for unit in ("ns", "us"))
    path = write(tmp_path / "t.parquet", b=[b"a"], nanos=nanos, ntz=ntz)
    changed = {
        "parquet.binaryAsString": True,
        "legacy.parquet.nanosAsLong": True,
        "parquet.inferTimestampNTZ.enabled": False,
    }
    with sql_settings(spark, changed):
        assert load(spark, path).dtypes == [
            ("b", "string"),
            ("nanos", "bigint"),
            ("ntz", "timestamp"),
        ]
        assert_same(spark, path)

    path = write(tmp_path / "int96.parquet", {"use_deprecated_int96_timestamps": True}, t=ntz)
    with sql_settings(spark, {"parquet.int96AsTimestamp": False}):
        assert_refused(spark, path, "column `t`", "int96AsTimestamp")
    with sql_settings(spark, {"parquet.int96TimestampConversion": True}):
        assert_same(spark, path)
        with sql_settings(spark, {"session.timeZone": "Asia/Tokyo"}):
            assert_refused(spark, path, "column `t`", "int96TimestampConversion")
            assert_same(spark, spark_write(spark, tmp_path / "t", "timestamp'2020-01-01' AS t"))


@versions
def test_field_ids(spark, tmp_path):
    def numbered(**ids):
        metadata = {name: {FIELD_ID: number} for name, number in ids.items()}
        return t.StructType([t.StructField(n, t.LongType(), True, m) for n, m in metadata.items()])

    path = tmp_path / "t"
    columns = [F.lit(n).cast("long").alias(f"c{n}", metadata={FIELD_ID: n}) for n in (1, 2)]
    spark.range(1).select(columns).write.parquet(str(path))
    schema = numbered(c1=2, renamed=1, c2=3)
    assert_same(spark, path, schema)
    with sql_settings(spark, {"parquet.fieldId.read.enabled": True}):
        assert load(spark, path, schema).collect() == [(2, 1, None)]
        path = write(tmp_path / "none.parquet", a=[1])
        assert_refused(spark, path, "none.parquet", "field ids", schema=schema)
        with sql_settings(spark, {"parquet.fieldId.read.ignoreMissing": True}):
            assert_same(spark, path, schema)


def test_an_absent_column_with_a_default_is_refused(spark, tmp_path):
    schema = t.StructType().add("b", t.IntegerType(), metadata={"EXISTS_DEFAULT": "7"})
    path = write(tmp_path / "t.parquet", a=[1])
    assert_refused(spark, path, "column `b`", "default", schema=schema)


def old_values(path, **footer):
    """The days around each leap day that only one calendar has, from 500 BC on."""
    days = [-719_470 + 36_525 * century + i for century in range(-5, 17) for i in range(-2, 2)]
    days += range(-141_430, -141_425)
    instants = pa.array([day * 86_400_000 + 7 for day in days], pa.timestamp("ms", "UTC"))
    table = pa.table({"day": pa.array(days, pa.date32()), "instant": instants})
    footer = {f"org.apache.spark.{key}": value for key, value in footer.items()}
    pq.write_table(table.replace_schema_metadata(footer), path)
    return path


@versions
def test_a_legacy_calendar_that_the_file_tells(spark, tmp_path):
    assert_same(spark, old_values(tmp_path / "utc.parquet", version="2.4.8", timeZone="UTC"))
    path = old_values(tmp_path / "zone.parquet", version="3.2.0", legacyDateTime="", timeZone="CET")
    assert_same(spark, path, columns=["day"])
    assert_refused(spark, path, "zone.parquet", "column `instant`", "legacy calendar")

    select = "array(timestamp'1000-01-01 01:02:03') AS old, timestamp_ntz'1000-01-01' AS wall"
    modes = {"datetimeRebaseModeInWrite": "LEGACY", "int96RebaseModeInWrite": "LEGACY"}
    assert_same(spark, spark_write(spark, tmp_path / "t", select, **modes))


@versions
def test_a_calendar_that_the_user_tells(spark, tmp_path):
    path = old_values(tmp_path / "t.parquet", timeZone="UTC")
    if SPARK < (4, 0):
        assert_refused(spark, path, "t.parquet", "column `day`", "datetimeRebaseMode")
    else:
        assert_same(spark, path)
    for prefix in ("parquet", "legacy.parquet"):
        with sql_settings(spark, {f"{prefix}.datetimeRebaseModeInRead": "LEGACY"}):
            assert_same(spark, path)
            assert_same(spark, path, datetimeRebaseMode="CORRECTED")
    assert_refused(spark, path, "column `day`", "1582", datetimeRebaseMode="EXCEPTION")
    assert_refused(spark, path, "option `datetimeRebaseMode`", datetimeRebaseMode="JULIAN")

    old = pa.array([-(10**13)], pa.timestamp("ms"))
    path = write(tmp_path / "int96.parquet", {"use_deprecated_int96_timestamps": True}, t=old)
    assert_same(spark, path, int96RebaseMode="CORRECTED", datetimeRebaseMode="EXCEPTION")
    assert_refused(spark, path, "column `t`", "int96RebaseMode", int96RebaseMode="EXCEPTION")


def test_damaged_files_are_named(spark, tmp_path):
    write(tmp_path / "1.parquet", a=[1])
    options = {"write_page_checksum": True, "compression": "none"}
    path = write(tmp_path / "2.parquet", options, a=range(1000))
    data = path.read_bytes()
    for cause, damaged in [
        ("truncated", data[:-9]),
        ("truncated", data[:3]),
        ("encrypted", data[:-4] + b"PARE"),
        ("larger than the file", data[:-8] + b"\xff\xff\xff\x7fPAR1"),
        ("checksum", data[:500] + b"\xff" + data[501:]),
    ]:
        path.write_bytes(damaged)
        assert_refused(spark, tmp_path, "2.parquet", cause)
