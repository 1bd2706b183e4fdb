"""The test libraries notice a host that breaks the rules. Here that host is Python."""

import ctypes
import re
from ctypes import CDLL, Structure, byref, c_char_p, c_int64, c_size_t, c_void_p
from random import Random

import pyarrow as pa
import pytest
from support.c_data import CArray, CSchema, exported
from support.random_data import LEAVES, random_batch
from support.recordings import recorded_batch
from support.source import NUMBERS, Source
from support.values import assert_same_values

CHECK = ctypes.CFUNCTYPE(None)(lambda: None)


class Options(Structure):
    _fields_ = (("packed", c_char_p), ("length", c_size_t))


class Task(Structure):
    _fields_ = (("check", type(CHECK)), ("is_interrupted", c_void_p), ("context", c_void_p))


@pytest.fixture
def source(tmp_path):
    return Source(None, "unhosted", tmp_path)


@pytest.fixture
def options(source):
    packed = "".join(f"{key}\0{value}\0" for key, value in source.options().items()).encode()
    return Options(packed, len(packed))


@pytest.fixture
def library(standard_libraries):
    return CDLL(standard_libraries["c"].path)


def test_a_leak_a_second_close_and_a_late_call_are_recorded(source, library, options):
    handle = c_void_p()
    library.source_create(b"unhosted", options, byref(handle))
    assert source.journal.live() == {"source": 1}
    library.source_close(handle)
    source.journal.assert_all_closed()

    library.source_close(handle)
    library.source_schema(handle, None)
    expected = [["source", "closed twice"], ["schema", "called after the close"]]
    assert source.journal.violations() == expected


def test_a_release_overwrites_the_batch(source, library, options):
    stream, batch = (c_void_p * 5)(), CArray()
    library.stream_open(options, b"0", c_size_t(1), Task(CHECK), stream)
    ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_void_p)(stream[1])(stream, byref(batch))
    values = (c_int64 * 3).from_address(batch.children[0].contents.buffers[1])
    assert list(values) == [1, 2, 3]
    assert source.journal.live() == {"stream": 1, "batch": 1}

    batch.release(batch)
    # The allocator may have reused the memory, so the poison itself is not certain to be there.
    assert list(values) != [1, 2, 3]
    assert source.journal.live() == {"stream": 1}


def test_an_abort_after_a_commit_and_a_close_with_neither_are_recorded(source, library, options):
    handle = c_void_p()
    library.source_create(b"unhosted", options, byref(handle))
    writers = [c_void_p(), c_void_p()]
    with exported(NUMBERS.schema, CSchema) as schema:
        for writer in writers:
            library.writer_create(handle, byref(schema), False, None, byref(writer))
    for finish in [library.writer_commit, library.writer_abort]:
        finish(writers[0], c_int64(-1), None, c_size_t(0))
    library.writer_close(writers[1])
    assert [function for function, _ in source.journal.violations()] == ["abort", "writer_close"]


def test_a_recorded_batch_is_the_one_that_was_written(source, library, options):
    random = Random(0)
    leaves = [kind for kind, _ in LEAVES if not re.search("large|view", str(kind))]
    nested = pa.map_(pa.string(), pa.list_(pa.struct([("d", pa.float64())])))
    schema = pa.schema((f"c{i}", kind) for i, kind in enumerate([*leaves, nested]))
    batch, writer = random_batch(random, schema, 20), c_void_p()
    library.data_writer_create(options, 0, c_int64(0), c_int64(-1), Task(CHECK), byref(writer))
    with exported(schema, CSchema) as c_schema, exported(batch, CArray) as c_array:
        library.data_writer_set_schema(writer, byref(c_schema))
        library.data_writer_write(writer, byref(c_array))
    [[_, file]] = source.journal.calls("batch")
    assert recorded_batch(file).schema == schema
    assert_same_values([recorded_batch(file)], [batch])
