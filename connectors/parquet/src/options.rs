//! What the options of Spark's reader mean here.

use ferrule_sdk::{Context, Options, Result, ensure};

/// What `path` and `paths` name. Spark sets the latter for `load(a, b)`.
pub fn paths(options: &Options) -> Result<Vec<String>> {
    let mut paths: Vec<String> = serde_json::from_str(options.text("paths").unwrap_or("[]"))
        .context("option `paths` is not a JSON array of strings")?;
    paths.extend(options.get("path")?);
    ensure!(!paths.is_empty(), "option `path` is required");
    Ok(paths)
}
