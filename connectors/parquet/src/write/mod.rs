//! Appends and overwrites. Tasks stage files, and the driver publishes them under a journal.

mod commit;
mod format;
mod journal;
mod part;
mod schema;
#[cfg(test)]
mod tests;

use ferrule_sdk::arrow_schema::SchemaRef;
use ferrule_sdk::{
    Abort, BatchWrite, Epoch, Options, Result, Task, TaskWriter, WriteJob, WriteMode, Writer, bail,
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use self::commit::Commit;
use self::format::Format;
pub use self::journal::list_committed;
use self::part::PartWriter;
use crate::store::{Entry, Location, Staged, Storage};
use crate::{Parquet, options};

/// The session's and Hadoop's settings that a write reads. Asked for by their start, they are there
/// only if someone has set them.
pub const SETTINGS: &[&str] = &[
    "mapreduce.fileoutputcommitter.marksuccessfuljobs",
    "parquet.",
    "spark.sql.files.maxRecordsPerFile",
    "spark.sql.legacy.parquet.",
    "spark.sql.parquet.",
];

impl BatchWrite for Parquet {
    type Writer = FolderWriter;

    const CAN_OVERWRITE: bool = true;

    fn batch_writer(&self, job: &WriteJob) -> Result<FolderWriter> {
        FolderWriter::start(&self.options, job)
    }
}

/// One write, as the driver and the tasks know it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Destination {
    storage: Storage,
    folder: Location,
    /// It is in the name of each of the write's files, and sorts by the time of the start.
    id: String,
    format: Format,
}

pub struct FolderWriter {
    destination: Destination,
    schema: SchemaRef,
    overwrites: bool,
}

impl FolderWriter {
    fn start(options: &Options, job: &WriteJob) -> Result<Self> {
        let overwrites = match job.mode {
            WriteMode::Append => false,
            WriteMode::Overwrite => true,
            other => bail!("the mode {other:?} is not supported"),
        };
        let format = Format::new(options, &job.schema)?;
        schema::FileSchema::new(&job.schema, format.has_field_ids)?;
        let storage = Storage::new(options)?;
        let [path] = &options::paths(options)?[..] else {
            bail!("a write takes exactly one path");
        };
        let folder = storage.locate(path)?;
        storage.check_write(&folder)?;
        if overwrites {
            storage.check_overwrite(&folder)?;
        }
        match storage.entry(&folder)? {
            Some(Entry::File(_)) => bail!("{folder} is a file: write to a folder, or remove it"),
            // The commit checks again. This spares a write that is bound to fail its work.
            Some(Entry::Folder(_)) if !overwrites => commit::check_append(&storage, &folder)?,
            Some(Entry::Folder(_)) => {}
            None => storage.create_folder(&folder)?,
        }
        let id = Uuid::now_v7().to_string();
        Ok(Self {
            destination: Destination {
                storage,
                folder,
                id,
                format,
            },
            schema: job.schema.clone(),
            overwrites,
        })
    }
}

impl Writer for FolderWriter {
    type State = Destination;
    type Message = Vec<Staged>;

    fn state(&self) -> Destination {
        self.destination.clone()
    }

    fn task_writer(
        destination: Destination,
        schema: SchemaRef,
        _: Option<Epoch>,
        task: Task,
    ) -> Result<impl TaskWriter<Message = Vec<Staged>>> {
        PartWriter::new(destination, &schema, Some(task))
    }

    fn commit(&mut self, messages: Vec<Vec<Staged>>, _: Option<Epoch>) -> Result<()> {
        let mut files: Vec<_> = messages.into_iter().flatten().collect();
        if files.is_empty() {
            files = PartWriter::new(self.state(), &self.schema, None)?.only_the_schema()?;
        }
        Commit(&self.destination).publish(&files, self.overwrites)
    }

    fn abort(&mut self, _: Abort<Vec<Staged>>) -> Result<()> {
        Commit(&self.destination).abort()
    }
}
