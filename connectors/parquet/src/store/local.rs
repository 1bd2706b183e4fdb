//! Files on a local disk.

use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use bytes::Bytes;
use ferrule_sdk::{Context, Result, anyhow, ensure};
use uuid::Uuid;

use super::location::Place;
use super::{CHANGED, DataFile, Entry, Location};

pub fn entry(path: &Path) -> Result<Option<Entry>> {
    let metadata = if_present(fs::metadata(path))?;
    Ok(metadata.map(|it| describe(path.to_owned(), &it)))
}

/// Like Spark, it follows links, and leaves out one that leads nowhere.
pub fn list(folder: &Path) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for child in fs::read_dir(folder)? {
        let child = child?;
        name_of(&child)?;
        let (path, kind) = (child.path(), if_present(child.file_type())?);
        let metadata = match kind {
            Some(kind) if kind.is_dir() => {
                entries.push(Entry::Folder(Location(Place::Local(path))));
                continue;
            }
            Some(kind) if kind.is_symlink() => fs::metadata(&path),
            _ => child.metadata(),
        };
        let metadata = if_present(metadata).with_context(|| format!("cannot look at {path:?}"))?;
        entries.extend(metadata.map(|it| describe(path, &it)));
    }
    Ok(entries)
}

pub fn files_under(folder: &Path) -> Result<Vec<(String, u64)>> {
    let (mut files, mut prefixes) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = prefixes.pop() {
        for child in children(&folder.join(&prefix))? {
            let child = child?;
            let path = format!("{prefix}{}", name_of(&child)?);
            match if_present(child.metadata())? {
                Some(metadata) if metadata.is_dir() => prefixes.push(path + "/"),
                Some(metadata) => files.push((path, metadata.len())),
                None => {}
            }
        }
    }
    Ok(files)
}

pub fn open(path: &Path, listed: &DataFile) -> Result<File> {
    let file = if_present(File::open(path))?;
    let file = file.context("it was removed after the query was planned; run the query again")?;
    ensure!(is_unchanged(listed, &file.metadata()?), CHANGED);
    Ok(file)
}

pub fn read(file: &File, range: &Range<u64>) -> Result<Bytes> {
    let length = usize::try_from(range.end - range.start)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;
    while bytes.len() < length {
        let offset = range.start + bytes.len() as u64;
        match append_from(file, offset, &mut bytes) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            count => ensure!(count? > 0, CHANGED),
        }
    }
    bytes.truncate(length);
    Ok(bytes.into())
}

/// One read into the spare capacity of `bytes`.
#[cfg(unix)]
fn append_from(file: &File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let spare = rustix::buffer::spare_capacity(bytes);
    Ok(rustix::io::pread(file, spare, offset)?)
}

#[cfg(windows)]
fn append_from(file: &File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let start = bytes.len();
    bytes.resize(bytes.capacity(), 0);
    let count = std::os::windows::fs::FileExt::seek_read(file, &mut bytes[start..], offset);
    bytes.truncate(start + count.as_ref().map_or(0, |count| *count));
    count
}

pub fn create_folder(path: &Path) -> Result<()> {
    let missing: Vec<_> = path.ancestors().take_while(|it| !it.exists()).collect();
    fs::create_dir_all(path)?;
    let mut parents = missing.into_iter().filter_map(Path::parent);
    parents.try_for_each(sync_folder)
}

pub fn sync_folder(path: &Path) -> Result<()> {
    // Windows has no such call.
    if cfg!(unix) {
        File::open(path)?.sync_all()?;
    }
    Ok(())
}

pub fn remove(folder: &Path, paths: &[String]) -> Result<()> {
    for path in paths {
        if_present(fs::remove_file(folder.join(path))).with_context(|| format!("{path:?}"))?;
    }
    Ok(())
}

pub fn prune(folder: &Path) -> Result<()> {
    for child in children(folder)? {
        let child = child?;
        if if_present(child.file_type())?.is_some_and(|kind| kind.is_dir()) {
            prune(&child.path())?;
            match fs::remove_dir(child.path()) {
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => {}
                result => _ = if_present(result)?,
            }
        }
    }
    Ok(())
}

pub fn get(path: &Path) -> Result<Option<(DataFile, Bytes)>> {
    let Some(mut file) = if_present(File::open(path))? else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let seen = data_file(path.to_owned(), &file.metadata()?);
    Ok(Some((seen, bytes.into())))
}

pub fn put(path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        File::create(path)?;
        return Ok(());
    }
    // It has the name of a staged file, so that one left by a kill is cleared away as those are.
    let draft = path.with_file_name(format!(".part-{}.staged", Uuid::new_v4()));
    let written = File::create_new(&draft).and_then(|mut file| {
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    });
    Ok(written.inspect_err(|_| _ = fs::remove_file(&draft))?)
}

pub fn replace(path: &Path, seen: &DataFile, bytes: &[u8]) -> Result<bool> {
    let Some(file) = if_present(File::options().write(true).open(path))? else {
        return Ok(false);
    };
    file.lock().context("its file system must support locks")?;
    // Whoever had the lock before may have put another file at the path.
    let is_first = if_present(fs::metadata(path))?.is_some_and(|now| is_unchanged(seen, &now));
    if is_first {
        put(path, bytes)?;
    }
    Ok(is_first)
}

/// Nothing, if the folder has gone.
fn children(folder: &Path) -> io::Result<impl Iterator<Item = io::Result<DirEntry>> + use<>> {
    Ok(if_present(fs::read_dir(folder))?.into_iter().flatten())
}

fn name_of(child: &DirEntry) -> Result<String> {
    let name = child.file_name().into_string();
    name.map_err(|_| anyhow!("the name of {:?} is not UTF-8: rename it", child.path()))
}

fn describe(path: PathBuf, metadata: &Metadata) -> Entry {
    if metadata.is_dir() {
        Entry::Folder(Location(Place::Local(path)))
    } else {
        Entry::File(data_file(path, metadata))
    }
}

fn data_file(path: PathBuf, metadata: &Metadata) -> DataFile {
    DataFile {
        location: Location(Place::Local(path)),
        length: metadata.len(),
        modified_micros: modified_micros(metadata),
        e_tag: None,
    }
}

fn modified_micros(metadata: &Metadata) -> i64 {
    let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
    match modified.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_micros() as i64,
        Err(before) => -(before.duration().as_micros() as i64),
    }
}

fn is_unchanged(seen: &DataFile, now: &Metadata) -> bool {
    (seen.length, seen.modified_micros) == (now.len(), modified_micros(now))
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
