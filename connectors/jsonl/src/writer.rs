//! The driver's part of a write.

use std::path::{Path, PathBuf};

use ferrule_sdk::arrow_schema::SchemaRef;
use ferrule_sdk::{
    Abort, Context, Epoch, Result, Task, TaskWriter, WriteJob, WriteMode, Writer, bail, ensure, log,
};
use fs_err as fs;
use uuid::Uuid;

use crate::commit::Commit;
use crate::folder::Folder;
use crate::part::{Part, PartWriter};
use crate::{disk, json};

const STAGING: &str = "staging";

pub struct FolderWriter {
    folder: Folder,
    mode: WriteMode,
    /// Where this write's attempts put their files.
    staging: PathBuf,
}

impl FolderWriter {
    pub fn start(root: &Path, job: &WriteJob) -> Result<Self> {
        json::check_schema(&job.schema)?;
        let folder = Folder::lock(root)?;
        // A folder of a newer format is refused before anything in it changes.
        let state = folder.state()?;
        let this = Self {
            staging: folder.private(STAGING).join(Uuid::new_v4().to_string()),
            mode: job.mode,
            folder,
        };
        this.tidy()?;
        // Commit checks again. This spares a write that is bound to fail its work.
        this.folder.files_to_write_beside(&state, job.mode)?;
        fs::create_dir_all(&this.staging)?;
        Ok(this)
    }

    /// Removes all that is not published, of this write and of any that was killed.
    fn tidy(&self) -> Result<()> {
        Commit::of(&self.folder).settle()?;
        // An attempt that is still running can get in the way. The next write tries again.
        if let Err(error) = disk::if_present(fs::remove_dir_all(self.folder.private(STAGING))) {
            log::warn!("{error}");
        }
        Ok(())
    }

    /// If the folder was removed, the lock went with it, and a new one may have another writer.
    fn still_has_folder(&self) -> Result<bool> {
        Ok(fs::exists(&self.staging)?)
    }

    fn publish(&self, parts: &[Part], epoch: Option<Epoch>) -> Result<()> {
        let mut state = self.folder.state()?;
        if let Some(epoch) = epoch.filter(|epoch| !state.advance(epoch)) {
            let Epoch { query_id, id, .. } = epoch;
            log::info!("epoch {id} of query {query_id} is already published");
            return Ok(());
        }
        let files = self.folder.files_to_write_beside(&state, self.mode)?;
        let old = match self.mode {
            WriteMode::Append if parts.iter().all(Part::is_empty) => return Ok(()),
            WriteMode::Append => Vec::new(),
            WriteMode::Overwrite => files,
            other => bail!("the mode {other:?} is not supported"),
        };
        let commit = Commit::of(&self.folder);
        commit.publish(parts, &old, &state)?;
        let synced = commit.sync();
        synced.context("the rows are published, but a loss of power could undo that")
    }
}

impl Writer for FolderWriter {
    type State = PathBuf;
    type Message = Part;

    fn state(&self) -> PathBuf {
        self.staging.clone()
    }

    fn task_writer(
        staging: PathBuf,
        _: SchemaRef,
        _: Option<Epoch>,
        _: Task,
    ) -> Result<impl TaskWriter<Message = Part>> {
        PartWriter::create(&staging)
    }

    fn commit(&mut self, parts: Vec<Part>, epoch: Option<Epoch>) -> Result<()> {
        let root = self.folder.root();
        ensure!(
            self.still_has_folder()?,
            "{root:?} was removed during the write"
        );
        self.publish(&parts, epoch)?;
        // The write has succeeded. A failure now would invite a second one.
        if let Err(error) = self.tidy() {
            log::warn!("the next write to {root:?} will finish tidying it: {error:#}");
        }
        Ok(())
    }

    fn abort(&mut self, _: Abort<Part>) -> Result<()> {
        if self.still_has_folder()? {
            self.tidy()?;
        }
        Ok(())
    }
}
