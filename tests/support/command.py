"""Runs the `ferrule` command as a user does."""

import json
import os
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

FINE, FINDING, WRONG_USAGE, COULD_NOT_WORK = range(4)


@dataclass(frozen=True)
class Command:
    path: Path
    folder: Path | None = None
    variables: dict[str, str] = field(default_factory=dict)

    def at(self, folder: Path | None = None, **variables: object) -> "Command":
        """The same command in another folder, or with more environment variables."""
        more = {key: str(value) for key, value in variables.items()}
        return replace(self, folder=folder or self.folder, variables=self.variables | more)

    def run(self, *arguments: object, code: int = FINE) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | self.variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *arguments: object, code: int = FINE) -> Any:
        return json.loads(self.run("--json", *arguments, code=code).stdout)

    def error(self, code: int, *arguments: object) -> str:
        """The message with which it fails."""
        return self.json(*arguments, code=code)["error"]["message"]
