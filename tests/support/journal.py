"""Reads what a test library recorded of the host's calls."""

import gc
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

PATIENCE_SECONDS = 15


def wait_for(
    condition: Callable[[], object],
    between: Callable[[], object] = lambda: None,
    seconds: float = PATIENCE_SECONDS,
) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        between()
        time.sleep(0.02)
    return True


class Journal:
    """The kinds of handle are source, reader, stream_reader, stream, schema, batch, writer and
    data_writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch()

    def _events(self, *types: str) -> list[list[str]]:
        # What follows the last line break may be half written.
        lines = self.path.read_text().split("\n")[:-1]
        events = (line.split("\t") for line in lines if line.startswith(types))
        return [[None if it == "%00" else unquote(it) for it in event] for event in events]

    def calls(self, function: str) -> list[list[str]]:
        """The arguments of each call, with None for NULL."""
        return [arguments for _, name, *arguments in self._events("call") if name == function]

    def call_order(self, *functions: str) -> list[str]:
        """The calls of these functions, or of all."""
        names = (name for _, name, *_ in self._events("call"))
        return [name for name in names if name in functions or not functions]

    def await_calls(self, function: str, count: int = 1) -> list[list[str]]:
        assert wait_for(lambda: len(self.calls(function)) >= count), f"too few calls of {function}"
        return self.calls(function)

    def resume(self) -> None:
        """Ends the waits that the option `block` asks for, now and later."""
        self.path.with_suffix(".resume").touch()

    def names(self) -> set[str]:
        """The names that sources were created under."""
        return {name for name, *_ in self.calls("create")}

    def options(self) -> list[dict[str, str]]:
        """The options of each source created."""
        creations = self.calls("create")
        return [dict(zip(each[1::2], each[2::2], strict=True)) for each in creations]

    def settings(self, kind: str) -> list[dict[str, str]]:
        """The `session` or `hadoop` settings of each source that the second table has created."""
        return [dict(zip(each[::2], each[1::2], strict=True)) for each in self.calls(kind)]

    def violations(self) -> list[list[str]]:
        """Where each rule was broken, and how."""
        return [details for _, *details in self._events("violation")]

    def opened(self) -> Counter[str]:
        return Counter(kind for _, kind, _ in self._events("open"))

    def live(self) -> Counter[str]:
        events = self._events("open", "close")
        closed = {address for event, _, address in events if event == "close"}
        return Counter(kind for _, kind, address in events if address not in closed)

    def most_live_at_once(self, kind: str) -> int:
        live = most = 0
        for event, event_kind, _ in self._events("open", "close"):
            if event_kind == kind:
                live += 1 if event == "open" else -1
                most = max(most, live)
        return most

    def assert_all_closed(self, spark=None) -> None:
        """Each handle was closed once and no rule was broken.

        Given a session, collects garbage while waiting, for handles that close when unreachable.
        """

        def collect_garbage():
            if spark is not None:
                gc.collect()
                spark._jvm.System.gc()

        wait_for(lambda: not self.live(), between=collect_garbage)
        assert self.violations() == []
        assert self.live() == {}
