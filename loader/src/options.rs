//! A source's options, as libraries receive them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::fault::{Fault, refuse};
use crate::{Action, Error};

/// The format that reaches any source, and the option in which it takes the source's name.
const GENERAL_FORMAT: &str = "ferrule";
const SOURCE_KEY: &str = "source";

/// What Spark's catalog stores beside a table's options, under names that it reserves.
const CATALOG_KEYS: [&str; 7] = [
    "collation",
    "comment",
    "external",
    "is_managed_location",
    "location",
    "owner",
    "provider",
];

/// Options with lower-case keys, in key order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options(BTreeMap<String, String>);

/// The user's options of a table.
#[derive(Debug, Serialize, Deserialize)]
pub struct TableOptions {
    options: Options,
    /// Whether the option `source` is the host's and not the library's.
    general_format: bool,
}

impl TableOptions {
    /// From the properties that Spark passes for a source's own short name.
    pub fn of_format(format: &str, properties: Options) -> Self {
        Self {
            options: properties.without_catalog_entries(format),
            general_format: false,
        }
    }

    /// From the properties of `format("ferrule")`, with the name of the source that they choose.
    pub fn of_general_format(properties: Options) -> Result<(String, Self), Error> {
        let options = properties.without_catalog_entries(GENERAL_FORMAT);
        let Some(source) = options.0.get(SOURCE_KEY).cloned() else {
            let fault = Fault::new(format!("name the data source in the option `{SOURCE_KEY}`"));
            return Err(Error::new(Action::Create, GENERAL_FORMAT, fault));
        };
        Ok((
            source,
            Self {
                options,
                general_format: true,
            },
        ))
    }

    /// What the library gets: an operation's options, laid over the table's.
    pub fn with(mut self, operation: Options) -> Options {
        self.options.0.extend(operation.0);
        if self.general_format {
            self.options.0.remove(SOURCE_KEY);
        }
        self.options
    }
}

impl Options {
    /// The properties of a catalog table also hold the catalog's own entries, and a copy of each
    /// option under `option.`, which is the only place where one with a reserved name survives.
    fn without_catalog_entries(self, format: &str) -> Self {
        let names_format = |provider: &String| provider.to_lowercase() == format.to_lowercase();
        if !(self.0.get("provider").is_some_and(names_format) && self.0.contains_key("owner")) {
            return self;
        }
        let (mut options, mut copies) = (BTreeMap::new(), BTreeMap::new());
        for (key, value) in self.0 {
            if let Some(original) = key.strip_prefix("option.") {
                copies.insert(original.to_owned(), value);
            } else if !CATALOG_KEYS.contains(&key.as_str()) {
                options.insert(key, value);
            }
        }
        // `ALTER TABLE ... SET TBLPROPERTIES` changes an option but not its copy.
        copies.extend(options);
        Self(copies)
    }

    pub(crate) fn keys(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.values().map(String::as_str)
    }

    /// A C string would silently end at U+0000. The message leaves out the value: it may be secret.
    pub(crate) fn check(&self) -> Result<(), Fault> {
        for (key, value) in &self.0 {
            if key.contains('\0') || value.contains('\0') {
                refuse!(
                    "option `{}` contains U+0000; remove that character",
                    key.replace('\0', "\\0")
                );
            }
        }
        Ok(())
    }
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
    fn a_catalog_table_keeps_only_the_users_options() {
        let stored = Options::from_iter([
            ("provider", "My_Source"),
            ("owner", "spark"),
            ("location", "file:/data"),
            ("path", "file:/data"),
            ("End", "7"),
            ("option.End", "5"),
            ("option.provider", "aws"),
        ]);
        let expected =
            Options::from_iter([("end", "7"), ("path", "file:/data"), ("provider", "aws")]);
        assert_eq!(stored.without_catalog_entries("my_source"), expected);
    }

    #[test]
    fn a_readers_options_may_use_the_catalogs_names() {
        let typed = Options::from_iter([("provider", "aws"), ("owner", "me"), ("option.a", "1")]);
        assert_eq!(typed.clone().without_catalog_entries("my_source"), typed);
    }

    #[test]
    fn an_operation_overrides_its_table_in_any_letter_case() {
        let table =
            TableOptions::of_format("x", Options::from_iter([("End", "1"), ("source", "b")]));
        let merged = table.with(Options::from_iter([("END", "2")]));
        assert_eq!(merged, Options::from_iter([("source", "b"), ("end", "2")]));
    }

    #[test]
    fn the_general_format_keeps_its_option_from_the_library() {
        let typed = Options::from_iter([("Source", "x"), ("a", "b")]);
        let (name, table) = TableOptions::of_general_format(typed.clone()).unwrap();
        assert_eq!(
            (name.as_str(), table.with(typed)),
            ("x", Options::from_iter([("a", "b")]))
        );
        assert!(TableOptions::of_general_format(Options::default()).is_err());
    }

    #[test]
    fn a_nul_is_refused_without_showing_the_value() {
        let message = Options::from_iter([("token", "se\0cret")])
            .check()
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("`token`") && !message.contains("cret"),
            "{message}"
        );
    }
}
