//! A source's options, as libraries receive them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::fault::{Fault, refuse};

/// Options or settings with lower-case keys, in key order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options(pub(crate) BTreeMap<String, String>);

impl Options {
    /// The value of a key in any letter case.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(&key.to_lowercase()).map(String::as_str)
    }

    /// Whether two tables of one source may hold the same rows, which only its library knows. They
    /// are taken to if they have one `path`, or if no option that both have differs.
    pub fn may_share_data(&self, other: &Self) -> bool {
        let [own_path, other_path] = [self, other].map(|options| {
            let path = options.get("path")?;
            Some(Path::new(path.strip_prefix("file:").unwrap_or(path)))
        });
        let agrees = |(key, value)| other.0.get(key).is_none_or(|other| other == value);
        own_path.is_some() && own_path == other_path || self.0.iter().all(agrees)
    }

    /// Each key and its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.keys().zip(self.values())
    }

    pub(crate) fn keys(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.values().map(String::as_str)
    }
}

/// A C string would silently end at U+0000. The message leaves out the value: it may be secret.
pub(crate) fn refuse_nul<'a>(
    kind: &str,
    mut pairs: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<(), Fault> {
    if let Some((key, _)) = pairs.find(|(key, value)| key.contains('\0') || value.contains('\0')) {
        let key = key.replace('\0', "\\0");
        refuse!("{kind} `{key}` contains U+0000; remove that character");
    }
    Ok(())
}

impl<K: AsRef<str>, V: Into<String>> FromIterator<(K, V)> for Options {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(key, value)| (key.as_ref().to_lowercase(), value.into()))
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_share_data_by_their_path_or_by_agreeing() {
        let shares = |a: &[(&str, &str)], b: &[(&str, &str)]| {
            Options::from_iter(a.iter().copied()).may_share_data(&b.iter().copied().collect())
        };
        assert!(shares(
            &[("path", "file:///a/"), ("n", "1")],
            &[("path", "/a"), ("n", "2")]
        ));
        assert!(shares(
            &[("table", "t"), ("fetch", "1")],
            &[("table", "t"), ("batch", "2")]
        ));
        assert!(!shares(
            &[("table", "t"), ("uri", "u")],
            &[("table", "s"), ("uri", "u")]
        ));
        assert!(!shares(&[("path", "/a")], &[("path", "/b")]));
    }

    #[test]
    fn a_nul_is_refused_without_showing_the_value() {
        let message = refuse_nul("option", [("token", "se\0cret")].into_iter())
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("`token`") && !message.contains("cret"),
            "{message}"
        );
    }
}
