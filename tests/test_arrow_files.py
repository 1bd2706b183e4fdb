"""Each column of Arrow's integration files, unconverted, does what arrow_columns.toml says."""

import tomllib
from pathlib import Path

import pyarrow as pa
import pytest
from support.script import Script
from support.source import INFER, READ
from support.values import assert_reads_as

OUTCOMES = tomllib.loads(Path(__file__).with_name("arrow_columns.toml").read_text())


def open_file(shared_data, name):
    return pa.ipc.open_file(shared_data / "arrow" / f"generated_{name}.arrow_file")


def select(file, columns):
    """The batches of the columns with these names, and their script."""
    indices = [index for column in columns for index in file.schema.get_all_field_indices(column)]
    batches = [file.get_batch(i).select(indices) for i in range(file.num_record_batches)]
    return batches, Script.of(batches, schema=pa.schema(file.schema.field(i) for i in indices))


def test_the_table_lists_each_column_of_each_file_once(shared_data):
    files = {path.stem.removeprefix("generated_") for path in (shared_data / "arrow").iterdir()}
    assert set(OUTCOMES) == files
    for name, outcomes in OUTCOMES.items():
        listed = [column for columns in outcomes.values() for column in columns]
        assert sorted(listed) == sorted(set(open_file(shared_data, name).schema.names))


@pytest.mark.parametrize("name", OUTCOMES)
def test_columns(source, shared_data, set_conf, name):
    set_conf("spark.sql.timeType.enabled", True)
    file, outcomes = open_file(shared_data, name), OUTCOMES[name]
    for outcome, action in [("refused_type", INFER), ("refused_values", READ)]:
        for column in outcomes.get(outcome, []):
            _, script = select(file, [column])
            with source.fails(action, f"`{column}"):
                source.load(script)._collect_as_arrow()
    if "equal" in outcomes:
        batches, script = select(file, outcomes["equal"])
        assert_reads_as(source.load(script), *batches)
