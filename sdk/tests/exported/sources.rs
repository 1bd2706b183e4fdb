//! The sources under test.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::iter;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ferrule_sdk::arrow_array::{ArrayRef, RecordBatch, StringArray};
use ferrule_sdk::arrow_schema::{DataType, Field, Schema, SchemaRef};
use ferrule_sdk::{
    BatchRead, Batches, DataSource, InferSchema, Operation, Options, Plan, Result, Scan, Task,
};

use crate::host::{self, Stream};

thread_local! {
    /// The task that a source was given last.
    pub static LAST_TASK: RefCell<Option<Task>> = RefCell::default();
    static EVENTS: RefCell<Vec<String>> = RefCell::default();
}

pub static SET_UPS: AtomicUsize = AtomicUsize::new(0);

pub fn set_up() -> Result<()> {
    SET_UPS.fetch_add(1, Ordering::SeqCst);
    Ok(())
}

/// Whether `operation` is another than the one that the option `without` names.
pub fn is_not(operation: Operation, without: &Option<String>) -> bool {
    without != &Some(format!("{operation:?}"))
}

pub fn note(event: impl Debug) {
    EVENTS.with_borrow_mut(|events| events.push(format!("{event:?}")));
}

/// What sources have noted since the last call.
pub fn events() -> Vec<String> {
    EVENTS.take()
}

pub fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    let columns = columns.map(|(name, array)| (name, array.clone(), array.is_nullable()));
    RecordBatch::try_from_iter_with_nullable(columns).unwrap()
}

/// Answers with what it was given.
pub struct Echo {
    partitions: u8,
}

impl DataSource for Echo {
    fn new(options: &Options) -> Result<Self> {
        assert!(options.text("panic").is_none(), "as asked");
        let partitions = options.required("partitions")?;
        Ok(Self { partitions })
    }
}

impl InferSchema for Echo {
    fn schema(&self) -> Result<Schema> {
        let fields = ["seen", "other"].map(|name| Field::new(name, DataType::Utf8, false));
        Ok(Schema::new(fields.to_vec()))
    }
}

impl BatchRead for Echo {
    /// The numbers of columns needed and in all.
    type State = (usize, usize);
    /// Something that JSON could not carry.
    type Partition = BTreeMap<(u8, u8), f64>;

    fn plan(&self, scan: &Scan) -> Result<Plan<Self::State, Self::Partition>> {
        let state = (scan.schema.fields().len(), scan.full_schema.fields().len());
        let partition = |index| BTreeMap::from([((index, self.partitions), f64::NAN)]);
        Ok(Plan::new(state, (0..self.partitions).map(partition)))
    }

    fn read(
        state: Self::State,
        partition: Self::Partition,
        schema: SchemaRef,
        task: Task,
    ) -> Result<impl Batches> {
        Ok(iter::once_with(move || {
            let (columns, id) = (schema.fields().len(), task.partition_id());
            let seen = format!("{state:?} {partition:?} {columns} {id}");
            Ok(batch([("seen", Arc::new(StringArray::from(vec![seen])))]))
        }))
    }
}

thread_local! {
    static SCRIPT: Cell<Option<Box<dyn Batches>>> = Cell::default();
}

/// Returns the batches that the test gives, and cannot infer a schema.
pub struct Scripted(Option<String>);

impl Scripted {
    pub fn open(schema: &Schema, batches: impl Batches + 'static) -> Result<Stream, String> {
        SCRIPT.set(Some(Box::new(batches)));
        host::create("scripted", &[])?.plan(schema, None)?.read(0)
    }
}

impl DataSource for Scripted {
    fn new(options: &Options) -> Result<Self> {
        options.get("without").map(Self)
    }

    fn supports(&self, operation: Operation) -> bool {
        is_not(operation, &self.0)
    }
}

impl BatchRead for Scripted {
    type State = ();
    type Partition = ();

    fn plan(&self, _: &Scan) -> Result<Plan<(), ()>> {
        Ok(Plan::new((), [()]))
    }

    fn read((): (), (): (), _: SchemaRef, task: Task) -> Result<impl Batches> {
        LAST_TASK.set(Some(task));
        Ok(SCRIPT.take().unwrap())
    }
}

/// Can do nothing, and panics when it is closed.
pub struct Inert(Bomb);

impl DataSource for Inert {
    fn new(_: &Options) -> Result<Self> {
        Ok(Self(Bomb))
    }
}

pub struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("in drop");
    }
}
