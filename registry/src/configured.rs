//! The files that `spark.sql.dataSource.native.paths` names.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use url::Url;

use crate::checksum::FileVersion;

const PACKAGE_EXTENSION: &str = "sparkpkg";

/// The package files of a comma-separated list, in its order, and why any entry was skipped.
pub(crate) fn list(setting: &str) -> (Vec<(PathBuf, FileVersion)>, Vec<String>) {
    let (mut files, mut warnings) = (Vec::new(), Vec::new());
    for entry in setting
        .split(',')
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
    {
        match local_path(entry).and_then(|path| packages_at(&path)) {
            Ok(found) => files.extend(
                found
                    .into_iter()
                    .map(|(path, metadata)| (path, FileVersion::of(&metadata))),
            ),
            Err(error) => warnings.push(format!(
                "Skipping {entry} in spark.sql.dataSource.native.paths: {error}"
            )),
        }
    }
    (files, warnings)
}

fn local_path(entry: &str) -> io::Result<PathBuf> {
    match Url::parse(entry) {
        Ok(url) if url.scheme() == "file" => url
            .to_file_path()
            .map_err(|()| io::Error::other("it names another host")),
        Ok(url) if url.has_host() || url.path().starts_with('/') && url.scheme().len() > 1 => Err(
            io::Error::other("only local paths and file: URIs can be configured"),
        ),
        // What remains has no scheme, a drive letter, or a colon in a relative name.
        _ => std::path::absolute(entry),
    }
}

fn packages_at(path: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() {
        return Ok(vec![(path.to_owned(), metadata)]);
    }
    let mut packages = Vec::new();
    for entry in fs::read_dir(path)? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(PACKAGE_EXTENSION))
        {
            packages.extend(
                fs::metadata(&path)
                    .ok()
                    .filter(Metadata::is_file)
                    .map(|metadata| (path, metadata)),
            );
        }
    }
    packages.sort_unstable_by(|(left, _), (right, _)| left.as_os_str().cmp(right.as_os_str()));
    Ok(packages)
}
