//! The checkout, and the tools that build it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell};

pub struct Workspace {
    /// Runs in the root of the checkout.
    pub shell: Shell,
    pub root: PathBuf,
    pub target: PathBuf,
}

impl Workspace {
    pub fn open() -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"))
            .parent()
            .context("xtask has no parent folder")?;
        let shell = Shell::new()?;
        shell.change_dir(root);
        let target = root.join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
        shell.set_var("CARGO_TARGET_DIR", &target);
        Ok(Self {
            shell,
            root: root.to_owned(),
            target,
        })
    }

    pub fn maven(&self, project: &str) -> Cmd<'_> {
        let program = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
        self.shell
            .cmd(program)
            .args(["--batch-mode", "--quiet", "--file", project])
    }
}
