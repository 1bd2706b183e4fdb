//! The log in which Spark's streaming sink names the files that it has committed.

use std::collections::BTreeMap;

use ferrule_sdk::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::opener::cannot_read;
use crate::parallel;
use crate::store::{DataFile, Entry, Location, Storage};

pub const FOLDER: &str = "_spark_metadata";
pub const IGNORE: &str = "spark.sql.streaming.fileStreamSink.ignoreMetadata";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    /// A URI, with escapes.
    path: String,
    is_dir: bool,
    action: String,
}

/// The files that the log in `folder` names.
pub fn committed(storage: &Storage, folder: &Location) -> Result<Vec<Location>> {
    let batches = current_batches(storage, folder).with_context(|| cannot_read(folder))?;
    let read =
        |batch: &DataFile| read(storage, batch).with_context(|| cannot_read(&batch.location));
    Ok(parallel::map(&batches, read)?.concat())
}

/// The last compacted batch, which repeats all before it, and those after it.
fn current_batches(storage: &Storage, folder: &Location) -> Result<Vec<DataFile>> {
    let (mut batches, mut first) = (BTreeMap::new(), 0);
    for entry in storage.list(std::slice::from_ref(folder))?.remove(0) {
        let Entry::File(file) = entry else { continue };
        let compacted = file.location.name().strip_suffix(".compact");
        match compacted.unwrap_or(file.location.name()).parse::<u64>() {
            Ok(id) if compacted.is_some() => {
                first = first.max(id);
                batches.insert(id, file);
            }
            Ok(id) => drop(batches.entry(id).or_insert(file)),
            Err(_) => {}
        }
    }
    let batches = batches.split_off(&first);
    for (expected, &id) in (first..).zip(batches.keys()) {
        ensure!(id == expected, "the log lacks batch {expected}");
    }
    Ok(batches.into_values().collect())
}

fn read(storage: &Storage, batch: &DataFile) -> Result<Vec<Location>> {
    let whole = 0..batch.length;
    let bytes = storage.open(batch, None)?.read(&[whole])?.concat();
    let mut lines = str::from_utf8(&bytes)?.lines();
    ensure!(lines.next() == Some("v1"), "it is not a log of version 1");
    let mut files = Vec::new();
    for line in lines {
        let line: Line = serde_json::from_str(line)?;
        ensure!(line.action == "add", "it has the action {:?}", line.action);
        if !line.is_dir {
            files.push(storage.locate(&percent_decode_str(&line.path).decode_utf8()?)?);
        }
    }
    Ok(files)
}
