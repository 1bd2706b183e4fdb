//! The settings of Spark and Hadoop that a library asks for, and those that it is offered.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::fault::{Fault, refuse};

/// Every library that takes settings gets this one, since it decides what a path means.
const DEFAULT_FILE_SYSTEM: &str = "fs.defaultFS";
/// A session keeps it under this name, where Hadoop translates it and logs a notice when asked.
const DEPRECATED_FILE_SYSTEM: &str = "fs.default.name";

/// What a host knows of a query's surroundings. Keys keep their letter case.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct HostSettings {
    /// The SQL settings of the query's session.
    pub session: BTreeMap<String, String>,
    /// The application's Hadoop configuration, with nothing of the session's.
    pub hadoop: BTreeMap<String, String>,
    /// How many tasks Spark's file scans aim for, or 0 if that is not known.
    pub parallelism: u32,
}

impl HostSettings {
    /// Each key and its value, of the session and then of Hadoop.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.session.iter().chain(&self.hadoop);
        all.map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

/// Values may be secrets.
impl fmt::Debug for HostSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = self.iter().map(|(key, _)| key);
        f.debug_list().entries(keys).finish()
    }
}

/// The settings that one source asks for.
#[derive(Debug)]
pub struct WantedSettings {
    keys: Vec<String>,
    prefixes: Vec<String>,
}

impl WantedSettings {
    pub(crate) fn new(asked: Vec<Vec<u8>>) -> Result<Self, Fault> {
        let Ok(asked) = Result::<Vec<_>, _>::from_iter(asked.into_iter().map(String::from_utf8))
        else {
            refuse!("`wanted_settings` gave a key that is not UTF-8");
        };
        if asked.iter().any(|key| key.contains('\0')) {
            refuse!("`wanted_settings` gave a key with a NUL; leave that out of the length");
        }
        let (prefixes, mut keys): (_, Vec<_>) = asked.into_iter().partition(|it| it.ends_with('.'));
        keys.push(DEFAULT_FILE_SYSTEM.to_owned());
        Ok(Self { keys, prefixes })
    }

    /// The whole keys to look up in the session.
    pub fn session_keys(&self) -> impl Iterator<Item = &str> {
        self.hadoop_keys().chain([DEPRECATED_FILE_SYSTEM])
    }

    /// The whole keys to look up in Hadoop's configuration.
    pub fn hadoop_keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(String::as_str)
    }

    /// What further keys start with, in both.
    pub fn prefixes(&self) -> &[String] {
        &self.prefixes
    }

    /// The wanted ones of `settings`.
    pub(crate) fn select<'a>(
        &self,
        settings: &'a BTreeMap<String, String>,
    ) -> Result<Vec<(&'a str, &'a str)>, Fault> {
        let is_wanted = |key: &str| {
            self.session_keys().any(|wanted| wanted == key)
                || self.prefixes.iter().any(|prefix| key.starts_with(prefix))
        };
        let all = settings.iter().map(|(key, value)| (&**key, &**value));
        let selected = Vec::from_iter(all.filter(|(key, _)| is_wanted(key)));
        crate::options::refuse_nul("setting", selected.iter().copied())?;
        Ok(selected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(asked: &[&[u8]], set: &[(&str, &str)]) -> Result<String, String> {
        let set = set.iter().map(|&(key, value)| (key.into(), value.into()));
        let set = BTreeMap::from_iter(set);
        let wanted = WantedSettings::new(asked.iter().map(|key| key.to_vec()).collect());
        let selected = wanted.and_then(|wanted| wanted.select(&set));
        let keys = selected.map_err(|fault| fault.to_string())?;
        Ok(Vec::from_iter(keys.iter().map(|(key, _)| *key)).join(" "))
    }

    #[test]
    fn only_keys_prefixes_and_the_default_file_system_are_selected() {
        let keys = "a a.b A.c ab b b.c fs.default.name fs.defaultFS fs.other";
        let set = Vec::from_iter(keys.split(' ').map(|key| (key, "")));
        assert_eq!(
            select(&[b"a.", b"b", b""], &set).unwrap(),
            "a.b b fs.default.name fs.defaultFS"
        );
    }

    #[test]
    fn what_c_cannot_hold_is_refused_without_its_value() {
        let set = [("a.key", "se\0cret")];
        let message = select(&[b"a."], &set).unwrap_err();
        assert!(message.contains("setting `a.key`") && !message.contains("cret"));
        assert_eq!(select(&[b"b."], &set).unwrap(), "");
        assert!(select(&[b"a\0"], &[]).unwrap_err().contains("NUL"));
        assert!(select(&[b"\xff"], &[]).unwrap_err().contains("UTF-8"));
    }
}
