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
    /// An environment with PySpark and `requirements.txt`. It is set up again when either changes.
    pub fn with_spark(workspace: &'a Workspace, version: &str) -> Result<Self> {
        let shell = &workspace.shell;
        let folder = workspace.root.join(format!("target/spark-{version}"));
        let (system, interpreter) = if cfg!(windows) {
            ("python", "Scripts/python.exe")
        } else {
            ("python3", "bin/python")
        };
        let python = Self {
            workspace,
            interpreter: folder.join(interpreter),
        };

        let spark = format!("pyspark=={version}");
        let wanted = format!("{spark}\n{}", shell.read_file("requirements.txt")?);
        let installed = folder.join("installed.txt");
        if shell.read_file(&installed).ok().as_ref() != Some(&wanted) {
            eprintln!("Installing Spark {version} into {}", folder.display());
            cmd!(shell, "{system} -m venv {folder}").run()?;
            python
                .module("pip")
                .args([
                    "install",
                    "--quiet",
                    &spark,
                    "--requirement",
                    "requirements.txt",
                ])
                .run()?;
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
    }

    pub fn module(&self, module: &str) -> Cmd<'a> {
        self.command().args(["-m", module])
    }

    /// A program that a Python package has installed.
    pub fn program(&self, name: &str) -> Cmd<'a> {
        self.workspace
            .shell
            .cmd(self.interpreter.with_file_name(name))
    }
}
