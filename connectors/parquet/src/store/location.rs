//! What a path means to Spark.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use ferrule_sdk::{Options, Result, bail, ensure, local_glob};
use serde::{Deserialize, Serialize};

/// A file or folder. It shows as a URI without escapes, as Hadoop shows a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location(pub(super) Place);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Place {
    Local(PathBuf),
    S3(Object),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Object {
    scheme: String,
    pub bucket: String,
    /// Without a slash at either end.
    pub key: String,
}

impl Object {
    pub fn with_key(&self, key: impl Into<String>) -> Location {
        Location(Place::S3(Self {
            scheme: self.scheme.clone(),
            bucket: self.bucket.clone(),
            key: key.into(),
        }))
    }
}

impl Location {
    /// As Spark shows it, which is with the escapes of Java's `URI`.
    pub fn to_uri(&self) -> String {
        let unescaped = match &self.0 {
            Place::Local(path) => {
                let path = path
                    .to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/");
                format!("file:///{}", path.trim_start_matches('/'))
            }
            Place::S3(_) => self.to_string(),
        };
        let mut uri = String::new();
        for character in unescaped.chars() {
            let is_plain = match character.is_ascii() {
                true => character.is_alphanumeric() || "_-!.~'()*,;:$&+=/@".contains(character),
                false => !character.is_control() && !character.is_whitespace(),
            };
            if is_plain {
                uri.push(character);
            } else {
                let text = character.to_string();
                uri.extend(text.bytes().map(|byte| format!("%{byte:02X}")));
            }
        }
        uri
    }

    /// Reads `text` as Hadoop does: nothing is unescaped, and `..` is resolved in the text.
    pub(super) fn parse(text: &str, default_file_system: &str) -> Result<Self> {
        ensure!(!text.is_empty(), "the path is empty");
        let default = match default_file_system {
            "local" => Uri::split("file:///"),
            other => Uri::split(other),
        };
        let uri = Uri::split(text);
        let scheme = uri.scheme.or(default.scheme).unwrap_or("hdfs");
        let authority = match uri.authority {
            "" if Some(scheme) == default.scheme => default.authority,
            authority => authority,
        };
        match scheme {
            "file" => Ok(Self(Place::Local(local_glob(text, &Options::default())?))),
            "s3" | "s3a" => object(scheme, authority, uri.path),
            _ if uri.scheme.is_some() => {
                bail!("only `file:`, `s3:` and `s3a:` paths are supported, not `{scheme}:`")
            }
            _ => bail!(
                "a path without a scheme belongs to the file system of `fs.defaultFS`, and \
                 `{scheme}:` is not supported; write `file:` before a local path"
            ),
        }
    }

    /// The last part of the path, which is empty for a root.
    pub fn name(&self) -> &str {
        match &self.0 {
            Place::Local(path) => path.file_name().and_then(|it| it.to_str()).unwrap_or(""),
            Place::S3(object) => object.key.rsplit('/').next().unwrap_or(""),
        }
    }

    pub fn parent(&self) -> Option<Self> {
        match &self.0 {
            Place::Local(path) => path.parent().map(|it| Self(Place::Local(it.to_owned()))),
            Place::S3(object) if object.key.is_empty() => None,
            Place::S3(object) => {
                Some(object.with_key(object.key.rsplit_once('/').map_or("", |it| it.0)))
            }
        }
    }

    pub fn child(&self, name: &str) -> Self {
        match &self.0 {
            Place::Local(path) => Self(Place::Local(path.join(name))),
            Place::S3(object) if object.key.is_empty() => object.with_key(name),
            Place::S3(object) => object.with_key(format!("{}/{name}", object.key)),
        }
    }
}

impl Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Local(path) => write!(formatter, "file:{}", path.display()),
            Place::S3(it) => write!(formatter, "{}://{}/{}", it.scheme, it.bucket, it.key),
        }
    }
}

struct Uri<'a> {
    scheme: Option<&'a str>,
    authority: &'a str,
    path: &'a str,
}

impl<'a> Uri<'a> {
    fn split(text: &'a str) -> Self {
        // A Windows drive is not a scheme.
        let (scheme, rest) = match text.split_once(':') {
            Some((scheme, rest)) if !scheme.contains('/') && !Path::new(text).is_absolute() => {
                (Some(scheme), rest)
            }
            _ => (None, text),
        };
        let (authority, path) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", rest),
        };
        Self {
            scheme,
            authority,
            path,
        }
    }
}

fn object(scheme: &str, bucket: &str, path: &str) -> Result<Location> {
    // The name may become part of a host name. It is not shown, since it may be `key:secret@bucket`.
    let is_label = |label: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        !label.is_empty() && label.chars().all(is_allowed)
    };
    ensure!(
        bucket.split('.').all(is_label),
        "an S3 path needs a bucket whose name has only letters, digits, `.`, `-` and `_`"
    );
    ensure!(
        path.is_empty() || path.starts_with('/'),
        "a relative path on S3 is not supported: start it with `/` or `{scheme}://`"
    );
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    Ok(Location(Place::S3(Object {
        scheme: scheme.to_owned(),
        bucket: bucket.to_owned(),
        key: parts.join("/"),
    })))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn paths_mean_what_they_mean_to_hadoop() {
        for (text, default, expected) in [
            ("/a/./b/../c%20*/", "file:///", "file:/a/c%20*"),
            ("file:///a:b", "hdfs://n", "file:/a:b"),
            ("/a", "local", "file:/a"),
            ("/a//{b,c}", "s3a://home", "s3a://home/a/{b,c}"),
            ("s3a:///a", "s3a://home/x", "s3a://home/a"),
            ("s3://b/../k=%3A é?#/", "hdfs://n", "s3://b/k=%3A é?#"),
            ("s3a://b", "file:///", "s3a://b/"),
        ] {
            let location = Location::parse(text, default).unwrap();
            assert_eq!(location.to_string(), expected);
            match location.parent() {
                Some(parent) => assert_eq!(parent.child(location.name()), location),
                None => assert_eq!(location.name(), ""),
            }
        }
        let here = std::env::current_dir().unwrap().join("x");
        let relative = Location::parse("x", "file:///").unwrap();
        assert_eq!(relative.0, Place::Local(here));
    }

    #[test]
    fn other_paths_are_refused() {
        for (text, default, words) in [
            ("/data/x", "hdfs://n", "fs.defaultFS"),
            ("x", "namenode:8020", "fs.defaultFS"),
            ("x", "s3a://home", "relative"),
            ("gs://b/x", "file:///", "`gs:`"),
            ("file://host/x", "file:///", "host"),
            ("s3a://id:hunter2@b/x", "file:///", "bucket"),
            ("s3a://host#/x", "file:///", "bucket"),
            ("s3a://../x", "file:///", "bucket"),
            ("s3a:///x", "file:///", "bucket"),
            ("", "file:///", "empty"),
        ] {
            let error = Location::parse(text, default).unwrap_err().to_string();
            assert!(error.contains(words), "{text}: {error}");
            assert!(!error.contains("hunter2"));
        }
    }
}
