//! Makes an author's batches into a stream of the requested schema.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Fields, Schema, SchemaRef};

use crate::ffi::TaskLease;
use crate::{Batches, Context, Result, bail, ensure};

/// The batches of one partition, checked, without the empty ones.
pub(crate) struct Conformed {
    /// Dropped before the batches, whose `Drop` may wait for a thread that watches the task.
    task: TaskLease,
    /// `None` after the end.
    batches: Option<Box<dyn Batches>>,
    /// The requested fields, in the representation that the first batch has.
    schema: SchemaRef,
    /// The first batch, until it is asked for.
    first: Option<RecordBatch>,
    /// The schema of the latest batch, and where the requested columns are in it.
    checked: SchemaRef,
    projection: Vec<usize>,
}

impl Conformed {
    /// Reads the first batch: a stream declares its schema up front, and only a batch shows
    /// whether the author's strings are plain, large or views.
    pub(crate) fn new(
        batches: Box<dyn Batches>,
        requested: SchemaRef,
        task: TaskLease,
    ) -> Result<Self> {
        let mut this = Self {
            batches: Some(batches),
            task,
            first: None,
            projection: (0..requested.fields().len()).collect(),
            checked: requested.clone(),
            schema: requested,
        };
        if let Some(first) = this.next_with_rows()? {
            this.check(first.schema(), Match::SparkType)?;
            let fields = this.schema.fields().iter().zip(&this.projection);
            let fields = fields.map(|(field, &index)| {
                Field::clone(field).with_data_type(first.column(index).data_type().clone())
            });
            this.schema = Arc::new(Schema::new(fields.collect::<Fields>()));
            this.first = Some(first);
        }
        Ok(this)
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The next batch, with the positions in it of the columns of [`Self::schema`].
    pub(crate) fn next(&mut self) -> Result<Option<(RecordBatch, &[usize])>> {
        self.task.check_cancelled()?;
        let batch = match self.first.take() {
            None => self.next_with_rows()?,
            first => first,
        };
        let Some(batch) = batch else { return Ok(None) };
        let schema = batch.schema_ref();
        if !Arc::ptr_eq(schema, &self.checked) && schema.fields() != self.checked.fields() {
            self.check(batch.schema(), Match::Layout)?;
        }
        Ok(Some((batch, &self.projection)))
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

    fn check(&mut self, schema: SchemaRef, rule: Match) -> Result<()> {
        let locate = |wanted: &Arc<Field>| {
            let index = position(schema.fields(), wanted.name())?;
            let found = schema.field(index).data_type();
            rule.check(wanted.name(), wanted.data_type(), found)?;
            Ok(index)
        };
        let fields = self.schema.fields();
        self.projection = fields.iter().map(locate).collect::<Result<_>>()?;
        self.checked = schema;
        Ok(())
    }
}

/// Fails, naming the column, unless data of type `found` can be returned for `wanted`.
///
/// The SDK checks every batch in this way. A source can check sooner, to say where the data is from.
pub fn check_column(wanted: &Field, found: &DataType) -> Result<()> {
    Match::SparkType.check(wanted.name(), wanted.data_type(), found)
}

fn position(fields: &Fields, name: &str) -> Result<usize> {
    let mut matches = (0..fields.len()).filter(|&index| fields[index].name() == name);
    let index = matches
        .next()
        .with_context(|| format!("column `{name}` is not among {:?}", names(fields)))?;
    ensure!(
        matches.next().is_none(),
        "a batch has column `{name}` more than once"
    );
    Ok(index)
}

fn names(fields: &Fields) -> Vec<&String> {
    fields.iter().map(|field| field.name()).collect()
}

/// How alike two types must be. Nullability, metadata, the names inside lists and maps, and which
/// time zone a timestamp has never matter.
#[derive(Clone, Copy, PartialEq)]
enum Match {
    /// They are the same to Spark.
    SparkType,
    /// They also have the same buffers.
    Layout,
}

impl Match {
    fn check(self, column: &str, wanted: &DataType, found: &DataType) -> Result<()> {
        use DataType::*;

        let child = |wanted: &Field, found: &Field| {
            let column = format!("{column}.{}", wanted.name());
            self.check(&column, wanted.data_type(), found.data_type())
        };
        let children = |wanted: &Fields, found: &Fields| {
            let mut pairs = wanted.iter().zip(found);
            pairs.try_for_each(|(wanted, found)| child(wanted, found))
        };
        let zoned = |zone: &Option<Arc<str>>| zone.as_ref().is_some_and(|zone| !zone.is_empty());

        match (wanted, found) {
            _ if wanted == found => return Ok(()),
            (Struct(a), Struct(b)) if names(a) == names(b) => return children(a, b),
            (List(a), List(b)) => return child(a, b),
            (Map(a, _), Map(b, _)) => {
                if let (Struct(a), Struct(b)) = (a.data_type(), b.data_type()) {
                    return children(a, b);
                }
            }
            (Timestamp(a, zone_a), Timestamp(b, zone_b))
                if a == b && zoned(zone_a) == zoned(zone_b) =>
            {
                return Ok(());
            }
            (Utf8 | LargeUtf8 | Utf8View, Utf8 | LargeUtf8 | Utf8View)
            | (Binary | LargeBinary | BinaryView, Binary | LargeBinary | BinaryView) => {
                ensure!(
                    self == Self::SparkType,
                    "column `{column}` changed from {wanted} to {found} within a partition"
                );
                return Ok(());
            }
            _ => {}
        }
        bail!("column `{column}` is {found}, but the schema needs {wanted}")
    }
}
