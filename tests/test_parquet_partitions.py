"""Hive's partition folders in native_parquet. Spark's own reader is the judge."""

import operator
import random

import pytest
from parquet.judge import (
    SPARK_ERRORS,
    assert_both_fail,
    assert_refused,
    assert_same,
    load,
    rows,
    tree,
    write,
)
from pyspark.sql import functions as F
from pyspark.sql import types as T
from support.errors import Containing, raises
from support.jvm import DIST
from support.versions import SPARK, since

pytestmark = pytest.mark.versions

NULL = "__HIVE_DEFAULT_PARTITION__"
TEXTS = {
    "int": ["0", "-7", "+7", "007", "2147483647"],
    "long": ["2147483648", "-9223372036854775808"],
    "decimal": ["9223372036854775808", "1.", "-1e5", "1.5E+1", "0e3", "9" * 38],
    "double": ["1.5", "-0.0", ".5", "1e-3", "5f", "1D", " 1", "NaN", "-Infinity", "1e38", "9" * 39],
    "date": ["2024-02-29", "0001-01-01", "1582-10-10", "9999-12-31"],
    "timestamp": [
        *("2024-03-10 02%3A30%3A00", "2024-11-03 01%3A30%3A00.5", "2024-07-01%2010%3a00%3a00"),
        "9999-12-31 23%3A59%3A59",
    ],
    "string": [
        *("a", "true", "nan", "inf", "null", "1_000", "0x10", "1e", "-", ".", "1L", "a=b", "é🦀"),
        *("%41%2F%25", "%C3%A9", "100%", "%4", "%zz%41", "%+1%-0", "%31", "a+b", "%20"),
        *("2023-02-29", "2024-1-1", "2024%2D01%2D01", "2024-01-01T10%3A00%3A00", "2024-01"),
        *("2024-01-01 10%3A00%3A00.25", "2024-01-01 24%3A00%3A00", "2024-01-01 10%3A00"),
        *("10%3A00", "24%3A00%3A00", "1%3A02%3A03"),
    ],
    "null": [NULL],
}
EVERY_TEXT = [text for texts in TEXTS.values() for text in texts]


@pytest.fixture(autouse=True)
def _west_of_utc(set_conf):
    set_conf("spark.sql.session.timeZone", "America/Los_Angeles")


def table(root, *partitions):
    """Each partition is the texts of its columns `c0`, `c1` and so on."""
    folders = ("/".join(f"c{at}={text}" for at, text in enumerate(it)) for it in partitions)
    return tree(root, *(f"{folder}/{at}" for at, folder in enumerate(folders)))


def schema_of(*types):
    return ", ".join(["file string", *(f"c{at} {name}" for at, name in enumerate(types))])


def test_each_text_alone(spark, tmp_path, set_conf):
    table(tmp_path, EVERY_TEXT)
    assert_same(spark, tmp_path)
    assert_same(spark, tmp_path, timeZone="GMT+5:30")
    set_conf("spark.sql.timestampType", "TIMESTAMP_NTZ")
    assert_same(spark, tmp_path)
    set_conf("spark.sql.sources.partitionColumnTypeInference.enabled", False)
    assert_same(spark, tmp_path)


def test_each_pair_of_types(spark, tmp_path):
    samples = [*(texts[0] for texts in TEXTS.values()), "1."]
    pairs = [(a, b) for at, a in enumerate(samples) for b in samples[:at]]
    assert_same(spark, table(tmp_path, *zip(*pairs, strict=True)))


def test_times_of_day(spark, tmp_path, set_conf):
    set_conf("spark.sql.timeType.enabled", True)
    first = ["10%3A20%3A30", "23%3A59%3A59.123456", "10%3A20%3A30.1234567", "10%3A20%3A30"]
    table(tmp_path, first, [NULL, "00%3A00%3A00.5", NULL, "2024-01-01"])
    # Spark 4.1 cannot write a time as JSON.
    texts = [F.expr(f"concat(typeof(c{at}), string(c{at}))") for at in range(len(first))]
    assert_same(spark, tmp_path, columns=texts)


def test_given_types(spark, tmp_path):
    columns = [
        *[("string", "007"), ("binary", "a%41"), ("boolean", "TRUE"), ("tinyint", "300")],
        *[("smallint", "-7"), ("bigint", "7"), ("float", "0.1"), ("double", "7")],
        *[("decimal(5,2)", "-0.05"), ("decimal(38,1)", "1" * 37 + ".5"), ("date", "2024-7")],
        *[("date", "2024-07-01 23%3A00%3A00"), ("timestamp", "2024-7-1T1%3A2%3A3.1234567")],
        *[("timestamp", "2024-07-01 10%3A00%3A00+02%3A00"), ("timestamp", "2024")],
        *[("timestamp_ntz", "2024-07-01T10%3A00%3A00Z"), ("timestamp_ntz", "1500-01-01 7")],
    ]
    types, texts = zip(*columns, strict=True)
    assert_same(spark, table(tmp_path, texts, [NULL] * len(texts)), schema_of(*types))


