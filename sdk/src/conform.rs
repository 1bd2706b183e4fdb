//! Makes an author's batches into a stream of the requested schema.

use std::sync::Arc;
use std::{iter, ptr};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{FieldRef, Fields, Schema, SchemaRef};

use crate::convert::{Conversion, Strings};
use crate::ffi::{TaskLease, drop_guarded, guard};
use crate::{Batches, Context, Result, bail, ensure};

/// The most rows that Spark takes in a batch. One without columns can easily have more.
const MAX_ROWS: usize = i32::MAX as usize;

/// The batches of one partition, converted and checked, without the empty ones.
pub(crate) struct Conformed {
    /// Dropped before the batches, whose `Drop` may wait for a thread that watches the task.
    task: TaskLease,
    /// `None` after the end.
    batches: Option<Box<dyn Batches>>,
    /// The requested fields, with strings in the form that the first batch has.
    schema: Schema,
    /// Rows that are taken from `batches` and not yet asked for.
    waiting: Option<RecordBatch>,
    /// For the schema of the latest batch.
    projection: Projection,
}

/// A batch that the host accepts.
pub(crate) struct Output<'a> {
    pub(crate) rows: usize,
    /// All that the author returned, whether requested or not.
    pub(crate) columns: Vec<ArrayRef>,
    /// Where the requested ones are.
    pub(crate) positions: &'a [usize],
}

impl Conformed {
    pub(crate) fn new(
        batches: Box<dyn Batches>,
        requested: SchemaRef,
        task: TaskLease,
    ) -> Result<Self> {
        let mut this = Self {
            task,
            batches: Some(batches),
            schema: Schema::empty(),
            waiting: None,
            projection: Projection::default(),
        };
        // Dropped while a panic unwinds, an iterator that panics again would end the process.
        if let Err(message) = guard(|| this.start(requested)) {
            drop_guarded(this);
            bail!(message);
        }
        Ok(this)
    }

    /// Reads the first batch: a stream declares its schema up front, and only a batch shows
    /// whether the author's strings are plain, large or views.
    fn start(&mut self, requested: SchemaRef) -> Result<()> {
        self.waiting = self.next_with_rows()?;
        self.schema = match &self.waiting {
            None => Arc::unwrap_or_clone(requested),
            Some(first) => {
                self.projection = Projection::new(&requested, first, Strings::AsFound)?;
                let conversions = self.projection.conversions.iter();
                Schema::new(Fields::from_iter(conversions.map(|it| it.field().clone())))
            }
        };
        Ok(())
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.schema
    }

    pub(crate) fn next(&mut self) -> Result<Option<Output<'_>>> {
        self.task.check_cancelled()?;
        let batch = match self.waiting.take() {
            None => self.next_with_rows()?,
            waiting => waiting,
        };
        let Some(mut batch) = batch else {
            return Ok(None);
        };
        if batch.num_rows() > MAX_ROWS {
            self.waiting = Some(batch.slice(MAX_ROWS, batch.num_rows() - MAX_ROWS));
            batch = batch.slice(0, MAX_ROWS);
        }
        if !self.projection.suits(&batch) {
            self.projection = Projection::new(&self.schema, &batch, Strings::AsWanted)?;
        }
        self.projection.apply(batch).map(Some)
    }

    fn next_with_rows(&mut self) -> Result<Option<RecordBatch>> {
        while let Some(batches) = &mut self.batches {
            match batches.next().transpose()? {
                Some(batch) if batch.num_rows() > 0 => return Ok(Some(batch)),
                Some(_) => {}
                None => drop(self.batches.take()),
            }
            // An iterator that stops because it was cancelled has not reached its end.
            self.task.check_cancelled()?;
        }
        Ok(None)
    }
}

/// How batches with some fields give the requested columns.
#[derive(Default)]
struct Projection {
    found: Fields,
    positions: Vec<usize>,
    conversions: Vec<Conversion>,
}

impl Projection {
    fn new(wanted: &Schema, batch: &RecordBatch, strings: Strings) -> Result<Self> {
        let found = batch.schema_ref().fields().clone();
        let column = |wanted: &FieldRef| {
            let position = position(&found, wanted.name())?;
            let conversion = Conversion::new(wanted, found[position].data_type(), strings)?;
            Ok((position, conversion))
        };
        let (positions, conversions) = wanted.fields().iter().map(column).collect::<Result<_>>()?;
        Ok(Self {
            found,
            positions,
            conversions,
        })
    }

    /// Many sources make a schema for each batch, whose nullability depends on the rows.
    fn suits(&self, batch: &RecordBatch) -> bool {
        let (now, before): (&[_], &[_]) = (batch.schema_ref().fields(), &self.found);
        let is_same = |(now, before): (&FieldRef, &FieldRef)| {
            now.name() == before.name() && now.data_type() == before.data_type()
        };
        ptr::eq(now, before) || (now.len() == before.len() && iter::zip(now, before).all(is_same))
    }

    fn apply(&self, batch: RecordBatch) -> Result<Output<'_>> {
        let (_, mut columns, rows) = batch.into_parts();
        for (&position, conversion) in iter::zip(&self.positions, &self.conversions) {
            if let Some(converted) = conversion.apply(&*columns[position])? {
                columns[position] = converted;
            }
        }
        Ok(Output {
            rows,
            columns,
            positions: &self.positions,
        })
    }
}

fn position(fields: &Fields, name: &str) -> Result<usize> {
    let mut matches = (0..fields.len()).filter(|&index| fields[index].name() == name);
    let index = matches.next().with_context(|| {
        let names = Vec::from_iter(fields.iter().map(|field| field.name()));
        format!("column `{name}` is not among {names:?}")
    })?;
    ensure!(
        matches.next().is_none(),
        "a batch has column `{name}` more than once"
    );
    Ok(index)
}
