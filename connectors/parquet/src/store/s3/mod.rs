//! Objects in S3, or in a store that speaks its protocol.

mod client;
mod config;
mod identity;
mod settings;
#[cfg(test)]
mod tests;
mod upload;

use std::env;
use std::ops::Range;

use bytes::Bytes;
use ferrule_sdk::{Context, Result, Task, bail, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3;
use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::path::Path;
use object_store::{
    Error, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, UpdateVersion,
    coalesce_ranges,
};

use self::client::listing;
use self::config::Config;
pub use self::settings::{KEY_STORE, Settings};
pub use self::upload::{Parts, Upload};
use super::location::Object;
use super::{CHANGED, DataFile, Entry};

const REQUESTS_AT_ONCE: usize = 16;
/// About as many bytes arrive in the time that a request takes to start.
const MAX_GAP: u64 = 1 << 20;

pub fn environment(name: &str) -> Option<String> {
    env::var(name).ok().filter(|it| !it.is_empty())
}

pub struct Bucket {
    config: Config,
    task: Option<Task>,
}

impl Bucket {
    pub fn new(settings: &Settings, name: &str, task: Option<&Task>) -> Result<Self> {
        Ok(Self {
            config: Config::new(settings, name, &environment)?,
            task: task.cloned(),
        })
    }

    fn run<T>(&self, work: impl AsyncFnOnce(&AmazonS3) -> Result<T>) -> Result<T> {
        client::run(&self.config, self.task.as_ref(), work)
    }

    pub fn entry(&self, object: &Object) -> Result<Option<Entry>> {
        let folder = Entry::Folder(object.with_key(&object.key));
        if object.key.is_empty() {
            return Ok(Some(folder));
        }
        self.run(async |store| {
            let found = if_present(store.head(&path(&object.key)?).await)?;
            // Some tools mark a folder with an empty object of its name.
            if found.as_ref().is_none_or(|it| it.size == 0) {
                let mut options = PaginatedListOptions {
                    max_keys: Some(1),
                    ..PaginatedListOptions::default()
                };
                let prefix = format!("{}/", object.key);
                // A page may be empty and still have another after it.
                loop {
                    let page =
                        listing(|| store.list_paginated(Some(&prefix), options.clone())).await?;
                    if !page.result.objects.is_empty() {
                        return Ok(Some(folder));
                    }
                    options.page_token = page.page_token;
                    if options.page_token.is_none() {
                        break;
                    }
                }
            }
            Ok(found.map(|it| Entry::File(data_file(object, it))))
        })
    }

    pub fn list<'a>(&self, folders: impl Iterator<Item = &'a Object>) -> Result<Vec<Vec<Entry>>> {
        self.run(async |store| {
            all(folders.map(async |folder| {
                let prefix = path(&folder.key)?;
                let listed = (listing(|| store.list_with_delimiter(Some(&prefix))).await)
                    .with_context(|| format!("cannot list {}", folder.with_key(&folder.key)))?;
                // The folder's own marker is listed too.
                let files = listed
                    .objects
                    .into_iter()
                    .filter(|it| it.location != prefix);
                let files = files.map(|it| Entry::File(data_file(folder, it)));
                let folders = listed
                    .common_prefixes
                    .into_iter()
                    .filter(|it| *it != prefix);
                let folders = folders.map(|it| Entry::Folder(folder.with_key(it)));
                Ok(files.chain(folders).collect())
            }))
            .await
        })
    }

    pub fn files_under(&self, folder: &Object) -> Result<Vec<(String, u64)>> {
        let prefix = path(&folder.key)?;
        let objects: Vec<_> =
            self.run(async |store| Ok(listing(|| store.list(Some(&prefix)).try_collect()).await?))?;
        let relative = |object: ObjectMeta| {
            let rest = object.location.as_ref().strip_prefix(&folder.key)?;
            let rest = rest.trim_start_matches('/');
            (!rest.is_empty()).then(|| (rest.to_owned(), object.size))
        };
        Ok(objects.into_iter().filter_map(relative).collect())
    }

    pub fn read(
        &self,
        key: &str,
        e_tag: Option<&str>,
        ranges: &[Range<u64>],
    ) -> Result<Vec<Bytes>> {
        let path = &path(key)?;
        // HTTP cannot ask for no bytes.
        let wanted: Vec<_> = ranges.iter().filter(|it| !it.is_empty()).cloned().collect();
        let fetched = self.run(async |store| {
            let fetch = |range: Range<u64>| async move {
                let options = GetOptions::new().with_range(Some(range.clone()));
                let result = match store.get_opts(path, options.with_if_match(e_tag)).await {
                    Err(Error::Precondition { .. } | Error::NotFound { .. }) => bail!(CHANGED),
                    result => result?,
                };
                let bytes = result.bytes().await?;
                ensure!(bytes.len() as u64 == range.end - range.start, CHANGED);
                Ok(bytes)
            };
            coalesce_ranges(&wanted, fetch, MAX_GAP).await
        })?;
        let mut fetched = fetched.into_iter();
        let bytes = |range: &Range<u64>| match range.is_empty() {
            true => Bytes::new(),
            false => fetched.next().unwrap_or_default(),
        };
        Ok(ranges.iter().map(bytes).collect())
    }

    pub fn get(&self, object: &Object) -> Result<Option<(DataFile, Bytes)>> {
        self.run(async |store| {
            let Some(result) = if_present(store.get(&path(&object.key)?).await)? else {
                return Ok(None);
            };
            let seen = data_file(object, result.meta.clone());
            Ok(Some((seen, result.bytes().await?)))
        })
    }

    pub fn put(&self, key: &str, bytes: Bytes) -> Result<()> {
        self.run(async |store| Ok(store.put(&path(key)?, bytes.into()).await.map(drop)?))
    }

    pub fn replace(&self, object: &Object, seen: &DataFile, bytes: Bytes) -> Result<bool> {
        if !self.config.has_conditional_writes {
            return self.put(&object.key, bytes).map(|()| true);
        }
        let mode = PutMode::Update(UpdateVersion {
            e_tag: seen.e_tag.clone(),
            version: None,
        });
        self.run(async |store| {
            match (store.put_opts(&path(&object.key)?, bytes.into(), mode.into())).await {
                Ok(_) => Ok(true),
                Err(Error::Precondition { .. }) => Ok(false),
                Err(error) => Err(error.into()),
            }
        })
    }

    pub fn remove(&self, folder: &Object, paths: &[String]) -> Result<()> {
        self.delete(
            paths
                .iter()
                .map(|it| child(folder, it))
                .collect::<Result<_>>()?,
        )
    }

    /// A marker's key ends in a slash, which listings drop, so any empty object may have been one.
    pub fn remove_markers(&self, folder: &Object, removed: &[(String, u64)]) -> Result<()> {
        let empty = removed.iter().filter(|(_, length)| *length == 0);
        let markers = empty.rev().map(|(it, _)| Ok(child(folder, it)?.join("")));
        self.delete(markers.collect::<Result<_>>()?)
    }

    fn delete(&self, paths: Vec<Path>) -> Result<()> {
        self.run(async |store| {
            let mut results = store.delete_stream(stream::iter(paths).map(Ok).boxed());
            while let Some(result) = results.next().await {
                if_present(result)?;
            }
            Ok(())
        })
    }
}

/// The results in order, with several requests under way at a time.
async fn all<T>(requests: impl Iterator<Item: Future<Output = Result<T>>>) -> Result<Vec<T>> {
    let results = stream::iter(requests).buffered(REQUESTS_AT_ONCE);
    results.try_collect().await
}

/// The key as it is. `Path::from` would escape it.
fn path(key: &str) -> Result<Path> {
    Ok(Path::parse(key)?)
}

fn child(folder: &Object, relative: &str) -> Result<Path> {
    path(&format!("{}/{relative}", folder.key))
}

fn data_file(neighbour: &Object, meta: ObjectMeta) -> DataFile {
    DataFile {
        location: neighbour.with_key(meta.location),
        length: meta.size,
        modified_micros: meta.last_modified.timestamp_micros(),
        e_tag: meta.e_tag,
    }
}

fn if_present<T>(result: object_store::Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        other => Ok(Some(other?)),
    }
}
