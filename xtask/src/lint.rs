//! The formatters, linters and type checker of each language. `javac -Xlint` is part of every build.

use anyhow::Result;
use xshell::cmd;

use crate::python::{NEWEST_SPARK, Python};
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace) -> Result<()> {
    let shell = &workspace.shell;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(
        shell,
        "cargo clippy --workspace --all-targets --locked -- --deny warnings"
    )
    .run()?;
    cmd!(
        shell,
        "cargo doc --workspace --no-deps --document-private-items --locked"
    )
    .env("RUSTDOCFLAGS", "--deny warnings")
    .run()?;

    for project in ["jvm-shim", "bench/peers"] {
        workspace
            .maven(project)
            .args(["spotless:check", "compile"])
            .run()?;
    }

    let python = Python::with_spark(workspace, NEWEST_SPARK)?;
    python.module("ruff").arg("check").run()?;
    python.module("ruff").args(["format", "--check"]).run()?;
    python.module("mypy").run()?;

    let c_sources = cmd!(shell, "git ls-files *.c *.cpp *.h").read()?;
    Ok(python
        .program("clang-format")
        .args(["--dry-run", "--Werror"])
        .args(c_sources.lines())
        .run()?)
}
