"""native_parquet on a real S3 server, judged by Spark's reader on the same files on disk."""

import itertools
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from jsonl.host import SinkError, Write
from parquet import driver
from parquet.driver import assert_tidy, ids_in_files, in_child, keys_for
from parquet.judge import load, rows, write
from parquet.proxy import serving
from parquet.s3 import BUCKET, KEY_ID, SECRET
from pyspark.sql import functions as F
from support.application import process
from test_parquet_writes import refused, save


@pytest.fixture(scope="module")
def numbers(s3, tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbers")
    write(folder / "a.parquet", {"row_group_size": 5_000}, id=range(20_000))
    return s3.upload(folder, "numbers")


def total(frame):
    return frame.agg(F.sum("id")).first()[0]


TOTAL = sum(range(20_000))


@pytest.fixture
def server_has(spark):
    """Adds to the application's Hadoop configuration until the test ends."""
    hadoop, keys = spark.sparkContext._jsc.hadoopConfiguration(), []

    def add(settings):
        keys.extend(settings)
        for key, value in settings.items():
            hadoop.set(key, value)

    yield add
    for key in keys:
        hadoop.unset(key)


@pytest.fixture(scope="module")
def without_jvm():
    """Runs work with these environment variables, and gives its error or 0."""
    with process() as started:
        started.call(driver.prepare)
        yield lambda work, environment: started.call(lambda _: in_child(work, environment))


def test_a_partition_tree_with_odd_names_and_markers(spark, s3, tmp_path):
    values = "array('a b', '100%', 'x=y/z', 'é😀', 'a+b&c?#', null)"
    frame = spark.range(0, 12, 1, 1).selectExpr("id", f"{values}[int(id % 6)] AS k", "id % 4 AS n")
    frame.write.parquet(str(tmp_path / "t"), partitionBy=["k", "n"])
    for marker in ("odd tree/", "odd tree/k=a b/", "odd tree/k=empty/"):
        s3.put(marker, b"")
    path = s3.upload(tmp_path / "t", "odd tree")
    s3.put("odd tree2/not-parquet", b"a neighbour with the same prefix")

    for suffix in ("", "/k=a*/n=[01]"):
        ours = load(spark, path + suffix, **s3.options())
        sparks = spark.read.parquet(f"{tmp_path}/t{suffix}")
        assert ours.schema == sparks.schema
        assert rows(ours) == rows(sparks)

    with refused("partition folders"):
        save(spark.range(1), path, **s3.options())
    save(load(spark, path, **s3.options()), path, "overwrite", **s3.options())
    folder = s3.download("odd tree", tmp_path / "after")
    assert ids_in_files(folder) == list(range(12))
    assert_tidy(folder)
    assert s3.request("GET", "odd tree2/not-parquet")


def test_a_listing_of_several_pages(spark, s3, tmp_path):
    one = write(tmp_path / "one", id=[1]).read_bytes()
    with ThreadPoolExecutor(4) as pool:
        names = [*(f"pages/_hidden-{n}" for n in range(1000)), "pages/A", "pages/y", "pages/z"]
        list(pool.map(lambda name: s3.put(name, b"" if "_" in name else one), names))
    paths = []
    with serving(lambda request: (paths.append(request.path), request.forward(s3))) as proxy:
        assert total(load(spark, f"s3://{BUCKET}/pages", **s3.options(proxy))) == 3
    assert any("continuation-token" in path and "delimiter" in path for path in paths)


def test_dropped_connections_are_retried(spark, s3, numbers):
    shares, dropped = itertools.cycle([0, 1, 0.5, 1, 1]), set()

    def respond(request):
        share = next(shares)
        dropped.add((share, "range" in request.headers))
        request.forward(s3, share)

    with serving(respond) as proxy:
        assert total(load(spark, numbers, **s3.options(proxy))) == TOTAL
    assert {(0, True), (0.5, True)} <= dropped


def test_a_file_that_changes_during_a_query_is_named(spark, s3, tmp_path):
    path = s3.upload(write(tmp_path / "a", id=[1]).parent, "changing")
    other = write(tmp_path / "a", id=[2]).read_bytes()

    def respond(request):
        if "range" in request.headers:
            s3.put("changing/a", other)
        request.forward(s3)

    with serving(respond) as proxy, refused("changing/a", "has changed"):
        load(spark, path, "id long", **s3.options(proxy)).collect()


def test_a_cancelled_task_leaves_a_silent_server(spark, s3, numbers):
    left = threading.Event()

    def respond(request):
        if "range" not in request.headers:
            return request.forward(s3)
        spark.sparkContext.cancelAllJobs()
        request.rfile.read(1)
        left.set()

    with serving(respond) as proxy:
        with pytest.raises(Exception, match="cancelled"):
            total(load(spark, numbers, "id long", **s3.options(proxy)))
        assert left.wait(10)


def test_queries_share_connections_and_start_no_threads(spark, jvm, s3, numbers):
    ports = set()
    with serving(lambda it: (ports.add(it.client_address), it.forward(s3))) as proxy:
        for _ in range(5):
            assert total(load(spark, numbers, **s3.options(proxy))) == TOTAL
    assert len(ports) <= 4
    threads = ""
    for name in Path(f"/proc/{jvm._process.pid}/task").glob("*/comm"):
        with suppress(OSError):
            threads += name.read_text()
    assert "java" in threads
    assert "tokio" not in threads


def test_a_wrong_secret_is_refused_and_not_shown(spark, s3, numbers):
    options = s3.options() | {"fs.s3a.secret.key": "wrong-hunter2"}
    with pytest.raises(Exception, match="403") as error:
        load(spark, numbers, **options).collect()
    assert "hunter2" not in str(error.value)


@pytest.mark.versions
def test_the_servers_keys_go_only_to_the_servers_endpoint(spark, s3, numbers, server_has, set_conf):
    server_has(s3.options())
    assert total(load(spark, numbers)) == TOTAL
    assert total(load(spark, "/numbers", **{"fs.defaultFS": f"s3a://{BUCKET}"})) == TOTAL
    with refused("root"):
        save(spark.range(1), f"s3a://{BUCKET}/", "overwrite")

    seen = []
    with serving(lambda it: (seen.append(str(it.headers)), it.answer(b"", 403))) as elsewhere:
        for words, options in [
            ("never sent", {"fs.s3a.endpoint": elsewhere}),
            ("never sent", {f"fs.s3a.bucket.{BUCKET}.endpoint": elsewhere}),
            ("together", {"fs.s3a.endpoint": elsewhere, "fs.s3a.access.key": "mine"}),
            ("variable", s3.options(elsewhere) | {"fs.s3a.access.key": "${fs.s3a.secret.key}"}),
        ]:
            with refused(words):
                load(spark, numbers, **options).collect()
        set_conf("fs.s3a.endpoint", elsewhere)
        with refused("never sent"):
            save(spark.range(1), numbers)
        assert seen == []

        server_has({"fs.s3a.session.token": "server-token"})
        with refused("403"):
            load(spark, numbers, **{"fs.s3a.access.key": "mine", "fs.s3a.secret.key": "mine2"})
    assert "Credential=mine/" in seen[0]
    assert not any("server-token" in headers or KEY_ID in headers for headers in seen)


def test_a_file_of_several_parts_and_a_failed_job(spark, s3, tmp_path):
    path = f"s3a://{BUCKET}/large"
    frame = spark.range(0, 40, 1, 1).selectExpr("id", "repeat(string(id + 10), 500000) AS text")
    save(frame, path, compression="none", **s3.options())
    failing = spark.range(0, 30_000, 1, 1).where("assert_true(id < 29999) IS NULL")
    with pytest.raises(Exception, match="29999"):
        save(failing, path, "overwrite", **s3.options())
    assert s3.open_uploads("large") == []

    folder = s3.download("large", tmp_path / "large")
    assert_tidy(folder)
    assert next(folder.glob("part-*")).stat().st_size > 32 << 20
    checksums = [
        it.select("id", F.crc32("text")) for it in (spark.read.parquet(str(folder)), frame)
    ]
    assert rows(checksums[0]) == rows(checksums[1])


def test_an_acl_stops_only_writes(spark, s3, numbers):
    options = s3.options() | {"fs.s3a.acl.default": "BucketOwnerFullControl"}
    assert total(load(spark, numbers, **options)) == TOTAL
    with refused("acl.default"):
        save(spark.range(1), numbers, **options)


def test_a_commit_that_the_store_confirmed_is_not_reported_as_failed(spark, s3, tmp_path):
    committed = threading.Event()

    def respond(request):
        if committed.is_set() and request.command == "GET" and ".json" in request.path:
            return request.answer(b"", 403)
        if b'"committed"' in request.body:
            committed.set()
        request.forward(s3)

    path = s3.upload(write(tmp_path / "old/a", id=[7]).parent, "confirmed")
    with serving(respond) as proxy:
        save(spark.range(0, 2, 1, 1), path, "overwrite", **s3.options(proxy))
    assert committed.is_set()
    assert ids_in_files(s3.download("confirmed", tmp_path / "new")) == [0, 1]


def test_of_two_overwrites_at_once_one_stays_whole(without_jvm, s3, tmp_path):
    def race(path):
        def commit(job, messages):
            try:
                job.commit(*messages)
            except SinkError:
                job.abort()

        driver.write(path, [1, 2])
        with Write(path.encode(), "overwrite") as a, Write(path.encode(), "overwrite") as b:
            messages = [[a.task([10]), a.task([11])], [b.task([20]), b.task([21])]]
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(commit, [a, b], messages))

    for round in range(4):
        assert without_jvm(partial(race, f"s3://{BUCKET}/race/{round}"), keys_for(s3)) == 0
        folder = s3.download(f"race/{round}", tmp_path / str(round))
        assert ids_in_files(folder) in ([10, 11], [20, 21])
        assert_tidy(folder)


