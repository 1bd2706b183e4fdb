//! Builds the crate of the current folder.

use std::env;
use std::ffi::OsString;
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cargo_metadata::{CrateType, Message, MetadataCommand, Package};

use super::target::{self, Target};
use crate::failure::Usage;
use crate::output::Output;

const LIBRARY_EXTENSIONS: [&str; 3] = ["so", "dylib", "dll"];

#[derive(clap::Args)]
#[command(next_help_heading = "Building a crate")]
pub struct Build {
    /// Build for a platform, such as linux-aarch64, or a Rust target. Can be repeated
    ///
    /// With cargo-zigbuild, a Linux build needs only glibc 2.17. For a newer one, append its
    /// version: linux-x86_64.2.28.
    #[arg(long = "target", value_name = "TARGET")]
    targets: Vec<Target>,
    /// Cargo's profile
    #[arg(long, value_name = "NAME", default_value = "release")]
    profile: String,
    /// The default, accepted because Cargo's users type it
    #[arg(long, hide = true, conflicts_with = "profile")]
    release: bool,
    /// More arguments for `cargo build`, such as --features
    #[arg(last = true, value_name = "CARGO_ARGUMENT")]
    cargo_arguments: Vec<OsString>,
}

pub struct Built {
    pub libraries: Vec<OsString>,
    /// The crate's folder, joined with its name.
    pub stem: PathBuf,
}

impl Build {
    pub fn run(&self, output: Output) -> Result<Built> {
        let package = current_package()?;
        let mut libraries = Vec::new();
        if self.targets.is_empty() {
            let mut cargo = Command::new(target::cargo());
            cargo.arg("build");
            output.progress("Building", &package.name);
            libraries.push(self.build(cargo, &package)?);
        }
        // A missing tool for the last target shows before the first one is built.
        let builders = self.targets.iter().map(|target| target.builder(output));
        for builder in builders.collect::<Result<Vec<_>>>()? {
            output.progress(
                "Building",
                format_args!("{} for {}", package.name, builder.target),
            );
            let built = self.build(builder.command, &package);
            libraries.push(built.map_err(|error| match builder.advice {
                Some(advice) => anyhow!("{error:#}. {advice}"),
                None => error,
            })?);
        }
        Ok(Built {
            libraries,
            stem: package.manifest_path.with_file_name(&*package.name).into(),
        })
    }

    /// Cargo shows its own progress and errors, and tells where it has put the library.
    fn build(&self, mut cargo: Command, package: &Package) -> Result<OsString> {
        let mut child = cargo
            .args(["--lib", "--message-format=json-render-diagnostics"])
            .args(["--manifest-path", package.manifest_path.as_str()])
            .arg(format!("--profile={}", self.profile))
            .args(&self.cargo_arguments)
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start Cargo")?;
        let messages = child.stdout.take().context("cannot listen to Cargo")?;
        let messages =
            Vec::from_iter(Message::parse_stream(BufReader::new(messages)).map_while(Result::ok));
        ensure!(
            child.wait()?.success(),
            "the build of {} failed",
            package.name
        );

        let files = messages.into_iter().flat_map(|message| match message {
            Message::CompilerArtifact(it) if it.package_id == package.id => it.filenames,
            _ => Vec::new(),
        });
        let mut libraries = Vec::from_iter(files);
        libraries.retain(|file| {
            file.extension()
                .is_some_and(|it| LIBRARY_EXTENSIONS.contains(&it))
        });
        match &libraries[..] {
            [library] => Ok(library.into()),
            _ => bail!(
                "Cargo built {} shared libraries of {}, not one; choose targets with --target",
                libraries.len(),
                package.name
            ),
        }
    }
}

/// The crate of the nearest `Cargo.toml`, as Cargo itself chooses.
fn current_package() -> Result<Package> {
    let folder = env::current_dir()?;
    let mut manifests = folder.ancestors().map(|it| it.join("Cargo.toml"));
    let Some(manifest) = manifests.find(|it| it.is_file()) else {
        bail!(Usage(format!(
            "{} is in no crate; go to the folder of one, or name the libraries to pack",
            folder.display()
        )));
    };
    let metadata = match MetadataCommand::new()
        .manifest_path(&manifest)
        .no_deps()
        .exec()
    {
        Err(cargo_metadata::Error::Io(error)) if error.kind() == io::ErrorKind::NotFound => {
            bail!("building a crate needs Cargo, which is not on PATH; see https://rustup.rs")
        }
        metadata => metadata?,
    };
    let Some(package) = metadata
        .packages
        .into_iter()
        .find(|it| it.manifest_path == manifest)
    else {
        bail!(Usage(format!(
            "{} is a workspace; go to the folder of the crate to pack",
            manifest.display()
        )));
    };
    let is_shared = |it: &cargo_metadata::Target| {
        it.crate_types.contains(&CrateType::CDyLib) && !it.is_example()
    };
    if !package.targets.iter().any(is_shared) {
        bail!(Usage(format!(
            "{} builds no shared library; add `crate-type = [\"cdylib\"]` under `[lib]` in {}",
            package.name,
            manifest.display()
        )));
    }
    Ok(package)
}
