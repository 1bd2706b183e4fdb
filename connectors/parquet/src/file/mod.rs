//! One Parquet file: its schema and its batches, as Spark's own reader would give them.

mod calendar;
mod cast;
mod column;
mod footer;
mod infer;
mod leaf;
mod matching;
mod merge;
mod output;
mod projection;
mod reshape;
mod rules;
mod spark_schema;
mod spark_type;
mod stored;
mod subset;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

use ferrule_sdk::arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{Batches, Domain, Error, Result, anyhow};

pub use self::cast::Cast;
pub use self::footer::{Footer, first_page};
pub use self::leaf::Reading;
pub use self::matching::Matcher;
pub use self::merge::merge_schemas;
use self::output::Output;
use self::projection::Projection;
pub use self::rules::Rules;
pub use self::spark_type::{describe, nullable};
pub use self::stored::{Meaning, Node, Shape};
use crate::counters::{PAGES_SKIPPED, ROW_GROUPS_READ, ROW_GROUPS_SKIPPED};
use crate::decode;
use crate::skip::{Condition, Part, Search};
use crate::store::FileReader;

/// What a query wants of each file. Partition columns are not part of it.
#[derive(Clone)]
pub struct Request {
    pub schema: SchemaRef,
    /// Their columns need not be in `schema`.
    pub domains: Vec<Domain>,
    /// The types of all columns, and so of those that `domains` are about.
    pub full_schema: SchemaRef,
    pub limit: Option<u64>,
}

pub struct ParquetFile {
    file: FileReader,
    footer: Footer,
    rules: Rules,
}

impl ParquetFile {
    /// Reads the footer.
    pub fn open(file: FileReader, rules: &Rules) -> Result<Self> {
        Ok(Self {
            footer: without_panics(|| Footer::read(&file))?,
            rules: rules.clone(),
            file,
        })
    }

    /// The schema that Spark infers from this file. Like Spark, it ignores an embedded Arrow schema.
    pub fn schema(&self) -> Result<Schema> {
        let columns = stored::columns(self.footer.file().schema());
        let recorded = spark_schema::recorded(&self.footer, &self.rules)?;
        let fields = recorded.map_or_else(|| infer::fields("", &columns, &self.rules), Ok);
        fields.map(Schema::new)
    }

    /// The rows of the row groups whose middle is in `bytes`, with the requested columns and types.
    /// Ranges that cover the file give each row once.
    pub fn read(self, bytes: Range<u64>, request: &Request) -> Result<impl Batches + use<>> {
        without_panics(|| self.start(bytes, request))
    }

    fn start(self, bytes: Range<u64>, request: &Request) -> Result<impl Batches + use<>> {
        let (file, footer, rules) = (self.file, &self.footer, &self.rules);
        let (stored, matcher) = (
            stored::columns(footer.file().schema()),
            Matcher { footer, rules },
        );
        let Projection {
            columns,
            leaves,
            members,
            strings,
        } = Projection::new(&request.schema, &stored, matcher)?;

        let conditions = request.domains.iter();
        let conditions =
            conditions.filter_map(|it| Condition::new(it, &request.full_schema, &stored, matcher));
        let search = Search {
            file: &file,
            footer,
            leaves: &leaves,
        };
        let groups = footer.row_groups_in(&bytes);
        let group_count = groups.len();
        let mut parts = search.parts(groups, conditions.collect())?;

        let mut rows = 0;
        parts.retain(|part| {
            let is_needed = request.limit.is_none_or(|limit| rows < limit);
            rows += if is_needed { part.row_count(footer) } else { 0 };
            is_needed
        });
        if let Some(task) = file.task() {
            ROW_GROUPS_READ.add(task, parts.len() as u64);
            ROW_GROUPS_SKIPPED.add(task, (group_count - parts.len()) as u64);
            PAGES_SKIPPED.add(
                task,
                parts.iter().map(Part::skipped_pages).sum::<usize>() as u64,
            );
        }
        let decoded = if leaves.is_empty() || parts.is_empty() {
            None
        } else {
            let (metadata, selections) = subset::subset(footer, columns, &leaves, parts)?;
            let batches = decode::batches(file, metadata, selections)?;
            Some(batches.map(move |batch| batch.map_err(|error| explain(error, &strings))))
        };
        Ok(Output::new(decoded, members, rows, request.limit))
    }
}

/// The crate tells bad text from other faults only by its words, and does not say where it is.
fn explain(error: Error, strings: &[String]) -> Error {
    // Our own contexts may hold the names of columns and files.
    let cause = error.root_cause().to_string().to_lowercase();
    let columns = match strings {
        _ if !cause.contains("utf-8") && !cause.contains("utf8") => return error,
        [] => return error,
        [only] => format!("column `{only}`"),
        several => format!("one of the columns `{}`", several.join("`, `")),
    };
    error.context(format!(
        "{columns} has bytes that are not UTF-8 (read it as binary, and cast)"
    ))
}

/// The `parquet` crate panics on some damage. As an error, that gets the file's name.
fn without_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied());
        Err(anyhow!("it seems damaged: {}", message.unwrap_or_default()))
    })
}
