"""What the operator of an application decides, and the machines that it may run on."""

import ctypes
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pyspark
import pytest
from support.application import application
from support.errors import raises
from support.jvm import DIST
from support.packages import MANIFEST, PLATFORM, checksum, write_package, write_zip
from support.source import Source

ENABLED = "spark.sql.dataSource.native.enabled"
ALLOWED = "spark.ferrule.allowedChecksums"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can set this up")


def assert_csv_works(spark, folder):
    (folder / "rows.csv").write_text("a")
    assert spark.read.format("csv").load(str(folder / "rows.csv")).collect() == [("a",)]


def test_a_session_cannot_switch_native_sources_back_on(builds, tmp_path):
    with application(tmp_path, {ENABLED: "false"}) as app:

        @app.call
        def _(jvm):
            write_package(jvm.packages / "x.sparkpkg", builds[0].path, "x")
            jvm.spark.sql(f"SET {ENABLED}=true")
            for reader in [jvm.spark.read.format("x"), jvm.spark.read.format("ferrule")]:
                with raises("DATA_SOURCE_NOT_FOUND", provider="x"):
                    reader.load(source="x")
            [row] = jvm.spark.read.format("ferrule_sources").load().collect()
            assert f"{ENABLED}=false" in row.reason
            assert not jvm.load_journal.exists()
            assert_csv_works(jvm.spark, tmp_path)


def test_only_allowed_checksums_load_and_each_load_is_logged(builds, tmp_path):
    allowed = write_package(tmp_path / "packages" / "allowed.sparkpkg", builds[0].path, "allowed")
    with application(tmp_path, {ALLOWED: checksum(allowed)}) as app:

        @app.call
        def _(jvm):
            spark, library = jvm.spark, builds[1].path
            refused = {
                "configured": write_package(jvm.packages / "c.sparkpkg", library, "configured"),
                "added": write_package(tmp_path / "a.sparkpkg", library, "added"),
                "jar": write_package(tmp_path / "j.jar", library, "jar"),
                "installed": shutil.copy(
                    library, jvm.library_path / "libspark_datasource_installed.so"
                ),
            }
            spark.sparkContext.addFile(str(refused["added"]))
            spark.sql(f"ADD JAR '{refused['jar']}'")
            spark.conf.set(ALLOWED, ",".join(map(checksum, refused.values())))
            for name, file in refused.items():
                with raises("NATIVE_DATA_SOURCE_NOT_ALLOWED", name=name, checksum=checksum(file)):
                    Source(spark, name, tmp_path).load()
            assert not jvm.load_journal.exists()

            for _ in range(2):
                assert Source(spark, "allowed", tmp_path).build_number() == builds[0].number
            line = f"from the configured package {allowed}, checksum {checksum(allowed)}"
            assert jvm.new_output().count(line) == 1


def test_a_setting_names_the_temp_folder_and_dependencies_travel(builds, tmp_path):
    def compile_library(source, *flags):
        command = ["cc", "-shared", "-fPIC", "-xc", "-", *flags]
        subprocess.run(command, input=source, text=True, cwd=tmp_path, check=True)

    compile_library("int status(void) { return 42; }", "-olibdependency.so")
    main = "int status(void); int spark_ds_init(void) { return status(); }"
    compile_library(main, "-olibmain.so", "-L.", "-ldependency", "-Wl,-rpath,$ORIGIN/deps")
    manifest = (
        f'{{"abiVersion": 1, "dataSources": ["x"], "libraries": {{"{PLATFORM}": "a/lib.so"}}}}'
    )
    files = {"a/lib.so": "libmain.so", "a/deps/libdependency.so": "libdependency.so"}
    entries = {entry: (tmp_path / file).read_bytes() for entry, file in files.items()}
    write_zip(tmp_path / "app" / "packages" / "x.sparkpkg", {MANIFEST: manifest, **entries})

    chosen = tmp_path / "app" / "chosen"
    with application(tmp_path / "app", {"spark.ferrule.tempDir": chosen}) as app:

        @app.call
        def _(jvm):
            # Only the dependency knows this number.
            with pytest.raises(Exception, match="failed with code 42"):
                jvm.spark.read.format("x").load()
            [mapped] = [file for file in jvm.mapped_files() if file.name == "libdependency.so"]
            assert chosen in mapped.parents


