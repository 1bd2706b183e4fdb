//! The settings that hold for a whole application. They come from its `SparkConf`, which no session
//! can change.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::{Error, Location};

pub(crate) const ENABLED: &str = "spark.sql.dataSource.native.enabled";
pub(crate) const ALLOWED_CHECKSUMS: &str = "spark.ferrule.allowedChecksums";

/// What an application may load, and where Spark has put its files on this node.
#[derive(Debug)]
pub struct Settings {
    /// The value of the switch, if that is not `true`. A misspelt `false` must not leave it on.
    disabled_by: Option<String>,
    allowed: Option<HashSet<String>>,
    /// Whether tasks run in other processes.
    pub(crate) has_executors: bool,
    pub(crate) start_time: i64,
    /// The URIs given to `--files`, in order.
    pub(crate) files: Vec<String>,
    /// The same on YARN, where Spark does not count them among its added files.
    pub(crate) yarn_files: Vec<String>,
    /// Whether the driver runs in a container, with those files in its working folder.
    pub(crate) driver_in_container: bool,
    pub(crate) files_root: PathBuf,
    pub(crate) working_folder: PathBuf,
}

impl Settings {
    /// From the entries of the `SparkConf`, the root folder of `SparkFiles`, and the process's
    /// working folder.
    pub fn new(
        conf: &HashMap<String, String>,
        files_root: PathBuf,
        working_folder: PathBuf,
    ) -> Self {
        let get = |key: &str| conf.get(key).map(|value| value.trim());
        let list = |key: &str| {
            get(key)
                .into_iter()
                .flat_map(comma_separated)
                .map(str::to_owned)
                .collect()
        };
        Self {
            disabled_by: get(ENABLED)
                .filter(|value| !value.eq_ignore_ascii_case("true"))
                .map(str::to_owned),
            allowed: get(ALLOWED_CHECKSUMS)
                .map(|list| comma_separated(list).map(str::to_lowercase).collect()),
            has_executors: get("spark.master")
                .is_some_and(|master| master != "local" && !master.starts_with("local[")),
            start_time: get("spark.app.startTime")
                .and_then(|millis| millis.parse().ok())
                .unwrap_or(0),
            files: list("spark.files"),
            yarn_files: list("spark.yarn.dist.files"),
            driver_in_container: get("spark.submit.deployMode") == Some("cluster"),
            files_root: working_folder.join(files_root),
            working_folder,
        }
    }

    pub(crate) fn check_enabled(&self, name: &str) -> Result<(), Error> {
        match &self.disabled_by {
            Some(value) => Err(Error::Disabled {
                provider: name.to_owned(),
                value: value.clone(),
            }),
            None => Ok(()),
        }
    }

    pub(crate) fn check_allowed(&self, location: &Location) -> Result<(), Error> {
        self.check_enabled(&location.name)?;
        if self
            .allowed
            .as_ref()
            .is_some_and(|allowed| !allowed.contains(&location.checksum))
        {
            return Err(Error::NotAllowed {
                name: location.name.clone(),
                path: location.path.display().to_string(),
                checksum: location.checksum.clone(),
            });
        }
        Ok(())
    }
}

pub(crate) fn comma_separated(list: &str) -> impl Iterator<Item = &str> {
    list.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}
