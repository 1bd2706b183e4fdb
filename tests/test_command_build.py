"""`ferrule pack` in a crate. This one has no dependencies, so that it builds at once."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.authoring import TOOLS, ZIG
from support.command import COULD_NOT_WORK, WRONG_USAGE
from support.packages import PLATFORM

MANIFEST = """
[package]
name = "tiny-crate"
edition = "2024"

[features]
broken = []

[lib]
name = "renamed"
crate-type = ["cdylib", "rlib"]
"""
CODE = r"""
#[cfg(feature = "broken")]
compile_error!("as asked");

#[used]
#[unsafe(link_section = ".ferrule")]
static NAMES: [u8; 5] = *b"tiny\0";

#[unsafe(no_mangle)]
extern "C" fn spark_ds_init() -> i32 {
    std::thread::spawn(|| 1).join().unwrap()
}
"""


@pytest.fixture
def crate(tmp_path):
    (tmp_path / "crate" / "src").mkdir(parents=True)
    (tmp_path / "crate" / "Cargo.toml").write_text(MANIFEST)
    (tmp_path / "crate" / "src" / "lib.rs").write_text(CODE)
    return tmp_path / "crate"


@pytest.fixture
def ferrule(command, crate, tmp_path):
    """With Rust and a linker, but without Zig."""
    programs = tmp_path / "programs"
    programs.mkdir()
    for program in ("cargo", "rustc", "cc", "ld", "sh"):
        (programs / program).symlink_to(shutil.which(program))
    return command.at(crate, PATH=programs, CARGO_TARGET_DIR=tmp_path / "target")


def test_a_member_of_a_workspace(ferrule, crate, tmp_path):
    (tmp_path / "Cargo.toml").write_text('[workspace]\nresolver = "3"\nmembers = ["crate"]')
    report = ferrule.json("pack")
    assert report["path"] == str(crate / "tiny-crate.sparkpkg")
    assert report["manifest"]["dataSources"] == ["tiny"]
    assert report["manifest"]["libraries"] == {PLATFORM: f"{PLATFORM}/librenamed.so"}

    shutil.rmtree(tmp_path / "target")
    assert ferrule.json("pack")["checksum"] == report["checksum"]
    assert "is a workspace" in ferrule.at(tmp_path).error(WRONG_USAGE, "pack")


def test_zig_in_the_python_environment_builds_for_an_old_glibc(ferrule, tmp_path):
    site = tmp_path / "env" / "lib" / "python3.12" / "site-packages"
    (site / "ferrule" / "bin").mkdir(parents=True)
    (site / "ferrule" / "__init__.py").touch()
    (site / "ziglang").symlink_to(ZIG.parent)
    (tmp_path / "env" / "bin").mkdir()
    (tmp_path / "env" / "bin" / "cargo-zigbuild").symlink_to(TOOLS / "bin" / "cargo-zigbuild")
    ferrule = replace(ferrule, path=Path(shutil.copy(ferrule.path, site / "ferrule" / "bin")))

    report = ferrule.json("pack", "--target", PLATFORM, "--jar")
    assert os.path.basename(report["path"]) == "tiny-crate.jar"
    assert tuple(map(int, report["libraries"][0]["glibc"].split("."))) <= (2, 17)
    assert (report["sources"], report["warnings"]) == (["tiny"], [])


def test_missing_tools_are_named(ferrule, tmp_path):
    zig = "pip install cargo-zigbuild ziglang"
    assert zig in ferrule.run("pack", "--target", PLATFORM).stderr
    assert zig in ferrule.error(COULD_NOT_WORK, "pack", "--target", f"{PLATFORM}.2.28")
    rare = "sparc64-unknown-linux-gnu"
    assert f"rustup target add {rare}" in ferrule.error(COULD_NOT_WORK, "pack", "--target", rare)
    assert "no target `toaster`" in ferrule.error(WRONG_USAGE, "pack", "--target", "toaster")
    assert "needs Cargo" in ferrule.at(PATH=tmp_path, CARGO="cargo").error(COULD_NOT_WORK, "pack")


def test_crates_that_give_no_library(ferrule, crate, tmp_path):
    failed = ferrule.run("pack", "--", "--features=broken", code=COULD_NOT_WORK)
    assert "as asked" in failed.stderr
    assert "the build of tiny-crate failed" in failed.stderr

    (crate / "Cargo.toml").write_text(MANIFEST.replace('"cdylib", ', ""))
    assert 'crate-type = ["cdylib"]' in ferrule.error(WRONG_USAGE, "pack")
    assert "is in no crate" in ferrule.at(tmp_path).error(WRONG_USAGE, "pack")
    assert list(crate.glob("*.sparkpkg")) == []
