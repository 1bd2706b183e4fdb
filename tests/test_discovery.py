"""How a short name finds an installed library or a configured package."""

import shutil

import pytest
from py4j.protocol import Py4JJavaError
from support.errors import PACKAGE, Containing, raises
from support.journal import Journal
from support.packages import MANIFEST, PLATFORM, entry_of, write_package, write_zip
from support.source import NUMBERS

pytestmark = pytest.mark.versions


@pytest.fixture
def library(standard_libraries, interface):
    return standard_libraries[interface]


@pytest.fixture(scope="module")
def first(builder):
    return builder.build("c")


@pytest.fixture(scope="module")
def second(builder):
    return builder.build("jni")


def assert_unknown(spark, name):
    with pytest.raises(Py4JJavaError, match=rf"\[DATA_SOURCE_NOT_FOUND\] .*: {name}\. "):
        spark.read.format(name).load()


@pytest.mark.parametrize("spelling", ["MixedCase", "mixedcase", "MIXEDCASE"])
def test_a_package_answers_in_any_case_and_gets_its_manifests_spelling(
    spark, package, library, spelling
):
    source = package(library.path, "MixedCase")
    assert spark.read.format(spelling).load(**source.options()).count() == 3
    assert source.journal.names() == {"MixedCase"}


def test_an_installed_library_answers_in_any_case_and_gets_the_lower_case_name(
    spark, install, library
):
    source, _ = install(library.path)
    assert spark.read.format(source.name.upper()).load(**source.options()).count() == 3
    assert source.journal.names() == {source.name}


def test_a_library_is_found_beside_a_bin_folder_on_the_path(jvm, install, library):
    source, _ = install(library.path, jvm.prefix / "lib")
    assert source.build_number() == library.number


def test_the_java_library_path_comes_before_the_path(jvm, install, first, second):
    install(second.path, jvm.prefix / "lib")
    source, _ = install(first.path, jvm.library_path)
    assert source.build_number() == first.number


def test_a_folder_with_a_librarys_name_is_passed_over(jvm, install, first):
    source, path = install(first.path, jvm.prefix / "lib")
    (jvm.library_path / path.name).mkdir()
    assert source.build_number() == first.number


def test_only_plain_names_find_installed_libraries(spark, jvm, first):
    shutil.copy(first.path, jvm.library_path / "libspark_datasource_has-dash.so")
    assert_unknown(spark, "has-dash")


def test_a_package_comes_before_an_installed_library(install, package, first, second):
    installed, _ = install(first.path)
    assert package(second.path, installed.name).build_number() == second.number


def test_a_java_source_comes_before_a_package(spark, package, first, tmp_path):
    package(first.path, "json")
    (tmp_path / "rows.json").write_text('{"a": 7}')
    assert spark.read.format("json").load(str(tmp_path / "rows.json")).collect() == [(7,)]


def test_the_ferrule_format_takes_the_name_as_an_option(spark, source):
    reader = spark.read.format("ferrule").option("source", source.name.upper())
    assert reader.load(**source.options()).collect() == [(1,), (2,), (3,)]
    assert source.journal.names() == {source.name}


def test_an_unknown_name_is_unknown_to_spark(spark):
    assert_unknown(spark, "no_such_source")


@pytest.mark.parametrize("how", ["package", "installed"])
def test_a_lookup_loads_no_connector(spark, jvm, builder, interface, package, install, how):
    library = builder.build(interface)
    source, path = (
        (package(library.path), library.path) if how == "package" else install(library.path)
    )

    def is_mapped():
        return path.name in {mapped.name for mapped in jvm.mapped_files()}

    data_source = spark._jvm.org.apache.spark.sql.execution.datasources.DataSource
    conf = spark._jsparkSession.sessionState().conf()
    for name in ("csv", source.name):
        assert data_source.lookupDataSource(name, conf) is not None
    assert_unknown(spark, "no_such_source")
    assert not is_mapped()
    assert [str(library.number)] not in Journal(jvm.load_journal).calls("open")

    source.assert_works()
    assert is_mapped()


@pytest.mark.parametrize(
    ("file_name", "entry"),
    [
        pytest.param("a.sparkpkg", lambda path: path, id="file"),
        pytest.param("a.zip", lambda path: path, id="file with another extension"),
        pytest.param("a.sparkpkg", lambda path: path.parent, id="folder"),
        pytest.param("with space.sparkpkg", lambda path: path.as_uri(), id="file URI"),
        pytest.param("a.sparkpkg", lambda path: f"file:{path.parent}", id="folder URI"),
    ],
)
def test_configured_paths(add_paths, source_named, first, tmp_path, file_name, entry):
    add_paths(entry(write_package(tmp_path / "packages" / file_name, first.path, "variant")))
    assert source_named("variant").build_number() == first.number


@pytest.mark.parametrize("file_name", ["a.zip", "below/a.sparkpkg"])
def test_a_folder_gives_only_its_own_sparkpkg_files(spark, add_paths, first, tmp_path, file_name):
    write_package(tmp_path / file_name, first.path, "variant")
    add_paths(tmp_path)
    assert_unknown(spark, "variant")


