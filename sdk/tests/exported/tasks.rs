//! The task, on other threads and after its end.

use std::iter;
use std::thread::{self, JoinHandle};

use ferrule_abi::SPARK_DS_LOG_INFO;
use ferrule_sdk::arrow_array::{RecordBatch, RecordBatchOptions};
use ferrule_sdk::arrow_schema::Schema;
use ferrule_sdk::{Task, log};

use crate::host::{CANCELLED, LOG};
use crate::sources::{LAST_TASK, Scripted};
use crate::writes::appender;

fn on_another_thread<T: Send + 'static>(task: &Task, work: fn(Task) -> T) -> T {
    let task = task.clone();
    thread::spawn(move || work(task)).join().unwrap()
}

#[test]
fn another_thread_reaches_the_host_until_the_task_ends() {
    let writer = appender(&Schema::empty()).data_writer(3).unwrap();
    let task = LAST_TASK.take().unwrap();
    let seen = on_another_thread(&task, |task| {
        log::info!(target: "worker", "started");
        let before = task.is_cancelled();
        CANCELLED.set(true);
        (before, task.is_cancelled(), LOG.take())
    });
    let line = (SPARK_DS_LOG_INFO, "worker: started".to_owned());
    assert_eq!(seen, (false, true, vec![line]));

    drop(writer);
    assert!(on_another_thread(&task, |task| task.is_cancelled()));
    let stage = (task.stage_id(), task.stage_attempt_number());
    let attempt = (task.attempt_number(), task.task_attempt_id());
    assert_eq!(
        (stage, task.partition_id(), attempt),
        ((11, 12), 3, (13, 14))
    );
}

/// A thread that runs until the task is cancelled, and is joined on drop.
struct Watcher(Option<JoinHandle<()>>);

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.take().unwrap().join().unwrap();
    }
}

#[test]
fn a_release_cancels_the_task_before_it_drops_the_batches() {
    let mut watcher = None;
    let batches = iter::repeat_with(move || {
        let task = LAST_TASK.with_borrow(Clone::clone).unwrap();
        let wait = move || {
            while !task.is_cancelled() {
                thread::yield_now();
            }
        };
        watcher.get_or_insert_with(|| Watcher(Some(thread::spawn(wait))));
        let one_row = RecordBatchOptions::new().with_row_count(Some(1));
        let schema = Schema::empty().into();
        Ok(RecordBatch::try_new_with_options(schema, vec![], &one_row)?)
    });
    let stream = Scripted::open(&Schema::empty(), batches).unwrap();
    let task = LAST_TASK.take().unwrap();
    assert!(!task.is_cancelled());
    drop(stream);
    assert!(task.is_cancelled());
}
