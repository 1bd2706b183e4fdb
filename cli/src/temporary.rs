//! Temporary folders, which are removed also when the command is interrupted.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// What a shell reports after Ctrl-C.
const INTERRUPTED: i32 = 130;

/// A temporary folder that only this user can enter.
pub fn private_folder() -> Result<TempDir> {
    static HANDLER: Once = Once::new();
    // This fails where a signal is ignored, as under `nohup`, and there it must stay ignored.
    HANDLER.call_once(|| drop(ctrlc::try_set_handler(remove_all_and_exit)));

    let (parent, mut folders) = (std::env::temp_dir(), folders());
    let folder = ferrule_registry::private_folder(&parent)
        .with_context(|| format!("cannot make a folder in {}", parent.display()))?;
    folders.push(folder.path().to_owned());
    Ok(folder)
}

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs on a thread of its own, and keeps the lock so that no new folder is made.
fn remove_all_and_exit() {
    let folders = folders();
    for folder in folders.iter() {
        // Its owner may have removed it already.
        let _ = std::fs::remove_dir_all(folder);
    }
    std::process::exit(INTERRUPTED)
}
