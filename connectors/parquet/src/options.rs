//! What the options of Spark's reader mean here.

use std::path::PathBuf;

use ferrule_sdk::{Context, Options, Result, bail, ensure, local_path};

/// The options that change what Spark's reader returns, each with the value that changes nothing.
const UNSUPPORTED: [(&str, Option<&str>); 12] = [
    ("archivePathFilter", None),
    ("basePath", None),
    ("datetimeRebaseMode", Some("CORRECTED")),
    ("ignoreCorruptFiles", Some("false")),
    ("ignoredPathSegmentRegex", None),
    ("ignoreMissingFiles", Some("false")),
    ("int96RebaseMode", Some("CORRECTED")),
    ("mergeSchema", Some("false")),
    ("modifiedAfter", None),
    ("modifiedBefore", None),
    ("pathGlobFilter", None),
    ("recursiveFileLookup", Some("false")),
];

/// Spark hands its options on to Hadoop and parquet-java, which read the keys that start so.
const HADOOP_PREFIXES: [&str; 4] = ["fs.", "mapred.", "mapreduce.", "parquet."];

pub fn refuse_unsupported(options: &Options) -> Result<()> {
    for (key, harmless) in UNSUPPORTED {
        match (options.text(key), harmless) {
            (Some(_), None) => bail!("option `{key}` is not supported"),
            (Some(value), Some(harmless)) if !value.eq_ignore_ascii_case(harmless) => {
                bail!("option `{key}` is supported only as {harmless}")
            }
            _ => {}
        }
    }
    for (key, _) in options.iter() {
        let is_hadoop = HADOOP_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        ensure!(
            !is_hadoop || key == "parquet.compression",
            "option `{key}` is not supported"
        );
    }
    Ok(())
}

/// The absolute paths that `path` and `paths` name. Spark sets the latter for `load(a, b)`.
pub fn paths(options: &Options) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<String> = serde_json::from_str(options.text("paths").unwrap_or("[]"))
        .context("option `paths` is not a JSON array of strings")?;
    paths.extend(options.get("path")?);
    ensure!(!paths.is_empty(), "option `path` is required");
    let local =
        |text: &String| local_path(text, options).with_context(|| format!("cannot use path {text:?}"));
    paths.iter().map(local).collect()
}
