//! Sorts the properties that Spark passes for a table into the source, the user's options, and the
//! settings of the session.

use std::collections::BTreeMap;

use crate::error::Subject;
use crate::{Action, Error, Fault, Options, Secrets};

/// The format that reaches any source, and the option in which it takes the source's name.
const GENERAL_FORMAT: &str = "ferrule";
const SOURCE_KEY: &str = "source";
/// Names the source when the shim looks a table up again, and leaves `source` to the library.
const CHOSEN_SOURCE_KEY: &str = "ferrule.source";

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

/// The settings that Java's `CallerSettings` has Spark add to the options. The first is always set.
const CALLER_MARK: &str = "spark.app.id";
const CALLER_PREFIXES: [&str; 2] = [DEFAULTS_PREFIX, "spark.sql.datasource.native."];
const DEFAULTS_PREFIX: &str = "spark.datasource.";

/// A table, before its source is looked up.
#[derive(Debug)]
pub struct TableOptions {
    /// The data source, as the user or the provider pool spelled it.
    pub source: String,
    /// The settings of the session that asked for the table.
    pub settings: Options,
    options: BTreeMap<String, String>,
    /// The option that names the source, which the library does not get.
    source_key: &'static str,
}

impl TableOptions {
    /// `short_name` is `None` for `format("ferrule")`. The settings of the active session count
    /// only if the properties do not carry those of the calling one.
    pub fn new(
        short_name: Option<String>,
        properties: Options,
        active_settings: Options,
    ) -> Result<Self, Error> {
        let (caller_settings, properties) = split_caller_settings(properties);
        let settings = caller_settings.unwrap_or(active_settings);
        let chosen = short_name.or_else(|| properties.get(CHOSEN_SOURCE_KEY).cloned());
        let properties =
            without_catalog_entries(properties, chosen.as_deref().unwrap_or(GENERAL_FORMAT));
        let (source, source_key) = match (chosen, properties.get(SOURCE_KEY)) {
            (Some(source), _) => (source, CHOSEN_SOURCE_KEY),
            (None, Some(source)) => (source.clone(), SOURCE_KEY),
            (None, None) => {
                let fault =
                    Fault::new(format!("name the data source in the option `{SOURCE_KEY}`"));
                return Err(Subject::new(GENERAL_FORMAT, Secrets::default())
                    .failed_to(Action::Create)(fault));
            }
        };
        let prefix = format!("{DEFAULTS_PREFIX}{}.", source.to_lowercase());
        let default = |(key, value): (&String, &String)| {
            Some((key.strip_prefix(&prefix)?.to_owned(), value.clone()))
        };
        let options = settings
            .0
            .iter()
            .filter_map(default)
            .chain(properties)
            .collect();
        Ok(Self {
            source,
            settings,
            options,
            source_key,
        })
    }

    /// What the library gets: an operation's options, over the table's, over the session's defaults.
    pub fn with(&self, operation: Options) -> Options {
        let mut options = self.options.clone();
        options.extend(split_caller_settings(operation).1);
        options.remove(self.source_key);
        Options(options)
    }

    /// Neither interface can tell a library how Spark wants the rows laid out.
    pub fn refuse_partitioning(&self, transforms: &[String]) -> Result<(), Error> {
        if transforms.is_empty() {
            return Ok(());
        }
        Err(self.refusal(format!("a native data source cannot be given partitioning, bucketing or clustering ({}); remove it, or use the source's own options",
            transforms.join(", ")
        )))
    }

    /// The rows would go wherever the library puts them without options.
    pub fn v1_sink_refusal(&self) -> Error {
        self.refusal("this Spark or catalog drops a table's options and partitioning in `writeStream.toTable`; use `format`, `options` and `start`".to_owned())
    }

    fn refusal(&self, message: String) -> Error {
        Subject::new(&self.source, Secrets::default()).failed_to(Action::Create)(Fault::new(
            message,
        ))
    }
}

fn split_caller_settings(Options(all): Options) -> (Option<Options>, BTreeMap<String, String>) {
    if !all.contains_key(CALLER_MARK) {
        return (None, all);
    }
    let is_setting = |key: &str| {
        key == CALLER_MARK || CALLER_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
    };
    let (settings, options) = all.into_iter().partition(|(key, _)| is_setting(key));
    (Some(Options(settings)), options)
}

/// The properties of a catalog table also hold the catalog's own entries, and a copy of each option
/// under `option.`, which is the only place where one with a reserved name survives.
fn without_catalog_entries(
    properties: BTreeMap<String, String>,
    format: &str,
) -> BTreeMap<String, String> {
    let names_format = |provider: &String| provider.to_lowercase() == format.to_lowercase();
    if !(properties.get("provider").is_some_and(names_format) && properties.contains_key("owner")) {
        return properties;
    }
    let (mut options, mut copies) = (BTreeMap::new(), BTreeMap::new());
    for (key, value) in properties {
        if let Some(original) = key.strip_prefix("option.") {
            copies.insert(original.to_owned(), value);
        } else if !CATALOG_KEYS.contains(&key.as_str()) {
            options.insert(key, value);
        }
    }
    // `ALTER TABLE ... SET TBLPROPERTIES` changes an option but not its copy.
    copies.extend(options);
    copies
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `key=value` words.
    fn options(text: &str) -> Options {
        text.split_whitespace()
            .map(|pair| pair.split_once('=').unwrap())
            .collect()
    }

    fn table(short_name: Option<&str>, properties: &str, settings: &str) -> TableOptions {
        TableOptions::new(
            short_name.map(str::to_owned),
            options(properties),
            options(settings),
        )
        .unwrap()
    }

    #[test]
    fn a_catalog_table_keeps_only_the_users_options() {
        let stored = "provider=My_Source owner=spark location=/data path=/data End=7 option.End=5 option.provider=aws";
        assert_eq!(
            table(Some("my_source"), stored, "").with(options("")),
            options("end=7 path=/data provider=aws")
        );
    }

    #[test]
    fn a_readers_options_may_use_the_catalogs_names() {
        let typed = "provider=aws owner=me option.a=1 source=y";
        assert_eq!(
            table(Some("x"), typed, "").with(options("")),
            options(typed)
        );
    }

    #[test]
    fn an_operation_overrides_its_table_which_overrides_the_defaults() {
        let settings = "spark.datasource.X.a=1 spark.datasource.x.B=1 spark.datasource.x.c=1 spark.datasource.xy.d=1";
        assert_eq!(
            table(Some("x"), "b=2 C=2", settings).with(options("c=3")),
            options("a=1 b=2 c=3")
        );
    }

    #[test]
    fn the_option_that_names_the_source_is_kept_from_the_library() {
        for (typed, expected) in [
            ("Source=x a=b", "a=b"),
            ("ferrule.source=x source=y", "source=y"),
        ] {
            let table = table(None, typed, "");
            assert_eq!(
                (table.source.as_str(), table.with(options(typed))),
                ("x", options(expected))
            );
        }
        assert!(TableOptions::new(None, options("a=b"), options("")).is_err());
    }

    #[test]
    fn the_callers_settings_replace_those_of_the_active_session() {
        let passed =
            "a=1 spark.app.id=app spark.datasource.x.b=caller spark.datasource.y.token=secret";
        let table = table(
            Some("x"),
            passed,
            "spark.datasource.x.c=active spark.sql.dataSource.native.paths=/active",
        );
        assert_eq!(table.with(options(passed)), options("a=1 b=caller"));
        assert_eq!(
            table.settings.get("spark.sql.dataSource.native.paths"),
            None
        );
    }
}
