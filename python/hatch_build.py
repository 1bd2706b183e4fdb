"""Puts the jar, the command and the bundled connectors into the wheel."""

import os
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

TAGS = {
    "linux-aarch64": "manylinux_2_17_aarch64",
    "linux-aarch64-musl": "musllinux_1_2_aarch64",
    "linux-x86_64": "manylinux_2_17_x86_64",
    "linux-x86_64-musl": "musllinux_1_2_x86_64",
    "osx-aarch64": "macosx_11_0_arm64",
    "osx-x86_64": "macosx_10_12_x86_64",
    "windows-aarch64": "win_arm64",
    "windows-x86_64": "win_amd64",
}


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # `cargo xtask dist` has built everything, and names the platform's folder. pip has not.
        binaries = Path(os.environ.get("FERRULE_BINARIES") or self._build())
        dist = Path(self.root, "dist")
        command = "ferrule.exe" if binaries.name.startswith("windows") else "ferrule"
        build_data["tag"] = f"py3-none-{TAGS[binaries.name]}"
        build_data["pure_python"] = False
        build_data["force_include"] = {
            str(dist / "ferrule.jar"): "ferrule/ferrule.jar",
            str(binaries / command): f"ferrule/bin/{command}",
            **{str(it): f"ferrule/connectors/{it.name}" for it in dist.glob("native_*.sparkpkg")},
        }

    def _build(self) -> str:
        xtask = ["cargo", "xtask"]
        subprocess.run([*xtask, "dist", "--no-wheel"], cwd=self.root, check=True)
        return subprocess.check_output([*xtask, "binaries"], cwd=self.root, text=True).strip()
