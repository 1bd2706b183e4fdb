//! Hive's partition folders, such as `year=2024/month=7`.

mod constant;
mod numbers;
mod text;

use std::collections::HashSet;
use std::iter;

use ferrule_sdk::arrow_schema::{DataType, Field};
use ferrule_sdk::{Context, Options, Result, Value, bail, ensure};

pub use self::constant::constant;
use self::text::Dialect;
pub use self::text::SETTINGS as TEXT_SETTINGS;
use crate::file::{Rules, describe};
use crate::listing::{Listing, ancestors, holds_rows};
use crate::opener::Opener;
use crate::options::{flag, spark_is_at_least};
use crate::store::{Entry, Location};

const IGNORE_INVALID: &str = "spark.sql.files.ignoreInvalidPartitionPaths";

pub const SETTINGS: &[&str] = &[IGNORE_INVALID];

/// A folder that has a value for each partition column.
pub struct Partition {
    /// Its position in the listing.
    pub folder: usize,
    location: Location,
    /// Still escaped.
    texts: Vec<String>,
}

/// The partition columns of a listing, of which there may be none.
pub struct Layout {
    pub names: Vec<String>,
    pub partitions: Vec<Partition>,
    dialect: Dialect,
}

impl Layout {
    pub fn flat(options: &Options) -> Result<Self> {
        Ok(Self {
            names: Vec::new(),
            partitions: Vec::new(),
            dialect: Dialect::new(options)?,
        })
    }

    pub fn discover(listing: &Listing, opener: &Opener, options: &Options) -> Result<Self> {
        let mut layout = Self::flat(options)?;
        let stops = base_paths(listing, opener, options)?;
        // The folder above the partitions, and the first other one that has data.
        let (mut table, mut stranger) = (None, None);
        let lowercase = |location: &Location| location.to_string().to_lowercase();
        for (index, folder) in listing.folders.iter().enumerate() {
            if !folder.files.iter().any(|it| holds_rows(it.location.name())) {
                continue;
            }
            let Some(Parsed { base, pairs }) = parse(&folder.location, &stops)? else {
                continue;
            };
            let table: &Location = table.get_or_insert_with(|| base.clone());
            if *table != base && lowercase(table) != lowercase(&base) {
                stranger.get_or_insert(base);
            }
            if !pairs.is_empty() {
                layout.add(index, &folder.location, pairs, &opener.rules)?;
            }
        }
        if let (Some(table), Some(stranger), [_, ..]) = (table, stranger, &*layout.names) {
            ensure!(
                spark_is_at_least(options, 4, 0)
                    && flag(options, "ignoreInvalidPartitionPaths", IGNORE_INVALID)?,
                "conflicting folder structures: {table} and {stranger} are not one partitioned \
                 table; set the option `basePath` to the table's folder, or load them separately"
            );
        }
        Ok(layout)
    }

    fn add(
        &mut self,
        folder: usize,
        location: &Location,
        pairs: Vec<(String, String)>,
        rules: &Rules,
    ) -> Result<()> {
        let unescaped = |(name, text): (String, _)| (self.dialect.unescape(&name), text);
        let (names, texts): (Vec<_>, _) = pairs.into_iter().map(unescaped).unzip();
        let same = |a: &String, b: &String| rules.is_same_name(a, b);
        if let Some(first) = self.partitions.first() {
            ensure!(
                names.len() == self.names.len()
                    && iter::zip(&names, &self.names).all(|(a, b)| same(a, b)),
                "conflicting partition columns: {} has {:?}, and {location} has {names:?}",
                first.location,
                self.names
            );
        } else {
            for (index, name) in names.iter().enumerate() {
                ensure!(
                    !names[..index].iter().any(|other| same(name, other)),
                    "{location} has the partition column `{name}` twice"
                );
            }
            self.names = names;
        }
        self.partitions.push(Partition {
            folder,
            location: location.clone(),
            texts,
        });
        Ok(())
    }

    /// The partition column at this position, with the type that Spark infers.
    pub fn field(&self, column: usize) -> Result<Field> {
        Ok(Field::new(&self.names[column], self.infer(column)?, true))
    }

    fn infer(&self, column: usize) -> Result<DataType> {
        let (mut widest, mut doubtful) = (DataType::Null, None);
        let mut seen = HashSet::new();
        for partition in &self.partitions {
            let text = &partition.texts[column];
            if seen.insert(text) {
                match self.dialect.infer(text) {
                    Some(data_type) => widest = text::widen(widest, data_type),
                    None => doubtful = Some(&partition.location),
                }
            }
        }
        match doubtful {
            Some(folder) if widest != DataType::Utf8 => bail!(
                "cannot tell which type Spark infers for the partition column `{}` of {folder}: \
                 give a schema",
                self.names[column]
            ),
            _ => Ok(widest),
        }
    }

    /// What `partition` has in each partition column, if those are typed as `fields`.
    pub fn values(&self, partition: &Partition, fields: &[&Field]) -> Result<Vec<Option<Value>>> {
        let value = |(text, field): (&String, &&Field)| {
            let (name, data_type, folder) = (field.name(), field.data_type(), &partition.location);
            self.dialect.value(text, data_type).with_context(|| {
                format!(
                    "cannot read the partition column `{name}` of {folder} as {} (a schema can \
                     make it a string)",
                    describe(data_type)
                )
            })
        };
        iter::zip(&partition.texts, fields).map(value).collect()
    }
}

/// The folders above which nothing is a partition.
fn base_paths(listing: &Listing, opener: &Opener, options: &Options) -> Result<HashSet<Location>> {
    let Some(path) = options.text("basePath") else {
        let folder = |root: &Entry| match root {
            Entry::Folder(folder) => Some(folder.clone()),
            Entry::File(file) => file.location.parent(),
        };
        return Ok(listing.roots.iter().filter_map(folder).collect());
    };
    let base = opener.storage.locate(path);
    let base = base.context("option `basePath` is not valid")?;
    ensure!(
        matches!(opener.storage.entry(&base)?, Some(Entry::Folder(_))),
        "option `basePath` names {base}, which is not a folder"
    );
    for root in listing.roots.iter().map(Entry::location) {
        ensure!(
            ancestors(root).any(|it| it == base),
            "option `basePath` names {base}, which does not hold {root}"
        );
    }
    Ok(HashSet::from([base]))
}

struct Parsed {
    /// The folder above the first pair, or the parsed folder if there is no pair.
    base: Location,
    pairs: Vec<(String, String)>,
}

/// The deepest run of `name=value` folders in the path. `None` for a writer's temporary folder.
fn parse(folder: &Location, stops: &HashSet<Location>) -> Result<Option<Parsed>> {
    let (mut base, mut pairs) = (folder.clone(), Vec::new());
    for current in ancestors(folder) {
        if current.name().eq_ignore_ascii_case("_temporary") {
            return Ok(None);
        }
        match current.name().split_once('=') {
            Some((name, text)) if !stops.contains(&current) => {
                ensure!(
                    !name.is_empty() && !text.is_empty(),
                    "the partition folder {current} needs a name before its `=` and a value after it"
                );
                pairs.insert(0, (name.to_owned(), text.to_owned()));
            }
            _ if !pairs.is_empty() => {
                base = current;
                break;
            }
            _ if stops.contains(&current) => break,
            _ => {}
        }
    }
    Ok(Some(Parsed { base, pairs }))
}