def test_other_formats_work_where_the_bridge_cannot_load(tmp_path):
    (tmp_path / "a file").touch()
    with application(tmp_path, {"spark.ferrule.tempDir": tmp_path / "a file"}) as app:

        @app.call
        def _(jvm):
            for _ in range(2):
                assert_csv_works(jvm.spark, tmp_path)
            assert jvm.new_output().count("Cannot look up native data sources") == 1

            reader = jvm.spark.read.format("ferrule").options(source="native_range", end=3)
            with pytest.raises(Exception, match=r"Cannot load Ferrule's bridge.*a file.*tempDir"):
                reader.load()
            (tmp_path / "a file").unlink()
            assert reader.load().count() == 3
            assert jvm.spark.read.format("native_range").load(end=3).count() == 3


@needs_root
@pytest.mark.versions
def test_a_noexec_temp_folder_falls_back_to_sparks_local_folder(tmp_path):
    def mount_noexec(_):
        """For this process and its children only."""
        assert ctypes.CDLL(None).unshare(0x20000) == 0  # CLONE_NEWNS
        subprocess.run(["mount", "--make-rprivate", "/"], check=True)
        subprocess.run(["mount", "-ttmpfs", "-onoexec", "tmpfs", tmp_path / "tmp"], check=True)

    if subprocess.run(["unshare", "--mount", "true"]).returncode != 0:
        pytest.skip("this machine allows no mount namespace")
    (tmp_path / "tmp").mkdir()
    # Spark's own native codecs need another folder too, so the query has no shuffle.
    settings = {"spark.local.dir": tmp_path / "local", "spark.broadcast.compress": "false"}
    with application(tmp_path, settings, prepare=mount_noexec) as app:

        @app.call
        def _(jvm):
            assert jvm.spark.read.format("native_range").load(end=2).collect() == [(0,), (1,)]
            [mapped] = [file for file in jvm.mapped_files() if file.name == "libferrule_range.so"]
            assert tmp_path / "local" in mapped.parents


@needs_root
def test_an_unprivileged_user_with_no_home_runs_sql_on_a_cluster_with_a_hive_catalog():
    user = pwd.getpwnam("nobody")
    # Not under pytest's folder, which only root can enter.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ["bin", "jars"]:
            shutil.copytree(Path(pyspark.__file__).parent / part, folder / part)
        shutil.copytree(DIST, folder / "dist")
        (folder / "tmp").mkdir()
        subprocess.run(["chown", "--recursive", str(user.pw_uid), folder], check=True)
        java_options = f"-Djava.io.tmpdir={folder}/tmp -XX:TieredStopAtLevel=1"
        java = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("java")).resolve().parents[1])
        result = subprocess.run(
            [
                *[folder / "bin" / "spark-sql", "--master=local-cluster[1,1,1024]"],
                *["--jars=dist/ferrule.jar", "--files=dist/native_range.sparkpkg"],
                *["--driver-java-options", java_options, "--conf=spark.ui.enabled=false"],
                f"--conf=spark.executor.extraJavaOptions={java_options}",
                *["-e", "CREATE TABLE t USING native_range OPTIONS (end 5); SELECT sum(id) FROM t"],
            ],
            env={
                "PATH": "/usr/bin:/bin",
                "JAVA_HOME": java,
                "SPARK_HOME": folder,
                "SPARK_LOCAL_IP": "127.0.0.1",
                "SPARK_SCALA_VERSION": "2.13",
            },
            cwd=folder,
            user=user.pw_uid,
            group=user.pw_gid,
            extra_groups=[],
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.stdout.split() == ["10"], result.stderr
        assert list(folder.glob("tmp/ferrule-*")) == []
