"""Asks the `ferrule` command, which has every rule about packages."""

from __future__ import annotations

import json
import subprocess
from typing import Any

from ferrule._errors import FerruleError
from ferrule._files import COMMAND


def ask(verb: str, *paths: str) -> Any:
    """The verb's JSON document."""
    done = subprocess.run([COMMAND, verb, "--json", "--", *paths], capture_output=True)
    if not done.stdout:
        raise FerruleError(f"`ferrule {verb}` failed: {done.stderr.decode(errors='replace')}")
    document = json.loads(done.stdout)
    if "error" in document:
        raise FerruleError(document["error"]["message"], document["error"]["condition"])
    return document
