//! The settings of Spark and Hadoop that a source has asked for.

use std::collections::BTreeMap;
use std::fmt::{self, Debug, Display};
use std::str::FromStr;

use crate::{Result, anyhow};

/// Those settings of a session or of Hadoop that [`DataSource::SETTINGS`] names. Keys match in
/// their exact letter case.
///
/// A value may be a secret, so errors and `Debug` show only keys.
///
/// [`DataSource::SETTINGS`]: crate::DataSource::SETTINGS
#[derive(Clone, Default)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// The value of `key`, if it is set. Spaces around it are ignored, as Spark and Hadoop do.
    pub fn get<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        parse("setting", key, self.text(key).map(str::trim))
    }

    /// The value of `key`, if it is set, as `true` or `false` in any letter case.
    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        Ok(self.get(key)?.map(|Flag(flag)| flag))
    }

    /// The value of `key`, if it is set, as a size such as `4096`, `4096b`, `64k` or `128MB`. Each
    /// unit is 1,024 of the one before.
    pub fn bytes(&self, key: &str) -> Result<Option<u64>> {
        Ok(self.get(key)?.map(|Size(bytes)| bytes))
    }

    /// The value of `key` as it was written.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// All keys with their values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Settings {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let entry = |(key, value): (K, V)| (key.into(), value.into());
        Self(pairs.into_iter().map(entry).collect())
    }
}

impl Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

/// `kind` says whether `key` is an option or a setting.
pub(crate) fn parse<T: FromStr<Err: Display>>(
    kind: &str,
    key: &str,
    text: Option<&str>,
) -> Result<Option<T>> {
    let value = text.map(str::parse).transpose();
    value.map_err(|cause| anyhow!("{kind} `{key}` is not valid: {cause}"))
}

pub(crate) struct Flag(pub bool);

impl FromStr for Flag {
    type Err = std::str::ParseBoolError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.to_lowercase().parse().map(Self)
    }
}

struct Size(u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase();
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = &text[number.len()..];
        let unit = unit.strip_suffix('b').unwrap_or(unit);
        let power = ["", "k", "m", "g", "t", "p"]
            .iter()
            .position(|it| *it == unit);
        let bytes = || number.parse::<u64>().ok()?.checked_mul(1 << (10 * power?));
        bytes()
            .map(Self)
            .ok_or("write a size such as `4096`, `64k` or `128MB`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_match_exactly_and_values_stay_hidden() {
        let settings = Settings::from_iter([("a.B", " TRUE\n"), ("port", "hunter2")]);
        assert_eq!(settings.flag("a.B").unwrap(), Some(true));
        assert_eq!(settings.flag("a.b").unwrap(), None);
        assert_eq!(
            settings.get::<u16>("port").unwrap_err().to_string(),
            "setting `port` is not valid: invalid digit found in string"
        );
        assert_eq!(format!("{settings:?}"), r#"{"a.B", "port"}"#);
    }

    #[test]
    fn sizes_have_binary_units() {
        let size = |text| Settings::from_iter([("size", text)]).bytes("size").ok()?;
        assert_eq!(size("7"), Some(7));
        assert_eq!(size("134217728b"), Some(128 << 20));
        assert_eq!(size(" 128MB "), Some(128 << 20));
        assert_eq!(size("2p"), Some(2 << 50));
        for wrong in ["", "MB", "-1", "1.5g", "1bb", "1x", "1é", "99999p"] {
            assert_eq!(size(wrong), None, "{wrong}");
        }
    }
}
