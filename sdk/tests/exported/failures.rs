//! Errors, panics and cancellation.

use std::sync::Arc;
use std::{io, iter, panic};

use ferrule_sdk::arrow_array::{Int64Array, RecordBatch};
use ferrule_sdk::arrow_schema::ArrowError;
use ferrule_sdk::{Batches, Context, Result};

use crate::host::{self, CANCELLED, LOG, Stream};
use crate::sources::{Bomb, Scripted, batch};

fn one_row() -> RecordBatch {
    batch([("id", Arc::new(Int64Array::from(vec![1])))])
}

/// A stream from which one good batch has been taken.
fn stream_before(rest: impl Batches + 'static) -> Stream {
    let batches = iter::once(Ok(one_row())).chain(rest);
    let mut stream = Scripted::open(&one_row().schema(), batches).unwrap();
    assert!(stream.next_raw().unwrap().is_some());
    stream
}

fn assert_fails_for_good(mut stream: Stream, message: &str) {
    for _ in 0..2 {
        assert_eq!(stream.next_raw().unwrap_err(), message);
    }
}

/// No batches, and a panic when dropped.
fn panics_in_drop() -> impl Batches {
    let bomb = Bomb;
    iter::from_fn(move || -> Option<Result<RecordBatch>> {
        let _kept = &bomb;
        None
    })
}

#[test]
fn a_failure_to_create_leaves_the_library_usable() {
    let error = |options| host::create("echo", options).unwrap_err();
    assert_eq!(
        error(&[("panic", "")]),
        "the data source panicked: as asked"
    );
    assert_eq!(error(&[]), "option `partitions` is required");
    host::create("echo", &[("partitions", "1")]).unwrap();
}

#[test]
fn an_error_arrives_with_each_cause_once() {
    let cause = ArrowError::from(io::Error::other("disk on fire"));
    let batches = [Err(cause).context("reading x"), Ok(one_row())];
    assert_fails_for_good(
        stream_before(batches.into_iter()),
        "reading x: Io error: disk on fire",
    );
}

#[test]
fn a_panic_in_a_stream_is_an_error() {
    let stream = stream_before(iter::from_fn(|| panic!("at row {}", one_row().num_rows())));
    assert_fails_for_good(stream, "the data source panicked: at row 1");

    let stream = stream_before(iter::from_fn(|| panic::panic_any(Bomb)));
    assert_fails_for_good(stream, "the data source panicked");

    let stream = stream_before(iter::empty().chain(panics_in_drop()));
    assert_fails_for_good(stream, "the data source panicked: in drop");
}

#[test]
fn a_panic_in_a_release_is_logged() {
    drop(host::create("inert", &[]).unwrap());
    drop(stream_before(panics_in_drop()));

    let ids = Int64Array::new(host::buffer_owned_by(Bomb).into(), None);
    let mut stream = stream_before(iter::once(Ok(batch([("id", Arc::new(ids))]))));
    drop(stream.next_raw().unwrap());

    let log = LOG.take();
    assert_eq!(log.len(), 3);
    assert!(
        log.iter()
            .all(|(_, text)| text.ends_with("panicked: in drop"))
    );
}

#[test]
fn cancellation_stops_an_endless_source() {
    let stream = stream_before(iter::repeat_with(|| Ok(one_row())));
    CANCELLED.set(true);
    assert_fails_for_good(stream, "the task was cancelled");
}

#[test]
fn a_source_that_stops_when_cancelled_has_not_ended() {
    let stream = stream_before(iter::from_fn(|| {
        CANCELLED.set(true);
        None
    }));
    assert_fails_for_good(stream, "the task was cancelled");
}

#[test]
fn the_end_is_final() {
    let mut answers = [None, Some(Ok(one_row()))].into_iter();
    let batches = iter::from_fn(move || answers.next().flatten());
    let mut stream = Scripted::open(&one_row().schema(), batches).unwrap();
    for _ in 0..2 {
        assert!(stream.next_raw().unwrap().is_none());
    }
}

/// A second panic during the unwinding of the first would end the process.
#[test]
fn a_panic_in_the_first_batch_survives_a_panic_in_drop() {
    let batches = iter::from_fn(|| panic!("at once")).chain(panics_in_drop());
    let error = Scripted::open(&one_row().schema(), batches).err();
    assert_eq!(error.unwrap(), "the data source panicked: at once");
}
