//! `ferrule inspect`: what a package or library holds and needs.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::path::Path;

use anyhow::{Result, bail};
use ferrule_loader::exported_interface;
use ferrule_registry::PackageReader;
use serde::Serialize;

use crate::binary::{self, Binary, Dependency, Glibc, Needs, Provider};
use crate::failure::Finding;
use crate::formats;
use crate::library::{Input, Kind};
use crate::output::{Outcome, Output};
use crate::temporary::private_folder;

#[derive(clap::Args)]
pub struct Arguments {
    /// A package, a jar or a library, as a path or a `file:` URI
    path: OsString,
}

pub fn run(arguments: Arguments, output: Output) -> Result<Outcome> {
    Inspection::of(&Input::open(&arguments.path)?)?.print(output)
}

/// A package or library in which nothing is wrong.
#[derive(Serialize)]
pub struct Inspection {
    path: String,
    kind: Kind,
    checksum: String,
    sources: Vec<String>,
    platforms: Vec<String>,
    manifest: Option<serde_json::Value>,
    libraries: Vec<Build>,
    /// What may keep Spark from using it, here or on another machine.
    warnings: Vec<String>,
}

/// The library of one platform.
#[derive(Serialize)]
struct Build {
    platform: String,
    /// Its path in the package.
    entry: Option<String>,
    interface: &'static str,
    #[serde(flatten)]
    needs: Needs,
    #[serde(skip)]
    binary: Binary,
}

/// Reads a library that must be a data source, and tells its interface. `entry` is for errors.
pub fn read_data_source(
    input: &Input,
    entry: Option<&str>,
    file: File,
) -> Result<(Binary, &'static str)> {
    let invalid = |reason| input.invalid(entry, reason);
    let binary = Binary::read(&file).map_err(invalid)?;
    Ok((binary, exported_interface(file).map_err(invalid)?))
}

impl Inspection {
    pub fn of(input: &Input) -> Result<Self> {
        let (sources, manifest, libraries) = match input.kind {
            Kind::Library => {
                let sources = binary::source_names(&input.path, &input.file);
                (sources, None, vec![Build::bare(input)?])
            }
            Kind::Package => {
                let mut package = PackageReader::new(&input.file, &input.path)?;
                if package.names().is_empty() {
                    let path = input.path.display();
                    bail!(Finding(format!("the package {path} has no data sources")));
                }
                let mut builds = Vec::new();
                for (platform, entry) in package.libraries().clone() {
                    let folder = private_folder()?;
                    let library = package.unpack(&platform, folder.path())?;
                    builds.push(Build::unpacked(input, platform, entry, &library)?);
                }
                let manifest = package.manifest().clone();
                (package.names().to_vec(), Some(manifest), builds)
            }
        };
        Ok(Self {
            path: input.path.display().to_string(),
            kind: input.kind,
            checksum: input.checksum.clone(),
            platforms: libraries.iter().map(|it| it.platform.clone()).collect(),
            warnings: libraries
                .iter()
                .flat_map(|it| it.warnings(&sources))
                .chain(sources.iter().filter_map(|name| taken_name_warning(name)))
                .collect(),
            sources,
            manifest,
            libraries,
        })
    }

    pub fn print(&self, output: Output) -> Result<Outcome> {
        output.report(self)?;
        self.warnings.iter().for_each(|it| output.warn(it));
        Ok(Outcome::Fine)
    }
}

fn taken_name_warning(name: &str) -> Option<String> {
    formats::TAKEN.contains(&&*name.to_lowercase()).then(|| {
        format!(
            "In Spark, format(\"{name}\") means another source. Rename this one, or reach it with \
             format(\"ferrule\").option(\"source\", \"{name}\")."
        )
    })
}

impl Build {
    fn bare(input: &Input) -> Result<Self> {
        let (binary, interface) = read_data_source(input, None, input.file.try_clone()?)?;
        Ok(Self {
            platform: binary.platform.to_string(),
            entry: None,
            interface,
            needs: Needs::of(&binary, None),
            binary,
        })
    }

    fn unpacked(input: &Input, platform: String, entry: String, library: &Path) -> Result<Self> {
        let file = binary::part_for(fs_err::File::open(library)?.into(), &platform)?;
        let (binary, interface) = read_data_source(input, Some(&entry), file)?;
        Ok(Self {
            platform,
            entry: Some(entry),
            interface,
            needs: Needs::of(&binary, library.parent()),
            binary,
        })
    }

    fn warnings(&self, sources: &[String]) -> Vec<String> {
        let (platform, binary) = (&self.platform, &self.binary);
        let mut warnings = Vec::new();
        // A library that links to no C library does not show which one it is for.
        if platform.trim_end_matches("-musl") != binary.platform.as_str().trim_end_matches("-musl")
        {
            warnings.push(format!("is built for {}", binary.platform));
        }
        if let Some(unknown) = sources.iter().find(|name| binary.lacks_source(name)) {
            let names = binary.names.join(", ");
            warnings.push(format!("has no data source `{unknown}`, only {names}"));
        }
        if let Some(glibc) = self.needs.glibc.filter(|it| *it > Glibc::PORTABLE) {
            warnings.push(format!(
                "needs glibc {glibc} or newer on every node. For older ones, build for glibc {}, \
                 as `ferrule pack --target {platform}` does for a crate",
                Glibc::PORTABLE
            ));
        }
        for Dependency { name, provider } in &self.needs.dependencies {
            warnings.extend(match provider {
                Provider::System | Provider::Package => None,
                Provider::Node => Some(format!(
                    "needs {name}, which will not travel with it. Link it statically, add it with \
                     `ferrule pack --with`, or install it on every node"
                )),
                Provider::Unreachable => Some(format!(
                    "will not find {name}, although the package has it. Link what needs it with {}",
                    if platform.starts_with("osx") {
                        "-Wl,-rpath,@loader_path, and by a name that starts with @rpath"
                    } else {
                        "-Wl,-rpath,'$ORIGIN'"
                    }
                )),
            });
        }
        let sentence = |rest| format!("The library for {platform} {rest}.");
        warnings.into_iter().map(sentence).collect()
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, value: &dyn fmt::Display| writeln!(f, "{label:<14} {value}");
        match &self.manifest {
            Some(manifest) => {
                line("Package", &self.path)?;
                line("ABI version", &manifest["abiVersion"])?;
            }
            None => line("Library", &self.path)?,
        }
        line("Checksum", &self.checksum)?;
        match &self.sources[..] {
            [] => line("Sources", &"(the library does not list them)")?,
            sources => line("Sources", &sources.join(", "))?,
        }
        for build in &self.libraries {
            line("Platform", &build.platform)?;
            if let Some(entry) = &build.entry {
                line("  library", entry)?;
            }
            line("  interface", &build.interface)?;
            if let Some(glibc) = build.needs.glibc {
                line("  glibc", &format_args!("{glibc} or newer"))?;
            }
            for (provider, label) in [
                (Provider::System, "  system"),
                (Provider::Package, "  packed"),
                (Provider::Unreachable, "  unreachable"),
                (Provider::Node, "  not packed"),
            ] {
                let all = build.needs.dependencies.iter();
                let names = all.filter(|it| it.provider == provider).map(|it| &*it.name);
                if let names @ [_, ..] = &Vec::from_iter(names)[..] {
                    line(label, &names.join(", "))?;
                }
            }
        }
        Ok(())
    }
}
