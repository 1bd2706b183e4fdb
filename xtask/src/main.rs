//! Ferrule's chores. Each installs what it needs under `target/`, given Rust, a JDK, Maven, Python
//! and a C and C++ compiler.

mod binaries;
mod dist;
mod jar;
mod lanes;
mod lint;
mod python;
mod test;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::binaries::Binaries;
use crate::python::{NEWEST_SPARK, Python};
use crate::workspace::Workspace;

/// Builds, tests and benchmarks Ferrule.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs one query through native_parquet and through Spark's own reader.
    Demo {
        /// A Parquet file or folder of your own, instead of TPC-H lineitem.
        path: Option<PathBuf>,
    },
    /// Runs the Rust tests, all tests on the newest Spark, and the version-sensitive ones on the oldest.
    Test(test::Arguments),
    /// Writes the jar, the command, the connectors' packages and the wheel to dist/.
    Dist(dist::Arguments),
    /// Builds one platform's part of a release, and prints the folder for `dist --with`.
    Binaries {
        /// A Rust target, such as aarch64-unknown-linux-gnu. By default, this machine's.
        #[arg(long)]
        target: Option<String>,
    },
    /// Times Ferrule against its peers on real Spark.
    #[command(disable_help_flag = true)]
    Bench {
        /// The version of Spark. Comet is timed only on 4.1, and the other peers need the default.
        #[arg(long, default_value = NEWEST_SPARK)]
        spark: String,
        /// Arguments for the benchmark; see `--help`.
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<String>,
    },
    /// Checks the format of all code and runs its linters.
    Lint,
}

fn main() -> ExitCode {
    let Err(error) = run(Task::parse()) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(task: Task) -> Result<()> {
    let caller_folder = std::env::current_dir()?;
    let workspace = Workspace::open()?;
    match task {
        Task::Demo { path } => demo(&workspace, path.map(|path| caller_folder.join(path))),
        Task::Test(arguments) => test::run(&workspace, &arguments),
        Task::Dist(arguments) => dist::build(&workspace, &arguments),
        Task::Binaries { target } => Binaries::build(&workspace, target.as_deref())
            .map(|binaries| println!("{}", binaries.folder.display())),
        Task::Bench { spark, arguments } => bench(&workspace, &spark, &arguments),
        Task::Lint => lint::run(&workspace),
    }
}

fn demo(workspace: &Workspace, path: Option<PathBuf>) -> Result<()> {
    if let Some(path) = &path {
        anyhow::ensure!(path.exists(), "{} does not exist", path.display());
    }
    dist::build(workspace, &Default::default())?;
    let python = Python::with_spark(workspace, NEWEST_SPARK)?;
    // Not into the environment itself, which the tests share.
    let installed = workspace.target.join("demo");
    python
        .module("pip")
        .args([
            "install",
            "--quiet",
            "--no-index",
            "--find-links",
            "dist",
            "--upgrade",
            "ferrule-spark",
            "--target",
        ])
        .arg(&installed)
        .run()?;
    Ok(python
        .command()
        .env("PYTHONPATH", installed)
        .arg("examples/demo.py")
        .args(path)
        .run()?)
}

fn bench(workspace: &Workspace, spark: &str, arguments: &[String]) -> Result<()> {
    dist::build(workspace, &Default::default())?;
    workspace
        .maven("bench/peers")
        .args(["compile", "jar:jar", "dependency:copy-dependencies"])
        .arg("dependency:copy@queries")
        .run()?;
    Ok(Python::with_spark(workspace, spark)?
        .module("bench")
        .args(arguments)
        .run()?)
}
