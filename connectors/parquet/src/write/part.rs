//! One attempt's files.

use std::io::{BufWriter, IntoInnerError};
use std::mem;
use std::sync::Arc;

use ferrule_sdk::arrow_array::RecordBatch;
use ferrule_sdk::arrow_schema::Schema;
use ferrule_sdk::{Context, Reservation, Result, Task, TaskWriter};
use parquet::arrow::arrow_writer::{
    ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriter, ArrowWriterOptions, compute_leaves,
};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::writer::SerializedFileWriter;
use uuid::Uuid;

use super::Destination;
use super::schema::{FileSchema, to_stored};
use crate::counters::ROW_GROUPS_CUT;
use crate::store::{Staged, StagedFile};

/// Smaller row groups would save no memory, and a file may have only 32,767 of them.
const LEAST_ROW_GROUP_BYTES: usize = 1 << 20;

pub struct PartWriter {
    destination: Destination,
    schema: FileSchema,
    task: Option<Task>,
    /// Tells this attempt from the others at its partition.
    attempt: String,
    /// Of all files that were begun.
    names: Vec<String>,
    open: Option<OpenFile>,
    staged: Vec<Staged>,
}

impl PartWriter {
    pub fn new(destination: Destination, schema: &Schema, task: Option<Task>) -> Result<Self> {
        Ok(Self {
            schema: FileSchema::new(schema, destination.format.has_field_ids)?,
            destination,
            task,
            attempt: format!("{:08x}", Uuid::new_v4().as_fields().0),
            names: Vec::new(),
            open: None,
            staged: Vec::new(),
        })
    }

    /// Stages a file without rows.
    pub fn only_the_schema(mut self) -> Result<Vec<Staged>> {
        self.open = Some(self.begin()?);
        self.commit()
    }

    fn begin(&mut self) -> Result<OpenFile> {
        let Destination {
            storage,
            folder,
            id,
            format,
        } = &self.destination;
        let partition = self.task.as_ref().map_or(0, Task::partition_id);
        let (attempt, count, extension) = (&self.attempt, self.names.len(), format.extension());
        let name = format!("part-{partition:05}-{id}-{attempt}-c{count:03}{extension}");
        let location = folder.child(&name);
        self.names.push(name);
        let file =
            (storage.stage(&location, self.task.as_ref())).with_context(|| self.failure())?;

        let properties = format
            .properties()?
            .set_key_value_metadata(Some(self.schema.footer()));
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_schema_root("spark_schema".to_owned())
            .with_skip_arrow_metadata(true);
        let file = BufWriter::with_capacity(1 << 20, file);
        let writer = ArrowWriter::try_new_with_options(file, self.schema.stored.clone(), options)?;
        let (writer, factory) = writer.into_serialized_writer()?;
        Ok(OpenFile {
            writer,
            factory,
            columns: Vec::new(),
            memory: self.task.as_ref().map(Reservation::new),
            rows: 0,
        })
    }

    fn append(&mut self, mut batch: RecordBatch) -> Result<()> {
        let max_rows = self.destination.format.max_rows.map_or(u64::MAX, u64::from);
        while batch.num_rows() > 0 {
            let mut file = self.open.take().map_or_else(|| self.begin(), Ok)?;
            let count = (max_rows - file.rows).min(batch.num_rows() as u64) as usize;
            file.write(&batch.slice(0, count), &self.schema.stored)?;
            batch = batch.slice(count, batch.num_rows() - count);
            if file.rows == max_rows {
                self.staged.push(file.finish()?);
                continue;
            }
            if file.is_row_group_full(self.destination.format.row_group_bytes()) {
                file.end_row_group()?;
            } else if !file.reserve() && file.is_row_group_full(LEAST_ROW_GROUP_BYTES) {
                file.end_row_group()?;
                self.task.iter().for_each(|it| ROW_GROUPS_CUT.add(it, 1));
            }
            self.open = Some(file);
        }
        Ok(())
    }

    fn failure(&self) -> String {
        format!("cannot write to {}", self.destination.folder)
    }
}

impl TaskWriter for PartWriter {
    type Message = Vec<Staged>;

    fn write(&mut self, batch: RecordBatch) -> Result<()> {
        self.append(batch).with_context(|| self.failure())
    }

    fn commit(&mut self) -> Result<Vec<Staged>> {
        if let Some(file) = self.open.take() {
            let staged = file.finish().with_context(|| self.failure())?;
            self.staged.push(staged);
        }
        Ok(mem::take(&mut self.staged))
    }

    fn abort(&mut self) -> Result<()> {
        self.open = None;
        (self.destination.storage).discard(&self.destination.folder, &self.names)
    }
}

struct OpenFile {
    writer: SerializedFileWriter<BufWriter<StagedFile>>,
    factory: ArrowRowGroupWriterFactory,
    /// The row group so far, encoded. It is all that a task keeps of its rows.
    columns: Vec<ArrowColumnWriter>,
    /// For `columns`. The driver has none.
    memory: Option<Reservation>,
    rows: u64,
}

impl OpenFile {
    fn write(&mut self, batch: &RecordBatch, stored: &Arc<Schema>) -> Result<()> {
        if self.columns.is_empty() {
            let index = self.writer.flushed_row_groups().len();
            self.columns = self.factory.create_column_writers(index)?;
        }
        let mut columns = self.columns.iter_mut();
        for (array, field) in batch.columns().iter().zip(stored.fields()) {
            let leaves = compute_leaves(field, &to_stored(array, field.data_type())?)?;
            for (leaf, column) in leaves.iter().zip(&mut columns) {
                column.write(leaf)?;
            }
        }
        self.rows += batch.num_rows() as u64;
        Ok(())
    }

    /// Returns whether the task may keep the row group so far.
    fn reserve(&mut self) -> bool {
        let bytes = self
            .columns
            .iter()
            .map(ArrowColumnWriter::memory_size)
            .sum();
        self.memory.as_mut().is_none_or(|it| it.try_resize(bytes))
    }

    fn is_row_group_full(&self, bytes: usize) -> bool {
        let sizes = self
            .columns
            .iter()
            .map(ArrowColumnWriter::get_estimated_total_bytes);
        sizes.sum::<usize>() >= bytes
    }

    fn end_row_group(&mut self) -> Result<()> {
        if self.columns.is_empty() {
            return Ok(());
        }
        let mut row_group = self.writer.next_row_group()?;
        for column in self.columns.drain(..) {
            let mut chunk = column.close()?;
            forget_bounds_beside_nan(chunk.close_mut())?;
            chunk.append_to_row_group(&mut row_group)?;
        }
        row_group.close()?;
        self.reserve();
        Ok(())
    }

    fn finish(mut self) -> Result<Staged> {
        self.end_row_group()?;
        let file = self.writer.into_inner()?.into_inner();
        file.map_err(IntoInnerError::into_error)?.finish()
    }
}

/// Parquet's bounds leave NaN out, while to Spark it is the greatest number. Its reader would skip
/// the rows that `x > 5` should find.
fn forget_bounds_beside_nan(chunk: &mut ColumnCloseResult) -> Result<()> {
    let nans = chunk
        .metadata
        .statistics()
        .and_then(|it| it.nan_count_opt());
    if nans.is_some_and(|count| count > 0) {
        chunk.metadata = chunk
            .metadata
            .clone()
            .into_builder()
            .clear_statistics()
            .build()?;
        chunk.column_index = None;
    }
    Ok(())
}
