//! The files of a query, and the partitions that they are in.

use std::collections::HashMap;
use std::slice;

use ferrule_sdk::{Options, Result, log};

use crate::listing::{FileFilter, Folder, Listing, holds_rows};
use crate::opener::Opener;
use crate::options;
use crate::partitions::{Layout, Partition};
use crate::store::{DataFile, Entry, Location};

/// What the driver found at one moment. It has opened no Parquet file.
pub struct Table {
    pub opener: Opener,
    pub listing: Listing,
    pub layout: Layout,
    filter: FileFilter,
    is_recursive: bool,
}

impl Table {
    pub fn discover(options: &Options) -> Result<Self> {
        options::refuse_unsupported(options)?;
        let (opener, filter) = (Opener::new(options)?, FileFilter::new(options)?);
        let is_recursive = options.flag("recursiveFileLookup")?.unwrap_or(false);
        let listing = Listing::new(&opener, options)?;
        let layout = if is_recursive {
            Layout::flat(options)?
        } else {
            Layout::discover(&listing, &opener, options)?
        };
        Ok(Self {
            opener,
            listing,
            layout,
            filter,
            is_recursive,
        })
    }

    /// All that has a say in the schema, summaries too. If there are no partitions, also all that
    /// is read, and then a file that two paths name comes twice.
    pub fn files(&self) -> Vec<&DataFile> {
        let folders = &self.listing.folders;
        let mut files: Vec<_> = if self.is_recursive || !self.layout.names.is_empty() {
            folders.iter().flat_map(|folder| &folder.files).collect()
        } else {
            let folders = HashMap::from_iter(folders.iter().map(|it| (&it.location, it)));
            let roots = self.listing.roots.iter();
            let files = roots.filter_map(|root| directly_in(root, &folders));
            files.flatten().collect()
        };
        files.retain(|file| self.filter.accepts(file));
        files
    }

    /// The files to read, for each partition or for a table that has none.
    pub fn groups(&self) -> Vec<(Option<&Partition>, Vec<&DataFile>)> {
        let mut groups = if self.layout.names.is_empty() {
            vec![(None, self.files())]
        } else {
            let group = |partition| (Some(partition), self.files_of(partition));
            self.layout.partitions.iter().map(group).collect()
        };
        for (_, files) in &mut groups {
            files.retain(|file| file.length > 0 && holds_rows(file.location.name()));
        }
        if groups.iter().all(|(_, files)| files.is_empty()) {
            log::warn!("{}", self.why_empty());
        }
        groups
    }

    fn files_of(&self, partition: &Partition) -> Vec<&DataFile> {
        let files = self.listing.folders[partition.folder].files.iter();
        files.filter(|file| self.filter.accepts(file)).collect()
    }

    pub fn why_empty(&self) -> String {
        let place = match &*self.listing.roots {
            [] => return "option `path` is missing, or names only `_spark_metadata`".into(),
            [root] => format!("at {}", root.location()),
            [root, ..] => format!("at {} or the other paths", root.location()),
        };
        format!(
            "there is no Parquet file {place} (hidden and empty files do not count, and a folder \
             that is not a partition needs the option `recursiveFileLookup`)"
        )
    }
}

/// The files in the folder `root`, or that file. `None` if they are all hidden.
fn directly_in<'a>(
    root: &Entry,
    folders: &HashMap<&Location, &'a Folder>,
) -> Option<&'a [DataFile]> {
    match root {
        Entry::Folder(folder) => Some(&folders.get(folder)?.files),
        Entry::File(file) => {
            let files = &folders.get(&file.location.parent()?)?.files;
            let name = file.location.name();
            let index = files.binary_search_by(|it| it.location.name().cmp(name));
            Some(slice::from_ref(&files[index.ok()?]))
        }
    }
}
