"""Which files native_parquet reads, and in which tasks. Spark's own reader is the judge."""

import datetime as dt
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet.judge import assert_both_fail, assert_refused, assert_same, load, rows, tree, write
from support.errors import Containing, raises
from support.versions import since

FILES = "spark.sql.files."


def names(frame):
    return sorted(row.file for row in frame.collect())


def spoil_pages(path):
    data = path.read_bytes()
    path.write_bytes(data[:4] + b"\xff" * 30 + data[34:])


@pytest.mark.versions
def test_a_folder(spark, tmp_path):
    hidden = [".a", "_a", "_SUCCESS", "_temporary/0/a", ".staging/a", "a._COPYING_"]
    tree(tmp_path, "a.parquet", "b", "_c=d", "sub/e", "sub/p=1/.f", *hidden)
    write(tmp_path / "no rows", file=pa.array([], pa.string()))
    (tmp_path / "z").touch()
    assert names(load(spark, tmp_path)) == ["_c=d", "a.parquet", "b"]
    assert_same(spark, tmp_path)
    assert_same(spark, tmp_path, recursiveFileLookup=True)
    assert_same(spark, [tmp_path / ".staging", tmp_path / "_a"])


def test_no_files_need_a_schema(spark, tmp_path):
    tree(tmp_path, "sub/a", "_b")
    (tmp_path / "empty").touch()
    assert_both_fail(spark, tmp_path, "no Parquet file", tmp_path.name, "recursiveFileLookup")
    assert_both_fail(spark, tmp_path / "_b", "no Parquet file", "hidden")
    assert_same(spark, tmp_path, "file string")


def test_which_file_gives_the_schema(spark, tmp_path):
    # Java compares whole paths by UTF-16, where `-` is before `/`, and an emoji before U+FF5E.
    for at, name in enumerate(["a/a", "a-b/\uff5e", "a-b/🦀"]):
        write(tmp_path / name, **{f"c{at}": [at]})
    assert_same(spark, tmp_path, recursiveFileLookup=True)
    for summary in ("_metadata", "_common_metadata"):
        pq.write_metadata(pa.schema({summary[1:]: pa.int8()}), tmp_path / "a" / summary)
        assert_same(spark, tmp_path / "a")


@pytest.mark.versions
def test_merged_schemas(spark, tmp_path, set_conf):
    for at in range(40):
        write(tmp_path / f"p={at % 3}" / str(at), **{f"c{at % 7}": [at], "s": [{f"f{at % 2}": at}]})
    pq.write_metadata(pa.schema({"summary": pa.int8()}), tmp_path / "_common_metadata")
    assert_same(spark, tmp_path, mergeSchema=True)
    set_conf("spark.sql.parquet.mergeSchema", True)
    write(tmp_path / "p=2" / "odd", c1=["text"])
    assert_both_fail(spark, tmp_path, "p=2/odd", "c1")
    set_conf("spark.sql.parquet.respectSummaryFiles", True)
    assert_same(spark, tmp_path)


@pytest.mark.versions
def test_several_paths(spark, tmp_path):
    tree(tmp_path, "a b%20#é/1", "a b%20#é/2", "other/3", "other/sub/4")
    first, other = tmp_path / "a b%20#é", tmp_path / "other"
    (other / "link").symlink_to(first)
    paths = [f"file:{first}", f"file://{first}/1", first, other, other / "link" / ".." / "3"]
    assert_same(spark, paths)
    assert_same(spark, paths, recursiveFileLookup=True)


@pytest.mark.versions
def test_globs(spark, tmp_path):
    tree(tmp_path, "a1/x.pq", "a2/y.pq", "a2/z/deep", "b1/x.pq", "b,/[x]", "_h/x.pq", "top", "_top")
    patterns = [
        *("*", "*/*.pq", "a?", "[a-b][!1]", "[^a]1/x.pq", "{a{1,2},top,top}", "**/z"),
        *("{a1/x.pq,a2/{z/*,y*},a1/x.pq,absent/x}", r"b,/\[x\]", r"?,/[\[]*", "*/../top"),
    ]
    for some in (patterns[:1], patterns[1:6], patterns[6:]):
        assert_same(spark, [f"{tmp_path}/{pattern}" for pattern in some])
    assert_both_fail(spark, tmp_path / "c*", "does not exist", "c*")
    assert_both_fail(spark, tmp_path / "[a", "`[a` is not a valid glob")


