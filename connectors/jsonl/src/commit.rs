//! Publishes a write with one rename, and tidies up after it, however far it got.
//!
//! A commit is prepared in a folder of its own:
//!
//! ```text
//! commit/before/rows   the new data file
//! commit/state.json    the state that goes with it
//! ```
//!
//! It has happened once `before/rows` is gone, which is also when readers start to see the rows. An
//! append renames that file into the output folder.
//!
//! An overwrite must hide the old files at the same instant. So each old file is first replaced by
//! a link to itself in `before/`, and the new name is a link into `after/`. That does not exist,
//! and Spark skips a link that leads nowhere. Renaming `before` to `after` then switches them all.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use ferrule_sdk::{Result, bail};
use fs_err::os::unix::fs::symlink;
use fs_err::{self as fs, File};

use crate::disk::{self, if_present, sync};
use crate::folder::{Folder, Kind, PRIVATE};
use crate::part::Part;
use crate::state::{self, State};

const COMMIT: &str = "commit";
const BEFORE: &str = "before";
const AFTER: &str = "after";
const ROWS: &str = "rows";
const TRIPWIRE: &str = "tripwire";

/// How long a reader that has the names from before an overwrite gets to find the old files.
const LISTING_GRACE: Duration = Duration::from_millis(200);

/// The folder's one commit, of this writer or of one that was killed.
pub struct Commit<'folder> {
    folder: &'folder Folder,
    path: PathBuf,
}

impl<'folder> Commit<'folder> {
    pub fn of(folder: &'folder Folder) -> Self {
        let path = folder.private(COMMIT);
        Self { folder, path }
    }

    /// Publishes `parts` along with `state`, in place of the files `old`. Call [`Self::settle`]
    /// afterwards, also if this fails.
    pub fn publish(&self, parts: &[Part], old: &[String], state: &State) -> Result<()> {
        self.prepare(parts, state)?;
        if old.is_empty() {
            fs::rename(self.before(ROWS), self.visible(&state.new_file_name()))?;
        } else {
            self.link_new_names(state)?;
            self.link_old_names(old)?;
            thread::sleep(LISTING_GRACE);
            fs::rename(self.path.join(BEFORE), self.path.join(AFTER))?;
        }
        Ok(())
    }

    /// Makes what readers see survive a loss of power.
    pub fn sync(&self) -> io::Result<()> {
        sync(self.folder.root())?;
        sync(&self.path)
    }

    /// Turns what readers see into plain files, brings the state in line, and removes the rest.
    ///
    /// It never changes which rows are visible, and may itself be cut short and repeated.
    pub fn settle(&self) -> Result<()> {
        if !fs::exists(&self.path)? {
            return Ok(());
        }
        self.sync()?;
        for entry in self.folder.entries(&self.folder.state()?)? {
            if entry.kind == Kind::Link {
                self.resolve_link(&self.visible(&entry.name))?;
            }
        }
        sync(self.folder.root())?;

        let next_state = self.path.join(state::FILE_NAME);
        if fs::exists(self.before(ROWS))? {
            // This must go before the rows do, or the commit would seem to have happened.
            if_present(fs::remove_file(next_state))?;
        } else {
            let state = self.folder.private(state::FILE_NAME);
            if_present(fs::rename(next_state, state))?;
            sync(&self.folder.root().join(PRIVATE))?;
        }
        sync(&self.path)?;
        Ok(fs::remove_dir_all(&self.path)?)
    }

    fn prepare(&self, parts: &[Part], state: &State) -> Result<()> {
        disk::create_folder(&self.path.join(BEFORE))?;
        let mut rows = File::create_new(self.before(ROWS))?;
        for part in parts {
            part.move_into(&mut rows)?;
        }
        rows.sync_all()?;
        sync(&self.path.join(BEFORE))?;
        state.save(&self.path.join(state::FILE_NAME))
    }

    /// A reader looks up the listed names one by one. It could try the new name just before the
    /// switch and the old ones just after, and take the folder for empty. So a file of no rows,
    /// which vanishes at the switch, comes earlier in the listing and makes that reader fail.
    fn link_new_names(&self, state: &State) -> Result<()> {
        for name in [state.new_file_name(), state.new_file_name()] {
            let target = Path::new(PRIVATE).join(COMMIT).join(&name);
            symlink(target, self.visible(&name))?;
        }
        // The file system chooses the order, so the roles are given out afterwards.
        let mut links = self.folder.entries(state)?;
        links.retain(|entry| entry.kind == Kind::Link);
        let [first, second] = &links[..] else {
            bail!("another program is changing {:?}", self.folder.root());
        };
        // Spark would skip a file of no bytes.
        fs::write(self.before(TRIPWIRE), "\n")?;
        let (tripwire, rows) = (
            Path::new(BEFORE).join(TRIPWIRE),
            Path::new(AFTER).join(ROWS),
        );
        symlink(tripwire, self.path.join(&first.name))?;
        Ok(symlink(rows, self.path.join(&second.name))?)
    }

    fn link_old_names(&self, names: &[String]) -> Result<()> {
        for name in names {
            fs::hard_link(self.visible(name), self.before(name))?;
        }
        sync(&self.path.join(BEFORE))?;
        for name in names {
            let target = Path::new(PRIVATE).join(COMMIT).join(BEFORE).join(name);
            self.replace(&self.visible(name), |draft| symlink(target, draft))?;
        }
        Ok(self.sync()?)
    }

    fn resolve_link(&self, link: &Path) -> io::Result<()> {
        match if_present(fs::canonicalize(link))? {
            Some(file) if !file.ends_with(TRIPWIRE) => {
                self.replace(link, |draft| fs::hard_link(file, draft))
            }
            _ => fs::remove_file(link),
        }
    }

    /// Changes what `path` is, with no instant at which it is missing.
    fn replace(&self, path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        let draft = self.path.join("draft");
        if_present(fs::remove_file(&draft))?;
        make(&draft)?;
        fs::rename(draft, path)
    }

    fn before(&self, name: &str) -> PathBuf {
        self.path.join(BEFORE).join(name)
    }

    fn visible(&self, name: &str) -> PathBuf {
        self.folder.root().join(name)
    }
}
