//! Files that this node fetches.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::store::Store;
use crate::{Network, lock};

/// The lookups of all formats wait for a remote package, since it may have the name, but only
/// for this long after the first of them.
const PATIENCE: Duration = Duration::from_secs(30);
const RETRY_AFTER: Duration = Duration::from_secs(60);

/// The place of a fetched file, which is removed on drop.
pub(crate) struct Download {
    pub path: PathBuf,
    _folder: TempDir,
}

impl Download {
    pub fn prepare(store: &Store, name: &str) -> io::Result<Self> {
        let folder = store.private_folder()?;
        Ok(Self {
            path: folder.path().join(name),
            _folder: folder,
        })
    }
}

/// The remote files of `--files` that Spark has not brought to the driver, by URI.
#[derive(Default)]
pub(crate) struct RemoteFiles {
    attempts: Mutex<HashMap<String, Attempt>>,
    deadline: OnceLock<Instant>,
}

struct Attempt {
    download: Download,
    started: Instant,
    transfer: Arc<Transfer>,
}

struct Transfer {
    /// Disconnects when the transfer's thread has set the outcome.
    running: Mutex<Receiver<()>>,
    outcome: OnceLock<Result<(), String>>,
}

impl RemoteFiles {
    /// The local copy, or why there is none yet. No lock that a shutdown needs is held meanwhile.
    pub fn get(
        &self,
        uri: &str,
        name: &str,
        store: &Store,
        network: &Arc<dyn Network>,
    ) -> Result<PathBuf, String> {
        let deadline = *self.deadline.get_or_init(|| Instant::now() + PATIENCE);
        let (path, transfer) = {
            let mut attempts = lock(&self.attempts);
            if attempts.get(uri).is_none_or(Attempt::is_due_again) {
                let attempt = Attempt::start(uri, name, store, network.clone());
                attempts.insert(uri.to_owned(), attempt.map_err(|error| error.to_string())?);
            }
            (
                attempts[uri].download.path.clone(),
                attempts[uri].transfer.clone(),
            )
        };
        let running = lock(&transfer.running);
        let waited = running.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        match transfer.outcome.get() {
            Some(outcome) => outcome.clone().map(|()| path),
            None if waited == Err(RecvTimeoutError::Timeout) => {
                Err("it is still being downloaded".to_owned())
            }
            None => Err("its download has ended unexpectedly".to_owned()),
        }
    }

    pub fn remove_files(&self) {
        lock(&self.attempts).clear();
    }
}

impl Attempt {
    fn start(uri: &str, name: &str, store: &Store, network: Arc<dyn Network>) -> io::Result<Self> {
        let download = Download::prepare(store, name)?;
        let (alive, running) = mpsc::channel();
        let transfer = Arc::new(Transfer {
            running: Mutex::new(running),
            outcome: OnceLock::new(),
        });
        let (uri, path, shared) = (uri.to_owned(), download.path.clone(), transfer.clone());
        std::thread::Builder::new()
            .name("ferrule-download".to_owned())
            .spawn(move || {
                shared.outcome.get_or_init(|| {
                    network
                        .fetch(&uri, &path)
                        .map_err(|error| error.to_string())
                });
                drop(alive);
            })?;
        Ok(Self {
            download,
            started: Instant::now(),
            transfer,
        })
    }

    fn is_due_again(&self) -> bool {
        matches!(self.transfer.outcome.get(), Some(Err(_))) && self.started.elapsed() > RETRY_AFTER
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::Platform;

    /// Each fetch waits for a message.
    struct Slow(Mutex<Receiver<()>>);

    impl Network for Slow {
        fn serve(&self, _: &Path) -> io::Result<String> {
            Err(io::ErrorKind::Unsupported.into())
        }

        fn fetch(&self, _: &str, file: &Path) -> io::Result<()> {
            lock(&self.0).recv().map_err(io::Error::other)?;
            std::fs::write(file, "package")
        }
    }

    #[test]
    fn a_lookup_goes_on_without_a_slow_file_and_finds_it_later() {
        let temp = TempDir::new().unwrap();
        let store = Store::new(temp.path().to_owned(), Platform::detect("test", "cpu"));
        let (finish, waiting) = mpsc::channel();
        let network: Arc<dyn Network> = Arc::new(Slow(Mutex::new(waiting)));
        let files = RemoteFiles {
            deadline: Instant::now().into(),
            ..RemoteFiles::default()
        };
        let get = || files.get("s3a://bucket/a", "a", &store, &network);

        assert_eq!(get().unwrap_err(), "it is still being downloaded");
        finish.send(()).unwrap();
        let path = std::iter::repeat_with(get).find_map(Result::ok).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"package");
        files.remove_files();
        assert!(!path.exists());
    }
}
