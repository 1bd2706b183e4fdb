"""The test libraries notice a host that breaks the rules. Here that host is Python."""

import ctypes
from ctypes import CDLL, Structure, byref, c_char_p, c_int64, c_size_t, c_void_p

import pytest
from support.c_data import CArray
from support.source import Source

CHECK = ctypes.CFUNCTYPE(None)(lambda: None)


class Options(Structure):
    _fields_ = (("packed", c_char_p), ("length", c_size_t))


class CallbackCheck(Structure):
    _fields_ = (("check", type(CHECK)), ("context", c_void_p))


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
    library.stream_open(options, b"0", c_size_t(1), CallbackCheck(CHECK), stream)
    ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_void_p)(stream[1])(stream, byref(batch))
    values = (c_int64 * 3).from_address(batch.children[0].contents.buffers[1])
    assert list(values) == [1, 2, 3]
    assert source.journal.live() == {"stream": 1, "batch": 1}

    batch.release(batch)
    # The allocator may have reused the memory, so the poison itself is not certain to be there.
    assert list(values) != [1, 2, 3]
    assert source.journal.live() == {"stream": 1}
