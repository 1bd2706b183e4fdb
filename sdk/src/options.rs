//! The options of a read or write, parsed on demand.

use std::collections::BTreeMap;
use std::fmt::{self, Debug, Display};
use std::str::FromStr;

use crate::{Context, Result, anyhow};

/// What the user gave to `.option(...)` or `OPTIONS (...)`. Keys match in any letter case.
///
/// A value may be a secret, so errors and `Debug` show only keys.
#[derive(Clone, Default)]
pub struct Options(BTreeMap<String, String>);

impl Options {
    /// The value of `key`, if it is set.
    pub fn get<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        self.text(key).map(|text| parse(key, text)).transpose()
    }

    /// The value of `key`, which must be set.
    pub fn required<T: FromStr<Err: Display>>(&self, key: &str) -> Result<T> {
        self.get(key)?
            .with_context(|| format!("option `{key}` is required"))
    }

    /// The value of `key`, if it is set, as `true` or `false` in any letter case.
    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.text(key)
            .map(|text| parse(key, &text.to_lowercase()))
            .transpose()
    }

    /// The value of `key` as the user wrote it.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(&key.to_lowercase()).map(String::as_str)
    }

    /// All keys, in lower case, with their values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }
}

fn parse<T: FromStr<Err: Display>>(key: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|cause| anyhow!("option `{key}` is not valid: {cause}"))
}

impl<K: AsRef<str>, V: Into<String>> FromIterator<(K, V)> for Options {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let entry = |(key, value): (K, V)| (key.as_ref().to_lowercase(), value.into());
        Self(pairs.into_iter().map(entry).collect())
    }
}

impl Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_flags_match_in_any_case() {
        let options = Options::from_iter([("batchSize", "7"), ("header", "TRUE")]);
        assert_eq!(options.required::<u8>("BATCHsize").unwrap(), 7);
        assert_eq!(options.flag("Header").unwrap(), Some(true));
        assert_eq!(options.get::<u8>("absent").unwrap(), None);
    }

    #[test]
    fn errors_name_the_key_and_hide_the_value() {
        let options = Options::from_iter([("port", "hunter2")]);
        assert_eq!(
            options.get::<u16>("port").unwrap_err().to_string(),
            "option `port` is not valid: invalid digit found in string"
        );
        assert_eq!(
            options.required::<u16>("host").unwrap_err().to_string(),
            "option `host` is required"
        );
        assert_eq!(format!("{options:?}"), r#"{"port"}"#);
    }
}
