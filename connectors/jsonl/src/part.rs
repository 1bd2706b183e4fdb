//! The file that one attempt stages.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ferrule_sdk::arrow_array::RecordBatch;
use ferrule_sdk::{Context, Result, TaskWriter, ensure};
use fs_err::{self as fs, File};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{disk, json};

/// A task's message.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    path: PathBuf,
    length: u64,
}

impl Part {
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Appends the part to `file` and removes it, so that a write needs its space only about once.
    pub fn move_into(&self, file: &mut File) -> Result<()> {
        let Self { path, length } = self;
        // Between plain files, the kernel does the copying.
        let copied = io::copy(File::open(path)?.file_mut(), file.file_mut())
            .with_context(|| format!("cannot copy {path:?} to {:?}", file.path()))?;
        ensure!(
            copied == *length,
            "{path:?} has {copied} bytes, but its task wrote {length}"
        );
        Ok(fs::remove_file(path)?)
    }
}

pub struct PartWriter {
    file: File,
    part: Part,
    lines: Vec<u8>,
}

impl PartWriter {
    /// Only the driver makes the folder, so an attempt that outlives its write leaves nothing.
    pub fn create(staging: &Path) -> Result<Self> {
        let path = staging.join(Uuid::new_v4().to_string());
        let file = disk::if_present(File::create_new(&path))?.with_context(|| {
            format!(
                "{staging:?} is missing: the write has ended, \
                 or this executor does not share the folder with the driver"
            )
        })?;
        Ok(Self {
            file,
            part: Part { path, length: 0 },
            lines: Vec::new(),
        })
    }
}

impl TaskWriter for PartWriter {
    type Message = Part;

    fn write(&mut self, batch: RecordBatch) -> Result<()> {
        self.lines.clear();
        json::write_lines(batch, &mut self.lines)?;
        self.part.length += self.lines.len() as u64;
        Ok(self.file.write_all(&self.lines)?)
    }

    fn commit(&mut self) -> Result<Part> {
        // On a network file system, the driver sees the bytes only after this.
        self.file.sync_data()?;
        Ok(self.part.clone())
    }

    fn abort(&mut self) -> Result<()> {
        disk::if_present(fs::remove_file(&self.part.path))?;
        Ok(())
    }
}
