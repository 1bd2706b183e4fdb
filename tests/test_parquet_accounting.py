"""What native_parquet counts, and how it makes do with little memory."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet.judge import load, write
from parquet.proxy import serving
from parquet.s3 import BUCKET
from support.metrics import LIMIT_SETTING, PEAK, native_metrics
from test_parquet_writes import save

MIB = 1 << 20
CUT = "number of row groups cut short by memory"


def counts(spark):
    scan = native_metrics(spark)[-1]
    names = ["files read", "files skipped", "row groups read", "row groups skipped"]
    return [scan[f"number of {name}"] for name in [*names, "pages skipped"]]


def digest(frame):
    return frame.selectExpr("count(*)", "bit_xor(xxhash64(*))").first()


@pytest.mark.versions
def test_skipped_files_row_groups_and_pages(spark, tmp_path):
    layout = {"row_group_size": 1000, "max_rows_per_page": 100, "write_page_index": True}
    for part in range(3):
        write(tmp_path / f"t/part={part}/a.parquet", layout, id=range(4000))
    table = load(spark, tmp_path / "t")
    assert table.where("part = 1 AND id = 2050").collect() == [(2050, 1)]
    assert counts(spark) == [1, 2, 1, 3, 9]
    assert table.count() == 12_000
    assert counts(spark) == [3, 0, 12, 0, 0]

    spark.range(3).selectExpr("int(id) AS part", "id AS tag").write.parquet(str(tmp_path / "d"))
    wanted = spark.read.parquet(str(tmp_path / "d")).where("tag = 2").hint("broadcast")
    assert table.join(wanted, "part").count() == 4000
    assert counts(spark) == [1, 2, 4, 0, 0]


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    """One row group of 12 MB that does not compress."""
    folder, seeded, rows = tmp_path_factory.mktemp("big"), random.Random(7), 100_000
    columns = {
        "id": range(rows),
        "blob": [seeded.randbytes(100) for _ in range(rows)],
        "tags": [[f"tag {seeded.randrange(99)}"] * (row % 3) for row in range(rows)],
    }
    layout = {"data_page_size": 64 << 10, "write_page_index": True}
    pq.write_table(pa.table(columns), folder / "a.parquet", **layout)
    return folder


def test_a_row_group_on_s3_is_read_in_windows_that_fit(spark, s3, big, set_conf):
    path, sparks, requests = s3.upload(big, "big"), spark.read.parquet(str(big)), []

    def count_and_forward(request):
        requests.append(request.command)
        request.forward(s3)

    whole, some = digest(sparks), "id < 30000 OR id > 70000"
    with serving(count_and_forward) as proxy:
        ours = load(spark, path, **s3.options(proxy))
        for limit, least, most, most_requests in [
            ("1g", 10, 13, 12),
            ("8m", 2, 4.6, 40),
            ("1", 0, 0.6, 250),
        ]:
            set_conf(LIMIT_SETTING, limit)
            requests.clear()
            assert digest(ours) == whole
            assert least * MIB < native_metrics(spark)[0][PEAK] < most * MIB
            assert len(requests) <= most_requests
        set_conf(LIMIT_SETTING, "2m")
        assert digest(ours.where(some)) == digest(sparks.where(some))


def test_a_writer_ends_row_groups_early(spark, s3, big, set_conf, tmp_path):
    frame = spark.read.parquet(str(big)).coalesce(1)
    save(frame, tmp_path / "roomy")
    [roomy] = native_metrics(spark)
    assert roomy[CUT] == 0
    assert roomy[PEAK] > 10 * MIB

    set_conf(LIMIT_SETTING, "8m")
    save(frame, f"s3a://{BUCKET}/tight", **s3.options())
    [tight] = native_metrics(spark)
    folder = s3.download("tight", tmp_path / "tight")
    [file] = folder.glob("*.parquet")
    assert 2 <= tight[CUT] <= pq.read_metadata(file).num_row_groups <= 10
    assert tight[PEAK] < 6 * MIB
    assert digest(spark.read.parquet(str(folder))) == digest(frame)
