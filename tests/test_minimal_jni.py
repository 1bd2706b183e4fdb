"""The smallest JNI library, written with the `jni` crate and arrow-rs, is enough."""

import subprocess
from random import Random

import pyarrow as pa
import pytest
from support.jvm import TARGET
from support.libraries import JNI_PREFIX
from support.packages import PLATFORM
from support.random_data import random_batch
from support.source import INFER
from support.values import assert_reads_as

LIBRARY = TARGET / "binaries" / PLATFORM / "libminimal_jni.so"
SCHEMA = pa.schema(
    {"id": pa.int64(), "text": pa.string_view(), "m": pa.map_(pa.string(), pa.decimal128(20, 2))}
)
BATCHES = [random_batch(Random(rows), SCHEMA, rows) for rows in (5, 0, 70)]


@pytest.fixture
def source(package):
    assert LIBRARY.is_file(), "run `cargo build --release -p minimal-jni`"
    return package(LIBRARY, "minimal")


@pytest.fixture
def frame(spark, source, tmp_path):
    path = tmp_path / "rows 🦀.arrow"
    with pa.ipc.new_file(path, SCHEMA) as writer:
        for batch in BATCHES:
            writer.write(batch)
    return spark.read.format(source.name).load(str(path))


def test_it_exports_only_eight_functions():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j", LIBRARY], text=True)
    assert {symbol.removeprefix(JNI_PREFIX) for symbol in listing.split()} == {
        *("abiVersion", "createDataSource", "schema", "closeDataSource"),
        *("createReader", "partitions", "closeReader", "read"),
    }


def test_all_columns(frame):
    assert_reads_as(frame, *BATCHES)


def test_some_columns_and_none(frame):
    assert_reads_as(frame.select("m", "id"), *(batch.select(["m", "id"]) for batch in BATCHES))
    assert frame.count() == 75


def test_its_errors_reach_the_user(spark, source, tmp_path):
    with source.fails("create", "the option `path` is required"):
        spark.read.format(source.name).load()
    with source.fails(INFER, "cannot open", "absent🦀"):
        spark.read.format(source.name).load(str(tmp_path / "absent🦀"))