def test_a_name_is_gone_with_its_path(spark, package, first, set_conf, tmp_path):
    package(first.path).assert_works()
    set_conf("spark.sql.dataSource.native.paths", "")
    assert_unknown(spark, "variant")


def test_one_package_serves_several_names(add_paths, source_named, library, tmp_path):
    add_paths(write_package(tmp_path / "a.sparkpkg", library.path, "one", "crab🦀"))
    for name in ("one", "crab🦀"):
        source = source_named(name)
        source.assert_works()
        assert source.journal.names() == {name}


def test_two_packages_with_one_name_conflict(add_paths, source_named, first, second, tmp_path):
    b = write_package(tmp_path / "b.sparkpkg", first.path, "variant", "one")
    a = write_package(tmp_path / "a.sparkpkg", second.path, "VARIANT")
    add_paths(b, a)
    with raises("NATIVE_DATA_SOURCE_PACKAGE_CONFLICT", packages=f"{a}, {b}"):
        source_named("variant").load()
    source_named("one").assert_works()


def test_packages_with_equal_checksums_count_as_one(add_paths, package, first, tmp_path):
    source = package(first.path)
    add_paths(shutil.copy(tmp_path / "variant.sparkpkg", tmp_path / "copy.sparkpkg"), tmp_path)
    assert source.build_number() == first.number


def test_a_package_replaced_in_place_is_read_anew(package, first, second, tmp_path):
    source = package(first.path)
    assert source.build_number() == first.number
    write_package(tmp_path / "variant.sparkpkg", second.path, "variant")
    assert source.build_number() == second.number


def test_unusable_paths_and_packages_affect_no_other_name(
    spark, add_paths, package, first, tmp_path
):
    broken = tmp_path / "broken"
    write_zip(broken / "no-manifest.sparkpkg", {"readme": ""})
    write_zip(broken / "not-json.sparkpkg", {MANIFEST: '{"dataSources": ["unparsed"'})
    write_package(broken / "too-new.sparkpkg", first.path, "one", "variant", abiVersion=2)
    write_package(broken / "invalid.sparkpkg", first.path, "one", "variant", libraries={})
    (broken / "not-a-zip.sparkpkg").write_text("text")
    (broken / "folder.sparkpkg").mkdir()
    add_paths(broken, tmp_path / "missing", "unknown-scheme:/a.sparkpkg")

    assert package(first.path).build_number() == first.number
    assert spark.read.format("text").load(str(broken / "not-a-zip.sparkpkg")).count() == 1
    assert_unknown(spark, "unparsed")
    # Of two unusable packages, the one with an unsupported version speaks.
    with raises(f"{PACKAGE}.UNSUPPORTED_ABI_VERSION", path=str(broken / "too-new.sparkpkg")):
        spark.read.format("one").load()


def test_a_manifest_of_a_later_version_is_refused(add_paths, source_named, first, tmp_path):
    path = write_package(tmp_path / "a.sparkpkg", first.path, "variant", abiVersion=2)
    add_paths(path)
    with raises(f"{PACKAGE}.UNSUPPORTED_ABI_VERSION", path=str(path), version="2", supported="1"):
        source_named("variant").load()


def test_a_package_for_other_platforms_wins_the_lookup_and_fails(
    add_paths, install, first, tmp_path
):
    source, _ = install(first.path)
    libraries = dict.fromkeys(["windows-x86_64", "osx-aarch64"], entry_of(first.path))
    path = write_package(tmp_path / "a.sparkpkg", first.path, source.name, libraries=libraries)
    add_paths(path)
    with raises(
        f"{PACKAGE}.UNSUPPORTED_PLATFORM",
        path=str(path),
        platform=PLATFORM,
        platforms="osx-aarch64, windows-x86_64",
    ):
        source.load()


@pytest.mark.parametrize(
    ("change", "culprit"),
    [
        ({"abiVersion": 0}, "abiVersion"),
        ({"abiVersion": "1"}, "abiVersion"),
        ({"abiVersion": 2**31}, "abiVersion"),
        ({"dataSources": ["variant", ""]}, "dataSources"),
        ({"libraries": {}}, "libraries"),
        ({"libraries": {"osx-aarch64": "absent.dylib"}}, "absent.dylib"),
    ],
    ids=str,
)
def test_an_invalid_manifest_names_its_fault(
    add_paths, source_named, first, tmp_path, change, culprit
):
    path = write_package(tmp_path / "a.sparkpkg", first.path, "variant", **change)
    add_paths(path)
    with raises(f"{PACKAGE}.INVALID_MANIFEST", path=str(path), reason=Containing(culprit)):
        source_named("variant").load()


def test_unknown_manifest_fields_are_ignored(add_paths, source_named, first, tmp_path):
    add_paths(write_package(tmp_path / "a.sparkpkg", first.path, "variant", author={"a": [1]}))
    assert source_named("variant").load().count() == NUMBERS.num_rows
