"""Interrupts writes. This runs in a process that has `interrupt.c` preloaded."""

import ctypes
import os
import signal
import traceback
from collections.abc import Callable
from enum import IntEnum

from jsonl.host import SinkError, table


class Outcome(IntEnum):
    KILLED = -signal.SIGKILL
    UNDISTURBED = 0
    SUCCEEDED = 1
    FAILED = 2
    FAILED_AFTER_PUBLISHING = 3


def _attempt(work: Callable[[], object], step: int) -> Outcome:
    try:
        work()
    except SinkError as error:
        published = "the rows are published" in str(error)
        return Outcome.FAILED_AFTER_PUBLISHING if published else Outcome.FAILED
    seen = ctypes.c_int.in_dll(ctypes.CDLL(None), "interrupt_steps_seen").value
    return Outcome.UNDISTURBED if seen < step else Outcome.SUCCEEDED


def interrupted(work: Callable[[], object], steps: str, step: int, by: str = "kill") -> Outcome:
    """Runs `work` in a child, up to the given one of the steps that match a pattern."""
    table()
    if child := os.fork():
        return Outcome(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    try:
        os.environ.update(INTERRUPT_AT=str(step), INTERRUPT_STEPS=steps)
        if by == "error":
            os.environ["INTERRUPT_ERROR"] = "1"
        os._exit(_attempt(work, step))
    finally:
        traceback.print_exc()
        os._exit(100)
