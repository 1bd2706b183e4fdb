//! Calls that a host repeats, or makes after the end.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use ferrule_abi::SPARK_DS_WRITE_APPEND;
use ferrule_sdk::__private::InitHook;
use ferrule_sdk::arrow_schema::Schema;
use ferrule_sdk::{Context, Result, anyhow};

use crate::host;
use crate::sources::{SET_UPS, events};
use crate::streams::ticker;
use crate::writes::{appender, start, words};

#[test]
fn the_init_hook_runs_once_for_all_threads() {
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| drop(host::create("scripted", &[]).unwrap()));
        }
    });
    assert_eq!(SET_UPS.load(Ordering::SeqCst), 1);
}

#[test]
fn a_failed_init_hook_stays_failed() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    fn fails() -> Result<()> {
        CALLS.fetch_add(1, Ordering::SeqCst);
        Err(anyhow!("no licence")).context("starting")
    }
    fn panics() -> Result<()> {
        CALLS.fetch_add(1, Ordering::SeqCst);
        panic!("no runtime")
    }

    for (hook, cause) in [
        (fails as fn() -> _, "starting: no licence"),
        (panics, "the data source panicked: no runtime"),
    ] {
        let once = InitHook::new();
        for _ in 0..2 {
            let error = once.run(hook).unwrap_err().to_string();
            assert_eq!(error, format!("the library failed to initialize: {cause}"));
        }
    }
    assert_eq!(CALLS.load(Ordering::SeqCst), 2);
}

#[test]
fn a_scan_is_planned_once() {
    let reader = host::create("picky", &[])
        .unwrap()
        .reader(&Schema::empty())
        .unwrap();
    let counts = [(); 2].map(|()| reader.plan().unwrap().partitions.len());
    assert_eq!((counts, events()), ([1, 1], vec![r#""planned""#.into()]));
}

#[test]
fn a_stream_reader_hears_of_each_step_once() {
    let reader = ticker(&[("first", "0")]);
    assert_eq!(reader.initial_offset(), reader.initial_offset());
    assert_eq!(events(), [r#""started""#]);

    let (start, ends) = (cr#"{"a":1}"#, [cr#"{"a":2}"#, cr#"{"a":3}"#]);
    for end in ends {
        let [first, again] = [(); 2].map(|()| reader.plan(start, end).unwrap().partitions);
        assert_eq!(first, again);
        reader.commit_offset(end).unwrap();
        reader.commit_offset(end).unwrap();
    }
    assert_eq!(
        events(),
        ["2.0", "Some({'a': 2.0})", "3.0", "Some({'a': 3.0})"]
    );
}

#[test]
fn a_committed_write_is_neither_committed_again_nor_aborted() {
    let writer = appender(&words().schema());
    let task = writer.data_writer(0).unwrap();
    task.write(words()).unwrap();
    let message = task.commit().unwrap();
    assert_eq!(task.commit().unwrap(), message);
    assert_eq!(
        task.write(words()).unwrap_err(),
        "the task's write has ended"
    );
    task.abort().unwrap();

    for _ in 0..2 {
        writer.commit(&[Some(&message)]).unwrap();
        writer.abort(&[]).unwrap();
    }
    assert_eq!(events(), [r#""task committed""#, "([(0, 2)], None)"]);
}

#[test]
fn an_aborted_write_is_neither_aborted_again_nor_committed() {
    let writer = appender(&words().schema());
    let task = writer.data_writer(0).unwrap();
    for _ in 0..2 {
        task.abort().unwrap();
        writer.abort(&[]).unwrap();
        for error in [task.commit().unwrap_err(), writer.commit(&[]).unwrap_err()] {
            assert_eq!(error, "the write was aborted, so it cannot commit");
        }
    }
    assert_eq!(events(), [r#""task aborted""#, "([], None, false)"]);
}

#[test]
fn a_failed_commit_is_not_tried_again() {
    let writer = start("commit", SPARK_DS_WRITE_APPEND, None).unwrap();
    for _ in 0..2 {
        let error = writer.commit(&[]).unwrap_err();
        assert_eq!(error, "the data source panicked: in commit");
    }
    writer.abort(&[]).unwrap();
    assert_eq!(events()[1..], ["([], None)", "([], None, false)"]);
}

#[test]
fn a_task_that_lost_a_batch_does_not_commit() {
    let task = start("write", SPARK_DS_WRITE_APPEND, None)
        .unwrap()
        .data_writer(0)
        .unwrap();
    task.write(words()).unwrap_err();
    assert_eq!(
        task.commit().unwrap_err(),
        "a batch failed, so the task cannot commit"
    );
}

#[test]
fn another_epoch_is_no_repeat() {
    let mut writer = start("", SPARK_DS_WRITE_APPEND, Some(c"q")).unwrap();
    for epoch_id in [0, 0, 1, 1, 0] {
        writer.epoch_id = epoch_id;
        writer.commit(&[]).unwrap();
        writer.abort(&[]).unwrap();
    }
    let commit = |id| format!(r#"([], Some(Epoch {{ query_id: "q", id: {id} }}))"#);
    assert_eq!(events()[1..], [commit(0), commit(1)]);
}