def test_a_value_of_another_type(spark, tmp_path, set_conf):
    table(tmp_path, ["1", "true", "1.5"], ["x", "yes", "x"])
    schema = schema_of("int", "boolean", "decimal(2,1)")
    assert_both_fail(spark, tmp_path, "column `c0`", "c0=x", schema=schema)
    set_conf("spark.sql.sources.validatePartitionColumns", False)
    assert_same(spark, tmp_path, schema)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        *[("١٢", None), ("0x1p3", None), ("+10000-01-01", None), ("1900-01-01 00%3A00%3A00", None)],
        *[("1.5", "decimal(5,2)"), ("2024-07-01 UTC", "timestamp"), ("1", "interval day")],
    ],
)
def test_doubtful_text_is_refused(spark, tmp_path, text, given):
    table(tmp_path, [text])
    assert_refused(spark, tmp_path, "column `c0`", text, schema=given and schema_of(given))
    assert load(spark, tmp_path, schema_of("string")).first().c0 == text.replace("%3A", ":")


def test_a_type_that_does_not_fit_is_named_as_spark_names_it(spark, tmp_path):
    assert_refused(spark, tree(tmp_path, "p=a/x"), "column `p`", "as bigint", schema="p long")


def test_a_given_schema(spark, tmp_path):
    tree(tmp_path, "a=1/b=2/x")
    assert_same(spark, tmp_path, "FILE string, absent int, A string, B double")
    for schema in (
        "a int, b int",
        "file string",
        "B long, file string, a int",
        "a string, file string",
    ):
        assert_same(spark, tmp_path, schema)


@since(4, 0)
@pytest.mark.versions
def test_a_given_schema_becomes_nullable(spark, tmp_path):
    write(tmp_path / "p=1" / "file", n=[1, None], nested=[{"list": [None, 2]}, None])
    nested = T.StructType().add("list", T.ArrayType(T.LongType(), False), False)
    given = T.StructType().add("p", "integer", False).add("n", "long", False)
    assert_same(spark, tmp_path, given.add("nested", nested, False))


def test_a_table_must_declare_its_partition_columns_last(spark, tmp_path, create):
    create(
        "TABLE people (a int, file string) USING native_parquet", {"path": tree(tmp_path, "a=1/x")}
    )
    if SPARK < (4, 0):
        # There, a table's columns are picked by name from a scan that has been completed.
        assert spark.table("people").collect() == [(1, "a=1/x")]
        return
    with raises("NATIVE_DATA_SOURCE_ERROR", msg=Containing("must end with", "`a`")):
        spark.table("people").collect()


def test_a_column_in_the_files_and_the_path(spark, tmp_path, set_conf):
    write(tmp_path / "P=1" / "q%3D=2" / "x", p=["stored"], n=[1])
    assert_same(spark, tmp_path)
    assert load(spark, tmp_path).where("p = 1").count() == 1
    set_conf("spark.sql.caseSensitive", True)
    assert_same(spark, tmp_path)


def test_base_paths(spark, tmp_path):
    tree(tmp_path, "t=0/a=1/b=1/x", "t=0/a=1/b=2/x", "t=0/a=2/b=1/x", "t=0/a=2/b=1/y")
    root = tmp_path / "t=0"
    some = [root / "a=1", root / "a=2/b=1/x", root / "a=1/b=2"]
    assert_same(spark, root / "a=1")
    assert_same(spark, root / "*" / "*")
    assert_same(spark, some, basePath=f"file:{root}/")
    assert_same(spark, root, recursiveFileLookup=True)
    assert_both_fail(spark, root / "*", "conflicting folder structures", "basePath")
    assert_both_fail(spark, root, "does not hold", basePath=str(root / "a=1"))
    assert_both_fail(spark, root, "not a folder", basePath=str(root / "absent"))


def test_files_beside_and_below_partitions(spark, tmp_path):
    tree(tmp_path, "beside", "_p=1/x", "_p=1/below/x", "_p=2/_temporary/x", "_p=3/_SUCCESS")
    (tmp_path / "_p=4.5").mkdir()
    (tmp_path / "_p=4.5" / "z").touch()
    assert_same(spark, tmp_path)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("b=1/x", "conflicting partition columns"),
        ("a=1/b=1/x", "conflicting partition columns"),
        ("plain/x", "conflicting folder structures"),
        ("a=/x", "a value after it"),
    ],
)
def test_conflicting_layouts(spark, tmp_path, other, words):
    assert_both_fail(spark, tree(tmp_path, "a=1/x", other), words, other[:-2])


