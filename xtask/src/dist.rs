//! What users get: the jar, the command, a package for each connector, and the wheel.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ferrule_registry::pack;

use crate::binaries::Binaries;
use crate::jar;
use crate::python::Python;
use crate::workspace::Workspace;

/// Each connector's crate and source name.
const CONNECTORS: [(&str, &str); 3] = [
    ("ferrule-jsonl", "native_jsonl"),
    ("ferrule-parquet", "native_parquet"),
    ("ferrule-range", "native_range"),
];

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Adds another platform: a folder that `cargo xtask binaries` wrote.
    #[arg(long, value_name = "FOLDER")]
    with: Vec<PathBuf>,
    /// For pip, which makes the wheel itself.
    #[arg(long, hide = true)]
    no_wheel: bool,
}

pub fn build(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let shell = &workspace.shell;
    let others = arguments.with.iter().map(|folder| Binaries::open(folder));
    let mut platforms = others.collect::<Result<Vec<_>>>()?;
    platforms.insert(0, Binaries::build(workspace, None)?);

    let dist = shell.create_dir("dist")?;
    replace(&jar::build(workspace, &platforms)?, &dist)?;
    replace(&platforms[0].command(), &dist)?;
    for (package, source) in CONNECTORS {
        let file = dist.join(source).with_extension("sparkpkg");
        let files = Vec::from_iter(platforms.iter().map(|it| it.library(package)));
        let libraries = platforms.iter().zip(&files);
        let libraries = Vec::from_iter(libraries.map(|(it, file)| (it.platform.clone(), &**file)));
        pack(&file, &[source], &libraries)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    if arguments.no_wheel {
        return Ok(());
    }

    for old in wheels(workspace)? {
        shell.remove_path(old)?;
    }
    let tools = Python::with_build_tools(workspace)?;
    for binaries in &platforms {
        tools
            .module("hatchling")
            .args(["build", "--target", "wheel"])
            .env("FERRULE_BINARIES", &binaries.folder)
            .run()?;
    }
    Ok(())
}

fn wheels(workspace: &Workspace) -> Result<Vec<PathBuf>> {
    let mut files = workspace.shell.read_dir("dist")?;
    files.retain(|file| file.extension().is_some_and(|it| it == "whl"));
    Ok(files)
}

/// Ends with a rename, because a running process may have the old file open.
fn replace(file: &Path, folder: &Path) -> Result<()> {
    let target = folder.join(file.file_name().unwrap_or_default());
    let partial = target.with_added_extension("partial");
    std::fs::copy(file, &partial).with_context(|| format!("cannot copy {}", file.display()))?;
    Ok(std::fs::rename(partial, target)?)
}
