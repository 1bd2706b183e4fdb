"""The C test library as `ferrule read` and `ferrule check` run it: with no Spark."""

from pathlib import Path

from support.command import Command
from support.source import NUMBERS, Data, Scripted


def flags(flag: str, options: dict[str, object]) -> list[str]:
    return [f"{flag}={key}={value}" for key, value in options.items()]


class Hosted(Scripted):
    def __init__(self, command: Command, library: Path, parent: Path) -> None:
        super().__init__(parent)
        self.command = command
        self.library = library

    def arguments(self, data: Data = NUMBERS, **options: object) -> list[object]:
        return [self.library, "--source=test", *flags("--option", self.options(data, **options))]

    def scratch(self, **options: object) -> list[str]:
        """A new, empty table."""
        all_options = self.options(**options)
        return flags("--scratch", {"store": all_options["script"] + "-store", **all_options})
