//! Multipart uploads, which a task fills and the driver completes.

use std::mem;

use ferrule_sdk::{Context, Reservation, Result};
use object_store::ObjectStoreExt;
use object_store::multipart::{MultipartStore, PartId};
use serde::{Deserialize, Serialize};

use super::{Bucket, Object, all, child, if_present, path};

/// S3 takes 10,000 parts, so a file may have 312 GiB. Some stores need them all of one size.
const PART_SIZE: usize = 32 << 20;

/// The first part grows by this much while the task has the memory, and sets the size of the others.
const PART_STEP: usize = 8 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Parts {
    upload_id: String,
    e_tags: Vec<String>,
}

pub struct Upload {
    bucket: Bucket,
    key: String,
    parts: Parts,
    buffer: Vec<u8>,
    part_size: usize,
    /// For `buffer`. The driver has none.
    memory: Option<Reservation>,
}

impl Upload {
    /// Notes the upload's id at the key `record`, before it has any bytes.
    pub fn start(bucket: Bucket, key: &str, record: &str) -> Result<Self> {
        let upload_id = bucket.run(async |store| {
            let path = path(key)?;
            let id = store.create_multipart(&path).await?;
            if let Err(error) = store.put(&self::path(record)?, id.clone().into()).await {
                _ = store.abort_multipart(&path, &id).await;
                return Err(error.into());
            }
            Ok(id)
        })?;
        let e_tags = Vec::new();
        Ok(Self {
            memory: bucket.task.as_ref().map(Reservation::new),
            part_size: 0,
            bucket,
            key: key.to_owned(),
            parts: Parts { upload_id, e_tags },
            buffer: Vec::new(),
        })
    }

    /// Returns how many of the bytes it took.
    pub fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        if self.buffer.len() == self.part_size && !self.grow_first_part() {
            self.send()?;
        }
        let count = bytes.len().min(self.part_size - self.buffer.len());
        self.buffer.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn grow_first_part(&mut self) -> bool {
        if !self.parts.e_tags.is_empty() || self.part_size == PART_SIZE {
            return false;
        }
        let size = self.part_size + PART_STEP;
        // S3 refuses small parts, so the first step is taken whatever the answer.
        let grows = self.memory.as_mut().is_none_or(|it| it.try_resize(size)) || size == PART_STEP;
        if grows {
            self.part_size = size;
        }
        grows
    }

    pub fn finish(mut self) -> Result<Parts> {
        self.send()?;
        Ok(self.parts)
    }

    fn send(&mut self) -> Result<()> {
        let (path, bytes) = (path(&self.key)?, mem::take(&mut self.buffer));
        let Parts { upload_id, e_tags } = &mut self.parts;
        let part = self.bucket.run(async |store| {
            Ok((store.put_part(&path, upload_id, e_tags.len(), bytes.into())).await?)
        })?;
        e_tags.push(part.content_id);
        Ok(())
    }
}

impl Bucket {
    /// Completes each upload, and removes the record of it.
    pub fn complete(&self, uploads: &[(&Object, String, &Parts)]) -> Result<()> {
        self.run(async |store| {
            all(uploads.iter().map(async |(object, _, parts)| {
                let ids = parts.e_tags.iter().cloned();
                let ids = ids.map(|content_id| PartId { content_id }).collect();
                (store
                    .complete_multipart(&path(&object.key)?, &parts.upload_id, ids)
                    .await)
                    .with_context(|| format!("cannot publish {}", object.with_key(&object.key)))
            }))
            .await
        })?;
        let records = uploads.iter().map(|(_, record, _)| path(record));
        self.delete(records.collect::<Result<_>>()?)
    }

    /// Aborts the uploads of files, each given by its name and that of its record.
    pub fn abort<'a>(
        &self,
        folder: &Object,
        files: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Result<()> {
        self.run(async |store| {
            all(files.map(async |(name, record)| {
                if let Some(record) = if_present(store.get(&child(folder, record)?).await)? {
                    let id = String::from_utf8(record.bytes().await?.into())?;
                    // Without an id, the request would delete the object.
                    if !id.is_empty() {
                        if_present(store.abort_multipart(&child(folder, name)?, &id).await)?;
                    }
                }
                Ok(())
            }))
            .await
            .map(drop)
        })
    }
}
