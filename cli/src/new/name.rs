//! The names that work for a folder, a crate, a library and a Spark format alike.

use std::path::Path;

use super::template::VENDORED_CRATES;
use crate::failure::Usage;
use crate::formats;

const MAX_LENGTH: usize = 64;

/// The last part of `folder`. It is safe to write into code, manifests and Makefiles.
pub fn of(folder: &Path) -> Result<String, Usage> {
    let name = folder
        .file_name()
        .unwrap_or(folder.as_os_str())
        .display()
        .to_string();
    let is_allowed = |letter| matches!(letter, 'a'..='z' | '0'..='9' | '_' | '-');
    let reason =
        if !name.starts_with(|it: char| it.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
            "use a-z, 0-9, `_` and `-`, and start with a letter, as in my_source".to_owned()
        } else if name.len() > MAX_LENGTH {
            format!("use at most {MAX_LENGTH} characters")
        } else if formats::TAKEN.contains(&&*name) {
            format!("format(\"{name}\") means another source in Spark; try my_{name}")
        } else if VENDORED_CRATES.contains(&&*name.replace('_', "-")) {
            "one of its dependencies has that name".to_owned()
        } else {
            return Ok(name);
        };
    Err(Usage(format!(
        "a data source cannot be named `{name}`: {reason}"
    )))
}
