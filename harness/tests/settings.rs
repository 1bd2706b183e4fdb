//! Settings, from the harness through the loader to a source of the SDK.

use ferrule_harness::source;
use ferrule_sdk::local_path;
use ferrule_sdk::prelude::*;

/// Fails with all that it was told.
struct Curious;

impl DataSource for Curious {
    const SETTINGS: &[&str] = &["exact", "prefix."];

    fn new(options: &Options) -> Result<Self> {
        let [session, hadoop] =
            [options.session(), options.hadoop()].map(|it| Vec::from_iter(it.iter()));
        let (spark, tasks) = (options.spark_version(), options.parallelism());
        bail!("{session:?} {hadoop:?} {spark:?} {tasks:?}")
    }
}

struct Local;

impl DataSource for Local {
    fn new(options: &Options) -> Result<Self> {
        local_path(&options.required::<String>("path")?, options).map(|_| Self)
    }
}

export!("curious" => Curious, "local" => Local);

#[test]
fn a_source_gets_what_it_asks_for_and_shows_no_secret() {
    let source = source!("curious").unwrap().parallelism(7);
    let source = source.conf("exact", 1).conf("Exact", 2).conf("prefix", 3);
    let source = source.hadoop_conf("prefix.Secret", "hunter2");
    let message = source.capabilities().unwrap_err().to_string();
    let told =
        r#"[("exact", "1")] [("prefix.Secret", "*********(redacted)")] Some((4, 3)) Some(7)"#;
    assert!(message.contains(told), "{message}");
}

#[test]
fn a_path_without_a_scheme_needs_a_local_default_file_system() {
    let local = source!("local").unwrap().option("path", "/data");
    local.capabilities().unwrap();
    let remote = local.hadoop_conf("fs.defaultFS", "hdfs://cluster");
    let message = remote.capabilities().unwrap_err().to_string();
    assert!(message.contains("write `file:`"), "{message}");
    let with_scheme = remote.clone().option("path", "file:/data");
    with_scheme.capabilities().unwrap();
    let overridden = remote.conf("fs.default.name", "file:///");
    overridden.capabilities().unwrap();
}
