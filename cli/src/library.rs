//! From the PATH that a user gives to a library that can be loaded.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ferrule_loader::LoadError;
use ferrule_registry::{
    Error, PACKAGE_EXTENSION, PackageReader, Platform, has_jar_extension, has_package_extension,
};
use serde::Serialize;
use tempfile::TempDir;

use crate::failure::{Finding, Usage};
use crate::temporary::private_folder;
use crate::{binary, installation};

/// The absolute path of a path or `file:` URI.
pub fn local_path(given: &OsStr) -> Result<PathBuf> {
    let path = match given.to_str() {
        Some(text) if !Path::new(text).exists() => ferrule_registry::local_path(text),
        _ => std::path::absolute(given),
    };
    path.map_err(|error| Usage(format!("cannot use `{}`: {error}", given.display())).into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Package,
    Library,
}

/// The file that a user has named.
pub struct Input {
    pub path: PathBuf,
    pub kind: Kind,
    pub checksum: String,
    pub file: File,
}

impl Input {
    pub fn open(given: &OsStr) -> Result<Self> {
        let path = local_path(given)?;
        if path.try_exists().is_ok_and(|exists| !exists) {
            bail!("{} does not exist{}", path.display(), did_you_mean(&path));
        }
        // Opening a pipe would block.
        if !fs_err::metadata(&path)?.is_file() {
            bail!(Finding(format!(
                "{} is a folder or a special file; name a file{}",
                path.display(),
                did_you_mean(&path)
            )));
        }
        let mut file = fs_err::File::open(&path)?;
        let mut start = Vec::new();
        file.by_ref().take(2).read_to_end(&mut start)?;
        let is_package = start == b"PK" || has_jar_extension(&path) || has_package_extension(&path);
        let file = File::from(file);
        Ok(Self {
            kind: if is_package {
                Kind::Package
            } else {
                Kind::Library
            },
            checksum: ferrule_registry::checksum(&file)
                .with_context(|| format!("cannot read {}", path.display()))?,
            path,
            file,
        })
    }

    /// The error that Spark has for a library that it cannot use: this file, or its `entry`.
    pub fn invalid(&self, entry: Option<&str>, reason: String) -> Error {
        Error::invalid_library(&self.path, entry, reason)
    }
}

/// Names the package that `pack` has written, for one who gave its folder or left out the extension.
fn did_you_mean(path: &Path) -> String {
    let inside = path.join(path.file_name().unwrap_or_default());
    let guesses = [path, &inside].map(|it| it.with_added_extension(PACKAGE_EXTENSION));
    let package = guesses.iter().find(|it| it.is_file());
    package.map_or_else(String::new, |it| {
        format!(". Did you mean {}?", it.display())
    })
}

/// A library for this machine. Dropping it removes what was unpacked.
pub struct Library {
    /// The canonical path to load.
    pub file: PathBuf,
    /// The data sources. A bare library need not tell them.
    pub names: Vec<String>,
    pub input: Input,
    /// The library's path in its package, and the folder that holds it now.
    unpacked: Option<(String, TempDir)>,
}

impl Library {
    /// Takes a package, a jar, a bare library, or else the name of a bundled connector. Loads nothing.
    pub fn locate(given: &OsStr) -> Result<Self> {
        let bundled = installation::bundled_connectors()
            .into_iter()
            .find(|it| it.file_stem() == Some(given) && !Path::new(given).exists());
        let input = Input::open(bundled.as_deref().map_or(given, Path::as_os_str))?;
        let (file, names, unpacked) = match input.kind {
            Kind::Library => (
                input.path.clone(),
                binary::source_names(&input.path, &input.file),
                None,
            ),
            Kind::Package => {
                let platform = Platform::current();
                let mut package = PackageReader::new(&input.file, &input.path)?;
                let folder = private_folder()?;
                let file = package.unpack(platform.as_str(), folder.path())?;
                let entry = package.libraries()[platform.as_str()].clone();
                (file, package.names().to_vec(), Some((entry, folder)))
            }
        };
        Ok(Self {
            file: fs_err::canonicalize(file)?,
            names,
            input,
            unpacked,
        })
    }

    /// The source that `--source` names, as the library spells it, or else the only one.
    pub fn source(&self, wanted: Option<&str>) -> Result<String> {
        let (path, all) = (self.input.path.display(), self.names.join(", "));
        match (wanted, &self.names[..]) {
            (None, [only]) => Ok(only.clone()),
            (None, []) => bail!(Usage(format!(
                "{path} does not tell the name of its data source; give it with --source"
            ))),
            (None, _) => bail!(Usage(format!(
                "{path} has the data sources {all}; choose one with --source"
            ))),
            (Some(wanted), names) => {
                let is_wanted = |name: &&String| name.to_lowercase() == wanted.to_lowercase();
                match (names.iter().find(is_wanted), self.input.kind) {
                    (Some(name), _) => Ok(name.clone()),
                    // Only the library knows all the names that it answers to.
                    (None, Kind::Library) => Ok(wanted.to_owned()),
                    (None, Kind::Package) => bail!(Finding(format!(
                        "{path} has no data source `{wanted}`, only {all}"
                    ))),
                }
            }
        }
    }

    /// The loader's refusal, as the error that Spark would raise.
    pub fn refused(&self, error: &LoadError) -> Error {
        let entry = self.unpacked.as_ref().map(|(entry, _)| entry.as_str());
        match error {
            LoadError::UnsupportedVersion(version) => {
                Error::unsupported_version(&self.input.path, entry.is_some(), *version)
            }
            _ => self.input.invalid(entry, error.to_string()),
        }
    }
}
