//! The options and settings of Spark's reader that no other module has a use for.

use ferrule_sdk::{Context, Options, Result, ensure};

const ARCHIVES: &str = "spark.sql.files.archive.reader.enabled";

/// Hadoop's keys that drop files or rows by running Java code.
const JAVA_FILTERS: [&str; 4] = [
    "mapreduce.input.pathFilter.class",
    "mapred.input.pathFilter.class",
    "parquet.private.read.filter.predicate",
    "parquet.read.filter",
];

pub const SETTINGS: &[&str] = &{
    let [a, b, c, d] = JAVA_FILTERS;
    [ARCHIVES, a, b, c, d]
};

/// The keys of all `lists` at the front of an array, and their number. `concat` is not `const`.
pub const fn gather<const ROOM: usize>(lists: &[&[&'static str]]) -> ([&'static str; ROOM], usize) {
    let (mut keys, mut count, mut rest) = ([""; ROOM], 0, lists);
    while let [list, others @ ..] = rest {
        let free = keys.split_at_mut(count).1;
        free.split_at_mut(list.len()).0.copy_from_slice(list);
        (count, rest) = (count + list.len(), others);
    }
    (keys, count)
}

/// What `path` and `paths` name. Spark sets the latter for `load(a, b)`, and neither for an empty list.
pub fn paths(options: &Options) -> Result<Vec<String>> {
    let mut paths: Vec<String> = serde_json::from_str(options.text("paths").unwrap_or("[]"))
        .context("option `paths` is not a JSON array of strings")?;
    paths.extend(options.get("path")?);
    Ok(paths)
}

/// An option, or else the session's setting behind it, or else false.
pub fn flag(options: &Options, option: &str, setting: &str) -> Result<bool> {
    Ok(match options.flag(option)? {
        Some(flag) => flag,
        None => options.session().flag(setting)?.unwrap_or(false),
    })
}

/// A host that is not Spark counts as the newest Spark.
pub fn spark_is_at_least(options: &Options, major: u32, minor: u32) -> bool {
    (options.spark_version()).is_none_or(|version| version >= (major, minor))
}

/// Fails if a read would have to ignore something that changes what Spark's reader returns.
pub fn refuse_unsupported(options: &Options) -> Result<()> {
    let advice = "is not supported: remove it, or use Spark's own `parquet` format";
    for key in JAVA_FILTERS {
        let values = [
            options.text(key),
            options.session().text(key),
            options.hadoop().text(key),
        ];
        ensure!(values == [None; 3], "`{key}` {advice}");
    }
    for key in ["archivePathFilter", "__globPaths__"] {
        ensure!(options.text(key).is_none(), "option `{key}` {advice}");
    }
    ensure!(
        options.session().flag(ARCHIVES)? != Some(true),
        "setting `{ARCHIVES}` {advice}"
    );
    Ok(())
}
