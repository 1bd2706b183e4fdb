//! The scratch destination, and the rows that it should hold by now.

use std::hash::{BuildHasher, RandomState};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::made_up;
use super::rows::Rows;
use super::run::{Checked, Run, Stop, finding, skip};
use crate::ddl::parse_schema;
use crate::{Capabilities, Source, Write};

const DEFAULT_SCHEMA: &str = "id BIGINT, name STRING";
const ROWS_IN_BATCH: i32 = 5;

/// The source with the scratch options, and with none of those for reading.
pub(super) fn scratch_source(run: &Run<'_>) -> Checked<Source> {
    let Some(options) = &run.settings.scratch else {
        skip!("no scratch destination was named");
    };
    let mut source = run.source.clone();
    source.options = options.clone();
    Ok(source)
}

pub(super) struct Destination<'a> {
    run: &'a Run<'a>,
    source: Source,
    schema: SchemaRef,
    pub can: Capabilities,
    /// What a read should give. `None` if the rows cannot be read back.
    expected: Option<Rows>,
    /// How reads have failed from the start: because nothing is there yet, or because they need
    /// other options than writes do.
    first_failure: Option<String>,
    /// Whether a commit has shown that reads give what is written.
    is_confirmed: bool,
    next_number: i32,
}

impl<'a> Destination<'a> {
    pub fn open(run: &'a Run<'a>, is_able: fn(&Capabilities) -> bool, what: &str) -> Checked<Self> {
        let source = scratch_source(run)?;
        run.step("creating the source with the scratch options");
        let can = source.capabilities()?;
        if !is_able(&can) {
            skip!("the source has no {what}");
        }
        run.step("looking for a schema to write");
        let inferred = |source: &Source| source.schema_if_any().ok().flatten();
        let schema = (source.given_schema.clone())
            .or_else(|| inferred(&source).filter(|it| !it.fields().is_empty()))
            .or_else(|| inferred(run.source));
        let schema = match schema {
            Some(schema) => schema,
            None => parse_schema(DEFAULT_SCHEMA)?.into(),
        };
        let mut this = Self {
            run,
            // Not `Source::schema`: only a read's is completed, and there may be nothing to read yet.
            schema: source.in_sparks_form(&schema)?,
            source: source.with_schema(schema),
            can,
            expected: None,
            first_failure: None,
            is_confirmed: false,
            // Rows of an earlier run may still be there, and a column may be a key.
            next_number: (RandomState::new().hash_one(0) % 1_000_000_000) as i32,
        };
        if can.batch_read {
            let rows = this.read("before any write");
            this.first_failure = rows.as_ref().err().cloned();
            this.expected = Some(rows.unwrap_or_else(|_| this.no_rows()));
        } else {
            run.note("the source cannot read, so only its calls were checked");
        }
        Ok(this)
    }

    pub fn write(&self) -> Write {
        self.source.write(self.schema.clone())
    }

    /// Rows that the destination does not have.
    pub fn new_rows(&mut self) -> Checked<RecordBatch> {
        let start = self.next_number;
        self.next_number += ROWS_IN_BATCH;
        Ok(made_up::rows(&self.schema, start..self.next_number)?)
    }

    pub fn no_batch(&self) -> RecordBatch {
        RecordBatch::new_empty(self.schema.clone())
    }

    pub fn must_be_unchanged(&self, when: &str, rule: &str) -> Checked {
        let Some(expected) = &self.expected else {
            return Ok(());
        };
        match self.read(when) {
            Ok(rows) => rows.must_equal(expected, "the destination", rule),
            Err(message) => finding!("{message}"),
        }
    }

    /// The same during a write, when a sink may keep its readers out.
    pub fn must_not_show_yet(&self, what: &str, rule: &str) -> Checked {
        let Some(expected) = &self.expected else {
            return Ok(());
        };
        match self.read(&format!("before the commit of {what}")) {
            Ok(rows) => return rows.must_equal(expected, "the destination", rule),
            Err(message) => self.run.note(format!("no read during a write: {message}")),
        }
        Ok(())
    }

    pub fn must_have_gained(&mut self, added: &[RecordBatch], when: &str, rule: &str) -> Checked {
        let Some(before) = self.expected.take() else {
            return Ok(());
        };
        let rows = match (self.read(when), self.first_failure.take()) {
            (Ok(rows), _) => rows,
            (Err(message), first) if first.as_ref() != Some(&message) => finding!("{message}"),
            (Err(message), _) => {
                self.run.note(format!("no rows were read back: {message}"));
                return Ok(());
            }
        };
        if !rows.is_whole {
            self.run
                .note("the destination has too many rows to read them back");
        } else if !self.is_confirmed && before.len() > 0 && rows.difference(&before).is_none() {
            // As with a source that generates its rows, and writes to somewhere else.
            self.run
                .note("no rows were read back: reads give other rows, which no write changes");
        } else {
            let added = Vec::from_iter(added.iter().map(|batch| Rows::new(batch.clone(), true)));
            rows.must_equal(&before.and(&added)?, "the destination", rule)?;
            (self.expected, self.is_confirmed) = (Some(rows), true);
        }
        Ok(())
    }

    pub fn must_have_only(&mut self, rows: &[RecordBatch], when: &str, rule: &str) -> Checked {
        self.expected = self.expected.as_ref().map(|_| self.no_rows());
        self.must_have_gained(rows, when, rule)
    }

    fn no_rows(&self) -> Rows {
        Rows::new(self.no_batch(), true)
    }

    fn read(&self, when: &str) -> Result<Rows, String> {
        let what = format!("the destination {when}");
        self.run.step(format!("planning a scan of {what}"));
        let read = || Rows::read(self.run, &self.source.scan().plan()?, &what);
        let rows = read().map_err(|(Stop::Finding(message) | Stop::Skip(message))| message)?;
        self.run.step(format!("reading {what}"));
        Ok(rows)
    }
}