def test_bad_paths(spark, tmp_path):
    tree(tmp_path, "a")
    assert_both_fail(spark, [tmp_path, tmp_path / "absent"], "does not exist", "absent")
    assert_both_fail(spark, [], "option `path` is missing")


def test_an_empty_list_of_paths_has_no_rows(spark):
    assert_same(spark, [], "a int")


@pytest.mark.versions
def test_options_that_pick_files(spark, tmp_path, set_conf):
    noon = dt.datetime(2024, 7, 1, 12, tzinfo=dt.UTC).timestamp()
    for hours in range(-20, 21):
        path = write(tmp_path / f"p={hours}" / f"{hours}.pq", hours=[hours])
        os.utime(path, (noon, noon + hours * 3600 + 0.0004))
    tree(tmp_path, "p=text/other")
    set_conf("spark.sql.session.timeZone", "America/Los_Angeles")
    assert_same(spark, tmp_path, pathGlobFilter="{1,-2}*.pq")
    times = {"modifiedAfter": "2024-07-01T03:00:00", "modifiedBefore": "2024-07-01 15:00:00Z"}
    assert_same(spark, tmp_path, **times)
    assert_same(spark, tmp_path, modifiedBefore="2024-07-02", timeZone="+05:30")
    assert_both_fail(spark, tmp_path, "option `modifiedAfter`", modifiedAfter="noon")
    assert_both_fail(spark, tmp_path, "option `pathGlobFilter`", pathGlobFilter="{a")


@since(4, 3)
def test_other_hidden_names(spark, tmp_path, set_conf):
    tree(tmp_path, "_a", ".b", "c.tmp", "d", ".e.crc", "f._COPYING_")
    assert_same(spark, tmp_path, ignoredPathSegmentRegex=r"\.tmp$|^d")
    assert_refused(spark, tmp_path, "only Java", ignoredPathSegmentRegex="^(?!d)")
    set_conf(FILES + "ignoredPathSegmentRegex", "")
    assert_same(spark, tmp_path)


def test_what_cannot_be_honoured_is_refused(spark, tmp_path, set_conf):
    tree(tmp_path, "a")
    assert_same(spark, tmp_path, compression="zstd", **{"parquet.block.size": 1024})
    for key in ("archivePathFilter", "parquet.private.read.filter.predicate"):
        assert_refused(spark, tmp_path, f"`{key}` is not supported", **{key: "x"})
    assert_both_fail(spark, tmp_path, "option `mergeSchema`", mergeSchema="yes")
    set_conf("mapreduce.input.pathFilter.class", "Mine")
    assert_refused(spark, tmp_path, "`mapreduce.input.pathFilter.class` is not supported")


@pytest.mark.versions
def test_corrupt_files(spark, tmp_path, set_conf):
    tree(tmp_path, "a", "cut", "z")
    (tmp_path / "cut").write_bytes((tmp_path / "cut").read_bytes()[:-9])
    assert_both_fail(spark, tmp_path, f"{tmp_path}/cut")
    (tmp_path / "tiny").write_bytes(b"PAR1")
    assert_same(spark, tmp_path, ignoreCorruptFiles=True, mergeSchema=True)
    set_conf(FILES + "ignoreCorruptFiles", True)
    assert names(load(spark, tmp_path)) == ["a", "z"]
    spoil_pages(tmp_path / "z")
    assert_refused(spark, tmp_path, f"{tmp_path}/z", "`ignoreCorruptFiles` skips only")


def test_a_file_that_goes_after_planning(spark, tmp_path):
    def planned(**options):
        frame = load(spark, tree(tmp_path, "a", "b"), **options)
        frame._jdf.queryExecution().toRdd().partitions()
        (tmp_path / "b").unlink()
        return frame

    assert names(planned(ignoreMissingFiles=True)) == ["a"]
    with raises("NATIVE_DATA_SOURCE_ERROR", msg=Containing(f"{tmp_path}/b")):
        planned(ignoreCorruptFiles=True).collect()


