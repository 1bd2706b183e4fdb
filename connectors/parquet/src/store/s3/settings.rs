//! Hadoop's `fs.s3a.*` settings, and who set each.

use std::collections::BTreeMap;

use ferrule_sdk::{Options, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::config::Environment;

pub const KEY_STORE: &str = "hadoop.security.credential.provider.path";
const PREFIX: &str = "fs.s3a.";

/// The starts of the settings that are honoured. Those in no list only tune Hadoop's client.
const HONOURED: &[&str] = &[
    "access.key",
    "aws.credentials.provider",
    "connection.ssl.enabled",
    "create.conditional.enabled",
    "encryption.",
    "endpoint",
    "multiobjectdelete.enable",
    "path.style.access",
    "proxy.",
    "requester.pays.enabled",
    "secret.key",
    "security.credential.provider.path",
    "server-side-encryption",
    "session.token",
];

/// The starts of the settings that change who asks, or where, and are not supported.
const REFUSED: &[&str] = &[
    "access.grants.enabled",
    "accesspoint.",
    "aws.credentials.provider.mapping",
    "client.s3.custom.headers",
    "client.sts.custom.headers",
    "delegation.token.binding",
    "endpoint.fips",
    "http.signer.enabled",
    "proxy.domain",
    "proxy.workstation",
    "s3.client.factory.impl",
    "signing-algorithm",
];

/// The starts of the settings that change how new objects are kept, and are not supported.
const REFUSED_IN_WRITES: &[&str] = &[
    "acl.default",
    "create.header.",
    "create.storage.class",
    "encryption.context",
    "object.content.encoding",
];

/// The values of refused settings that ask for what is done anyway.
const DEFAULTS: &[&str] = &[
    "false",
    "org.apache.hadoop.fs.s3a.DefaultS3ClientFactory",
    "AWS4SignerType",
    "AWSS3V4SignerType",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// The application's Hadoop configuration, or the environment.
    Server,
    /// A session's `SET`, or an option.
    Query,
}

/// Keys are in lower case and without `fs.s3a.`. It holds secrets, so it is not `Debug`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    server: BTreeMap<String, String>,
    query: BTreeMap<String, String>,
}

impl Settings {
    pub fn new(options: &Options, environment: Environment) -> Result<Self> {
        if let Some((key, _)) = options.iter().find(|(key, _)| key.starts_with("aws_")) {
            bail!("option `{key}` is not supported: S3 takes Hadoop's `fs.s3a.*` names as options");
        }
        let query = options.session().iter().chain(options.iter());
        let mut server: BTreeMap<_, _> = options.hadoop().iter().filter_map(relevant).collect();
        // Spark 4 copies this variable into the setting, and it must not lose its path style by that.
        if environment("AWS_ENDPOINT_URL").is_some_and(|it| server.get("endpoint") == Some(&it)) {
            let style = server.entry("path.style.access".to_owned());
            style.or_insert_with(|| "true".to_owned());
        }
        let query = query.filter_map(relevant).collect();
        Ok(Self { server, query })
    }

    pub fn check_write(&self, bucket: &str) -> Result<()> {
        self.of(bucket).refuse(REFUSED_IN_WRITES)
    }

    pub fn of<'a>(&'a self, bucket: &str) -> BucketSettings<'a> {
        BucketSettings {
            layers: vec![(Origin::Query, &self.query), (Origin::Server, &self.server)],
            prefix: format!("bucket.{}.", bucket.to_lowercase()),
        }
    }
}

fn relevant((key, value): (&str, &str)) -> Option<(String, String)> {
    let key = key.to_lowercase();
    let name = match key.strip_prefix(PREFIX) {
        Some(name) => name,
        None if key == KEY_STORE => KEY_STORE,
        None => return None,
    };
    let mut known = HONOURED.iter().chain(REFUSED).chain(REFUSED_IN_WRITES);
    let is_known = name.starts_with("bucket.") || known.any(|start| name.starts_with(start));
    (is_known || name == KEY_STORE).then(|| (name.to_owned(), value.trim().to_owned()))
}

/// The settings as they hold for one bucket.
pub struct BucketSettings<'a> {
    /// The nearest first.
    layers: Vec<(Origin, &'a BTreeMap<String, String>)>,
    prefix: String,
}

impl<'a> BucketSettings<'a> {
    /// What would hold if the query had set nothing.
    pub fn of_server(&self) -> Self {
        let layers = self.layers.iter().copied();
        Self {
            layers: layers.filter(|it| it.0 == Origin::Server).collect(),
            prefix: self.prefix.clone(),
        }
    }

    /// As in Hadoop, the bucket's own form wins whoever set it, and an empty value unsets.
    pub fn find(&self, name: &str) -> Result<Option<(Origin, &'a str)>> {
        self.find_any(&[name])
    }

    /// Finds a setting that has several names, the newest first.
    pub fn find_any(&self, names: &[&str]) -> Result<Option<(Origin, &'a str)>> {
        let nearest = |prefix: &str| {
            self.layers.iter().find_map(|(origin, layer)| {
                let mut keys = names.iter().map(|name| format!("{prefix}{name}"));
                Some((*origin, keys.find_map(|key| layer.get(&key))?.as_str()))
            })
        };
        let (found, name) = (nearest(&self.prefix).or_else(|| nearest("")), names[0]);
        ensure!(
            !found.is_some_and(|(_, value)| value.contains("${")),
            "`{PREFIX}{name}` has a `${{...}}` variable, which is expanded only in the \
             application's Hadoop configuration: give the value itself"
        );
        Ok(found.filter(|(_, value)| !value.is_empty()))
    }

    pub fn text(&self, name: &str) -> Result<Option<&'a str>> {
        Ok(self.find(name)?.map(|(_, value)| value))
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        match self.text(name)?.map(str::to_lowercase).as_deref() {
            None => Ok(default),
            Some("true") => Ok(true),
            Some("false") => Ok(false),
            Some(_) => bail!("`{PREFIX}{name}` must be true or false"),
        }
    }

    pub fn refuse_unsupported(&self) -> Result<()> {
        self.refuse(REFUSED)
    }

    fn refuse(&self, starts: &[&str]) -> Result<()> {
        let is_default = |value: &str| DEFAULTS.iter().any(|it| it.eq_ignore_ascii_case(value));
        for key in self.layers.iter().flat_map(|(_, layer)| layer.keys()) {
            let name = key.strip_prefix(&self.prefix).unwrap_or(key);
            if starts.iter().any(|start| name.starts_with(start)) {
                ensure!(
                    self.text(name)?.is_none_or(is_default),
                    "`{PREFIX}{name}` is not supported: unset it, or use Spark's own `parquet`"
                );
            }
        }
        Ok(())
    }
}
