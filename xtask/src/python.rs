//! Python environments under `target/`, which is also how the chores get Spark.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, cmd};

use crate::workspace::Workspace;

pub const OLDEST_SPARK: &str = "3.5.10";
pub const NEWEST_SPARK: &str = "4.3.0";

pub struct Python<'a> {
    workspace: &'a Workspace,
    interpreter: PathBuf,
}

impl<'a> Python<'a> {
    /// An environment with PySpark and `requirements.txt`.
    pub fn with_spark(workspace: &'a Workspace, version: &str) -> Result<Self> {
        let spark = format!("pyspark=={version}");
        Self::with(
            workspace,
            &format!("spark-{version}"),
            "requirements.txt",
            &[&spark],
        )
    }

    /// An environment with `requirements-build.txt`.
    pub fn with_build_tools(workspace: &'a Workspace) -> Result<Self> {
        Self::with(workspace, "tools", "requirements-build.txt", &[])
    }

    /// Sets the environment up again when its requirements change.
    fn with(workspace: &'a Workspace, name: &str, file: &str, more: &[&str]) -> Result<Self> {
        let shell = &workspace.shell;
        let folder = workspace.target.join(name);
        let (system, interpreter) = if cfg!(windows) {
            ("python", "Scripts/python.exe")
        } else {
            ("python3", "bin/python")
        };
        let python = Self {
            workspace,
            interpreter: folder.join(interpreter),
        };

        let wanted = format!("{}\n{}", more.join("\n"), shell.read_file(file)?);
        let installed = folder.join("installed.txt");
        if shell.read_file(&installed).ok().as_ref() != Some(&wanted) {
            cmd!(shell, "{system} -I -m venv {folder}").run()?;
            let install = ["install", "--quiet", "--requirement", file];
            python.module("pip").args(install).args(more).run()?;
            shell.write_file(installed, wanted)?;
        }
        Ok(python)
    }

    /// The interpreter, set to start its own Spark on loopback whatever else is installed.
    pub fn command(&self) -> Cmd<'a> {
        let command = self.workspace.shell.cmd(&self.interpreter);
        command
            .env("SPARK_LOCAL_IP", "127.0.0.1")
            .env("PYSPARK_PYTHON", &self.interpreter)
            .env_remove("SPARK_HOME")
            // pip points this at its own build environment.
            .env_remove("PYTHONPATH")
    }

    pub fn module(&self, module: &str) -> Cmd<'a> {
        self.command().args(["-m", module])
    }

    /// `cargo build` with Zig as the linker and C compiler.
    pub fn zigbuild(&self) -> Cmd<'a> {
        self.program("cargo-zigbuild")
            .arg("zigbuild")
            .env("CARGO_ZIGBUILD_PYTHON_PATH", &self.interpreter)
            .env_remove("PYTHONPATH")
    }

    /// A program that a Python package has installed.
    pub fn program(&self, name: &str) -> Cmd<'a> {
        self.workspace
            .shell
            .cmd(self.interpreter.with_file_name(name))
    }
}
