"""Schemas, partitions, options and the order of calls in a batch read."""

import pyarrow as pa
import pytest
from support.plans import executed_plan
from support.script import Script
from support.source import NUMBERS

pytestmark = pytest.mark.versions


def ids(start, stop):
    return pa.record_batch({"id": pa.array(range(start, stop), pa.int64())})


def test_the_schema_is_inferred_and_given_back_to_the_reader(source):
    schema = pa.schema([pa.field("Id", pa.int32(), nullable=False), ("a.b `c`", pa.string())])
    frame = source.load(pa.record_batch([[1], ["x"]], schema))
    fields = [(f.name, f.dataType.simpleString(), f.nullable) for f in frame.schema]
    assert fields == [("Id", "int", False), ("a.b `c`", "string", True)]
    assert frame.collect() == [(1, "x")]
    assert source.journal.calls("create_reader") == [["Id i", "a.b `c` u?"]]


def test_a_given_schema_is_not_inferred(source):
    frame = source.load(schema="id long", fail="schema")
    assert frame.collect() == [(1,), (2,), (3,)]
    assert source.journal.calls("schema") == []


def test_a_query_plans_once_and_closes_all_without_garbage_collection(source):
    frame = source.load(Script.of(ids(0, 2), ids(2, 4)))
    for _ in range(2):
        assert frame.collect() == [(0,), (1,), (2,), (3,)]
    source.journal.assert_all_closed()
    planning = ["schema", "create_reader", "partitions"]
    assert source.journal.call_order(*planning) == planning
    assert sorted(source.journal.calls("read")) == [["0"], ["0"], ["1"], ["1"]]


@pytest.mark.parametrize("mode", ["simple", "extended", "formatted", "cost", "codegen"])
def test_a_query_that_is_only_explained_closes_its_handles(spark, source, mode):
    source.load().filter("id > 1").explain(mode=mode)
    source.journal.assert_all_closed(spark)
    assert source.journal.opened()["source"] > 0
    assert source.journal.calls("read") == []


def test_many_partitions_of_many_batches(source):
    partitions, start = [], 0
    for index in range(24):
        partitions.append([])
        for batch in range(index % 6):
            rows = (0, 1, 7, 64, 5000)[(index + batch) % 5]
            partitions[-1].append(ids(start, start + rows))
            start += rows
    frame = source.load(Script.of(*partitions, schema=NUMBERS.schema))
    assert [row.id for row in frame.collect()] == list(range(start))
    assert sorted(int(index) for [index] in source.journal.calls("read")) == list(range(24))


def test_no_partitions_give_no_rows(source):
    assert source.load(partitions=0).collect() == []
    assert source.journal.calls("read") == []


def test_100_000_partitions_are_planned(source):
    assert source.load(partitions=100_000).limit(1).collect() == [(1,)]


def test_filters_and_limits_are_applied(source):
    frame = source.load([ids(0, 50), ids(50, 100)]).filter("id % 10 = 3 AND id > 20")
    assert frame.limit(4).collect() == [(23,), (33,), (43,), (53,)]


def test_option_keys_arrive_in_lower_case_and_text_arrives_whole(spark, source):
    options = source.options(**{"MiXed": "VaLue", "Clé🦀": "é€🦀\n\t%", "empty": ""})
    assert spark.read.format(source.name).options(**options).load("/a path/🦀").count() == 3
    expected = {key.lower(): value for key, value in options.items()} | {"path": "/a path/🦀"}
    assert source.journal.options()
    assert all(options == expected for options in source.journal.options())


def test_many_options_and_columns_cross_the_interface(source):
    names = [f"c{i}" for i in range(200)]
    batch = pa.record_batch([[i] for i in range(200)], names)
    frame = source.load(batch, **dict.fromkeys(names, "value"))
    assert frame.select(names[1:]).collect() == [tuple(range(1, 200))]


def test_column_names_may_hold_emoji(source):
    frame = source.load(pa.record_batch({"a": [1], "🦀": [{"é😀": 2}]}))
    assert frame.select("`🦀`.`é😀`").collect() == [(2,)]
    assert source.journal.calls("create_reader") == [["a l?", "🦀 +s?<é😀 l?>"]]
    assert source.journal.calls("prune_columns") == [["🦀"]]


def test_a_library_may_move_the_schemas_it_is_given(source):
    assert source.load(move_inputs=True).count() == 3


def test_the_plan_names_the_source_and_no_class(source, capsys):
    frame = source.load()
    assert f"BatchScan {source.name}[" in executed_plan(frame)
    for mode in ("extended", "formatted"):
        frame.explain(mode=mode)
    plans = capsys.readouterr().out
    assert source.name in plans
    assert "ferrule" not in plans.lower()
    assert "class " not in plans


def test_a_scan_is_columnar(source):
    frame = source.load()
    frame.collect()
    assert "ColumnarToRow" in executed_plan(frame)


def union_of_shuffles(left, right):
    union = left.repartition(2, "id").union(right.repartition(2, "id"))
    return sorted(row.id for row in union.collect()), executed_plan(union)


def test_scans_that_differ_in_an_option_share_no_exchange(source):
    rows, plan = union_of_shuffles(source.load(ids(0, 2)), source.load(ids(2, 4)))
    assert rows == [0, 1, 2, 3]
    assert "ReusedExchange" not in plan


def test_equal_scans_share_an_exchange(source):
    frame = source.load(ids(0, 2))
    rows, plan = union_of_shuffles(frame, frame)
    assert rows == [0, 0, 1, 1]
    assert "ReusedExchange" in plan


def test_scans_of_different_sources_share_no_exchange(spark, standard_libraries, source_named):
    options = source_named("scripted_c").options()
    frames = [spark.read.format(f"scripted_{each}").load(**options) for each in standard_libraries]
    _, plan = union_of_shuffles(*frames)
    assert "ReusedExchange" not in plan


def test_a_cached_scan_does_not_answer_for_another(source):
    cached = source.load(ids(0, 2)).cache()
    try:
        assert cached.collect() == [(0,), (1,)]
        assert source.load(ids(2, 4)).collect() == [(2,), (3,)]
    finally:
        cached.unpersist()
