//! The tests: Rust's, and those on each real Spark.

use std::env;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::python::{NEWEST_SPARK, OLDEST_SPARK, Python};
use crate::workspace::Workspace;
use crate::{dist, lanes};

const OLDEST_JAVA: u32 = 17;
const VERSIONS: &str = "versions";

/// A release of each supported Spark, and the newest Java that it runs on.
const SPARKS: [(&str, u32); 6] = [
    (OLDEST_SPARK, 17),
    ("4.0.5", 21),
    ("4.1.4", 21),
    // Its Arrow UDF operator has faults of its own, on any Java.
    ("4.2.0", OLDEST_JAVA),
    ("4.2.1", 25),
    (NEWEST_SPARK, 25),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Runs the version-sensitive tests on every supported Spark, each on Java 17 and on its newest.
    #[arg(long)]
    all_versions: bool,
    /// Runs only the tests on this version of Spark, such as 4.2.0.
    #[arg(long, conflicts_with = "all_versions")]
    spark: Option<String>,
    /// Arguments for pytest, such as `-k decimal`. With any, the Rust tests are skipped.
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pytest: Vec<String>,
}

pub fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    if arguments.pytest.is_empty() && arguments.spark.is_none() {
        cmd!(workspace.shell, "cargo test --workspace --locked").run()?;
    }
    dist::build(workspace, &Default::default())?;

    let s3_server = s3_server(workspace)?;
    let mut commands = Vec::new();
    for run in arguments.runs() {
        let mut pytest = Python::with_spark(workspace, run.spark)?
            .module("pytest")
            .env("WEED", &s3_server)
            .args(["-c", "tests/pytest.ini", "tests", "-m", run.marks])
            .args(&arguments.pytest);
        if let Some(java) = run.java {
            pytest = pytest.env("JAVA_HOME", jdk(workspace, java)?);
        }
        commands.push((run.to_string(), pytest.into()));
    }
    let failed = lanes::run(commands)?;
    ensure!(failed.is_empty(), "tests failed with {}", failed.join(", "));
    Ok(())
}

impl Arguments {
    fn runs(&self) -> Vec<Run<'_>> {
        let run = |spark, java, marks| Run { spark, java, marks };
        if let Some(spark) = &self.spark {
            let marks = if spark == NEWEST_SPARK { "" } else { VERSIONS };
            return vec![run(spark, None, marks)];
        }
        let mut runs = vec![run(NEWEST_SPARK, None, "not versions")];
        if self.all_versions {
            for (spark, newest) in SPARKS {
                runs.extend([OLDEST_JAVA, newest].map(|java| run(spark, Some(java), VERSIONS)));
            }
            runs.dedup();
        } else {
            runs.extend([NEWEST_SPARK, OLDEST_SPARK].map(|spark| run(spark, None, VERSIONS)));
        }
        runs
    }
}

#[derive(PartialEq)]
struct Run<'a> {
    spark: &'a str,
    /// `None` is the default one.
    java: Option<u32>,
    /// pytest's expression for which tests to run.
    marks: &'static str,
}

impl Display for Run<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Spark {}", self.spark)?;
        if let Some(java) = self.java {
            write!(formatter, " on Java {java}")?;
        }
        write!(formatter, " (-m {:?})", self.marks)
    }
}

/// The JDK that `JAVA_HOME_<version>` names, or one of the system's, or else conda-forge's.
fn jdk(workspace: &Workspace, version: u32) -> Result<PathBuf> {
    let shell = &workspace.shell;
    let variable = format!("JAVA_HOME_{version}");
    let prefix = workspace.target.join(format!("jdk-{version}"));
    let downloaded = prefix.join("lib/jvm");
    let is_wanted = |home: &Path| {
        let release = shell.read_file(home.join("release")).unwrap_or_default();
        let major = release
            .split("JAVA_VERSION=\"")
            .nth(1)
            .and_then(|rest| rest.split(['.', '"']).next());
        major == Some(&version.to_string()) && home.join("bin/javac").exists()
    };
    let installed = shell.read_dir("/usr/lib/jvm").unwrap_or_default();
    let mut known = shell
        .var_os(&variable)
        .map(PathBuf::from)
        .into_iter()
        .chain(installed)
        .chain([downloaded.clone()]);
    if let Some(home) = known.find(|home| is_wanted(home)) {
        return Ok(home);
    }
    install(workspace, &prefix, &format!("openjdk={version}")).with_context(|| {
        format!("found no JDK {version}: set {variable}, or install micromamba")
    })?;
    Ok(downloaded)
}

/// The SeaweedFS that `WEED` names, or the one on `PATH`, or else conda-forge's.
fn s3_server(workspace: &Workspace) -> Result<PathBuf> {
    let shell = &workspace.shell;
    let prefix = workspace.target.join("seaweedfs");
    let downloaded = prefix.join("bin/weed");
    let path = shell.var_os("PATH").unwrap_or_default();
    let mut known = (shell.var_os("WEED").map(PathBuf::from).into_iter())
        .chain(env::split_paths(&path).map(|folder| folder.join("weed")))
        .chain([downloaded.clone()]);
    if let Some(program) = known.find(|program| program.is_file()) {
        return Ok(program);
    }
    install(workspace, &prefix, "seaweedfs=4.18")
        .context("found no S3 server: put SeaweedFS's `weed` on PATH, or install micromamba")?;
    Ok(downloaded)
}

fn install(workspace: &Workspace, prefix: &Path, package: &str) -> Result<()> {
    let create = cmd!(
        workspace.shell,
        "micromamba create --quiet --yes --prefix {prefix} --channel conda-forge {package}"
    );
    Ok(create.run()?)
}
