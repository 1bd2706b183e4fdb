//! The child's part of `ferrule read`.

use ferrule_harness::arrow_array::RecordBatch;
use ferrule_harness::arrow_schema::Schema;
use ferrule_harness::{Plan, Source, Value, rows, type_names};

use super::child::Parent;
use super::{Column, Event, Reading};

/// How many rows go into one event.
const CHUNK_ROWS: usize = 1024;

/// A source that only streams gives what it has now, and is not told that any of it was read.
pub(super) fn read(source: Source, reading: &Reading, parent: &Parent) -> anyhow::Result<Event> {
    parent.step("creating the source");
    let can = source.capabilities()?;
    anyhow::ensure!(
        can.batch_read || can.micro_batch_read,
        "the source cannot be read, only written"
    );
    parent.step("inferring the schema");
    let Some(schema) = source.schema_if_any()? else {
        return Ok(Event::NoSchema);
    };
    let source = source.with_schema(schema.clone());
    let names = reading.columns.clone();
    let names =
        names.unwrap_or_else(|| schema.fields().iter().map(|it| it.name().clone()).collect());
    let shown = schema.project(&positions(&schema, &names)?)?;
    let mut out = RowSender {
        parent,
        names: &names,
        json: reading.json,
        left: reading.limit.unwrap_or(usize::MAX),
    };

    parent.step("planning the read");
    let has_more = if can.batch_read {
        // One row more tells whether the limit has cut anything.
        let scan = source
            .scan()
            .columns(&names)
            .limit(out.left.saturating_add(1));
        let plan = scan.plan()?;
        parent.send(&Event::Schema(columns(&shown)?));
        out.send_plan(&plan)?
    } else {
        let mut stream = source.stream_in(&reading.folder)?.available_now();
        parent.send(&Event::Schema(columns(&shown)?));
        loop {
            match stream.next_plan()? {
                Some(plan) if out.send_plan(&plan)? => break true,
                Some(_) => parent.step("planning the next micro-batch"),
                None => break false,
            }
        }
    };
    Ok(Event::End { has_more })
}

fn positions(schema: &Schema, names: &[String]) -> anyhow::Result<Vec<usize>> {
    let position = |name: &String| {
        schema.index_of(name).map_err(|_| {
            let all = Vec::from_iter(schema.fields().iter().map(|field| field.name().as_str()));
            anyhow::anyhow!("the source has no column `{name}`, only {}", all.join(", "))
        })
    };
    names.iter().map(position).collect()
}

fn columns(schema: &Schema) -> anyhow::Result<Vec<Column>> {
    let columns = schema.fields().iter().zip(type_names(schema)?);
    Ok(Vec::from_iter(columns.map(|(field, type_name)| Column {
        name: field.name().clone(),
        type_name,
        nullable: field.is_nullable(),
    })))
}

struct RowSender<'a> {
    parent: &'a Parent,
    names: &'a [String],
    json: bool,
    /// How many more rows are wanted.
    left: usize,
}

impl RowSender<'_> {
    /// Says whether the plan has more rows than are wanted.
    fn send_plan(&mut self, plan: &Plan) -> anyhow::Result<bool> {
        self.parent.step("reading rows");
        let positions = positions(&plan.schema(), self.names)?;
        for batch in plan.batches() {
            let batch = batch?.project(&positions)?;
            let wanted = batch.num_rows().min(self.left);
            for start in (0..wanted).step_by(CHUNK_ROWS) {
                self.send_rows(&batch.slice(start, CHUNK_ROWS.min(wanted - start)));
            }
            if wanted < batch.num_rows() {
                return Ok(true);
            }
            self.left -= wanted;
        }
        Ok(false)
    }

    fn send_rows(&self, batch: &RecordBatch) {
        let cell = |value: &Value| match self.json {
            true => serde_json::to_string(value).expect("a value is plain data"),
            false => value.to_string(),
        };
        let rows = rows(batch).map(|row| row.iter().map(cell).collect());
        self.parent.send(&Event::Rows(rows.collect()));
    }
}
