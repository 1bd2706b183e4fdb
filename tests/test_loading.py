"""Opening libraries: once each, apart from each other, and only if they are fit to call."""

import pytest
from support.errors import LIBRARY, PACKAGE, Containing, raises
from support.journal import Journal
from support.libraries import JNI_PREFIX
from support.packages import entry_of, write_package
from support.source import PLAN

# The offsets of the functions in the layouts that were never released.
ALWAYS = [16, 24, 32, 64]
PINNED_READ = [40, 96, 112, 168]
PINNED_READ_OPTIONAL = [72, 80, 88, 104]
PINNED_STREAM_READ = [48, 120, 128, 136, 160, 168]
PINNED_WRITE = [56, 184, 192, 200, 208, 216, 224, 232, 240]


def middle(offsets):
    """Middle is Pinned without `push_predicates`."""
    return [offset - 8 if offset > 72 else offset for offset in offsets if offset != 72]


def load_events(jvm, library):
    journal = Journal(jvm.load_journal)
    return [journal.calls(event).count([str(library.number)]) for event in ("open", "initialize")]


@pytest.fixture(params=["package", "installed"])
def assert_not_loaded(request, package, install, source_named, standard_libraries, tmp_path):
    """Offers a file in one of the two ways, and expects the same refusal at each use."""

    def check(library, subcondition="CANNOT_LOAD", **parameters):
        if request.param == "installed":
            source, path = install(library)
            condition = f"{LIBRARY}.{subcondition}"
        else:
            source, path = package(library), tmp_path / "variant.sparkpkg"
            condition = f"{PACKAGE}.{subcondition}"
            if subcondition == "CANNOT_LOAD":
                condition = f"{PACKAGE}.INVALID_LIBRARY"
                parameters["library"] = entry_of(library)
        for schema in (None, "id long"):
            with raises(condition, path=str(path), **parameters):
                source.load(schema=schema).collect()
        assert source.journal.call_order() == []
        source_named("scripted_c").assert_works()

    return check


def test_a_package_opens_once(jvm, builder, interface, add_paths, source_named, tmp_path):
    library = builder.build(interface)
    add_paths(write_package(tmp_path / "a.sparkpkg", library.path, "one", "variant"))
    for name in ("one", "variant", "one"):
        assert source_named(name).load(partitions=4).count() == 12
    assert load_events(jvm, library) == [1, 1]


def test_a_library_linked_under_two_names_opens_once(
    jvm, builder, interface, install, source_named
):
    library = builder.build(interface)
    source, path = install(library.path)
    path.with_stem(f"{path.stem}_link").symlink_to(path)
    linked = source_named(f"{source.name}_link")
    assert source.build_number() == linked.build_number() == library.number
    assert linked.journal.names() == {linked.name}
    assert load_events(jvm, library) == [1, 1]


def test_builds_with_the_same_file_name_soname_and_symbols_work_side_by_side(
    builder, interface, package, tmp_path
):
    builds = {}
    for name in ("one", "variant"):
        library = builder.build(interface)
        builds[package(library.path.rename(tmp_path / "libsame.so"), name)] = library.number
    for _ in range(2):
        assert {source: source.build_number() for source in builds} == builds


def test_a_file_that_is_no_library_is_refused(assert_not_loaded, tmp_path):
    path = tmp_path / "libtext.so"
    path.write_text("This is not a library.\n" * 100)
    assert_not_loaded(path)


def test_a_file_that_could_not_be_opened_is_tried_again(install, standard_libraries, tmp_path):
    (tmp_path / "empty").touch()
    source, path = install(tmp_path / "empty")
    with raises(f"{LIBRARY}.CANNOT_LOAD"):
        source.load()
    path.write_bytes(standard_libraries["c"].path.read_bytes())
    source.assert_works()


def test_a_library_with_an_undefined_symbol_is_refused(assert_not_loaded, builder):
    library = builder.build("c", undefined_symbol="defined_nowhere")
    assert_not_loaded(library.path, reason=Containing("defined_nowhere"))


def test_a_library_with_no_entry_point_is_refused(assert_not_loaded, builder, interface):
    library = builder.build(interface, hide=["spark_ds_init", f"{JNI_PREFIX}abiVersion"])
    assert_not_loaded(library.path, reason=Containing("spark_ds_init"))


@pytest.mark.parametrize("version", [0, 2])
def test_another_abi_version_is_refused(jvm, assert_not_loaded, builder, interface, version):
    library = builder.build(interface, ABI_VERSION=version)
    assert_not_loaded(library.path, "UNSUPPORTED_ABI_VERSION", version=str(version), supported="1")
    assert load_events(jvm, library) == [1, 1]


@pytest.mark.parametrize(
    ("interface", "macros", "reason"),
    [
        ("c", {"INIT_STATUS": 4217}, "4217"),
        ("c", {"NO_TABLE": 1}, "table"),
        ("c", {"TABLE_SIZE": 15}, "15"),
        ("jni", {"ON_LOAD_RESULT": "JNI_ERR"}, "JNI_OnLoad"),
        ("jni", {"ON_LOAD_RESULT": "0x7fff0000"}, "JNI_OnLoad"),
    ],
    ids=str,
)
def test_a_failed_initialization_is_refused_and_not_repeated(
    jvm, assert_not_loaded, builder, interface, macros, reason
):
    library = builder.build(interface, **macros)
    assert_not_loaded(library.path, reason=Containing(reason))
    assert load_events(jvm, library) == [1, 1]


@pytest.mark.parametrize(
    ("size", "offsets"),
    [
        pytest.param(248, PINNED_READ + PINNED_READ_OPTIONAL, id="Pinned reader"),
        pytest.param(176, PINNED_READ, id="Pinned cut after read"),
        pytest.param(248, PINNED_STREAM_READ, id="Pinned stream reader"),
        pytest.param(248, PINNED_READ + PINNED_WRITE, id="Pinned reader and writer"),
        pytest.param(240, middle(PINNED_READ + PINNED_READ_OPTIONAL), id="Middle reader"),
        pytest.param(168, middle(PINNED_READ), id="Middle cut after read"),
        pytest.param(248, [*middle(PINNED_READ), 240], id="Middle with push_domains"),
        pytest.param(240, middle(PINNED_WRITE), id="Middle writer"),
    ],
)
def test_a_prerelease_layout_is_refused_and_not_called(builder, package, size, offsets):
    slots = ",".join(map(str, ALWAYS + offsets))
    source = package(builder.build("prerelease", TABLE_SIZE=size, OFFSETS=slots).path)
    with raises(f"{PACKAGE}.INVALID_LIBRARY", reason=Containing("ebuild")):
        source.load()


@pytest.mark.parametrize("size", [152, 159, 224, 240, 248, 320])
def test_a_final_table_may_be_cut_short_or_be_longer(builder, package, size):
    package(builder.build("c", TABLE_SIZE=size).path).assert_works()


def test_a_slot_that_ends_past_the_tables_size_is_missing(builder, package):
    source = package(builder.build("c", TABLE_SIZE=151).path)
    with source.fails(PLAN, "read"):
        source.load(schema="id long").collect()


def test_a_jni_library_needs_no_on_load_function(builder, package):
    package(builder.build("jni", hide=["JNI_OnLoad"]).path).assert_works()
