//! The whole sink, through the loader.

use std::fs;
use std::path::Path;

use ferrule_harness::{Check, Result, Verdict};
use ferrule_sdk::prelude::record_batch;

/// The lines that Spark would read, sorted.
fn published(folder: &Path) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "jsonl") {
            lines.extend(fs::read_to_string(path)?.lines().map(String::from));
        }
    }
    lines.sort();
    Ok(lines)
}

#[test]
fn only_winning_attempts_and_new_epochs_are_published() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let sink = ferrule_harness::source!("native_jsonl")?.option("path", folder.path().display());
    let row = |id| record_batch!(("id", Int32, [id]));
    let write = sink.write(row(0)?.schema());

    let mut writer = write.start()?;
    writer.run_task(0, &row(1)?)?;
    let winner = writer.run_task(0, &row(2)?)?;
    assert!(published(folder.path())?.is_empty());
    writer.commit(&[winner])?;

    for id in [3, 4] {
        write.clone().epoch("query", 0).run(&[row(id)?])?;
    }
    assert_eq!(published(folder.path())?, [r#"{"id":2}"#, r#"{"id":3}"#]);
    Ok(())
}

#[test]
fn it_passes_the_checks_of_writes() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name| [("path", folder.path().join(name).display().to_string())];
    let sink = ferrule_harness::source!("native_jsonl")?.options(path("unused"));
    let report = sink
        .checks()
        .scratch(path("scratch"))
        .run()?
        .into_result()?;
    for check in [Check::Write, Check::Abort, Check::Overwrite, Check::Epochs] {
        assert!(
            matches!(report.verdict(check), Verdict::Passed { .. }),
            "{report}"
        );
    }
    Ok(())
}
