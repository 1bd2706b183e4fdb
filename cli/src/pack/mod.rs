//! `ferrule pack`: makes a package of a crate, or of libraries that are already built.

mod cargo;
mod target;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ferrule_registry::{
    PACKAGE_EXTENSION, PackageReader, PackageWriter, has_jar_extension, has_package_extension,
};

use crate::binary::{self, Binary};
use crate::failure::{Finding, Usage};
use crate::inspect::{Inspection, read_data_source};
use crate::library::{Input, Kind, local_path};
use crate::output::{Outcome, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Built libraries, one for each platform [default: build the crate of this folder]
    #[arg(value_name = "LIBRARY", conflicts_with = "Build")]
    libraries: Vec<OsString>,
    /// A dependency or another file to put beside the library. Can be repeated
    #[arg(long, value_name = "FILE")]
    with: Vec<OsString>,
    /// The name of a data source. Can be repeated [default: those that the library lists]
    #[arg(long = "source", value_name = "NAME")]
    sources: Vec<String>,
    /// Write NAME.jar, for `--jars` and Maven repositories
    #[arg(long)]
    jar: bool,
    /// Write this *.sparkpkg or *.jar [default: NAME.sparkpkg]
    #[arg(short, long, value_name = "FILE", conflicts_with = "jar")]
    output: Option<OsString>,
    #[command(flatten)]
    build: cargo::Build,
}

pub fn run(arguments: Arguments, output: Output) -> Result<Outcome> {
    // All that can be refused without a build comes before it.
    let chosen_path = arguments.output.as_ref().map(package_path).transpose()?;
    let companions = arguments.with.iter().map(|file| Input::open(file));
    let companions = companions.collect::<Result<Vec<_>>>()?;

    let (files, crate_stem) = match arguments.libraries.is_empty() {
        true => {
            let built = arguments.build.run(output)?;
            (built.libraries, Some(built.stem))
        }
        false => (arguments.libraries, None),
    };
    let libraries = files.iter().map(read_library).collect::<Result<Vec<_>>>()?;
    let names = source_names(arguments.sources, &libraries)?;
    let extension = if arguments.jar {
        "jar"
    } else {
        PACKAGE_EXTENSION
    };
    let path = match (chosen_path, crate_stem) {
        (Some(path), _) => path,
        (None, Some(stem)) => stem.with_added_extension(extension),
        (None, None) => named_after(&names[0], extension)?,
    };

    refuse_foreign_jar(&path)?;

    output.progress("Packing", path.display());
    contents(&libraries, &companions)?
        .write(&path, &names)
        .map_err(|error| match error.kind() {
            std::io::ErrorKind::InvalidInput => Finding(error.to_string()).into(),
            _ => anyhow::Error::from(error),
        })
        .with_context(|| format!("cannot write {}", path.display()))?;
    Inspection::of(&Input::open(path.as_os_str())?)?.print(output)
}

fn package_path(given: &OsString) -> Result<PathBuf> {
    let path = local_path(given)?;
    if !has_package_extension(&path) && !has_jar_extension(&path) {
        bail!(Usage(format!(
            "Spark would not take {} for a package; name it *.{PACKAGE_EXTENSION} or *.jar",
            path.display()
        )));
    }
    if let Some(folder) = path.parent().filter(|it| !it.is_dir()) {
        bail!(
            "cannot write {}: make the folder {} first",
            path.display(),
            folder.display()
        );
    }
    Ok(path)
}

/// An earlier package is replaced, but a jar of that name may as well be the user's application.
fn refuse_foreign_jar(path: &Path) -> Result<()> {
    if has_jar_extension(path)
        && path.is_file()
        && PackageReader::new(fs_err::File::open(path)?.file(), path).is_err()
    {
        bail!(Usage(format!(
            "{} exists and is no package; move it away, or give another name with --output",
            path.display()
        )));
    }
    Ok(())
}

/// A source's name is any text, and must not lead to another folder.
fn named_after(source: &str, extension: &str) -> Result<PathBuf> {
    let file = format!("{source}.{extension}");
    if source.is_empty() || Path::new(&file).file_name() != Some(file.as_ref()) {
        bail!(Usage(format!(
            "`{source}` is no file name; give one with --output"
        )));
    }
    Ok(std::path::absolute(file)?)
}

fn read_library(path: &OsString) -> Result<(Input, Binary)> {
    if Path::new(path).is_dir() {
        bail!(Usage(format!(
            "{} is a folder; name the libraries to pack, or run `ferrule pack` inside a crate",
            path.display()
        )));
    }
    let input = Input::open(path)?;
    if input.kind == Kind::Package {
        let path = input.path.display();
        bail!(Usage(format!(
            "{path} is a package already; name the libraries to pack"
        )));
    }
    let (binary, _) = read_data_source(&input, None, input.file.try_clone()?)?;
    Ok((input, binary))
}

/// At least one name, and only those that every library has.
fn source_names(mut names: Vec<String>, libraries: &[(Input, Binary)]) -> Result<Vec<String>> {
    if names.is_empty() {
        let told = libraries
            .iter()
            .flat_map(|(input, _)| binary::source_names(&input.path, &input.file));
        // Sorted, so that the order of the libraries does not change the package.
        names = Vec::from_iter(std::collections::BTreeSet::from_iter(told));
    }
    if names.is_empty() {
        bail!(Usage(format!(
            "{} does not tell the name of its data source; give it with --source",
            libraries[0].0.path.display()
        )));
    }
    for (input, binary) in libraries {
        if let Some(name) = names.iter().find(|name| binary.lacks_source(name)) {
            bail!(Finding(format!(
                "{} has no data source `{name}`, only {}",
                input.path.display(),
                binary.names.join(", ")
            )));
        }
    }
    Ok(names)
}

/// A companion that is a shared library goes to its own platform, and any other file to all.
fn contents<'a>(
    libraries: &'a [(Input, Binary)],
    companions: &'a [Input],
) -> Result<PackageWriter<'a>> {
    let refused = |error: std::io::Error| Usage(error.to_string());
    let mut writer = PackageWriter::default();
    for (input, binary) in libraries {
        writer
            .add_library(&binary.platform, &input.path)
            .map_err(refused)?;
    }
    let platforms = Vec::from_iter(libraries.iter().map(|(_, binary)| &binary.platform));
    for Input { path, file, .. } in companions {
        match Binary::read(file) {
            Ok(Binary {
                platform, linking, ..
            }) if platforms.contains(&&platform) => {
                // The loader asks for `libz.so.1`, although the file may be `libz.so.1.3`.
                let name = linking
                    .own_name
                    .as_deref()
                    .and_then(|it| it.rsplit('/').next());
                writer.add_beside(&platform, path, name).map_err(refused)?;
            }
            Ok(Binary { platform, .. }) => bail!(Usage(format!(
                "{} is built for {platform}, and none of the libraries is",
                path.display()
            ))),
            Err(_) => {
                for platform in &platforms {
                    writer.add_beside(platform, path, None).map_err(refused)?;
                }
            }
        }
    }
    Ok(writer)
}