@pytest.mark.versions
def test_the_folder_of_a_streaming_sink(spark, tmp_path, checkpoint, set_conf):
    set_conf("spark.sql.streaming.fileSink.log.compactInterval", 2)
    source, out = tmp_path / "in", tmp_path / "o u%t"
    for at in range(3):
        write(source / str(at), file=[str(at)], p=[f"a:{at % 2}"])
    stream = spark.readStream.load(
        str(source), "parquet", "file string, p string", maxFilesPerTrigger=1
    )
    writer = stream.writeStream.partitionBy("p").trigger(availableNow=True)
    writer.start(str(out), "parquet", checkpointLocation=str(checkpoint)).awaitTermination()
    tree(out, "p=a%3A0/uncommitted", "p=other/uncommitted")

    assert names(load(spark, out)) == ["0", "1", "2"]
    assert_same(spark, out)
    assert_same(spark, out, "p string, file string")
    assert_same(spark, out, "file string")
    assert_same(spark, out / "*")
    shutil.copytree(out, tmp_path / "moved")
    assert_refused(spark, tmp_path / "moved", "another folder", "ignoreMetadata")
    shutil.rmtree(out / "p=a%3A1")
    assert_both_fail(spark, out, "p=a%3A1", "ignoreMissingFiles")
    assert_same(spark, out, "file string, p string", ignoreMissingFiles=True)
    set_conf("spark.sql.streaming.fileStreamSink.ignoreMetadata", True)
    assert_same(spark, out)


@pytest.mark.versions
@pytest.mark.parametrize("columns", ["", "(file string, p bigint)"])
def test_a_catalog_table(spark, tmp_path, create, columns):
    folder = tree(tmp_path / "a b%20", "p=1/a", "p=2/b")
    create(f"TABLE people {columns} USING native_parquet", {"path": folder})
    tree(folder, "p=3/later")
    assert rows(spark.table("people")) == rows(spark.read.parquet(str(folder)))
    assert names(spark.table("people").where("p = 2")) == ["p=2/b"]


@pytest.mark.versions
@pytest.mark.parametrize(
    "sizes",
    [
        {},
        {"maxPartitionBytes": "40k", "openCostInBytes": 3000},
        {"openCostInBytes": 0, "minPartitionNum": 7},
        {"maxPartitionBytes": 9000, "openCostInBytes": "1k", "maxPartitionNum": 5},
    ],
    ids=str,
)
def test_tasks_are_sparks(spark, tmp_path, set_conf, sizes):
    # Only one file is split: Spark orders equal pieces of several by the hashes of their folders.
    for at, count in enumerate([20_000, 900, *range(1, 400, 40)]):
        write(tmp_path / f"p={at % 2}" / str(at), {"row_group_size": 1000}, n=range(count))
    for key, value in sizes.items():
        set_conf(FILES + key, value)
    ours, sparks = (
        load(spark, tmp_path, "n long, p int", source).selectExpr("spark_partition_id()", "*")
        for source in ("native_parquet", "parquet")
    )
    assert ours.rdd.getNumPartitions() == sparks.rdd.getNumPartitions()
    assert sorted(ours.collect()) == sorted(sparks.collect())


def test_a_count_and_a_limit_read_little(spark, tmp_path, set_conf):
    set_conf(FILES + "minPartitionNum", 1)
    write(tmp_path / "p=1" / "big", n=range(100_000))
    spoil_pages(write(tmp_path / "p=2" / "small", n=range(1000)))
    frame = load(spark, tmp_path)
    assert frame.count() == 101_000
    assert dict(frame.groupBy("p").count().collect()) == {1: 100_000, 2: 1000}
    assert len(frame.limit(70_000).collect()) == 70_000
    assert frame.where("p = 1 AND n % 50000 = 49999").limit(2).collect() == [
        (49_999, 1),
        (99_999, 1),
    ]
    assert_refused(spark, tmp_path, "p=2/small")
