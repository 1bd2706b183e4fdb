//! The options of a read or write, parsed on demand.

use std::fmt::{self, Debug, Display};
use std::num::NonZeroU32;
use std::str::FromStr;

use crate::settings::{Flag, parse};
use crate::{Context, Result, Settings};

/// Hadoop's name for the file system of paths without a scheme, and its deprecated one.
const DEFAULT_FILE_SYSTEM: [&str; 2] = ["fs.defaultFS", "fs.default.name"];

/// What the user gave to `.option(...)` or `OPTIONS (...)`. Keys match in any letter case.
///
/// It also tells what the host knows of the query's surroundings, from [`session`](Self::session)
/// on. A host other than Ferrule may tell nothing, so a source needs a default for each.
///
/// A value may be a secret, so errors and `Debug` show only keys.
#[derive(Clone, Default)]
pub struct Options {
    /// With keys in lower case.
    given: Settings,
    session: Settings,
    hadoop: Settings,
    spark_version: Option<(u32, u32)>,
    parallelism: Option<NonZeroU32>,
}

impl Options {
    /// The value of `key`, if it is set.
    pub fn get<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        parse("option", key, self.text(key))
    }

    /// The value of `key`, which must be set.
    pub fn required<T: FromStr<Err: Display>>(&self, key: &str) -> Result<T> {
        self.get(key)?
            .with_context(|| format!("option `{key}` is required"))
    }

    /// The value of `key`, if it is set, as `true` or `false` in any letter case.
    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        Ok(self.get(key)?.map(|Flag(flag)| flag))
    }

    /// The value of `key` as the user wrote it.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.given.text(&key.to_lowercase())
    }

    /// All keys, in lower case, with their values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.given.iter()
    }

    /// The SQL settings of the query's session, of those that [`DataSource::SETTINGS`] names. A key
    /// that is named in full and not set has the running Spark's default, if there is one.
    ///
    /// Any user can `SET` these, Hadoop's keys too, and Spark lays them over
    /// [`hadoop`](Self::hadoop). Trust them no more than options.
    ///
    /// [`DataSource::SETTINGS`]: crate::DataSource::SETTINGS
    pub fn session(&self) -> &Settings {
        &self.session
    }

    /// The application's Hadoop configuration, of the keys that [`DataSource::SETTINGS`] names, with
    /// variables expanded. Nothing that a session sets is in it.
    ///
    /// [`DataSource::SETTINGS`]: crate::DataSource::SETTINGS
    pub fn hadoop(&self) -> &Settings {
        &self.hadoop
    }

    /// The major and minor version of the running Spark.
    pub fn spark_version(&self) -> Option<(u32, u32)> {
        self.spark_version
    }

    /// How many tasks Spark's own file scans aim to keep busy.
    pub fn parallelism(&self) -> Option<NonZeroU32> {
        self.parallelism
    }

    /// Where Spark looks for a path without a scheme: `fs.defaultFS` of the options, or else of the
    /// session, or else of Hadoop. A source need not ask for it.
    pub fn default_file_system(&self) -> Option<&str> {
        let options = DEFAULT_FILE_SYSTEM.map(|key| self.text(key));
        let settings = [&self.session, &self.hadoop]
            .map(|settings| DEFAULT_FILE_SYSTEM.map(|key| settings.text(key)));
        let mut values = options.iter().chain(settings.as_flattened());
        values.find_map(|value| value.map(str::trim))
    }

    /// Sets [`session`](Self::session), for a test.
    pub fn with_session<K: Into<String>, V: Into<String>>(
        mut self,
        settings: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        self.session = Settings::from_iter(settings);
        self
    }

    /// Sets [`hadoop`](Self::hadoop), for a test.
    pub fn with_hadoop<K: Into<String>, V: Into<String>>(
        mut self,
        settings: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        self.hadoop = Settings::from_iter(settings);
        self
    }

    /// Sets [`spark_version`](Self::spark_version), for a test.
    pub fn with_spark_version(mut self, major: u32, minor: u32) -> Self {
        self.spark_version = Some((major, minor));
        self
    }

    /// Sets [`parallelism`](Self::parallelism), for a test. Zero stands for unknown.
    pub fn with_parallelism(mut self, tasks: u32) -> Self {
        self.parallelism = NonZeroU32::new(tasks);
        self
    }
}

impl<K: AsRef<str>, V: Into<String>> FromIterator<(K, V)> for Options {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let entry = |(key, value): (K, V)| (key.as_ref().to_lowercase(), value);
        Self {
            given: pairs.into_iter().map(entry).collect(),
            ..Self::default()
        }
    }
}

impl Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.given.fmt(formatter)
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
    fn the_default_file_system_is_the_nearest_under_either_name() {
        let options = Options::default().with_hadoop([("fs.defaultFS", " hdfs://a\n")]);
        assert_eq!(options.default_file_system(), Some("hdfs://a"));
        let options = options.with_session([("fs.default.name", "hdfs://b")]);
        assert_eq!(options.default_file_system(), Some("hdfs://b"));
        let options = Options::from_iter([("fs.defaultFS", "file:///")])
            .with_session([("fs.defaultFS", "hdfs://b")]);
        assert_eq!(options.default_file_system(), Some("file:///"));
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
