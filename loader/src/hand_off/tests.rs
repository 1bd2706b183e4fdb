#![allow(unsafe_code, reason = "the tests play both the library and the engine")]

use std::sync::{Barrier, mpsc};
use std::{mem, thread};

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{Int32Array, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_buffer::Buffer;
use arrow_schema::ArrowError;

use super::*;
use crate::raw::Callbacks;
use crate::{Secrets, TaskInfo};

type Next = Result<RecordBatch, ArrowError>;

fn batch(values: &Buffer) -> Next {
    let column = |name| {
        (
            name,
            Arc::new(Int32Array::new(values.clone().into(), None)) as _,
        )
    };
    RecordBatch::try_from_iter(["a", "b", "c"].map(column))
}

fn values() -> Buffer {
    Buffer::from_vec(vec![1_i32, 2])
}

fn endless(values: &Buffer) -> impl Iterator<Item = Next> + Send + use<> {
    let values = values.clone();
    std::iter::repeat_with(move || batch(&values))
}

fn open(
    batches: impl Iterator<Item = Next> + Send + 'static,
    columns: Option<Vec<usize>>,
) -> (HandOff, RecordBatchStreamReader) {
    let schema = batch(&values()).unwrap().schema();
    let library = FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, schema)));
    let task = Arc::new(Task::new(TaskInfo::default(), || false));
    let mut stream = OwnedStream::empty(Callbacks::Plain, &task);
    // SAFETY: the same C struct, moved into an empty one.
    unsafe { (stream.as_mut_ptr().cast::<FFI_ArrowArrayStream>()).write(library) };
    let subject = Subject::new("test", Secrets::default());
    let (host, engine) = HandOff::new(subject, task, stream, columns);
    // SAFETY: the same C struct.
    let engine = unsafe { mem::transmute::<ArrowArrayStream, FFI_ArrowArrayStream>(engine) };
    (host, RecordBatchStreamReader::try_new(engine).unwrap())
}

#[test]
fn selected_columns_are_the_librarys_own_and_outlive_the_stream() {
    let values = values();
    let (host, mut engine) = open(endless(&values), Some(vec![0, 2]));
    assert_eq!(engine.schema().field(1).name(), "c");
    let kept = engine.next().unwrap().unwrap();
    drop((engine, host));
    assert_eq!(kept, batch(&values).unwrap().project(&[0, 2]).unwrap());
    assert_eq!(
        kept.column(1).to_data().buffers()[0].as_ptr(),
        values.as_ptr()
    );
    drop(kept);
    assert_eq!(values.strong_count(), 1);
}

#[test]
fn only_the_librarys_marker_is_the_end() {
    let (host, mut engine) = open(endless(&values()).take(1), None);
    assert!(engine.next().unwrap().is_ok() && engine.next().is_none());
    drop(host);
    assert!(engine.next().is_none());

    let failure = Err(ArrowError::ComputeError("disk on fire".into()));
    let (_host, mut engine) = open([failure].into_iter(), None);
    let error = engine.next().unwrap().unwrap_err();
    assert!(error.to_string().contains("disk on fire"));
    assert!(engine.next().unwrap().is_err());
}

#[test]
fn a_close_does_not_wait_for_a_call_whose_end_marker_it_turns_into_an_error() {
    let ((entered, inside), (resume, resumed)) = (mpsc::channel(), mpsc::channel());
    let blocking = std::iter::from_fn(move || {
        entered.send(()).unwrap();
        resumed.recv().unwrap()
    });
    let (host, mut engine) = open(blocking, None);
    let reader = thread::spawn(move || (engine.next(), engine));
    inside.recv().unwrap();
    drop(host);
    resume.send(None).unwrap();
    let (next, _unreleased) = reader.join().unwrap();
    assert!(next.unwrap().is_err());
    assert!(inside.recv().is_err(), "the library's stream is released");
}

#[test]
fn a_close_that_races_with_reads_always_releases_the_stream() {
    for _ in 0..200 {
        let (values, start) = (values(), Barrier::new(2));
        let (host, mut engine) = open(endless(&values), None);
        thread::scope(|scope| {
            scope.spawn(|| {
                start.wait();
                drop(host);
            });
            start.wait();
            assert!(engine.any(|next| next.is_err()));
        });
        assert_eq!(values.strong_count(), 1);
    }
}
