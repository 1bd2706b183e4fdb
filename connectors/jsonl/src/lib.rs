//! `native_jsonl`: writes a local folder of JSON lines that `spark.read.json` reads back.
//!
//! Each attempt stages a file (`part`). The driver, which holds the folder's lock (`folder`),
//! joins the winners' files into one and publishes it with a single rename (`commit`).

#![forbid(unsafe_code)]

mod commit;
mod disk;
mod folder;
mod json;
mod part;
mod state;
#[cfg(test)]
mod tests;
mod time;
mod writer;

use std::path::PathBuf;

use ferrule_sdk::{
    BatchWrite, Context, DataSource, Options, Result, StreamWrite, WriteJob, ensure, local_path,
};

use crate::writer::FolderWriter;

ferrule_sdk::export!("native_jsonl" => Jsonl);

/// The options that change what Spark's JSON writer writes.
const UNSUPPORTED: [&str; 13] = [
    "charset",
    "compression",
    "dateFormat",
    "encoding",
    "ignoreNullFields",
    "lineSep",
    "locale",
    "maxRecordsPerFile",
    "pretty",
    "timestampFormat",
    "timestampNTZFormat",
    "timeZone",
    "writeNonAsciiCharacterAsCodePoint",
];

struct Jsonl {
    path: PathBuf,
}

impl DataSource for Jsonl {
    fn new(options: &Options) -> Result<Self> {
        for key in UNSUPPORTED {
            let is_set = options.text(key).is_some();
            ensure!(!is_set, "option `{key}` is not supported: leave it out");
        }
        let path = local_path(&options.required::<String>("path")?, options);
        Ok(Self {
            path: path.context("option `path` is not valid")?,
        })
    }
}

impl BatchWrite for Jsonl {
    type Writer = FolderWriter;
    const CAN_OVERWRITE: bool = true;

    fn batch_writer(&self, job: &WriteJob) -> Result<FolderWriter> {
        FolderWriter::start(&self.path, job)
    }
}

impl StreamWrite for Jsonl {
    type Writer = FolderWriter;
    const CAN_OVERWRITE: bool = true;

    fn stream_writer(&self, job: &WriteJob, _: &str) -> Result<FolderWriter> {
        FolderWriter::start(&self.path, job)
    }
}
