"""Results as Markdown on standard output, and progress on standard error."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    goal: float
    unit: str = "x"
    at_most: bool = False

    def cells(self) -> list[str]:
        met = self.measured <= self.goal if self.at_most else self.measured >= self.goal
        goal = f"{'at most' if self.at_most else 'at least'} {self.goal:g}{self.unit}"
        return [self.name, goal, f"{self.measured:.2f}{self.unit}", "met" if met else "missed"]


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def targets(results: Iterable[Target]) -> None:
    table("Targets", ["Target", "Goal", "Measured", ""], (result.cells() for result in results))


def hardware() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{os.cpu_count()} cores of {models[0] if models else 'an unnamed processor'}"
