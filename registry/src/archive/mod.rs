//! The zip file of a package.

mod budget;
mod entries;

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use budget::Budgeted;
use entries::Entries;
use zip::ZipArchive;

use crate::manifest::{Defect, MANIFEST_NAME, Manifest};

const MAX_MANIFEST_BYTES: u64 = 1 << 20;
const MAX_ENTRIES: usize = 100_000;
/// Room for the index of [`MAX_ENTRIES`] entries with long names.
const MAX_INDEX_BYTES: u64 = 32 << 20;
const MAX_UNPACKED_BYTES: u64 = 16 << 30;
const MAX_LINK_BYTES: u64 = 4096;
const MAX_LINK_HOPS: usize = 8;
const COPY_BUFFER_BYTES: usize = 256 << 10;

pub(crate) struct Archive<'a> {
    zip: ZipArchive<Budgeted<BufReader<&'a File>>>,
    entries: Entries,
}

impl<'a> Archive<'a> {
    pub fn open(file: &'a File) -> Result<Self, String> {
        let (reader, budget) = Budgeted::new(BufReader::new(file), MAX_INDEX_BYTES);
        let zip = ZipArchive::new(reader).map_err(|error| match budget.get() {
            0 => {
                format!("it is not a zip file, or its index is larger than {MAX_INDEX_BYTES} bytes")
            }
            _ => format!("it is not a zip file, or is cut short ({error}); copy or pack it again"),
        })?;
        budget.set(u64::MAX);
        if zip.len() > MAX_ENTRIES {
            return Err(format!(
                "it has {} entries, more than {MAX_ENTRIES}",
                zip.len()
            ));
        }
        if zip.has_duplicate_names() {
            return Err("it has two entries with the same name".to_owned());
        }
        let names: Vec<_> = zip
            .file_names()
            .collect::<Result<_, _>>()
            .map_err(|error| error.to_string())?;
        let entries = Entries::new(&names)?;
        Ok(Self { zip, entries })
    }

    /// Reads the manifest, and checks that the package holds what it names.
    pub fn manifest(&mut self) -> Result<Manifest, String> {
        let json = self
            .find(MANIFEST_NAME)
            .and_then(|index| self.read(index, MAX_MANIFEST_BYTES))
            .map_err(|error| format!("cannot read {MANIFEST_NAME}: {error}"))?;
        let mut manifest = Manifest::parse(&json)?;
        if let Ok(libraries) = &manifest.libraries {
            let missing = libraries
                .iter()
                .find(|(_, path)| self.entries.find(path).is_none());
            let missing = missing.map(|(platform, path)| {
                format!("the library {path} for {platform} is not a file in the package")
            });
            if let Some(reason) = self.entries.defect.clone().or(missing) {
                manifest.libraries = Err(Defect::Invalid(reason));
            }
        }
        Ok(manifest)
    }

    /// Writes a library and all that is in or below its folder, so that `$ORIGIN` finds its
    /// dependencies. A link becomes a copy of its target. Returns the library's file name.
    pub fn unpack(&mut self, library: &str, folder: &Path) -> io::Result<PathBuf> {
        let (library, beside) = self
            .entries
            .beside(library)
            .ok_or(io::ErrorKind::NotFound)?;
        let mut files = Vec::new();
        for (name, relative) in beside {
            files.push((self.find(&name)?, relative));
        }
        self.check_size(files.iter().map(|(index, _)| *index))?;
        for (index, relative) in files {
            let path = folder.join(relative);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            // Two names that this file system takes for one must not overwrite each other.
            self.copy(index, &mut File::create_new(path)?)?;
        }
        Ok(library)
    }

    /// Writes one file.
    pub fn extract(&mut self, name: &str, to: &mut impl Write) -> io::Result<()> {
        let index = self.find(name)?;
        self.check_size([index])?;
        self.copy(index, to)
    }

    fn check_size(&self, indices: impl IntoIterator<Item = usize>) -> io::Result<()> {
        let mut total = 0_u64;
        for index in indices {
            total = total.saturating_add(self.zip.by_index_data(index)?.size());
        }
        if total > MAX_UNPACKED_BYTES {
            return Err(io::Error::other(format!(
                "it unpacks to {total} bytes, more than {MAX_UNPACKED_BYTES}"
            )));
        }
        Ok(())
    }

    /// The entry that holds the content of a file, through any links.
    fn find(&mut self, name: &str) -> io::Result<usize> {
        let mut current = name.to_owned();
        for _ in 0..MAX_LINK_HOPS {
            let Some(index) = self.entries.find(&current) else {
                break;
            };
            if !self.zip.by_index_data(index)?.is_symlink() {
                return Ok(index);
            }
            let target = self.read(index, MAX_LINK_BYTES)?;
            let Some(next) = entries::follow(&current, &String::from_utf8_lossy(&target)) else {
                break;
            };
            current = next;
        }
        Err(io::Error::other(format!(
            "{name} is no file in the package, nor a link to one"
        )))
    }

    fn read(&mut self, index: usize, limit: u64) -> io::Result<Vec<u8>> {
        if self.zip.by_index_data(index)?.size() > limit {
            return Err(io::Error::other(format!("it is larger than {limit} bytes")));
        }
        let mut bytes = Vec::new();
        self.copy(index, &mut bytes).map(|()| bytes)
    }

    /// The limits go by the sizes in the index, so an entry must keep to its size.
    fn copy(&mut self, index: usize, to: &mut impl Write) -> io::Result<()> {
        let entry = self.zip.by_index(index)?;
        let size = entry.size();
        let buffer = size.min(COPY_BUFFER_BYTES as u64) as usize + 1;
        if io::copy(
            &mut BufReader::with_capacity(buffer, entry.take(size + 1)),
            to,
        )? != size
        {
            return Err(io::Error::other(
                "an entry does not have the size that the index gives it",
            ));
        }
        Ok(())
    }
}
