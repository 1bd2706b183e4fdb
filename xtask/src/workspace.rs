//! The checkout, and the tools that build it.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell};

pub struct Workspace {
    /// Runs in the root of the checkout.
    pub shell: Shell,
    pub root: PathBuf,
}

impl Workspace {
    pub fn open() -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"))
            .parent()
            .context("xtask has no parent folder")?;
        let shell = Shell::new()?;
        shell.change_dir(root);
        // The tests and benchmarks look for their libraries here.
        shell.set_var("CARGO_TARGET_DIR", root.join("target"));
        Ok(Self {
            shell,
            root: root.to_owned(),
        })
    }

    /// Where the release build of a `cdylib` crate is.
    pub fn library(&self, package: &str) -> PathBuf {
        let file = format!("{DLL_PREFIX}{}{DLL_SUFFIX}", package.replace('-', "_"));
        self.root.join("target/release").join(file)
    }

    pub fn maven(&self, project: &str) -> Cmd<'_> {
        let program = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
        self.shell
            .cmd(program)
            .args(["--batch-mode", "--quiet", "--file", project])
    }
}
