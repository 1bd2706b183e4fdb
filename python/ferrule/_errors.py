"""The one exception of this package."""

from __future__ import annotations


class FerruleError(Exception):
    """A package that cannot be used, or a Spark that cannot use it."""

    def __init__(self, message: str, condition: str | None = None) -> None:
        super().__init__(message)
        self.condition = condition
        """The error condition that Spark would raise for it, if there is one."""
