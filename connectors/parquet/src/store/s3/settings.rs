//! Hadoop's `fs.s3a.*` settings, and who set each.

use std::collections::BTreeMap;

use ferrule_sdk::{Options, Result, bail, ensure};
use serde::{Deserialize, Serialize};

pub const KEY_STORE: &str = "hadoop.security.credential.provider.path";
const PREFIX: &str = "fs.s3a.";

/// The starts of the settings that are honoured. Those in neither list only tune Hadoop's client.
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

/// The starts of the settings that change who asks, or how objects are kept, and are not supported.
const REFUSED: &[&str] = &[
    "access.grants.enabled",
    "accesspoint.",
    "acl.default",
    "assumed.role.arn",
    "aws.credentials.provider.mapping",
    "client.s3.custom.headers",
    "client.sts.custom.headers",
    "create.header.",
    "create.storage.class",
    "custom.signers",
    "delegation.token.binding",
    "encryption.context",
    "endpoint.fips",
    "http.signer.enabled",
    "object.content.encoding",
    "proxy.domain",
    "proxy.workstation",
    "s3.client.factory.impl",
    "signing-algorithm",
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
    pub fn new(options: &Options) -> Result<Self> {
        if let Some((key, _)) = options.iter().find(|(key, _)| key.starts_with("aws_")) {
            bail!("option `{key}` is not supported: S3 takes Hadoop's `fs.s3a.*` names as options");
        }
        let query = options.session().iter().chain(options.iter());
        Ok(Self {
            server: options.hadoop().iter().filter_map(relevant).collect(),
            query: query.filter_map(relevant).collect(),
        })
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
    let mut known = HONOURED.iter().chain(REFUSED);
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
        let nearest = |key: &str| {
            let mut layers = self.layers.iter();
            layers.find_map(|(origin, layer)| Some((*origin, layer.get(key)?.as_str())))
        };
        let found = nearest(&format!("{}{name}", self.prefix)).or_else(|| nearest(name));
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
        for key in self.layers.iter().flat_map(|(_, layer)| layer.keys()) {
            let name = key.strip_prefix(&self.prefix).unwrap_or(key);
            if REFUSED.iter().any(|start| name.starts_with(start)) {
                let is_off = |value: &str| {
                    value.eq_ignore_ascii_case("false")
                        || value == "org.apache.hadoop.fs.s3a.DefaultS3ClientFactory"
                };
                ensure!(
                    self.text(name)?.is_none_or(is_off),
                    "`{PREFIX}{name}` is not supported: unset it, or use Spark's own `parquet`"
                );
            }
        }
        Ok(())
    }
}
