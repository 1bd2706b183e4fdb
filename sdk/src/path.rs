//! Paths as Spark's users write them.

use std::path::{self, Component, Path, PathBuf};

use crate::{Options, Result, bail, ensure};

/// The absolute local path that `text` names, as a path or a `file:` URI. Other schemes, hosts and
/// glob patterns are refused, and so is a path without a scheme unless
/// [`Options::default_file_system`] is local.
///
/// It reads `text` as Hadoop does: a `file:` URI has no escapes, so `%20` is three characters.
pub fn local_path(text: &str, options: &Options) -> Result<PathBuf> {
    let path = local_glob(text, options)?;
    ensure!(
        !text.contains(|c| "*?[]{}\\".contains(c) && !path::is_separator(c)),
        "glob patterns are not supported: name the files or their folder"
    );
    Ok(path)
}

/// Like [`local_path`], but keeps the characters of glob patterns, for the caller to expand.
pub fn local_glob(text: &str, options: &Options) -> Result<PathBuf> {
    let rest = match text.split_once(':') {
        Some(("file", rest)) => rest,
        Some((scheme, _)) if !scheme.contains('/') && !Path::new(text).is_absolute() => {
            bail!("only local files are supported, not `{scheme}:`")
        }
        _ => {
            ensure!(
                options.default_file_system().is_none_or(is_local),
                "a path without a scheme belongs to the file system of `fs.defaultFS`, which is \
                 not the local one; write `file:` before a local path"
            );
            text
        }
    };
    ensure!(
        !rest.starts_with("//") || rest.starts_with("///"),
        "only local files are supported, and this path names a host"
    );
    // A URI has slashes before a Windows drive.
    let bare = rest.trim_start_matches('/');
    let has_drive = cfg!(windows) && bare.get(1..2) == Some(":");
    let rest = if has_drive { bare } else { rest };

    // Hadoop resolves `..` in the text, where the system would first follow a symbolic link.
    let mut resolved = PathBuf::new();
    for component in path::absolute(rest)?.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    Ok(resolved)
}

/// Hadoop still takes the bare word `local` for `file:///`.
fn is_local(file_system: &str) -> bool {
    file_system.starts_with("file:") || file_system == "local"
}
