//! What users get: the jar, and a package for each connector.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};
use ferrule_registry::{Platform, pack};
use xshell::cmd;

use crate::jar;
use crate::workspace::Workspace;

/// Each connector's crate and source name.
const CONNECTORS: [(&str, &str); 3] = [
    ("ferrule-jsonl", "native_jsonl"),
    ("ferrule-parquet", "native_parquet"),
    ("ferrule-range", "native_range"),
];

pub fn build(workspace: &Workspace) -> Result<()> {
    // The small test and benchmark libraries come along: Cargo picks features by the set of crates
    // that it builds, so a set for each chore would compile Arrow once for each.
    cmd!(
        workspace.shell,
        "cargo build --release --locked --workspace --exclude xtask"
    )
    .run()?;

    let dist = workspace.shell.create_dir("dist")?;
    let jar = jar::build(workspace, &workspace.library("ferrule-bridge"))?;
    // A rename, because a running Spark may have the old jar open.
    std::fs::rename(jar, dist.join("ferrule.jar"))?;
    for (package, source) in CONNECTORS {
        let file = dist.join(source).with_extension("sparkpkg");
        pack(
            &file,
            &[source],
            &[(Platform::detect(OS, ARCH), &workspace.library(package))],
        )
        .with_context(|| format!("cannot write {}", file.display()))?;
    }
    eprintln!("Wrote the jar and the packages to {}", dist.display());
    Ok(())
}
