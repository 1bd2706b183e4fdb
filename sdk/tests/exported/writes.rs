//! Batch and streaming writes.

use std::cell::RefCell;
use std::ffi::CStr;
use std::sync::Arc;

use ferrule_abi::*;
use ferrule_sdk::arrow_array::{RecordBatch, RecordBatchOptions, StringArray, StructArray};
use ferrule_sdk::arrow_schema::{Schema, SchemaRef};
use ferrule_sdk::{
    Abort, BatchWrite, DataSource, Epoch, Operation, Options, Result, StreamWrite, Task,
    TaskWriter, WriteJob, Writer,
};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::batches::every_layout;
use crate::host::{self, CANCELLED, SHORTENED};
use crate::sources::{LAST_TASK, batch, events, is_not, note};

thread_local! {
    static WRITTEN: RefCell<Vec<RecordBatch>> = RefCell::default();
}

/// Notes what it is asked. It overwrites only in batch writes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ledger {
    panic_in: Option<String>,
    without: Option<String>,
}

impl Ledger {
    fn step(&self, name: &str) {
        assert!(self.panic_in.as_deref() != Some(name), "in {name}");
    }
}

impl DataSource for Ledger {
    fn new(options: &Options) -> Result<Self> {
        let (panic_in, without) = (options.get("panic_in")?, options.get("without")?);
        Ok(Self { panic_in, without })
    }

    fn supports(&self, operation: Operation) -> bool {
        is_not(operation, &self.without)
    }
}

impl BatchWrite for Ledger {
    type Writer = Self;
    const CAN_OVERWRITE: bool = true;

    fn batch_writer(&self, job: &WriteJob) -> Result<Self> {
        note((job.mode, job.schema.fields().len()));
        Ok(self.clone())
    }
}

impl StreamWrite for Ledger {
    type Writer = Self;

    fn stream_writer(&self, job: &WriteJob, query_id: &str) -> Result<Self> {
        note((job.mode, query_id));
        Ok(self.clone())
    }
}

impl Writer for Ledger {
    type State = Self;
    /// The partition and its number of rows.
    type Message = (i32, usize);

    fn state(&self) -> Self {
        self.step("state");
        self.clone()
    }

    fn task_writer(
        ledger: Self,
        _: SchemaRef,
        epoch: Option<Epoch>,
        task: Task,
    ) -> Result<impl TaskWriter<Message = (i32, usize)>> {
        epoch.into_iter().for_each(note);
        let message = (task.partition_id(), 0);
        LAST_TASK.set(Some(task));
        Ok(Page { ledger, message })
    }

    fn commit(&mut self, messages: Vec<(i32, usize)>, epoch: Option<Epoch>) -> Result<()> {
        note((messages, epoch));
        self.step("commit");
        Ok(())
    }

    fn abort(&mut self, abort: Abort<(i32, usize)>) -> Result<()> {
        note((abort.messages, abort.epoch, abort.rejected));
        Ok(())
    }
}

struct Page {
    ledger: Ledger,
    message: (i32, usize),
}

impl TaskWriter for Page {
    type Message = (i32, usize);

    fn write(&mut self, batch: RecordBatch) -> Result<()> {
        self.ledger.step("write");
        self.message.1 += batch.num_rows();
        WRITTEN.with_borrow_mut(|written| written.push(batch));
        Ok(())
    }

    fn commit(&mut self) -> Result<(i32, usize)> {
        note("task committed");
        Ok(self.message)
    }

    fn abort(&mut self) -> Result<()> {
        note("task aborted");
        Ok(())
    }
}

pub fn words() -> RecordBatch {
    batch([("word", Arc::new(StringArray::from(vec!["a", "🦀"])))])
}

pub fn start(panic_in: &str, mode: i32, query_id: Option<&CStr>) -> Result<host::Writer, String> {
    host::create("ledger", &[("panic_in", panic_in)])?.writer(&words().schema(), mode, query_id)
}

pub fn appender(schema: &Schema) -> host::Writer {
    let source = host::create("ledger", &[]).unwrap();
    let writer = source.writer(schema, SPARK_DS_WRITE_APPEND, None).unwrap();
    events();
    writer
}

fn run_task(writer: &host::Writer, partition: i32, batches: usize) -> Result<Vec<u8>, String> {
    let task = writer.data_writer(partition)?;
    (0..batches).try_for_each(|_| task.write(words()))?;
    task.commit()
}

#[test]
fn a_sink_is_asked_only_for_what_it_can_do() {
    assert_eq!(
        host::create("ledger", &[]).unwrap().capabilities,
        SPARK_DS_BATCH_WRITE | SPARK_DS_BATCH_TRUNCATE | SPARK_DS_STREAMING_WRITE
    );
    let error = start("", SPARK_DS_WRITE_TRUNCATE, Some(c"q")).unwrap_err();
    assert_eq!(error, "`ledger` can only append");

    let source = host::create("picky", &[]).unwrap();
    let error = source.writer(&Schema::empty(), 0, None).unwrap_err();
    assert_eq!(error, "`picky` does not support batch writes");
}

