//! How users name files.

use std::io;
use std::path::{Path, PathBuf};

use url::Url;

/// The extension of a package that is no jar.
pub const PACKAGE_EXTENSION: &str = "sparkpkg";

/// The absolute path that a path or a `file:` URI stands for.
pub fn local_path(text: &str) -> io::Result<PathBuf> {
    match Url::parse(text) {
        Ok(url) if url.scheme() == "file" => url
            .to_file_path()
            .map_err(|()| io::Error::other("it names another host")),
        Ok(url) if url.has_host() || url.path().starts_with('/') && url.scheme().len() > 1 => {
            Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "it is neither a local path nor a file: URI",
            ))
        }
        // What remains has no scheme, a drive letter, or a colon in a relative name.
        _ => std::path::absolute(text),
    }
}

/// Whether Spark takes a file of this name for a package, when it is added or lies in a folder.
pub fn has_package_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(PACKAGE_EXTENSION))
}

/// Whether Spark takes a file of this name for a jar.
pub fn has_jar_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jar")
}

/// The value of [`PATHS_SETTING`](crate::PATHS_SETTING) for absolute paths, whatever is in them.
pub fn paths_setting<'a>(paths: impl IntoIterator<Item = &'a Path>) -> String {
    let uris = paths
        .into_iter()
        .filter_map(|path| Url::from_file_path(path).ok());
    Vec::from_iter(uris.map(|uri| uri.as_str().replace(',', "%2C"))).join(",")
}
