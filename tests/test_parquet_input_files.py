"""`input_file_name` and its kin over native_parquet, judged by Spark's reader."""

import pytest
from parquet.judge import load, write

pytestmark = pytest.mark.versions

FUNCTIONS = ["input_file_name()", "input_file_block_start()", "input_file_block_length()"]


def origins(frame):
    return sorted(frame.selectExpr("id", *FUNCTIONS).collect())


def test_each_row_has_its_file_and_split(spark, set_conf, tmp_path):
    for number, name in enumerate(["a b", "100%25", "é😀#?+&=,;@~'", "no\u00a0break^|"]):
        ids = range(number * 3000, (number + 1) * 3000)
        write(tmp_path / f"t/{name}.parquet", {"row_group_size": 500}, id=ids)
    ours, sparks = load(spark, tmp_path / "t"), spark.read.parquet(str(tmp_path / "t"))
    # A task that goes on to another source must not keep the last file.
    ours, sparks = (it.union(spark.range(-2, 0)).coalesce(1) for it in (ours, sparks))
    assert origins(ours) == origins(sparks)

    set_conf("spark.sql.files.maxPartitionBytes", 7000)
    split = origins(ours)
    assert split == origins(sparks)
    assert len({row[1:] for row in split}) > 8
