"""A schema that is malformed, or is not the planned one, fails its query."""

import pyarrow as pa
import pytest
from support.script import Field, NullList, Script
from support.source import INFER, PLAN, READ

STRUCT = pa.struct([("a", pa.int32())])
PLANNED = {"planned": pa.int64(), "d": pa.decimal128(9, 2), "at": pa.timestamp("us"), "s": STRUCT}

# Each schema of a stream, and a word that shows it in the message.
STREAM_SCHEMAS = {
    "a column too few": (dict(list(PLANNED.items())[:-1]), "planned"),
    "a column too many": (PLANNED | {"extra": pa.int8()}, "extra"),
    "another order": (dict(reversed(PLANNED.items())), "planned"),
    "another case": ({name.upper(): kind for name, kind in PLANNED.items()}, "PLANNED"),
    "a narrower integer": (PLANNED | {"planned": pa.int16()}, "smallint"),
    "another scale": (PLANNED | {"d": pa.decimal128(9, 3)}, "decimal(9,3)"),
    "a time zone": (PLANNED | {"at": pa.timestamp("us", "UTC")}, "timestamp_ntz"),
    "another field name": (PLANNED | {"s": pa.struct([("renamed", pa.int32())])}, "renamed"),
    "another field type": (PLANNED | {"s": pa.struct([("a", pa.float32())])}, "float"),
}


def empty_script(schema):
    return Script.of([], schema=pa.schema(schema))


@pytest.mark.parametrize(("schema", "word"), STREAM_SCHEMAS.values(), ids=STREAM_SCHEMAS)
def test_a_stream_of_another_schema_is_refused_with_both_schemas(source, schema, word):
    script = empty_script(PLANNED)
    script.stream_schema = Field.of(pa.schema(schema))
    source.assert_refused(script, READ, "planned", "decimal(9,2)", word)


@pytest.mark.parametrize("kind", [pa.uint32(), pa.dictionary(pa.int32(), pa.int32())], ids=str)
def test_an_unsupported_type_in_a_stream_is_refused_by_name(source, kind):
    script = empty_script({"s": pa.struct([("a", kind)])})
    source.assert_refused(script, READ, column="s.a", schema="s struct<a: int>")


def test_a_streams_metadata_and_the_names_inside_lists_and_maps_do_not_matter(source):
    key, value = pa.field("k", pa.int64(), nullable=False), pa.field("v", pa.int64())
    fields = [pa.field("l", pa.list_(value), metadata={"a": "b"}), ("m", pa.map_(key, value))]
    script = Script.of(pa.record_batch([[[1]], [{2: 3}]], pa.schema(fields, {"c": "d"})))
    entries = script.stream_schema.children[1].children[0]
    entries.name, entries.children[0].name, entries.children[1].name = b"pairs", b"value", b"key"
    assert source.load(script, "l array<long>, m map<long, long>").collect() == [([1], {2: 3})]


@pytest.mark.parametrize(
    "changes",
    [
        {"format": None},
        {"format": b""},
        {"format": b"?"},
        {"format": b"d:39,0"},
        {"format": b"d:0,0"},
        {"format": b"d:5,6"},
        {"format": b"d:five"},
        {"format": b"+l"},
        {"format": b"+m"},
        {"format": b"+s", "children": [None]},
        {"format": b"+s", "children": NullList(1)},
        {"format": b"+s", "children": NullList(-1)},
    ],
    ids=str,
)
def test_a_malformed_field_is_refused_by_name(source, changes):
    script = empty_script({"ok": pa.int8(), "bad": pa.int8()})
    vars(script.inferred_schema.children[1]).update(changes)
    source.assert_refused(script, INFER, "`bad")


def test_a_name_that_is_not_utf8_is_refused(source):
    script = empty_script({"name": pa.int8()})
    script.inferred_schema.children[0].name = b"\xff"
    source.assert_refused(script, INFER, "UTF-8")


def test_a_schema_that_is_no_struct_is_refused(source):
    script = empty_script({"id": pa.int64()})
    script.inferred_schema = script.inferred_schema.children[0]
    source.assert_refused(script, INFER, "struct")


def test_duplicate_names_are_refused(source):
    twice = [("twice", pa.int8()), ("twice", pa.int16())]
    source.assert_refused(empty_script(twice), INFER, "twice")
    source.assert_refused(empty_script({"s": pa.struct(twice)}), INFER, "`s", "twice")


@pytest.mark.parametrize("interface", ["c"])
def test_a_column_name_with_a_nul_is_refused(source):
    source.assert_refused(empty_script({}), PLAN, "before", schema="`before\0after` int")
    assert source.journal.calls("create_reader") == [["id l?"]]