#[test]
fn a_batch_write_commits_the_messages_of_its_tasks() {
    let writer = start("", SPARK_DS_WRITE_TRUNCATE, None).unwrap();
    let [first, second] = [(0, 3), (1, 0)].map(|(id, n)| run_task(&writer, id, n).unwrap());
    writer.commit(&[Some(&first), Some(&second)]).unwrap();
    let task = r#""task committed""#;
    assert_eq!(
        events(),
        ["(Overwrite, 1)", task, task, "([(0, 6), (1, 0)], None)"]
    );
}

#[test]
fn each_step_of_a_streaming_write_knows_its_epoch() {
    let mut writer = start("commit", SPARK_DS_WRITE_APPEND, Some(c"q")).unwrap();
    writer.epoch_id = 7;
    let message = run_task(&writer, 0, 1).unwrap();
    writer.commit(&[Some(&message)]).unwrap_err();
    writer.abort(&[]).unwrap();
    let epoch = r#"Epoch { query_id: "q", id: 7 }"#;
    let expected = [
        r#"(Append, "q")"#,
        epoch,
        r#""task committed""#,
        &format!("([(0, 2)], Some({epoch}))"),
        &format!("([], Some({epoch}), false)"),
    ];
    assert_eq!(events(), expected);
}

#[test]
fn a_missing_or_broken_message_fails_commit_but_not_abort() {
    let writer = appender(&words().schema());
    let good = run_task(&writer, 0, 1).unwrap();
    let error = writer.commit(&[Some(&good), None]).unwrap_err();
    assert_eq!(error, "the host left out a task's message");
    let error = writer.commit(&[Some(&good[1..])]).unwrap_err();
    assert!(error.starts_with("cannot deserialize"), "{error}");

    writer.abort(&[None, Some(&good), Some(&[])]).unwrap();
    assert_eq!(events()[1..], ["([None, Some((0, 2)), None], None, false)"]);
}

#[test]
fn a_panic_is_an_error_and_abort_can_follow() {
    let writer = start("write", SPARK_DS_WRITE_APPEND, None).unwrap();
    let task = writer.data_writer(0).unwrap();
    let error = task.write(words()).unwrap_err();
    assert_eq!(error, "the data source panicked: in write");
    task.abort().unwrap();
    assert_eq!(events()[1..], [r#""task aborted""#]);
}

#[test]
fn a_writer_is_told_when_its_state_is_rejected() {
    let mut writer = start("", SPARK_DS_WRITE_APPEND, Some(c"q")).unwrap();
    writer.rejected = true;
    writer.abort(&[]).unwrap();
    assert_eq!(events()[1..], ["([], None, true)"]);

    let error = start("state", SPARK_DS_WRITE_APPEND, None).unwrap_err();
    assert_eq!(error, "the data source panicked: in state");
    assert_eq!(events()[1..], ["([], None, true)"]);
}

#[test]
fn a_cancelled_task_neither_writes_nor_commits() {
    let task = appender(&words().schema()).data_writer(0).unwrap();
    CANCELLED.set(true);
    assert_eq!(task.write(words()).unwrap_err(), "the task was cancelled");
    assert_eq!(task.commit().unwrap_err(), "the task was cancelled");
}

#[test]
fn text_that_is_not_utf8_never_reaches_safe_code() {
    let crab = "🦀".as_bytes();
    for values in [[&b"a"[..], b"\xff"], [&crab[..2], &crab[2..]]] {
        let inner = batch([("inner", host::unchecked_strings(&values))]);
        let rows = batch([("outer", Arc::new(StructArray::from(inner)))]);
        let task = appender(&rows.schema()).data_writer(0).unwrap();
        let error = task.write(rows).unwrap_err();
        let expected = "column `outer` has text that is not UTF-8";
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn rows_without_columns_are_counted() {
    let (schema, rows) = (Arc::new(Schema::empty()), Some(3));
    let options = RecordBatchOptions::new().with_row_count(rows);
    let rows = RecordBatch::try_new_with_options(schema, Vec::new(), &options).unwrap();
    let task = appender(&rows.schema()).data_writer(0).unwrap();
    task.write(rows.clone()).unwrap();
    assert_eq!(WRITTEN.take(), [rows]);
}

#[test]
fn short_structs_are_refused() {
    for name in ["Write", "DataWriter", "FinishDataWriter", "FinishWrite"] {
        let name = format!("SparkDs{name}Info").leak();
        SHORTENED.set(name);
        let written = start("", SPARK_DS_WRITE_APPEND, None)
            .and_then(|writer| writer.commit(&[Some(&run_task(&writer, 0, 1)?)]));
        let error = written.unwrap_err();
        assert!(error.starts_with(&format!("the host's {name} has")));
    }
}

proptest! {
    #![proptest_config(crate::seeded(50))]

    #[test]
    fn a_batch_of_every_layout_arrives_equal_and_can_be_kept(
        values in prop::collection::vec(any::<Option<u8>>(), 0..80),
    ) {
        let expected = every_layout(&values);
        let task = appender(&expected.schema()).data_writer(0).unwrap();
        task.write(every_layout(&values)).unwrap();
        prop_assert_eq!(WRITTEN.take(), [expected]);
    }
}