def test_https_checks_the_certificate(without_jvm, s3, tmp_path):
    work, environment = (
        partial(driver.write, f"s3://{BUCKET}/tls", [1, 2]),
        keys_for(s3, s3.tls_endpoint),
    )
    start = time.monotonic()
    assert "certificate" in without_jvm(work, environment)
    assert time.monotonic() - start < 45
    assert without_jvm(work, environment | {"AWS_CA_BUNDLE": str(s3.certificate)}) == 0
    assert ids_in_files(s3.download("tls", tmp_path / "tls")) == [1, 2]


def test_web_identity_and_the_instances_role(without_jvm, s3, tmp_path):
    keys = {"AccessKeyId": KEY_ID, "SecretAccessKey": SECRET, "Expiration": "2099-01-01T00:00:00Z"}
    asked = []

    def respond(request):
        asked.append(request.path)
        if "AssumeRoleWithWebIdentity" in request.path:
            fields = "".join(f"<{k}>{v}</{k}>" for k, v in (keys | {"SessionToken": ""}).items())
            result = "AssumeRoleWithWebIdentityResult"
            answer = f"<R><{result}><Credentials>{fields}</Credentials></{result}></R>"
        else:
            answer = json.dumps(keys | {"Token": ""}) if request.path.endswith("/role") else "role"
        request.answer(answer.encode())

    (tmp_path / "token").write_text("the-jwt")
    work = partial(driver.write, f"s3://{BUCKET}/roles", [1, 2])
    with serving(respond, tls_of=s3) as sts, serving(respond) as metadata:
        instance = {"AWS_ENDPOINT_URL": s3.endpoint, "AWS_EC2_METADATA_SERVICE_ENDPOINT": metadata}
        web = {
            "AWS_ENDPOINT_URL_STS": sts,
            "AWS_CA_BUNDLE": str(s3.certificate),
            "AWS_ROLE_ARN": "arn:aws:iam::1:role/r",
            "AWS_WEB_IDENTITY_TOKEN_FILE": os.fspath(tmp_path / "token"),
        }
        assert without_jvm(work, instance | web) == 0
        [request] = asked
        assert "WebIdentityToken=the-jwt" in request
        assert without_jvm(work, instance) == 0
        assert asked[-1].endswith("/security-credentials/role")
    assert ids_in_files(s3.download("roles", tmp_path / "roles")) == [1, 1, 2, 2]