@since(4, 0)
def test_invalid_partition_paths_can_be_ignored(spark, tmp_path):
    tree(tmp_path, "a=1/x", "plain/x", "plain/a=2/x")
    assert_same(spark, tmp_path, ignoreInvalidPartitionPaths=True)


def test_filters_skip_partitions(spark, tmp_path):
    kept = ["1", "NaN", "a%2Fb", "2024-07-01", "2024-07-01 10%3A00%3A00", "1" * 20, NULL]
    table(tmp_path, kept)
    others = ["2", "5.5", "a", "2024-06-30", "2024-07-01 09%3A59%3A59", NULL, "1"]
    for at, other in enumerate(others):
        texts = [*kept[:at], other, *kept[at + 1 :]]
        folder = tmp_path.joinpath(*(f"c{at}={text}" for at, text in enumerate(texts)))
        folder.mkdir(parents=True)
        (folder / "broken").write_text("This is never opened.")
    schema = schema_of("int", "double", "string", "date", "timestamp", "decimal(20,0)", "int")
    condition = """c0 IN (1, 3) AND c1 > 9 AND c2 LIKE 'a/%' AND c3 >= date'2024-07-01'
        AND c4 = timestamp'2024-07-01 10:00:00' AND c5 > 0 AND c6 IS NULL"""
    assert len(load(spark, tmp_path, schema).where(condition).collect()) == 1


def test_the_command_checks_a_partitioned_folder(command, tmp_path):
    for at, folder in enumerate(["a=1/b=x", "a=1/b=y%2F", f"a={NULL}/b=x", f"a=2.5/b={NULL}"]):
        write(tmp_path / folder / "x", {"row_group_size": 2}, n=range(at, at + 5))
    report = command.json("check", DIST / "native_parquet.sparkpkg", "-o", f"path={tmp_path}")
    passed = {it["check"] for it in report["checks"] if it["status"] == "passed"}
    assert passed >= {"read", "partitions", "pruning", "limit", "pushdown", "cancellation"}


def random_tree(rng, root):
    """Mostly a table, with strays that Spark skips, reads or fails on."""
    pools = [
        [text for kind in rng.sample(list(TEXTS), rng.choice([1, 2, 2, 3])) for text in TEXTS[kind]]
        for _ in range(rng.randint(0, 4))
    ]
    folders = [
        [f"c{at}={rng.choice(pool)}" for at, pool in enumerate(pools)]
        for _ in range(rng.randint(1, 6))
    ]
    files = ["/".join([*folder, f"f{at}"]) for at, folder in enumerate(folders * 2)]
    for _ in range(rng.randint(0, 3)):
        above = rng.choice(folders)[: rng.choice([0, 1, 4, 4])]
        stray = rng.choice(["_x", ".x", "_temporary/x", ".d/x", "sub/x", "x", "x._COPYING_"])
        files.append("/".join([*above, stray]))
    return tree(root, *files)


def random_query(rng, root):
    inside = sorted(path for path in root.rglob("*") if not path.name.startswith(("_", ".")))
    paths = rng.choice([[root], [root], [root / "*"], rng.choices([root, *inside], k=3)])
    choices = [("basePath", str(root), 0.5), ("recursiveFileLookup", True, 0.1)]
    choices += [("pathGlobFilter", "f[0-3]", 0.2)]
    options = {key: value for key, value, chance in choices if rng.random() < chance}
    return paths, {"timeZone": rng.choice(["UTC", "-03:30"]), **options}


@pytest.mark.parametrize("seed", range(12))
def test_random_trees(spark, tmp_path, seed):
    rng = random.Random(seed)
    paths, options = random_query(rng, random_tree(rng, tmp_path))
    try:
        sparks = load(spark, paths, None, "parquet", **options)
    except SPARK_ERRORS:
        assert_refused(spark, paths, **options)
        return
    ours = load(spark, paths, **options)
    assert ours.schema == sparks.schema
    assert rows(ours) == rows(sparks)

    name, data_type = rng.choice([it for it in sparks.dtypes if it[1] != "void"])
    texts = sorted(sparks.select(F.col(name).cast("string")).collect(), key=str)
    value = F.lit(rng.choice(texts or [[None]])[0]).cast(data_type)
    compare = rng.choice([operator.lt, operator.ge, operator.ne, lambda a, b: a.eqNullSafe(b)])
    condition = compare(F.col(name), value)
    assert rows(ours.where(condition)) == rows(sparks.where(condition))
