//! The files that `spark.sql.dataSource.native.paths` names.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::view::Candidates;
use crate::manifest::MANIFEST_NAME;
use crate::settings::comma_separated;
use crate::{Origin, has_package_extension, local_path};

const NOT_LOCAL: &str =
    "only local paths and file: URIs can be configured; use ADD FILE or --files";

pub(super) fn list(setting: &str, candidates: &mut Candidates) {
    for entry in comma_separated(setting) {
        match local_path(entry).and_then(|path| packages_at(&path)) {
            Ok(packages) => {
                for (path, metadata) in packages {
                    match metadata {
                        Ok(metadata) => candidates.add(Origin::Configured, path, &metadata, None),
                        Err(error) => {
                            candidates.skip(Origin::Configured, &path.display().to_string(), error)
                        }
                    }
                }
            }
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                candidates.skip(Origin::Configured, entry, NOT_LOCAL);
            }
            Err(error) => candidates.skip(Origin::Configured, entry, error),
        }
    }
}

fn packages_at(path: &Path) -> io::Result<Vec<(PathBuf, io::Result<Metadata>)>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_dir() {
        return Ok(vec![(path.to_owned(), Ok(metadata))]);
    }
    let mut packages = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let path = entry.path();
        if has_package_extension(&path) {
            // Asking the entry spares the system a walk down the whole path.
            let metadata = if entry.file_type()?.is_symlink() {
                fs::metadata(&path)
            } else {
                entry.metadata()
            };
            packages.push((path, metadata));
        }
    }
    if packages.is_empty() {
        return Err(io::Error::other(if path.join(MANIFEST_NAME).exists() {
            "it is an unzipped package; zip its files into a *.sparkpkg"
        } else {
            "it is a folder with no *.sparkpkg file directly in it"
        }));
    }
    packages.sort_unstable_by(|(left, _), (right, _)| left.as_os_str().cmp(right.as_os_str()));
    Ok(packages)
}
