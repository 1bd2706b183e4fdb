//! The batches of one partition, and how long each lives.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, TryLockError};
use std::thread::{self, ThreadId};

use arrow_array::RecordBatch;

use crate::error::Subject;
use crate::fault::{Fault, refuse};
use crate::raw::OwnedStream;
use crate::task::Task;
use crate::{Action, Batch, BatchChecker, Error, InputFile, SharedBatch};

/// An open partition. It holds at most one batch, which lives until the next is asked for.
///
/// Spark may end a task while another thread, such as the one that feeds a Python worker or a
/// pipe, still reads that batch. So only [`Self::finish`] can say when it is safe to drop this.
pub struct PartitionStream {
    subject: Subject,
    checker: Arc<BatchChecker>,
    task: Arc<Task>,
    state: Mutex<State>,
}

struct State {
    /// The batch that is lent out, and the thread that took it. Declared first to be released first.
    lent: Option<(Arc<Batch>, ThreadId)>,
    input: Input,
    saw_end_marker: bool,
}

enum Input {
    Open(OwnedStream),
    /// The library gave its end marker.
    Exhausted,
    /// It failed or was finished early, which must never read as the end.
    Abandoned,
}

/// The outcome of [`PartitionStream::finish`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// Everything is released.
    Released,
    /// Another thread may still read. Its next call releases all; until then, or until that thread
    /// has ended, the stream must not be dropped.
    InUse,
}

impl PartitionStream {
    pub(crate) fn new(
        subject: Subject,
        stream: OwnedStream,
        checker: BatchChecker,
        task: Arc<Task>,
    ) -> Self {
        let state = Mutex::new(State {
            lent: None,
            input: Input::Open(stream),
            saw_end_marker: false,
        });
        Self {
            subject,
            checker: Arc::new(checker),
            task,
            state,
        }
    }

    /// Releases the current batch, and shows the next to `publish`; `None` at the end. The calling
    /// thread may use the batch's addresses until it calls this or [`Self::finish`] again.
    ///
    /// The library's stream is released as soon as it ends or fails.
    pub fn advance<T>(&self, publish: impl FnOnce(&Batch) -> T) -> Result<Option<T>, Error> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let _stopwatch = self.task.account.meters.time();
        state.lent = None;
        match self.pull(&mut state) {
            Ok(Some(batch)) => Ok(Some(publish(
                &state
                    .lent
                    .insert((Arc::new(batch), thread::current().id()))
                    .0,
            ))),
            outcome => {
                self.task.interrupt();
                self.task.input_file.end();
                state.input = if outcome.is_ok() {
                    Input::Exhausted
                } else {
                    Input::Abandoned
                };
                outcome
                    .map(|_| None)
                    .map_err(self.subject.failed_to(Action::Read))
            }
        }
    }

    /// Another reference to the current batch, which keeps it beyond the next and beyond the stream.
    pub fn share(&self) -> Result<SharedBatch, Error> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((batch, _)) = &state.lent else {
            let released = Fault::new("its batch has been released");
            return Err(self.subject.failed_to(Action::Read)(released));
        };
        Ok(SharedBatch {
            batch: batch.clone(),
            checker: self.checker.clone(),
            subject: self.subject.clone(),
        })
    }

    /// Whether one who keeps `held` bytes of shared batches should ask for more before it drops some.
    pub fn may_hold_more(&self, held: u64) -> Result<bool, Error> {
        let latest = self.share()?.bytes() as u64;
        Ok(self.task.account.may_hold_more(held, latest))
    }

    /// Copies those of `rows` that the current batch has, with timestamps in `zone`.
    pub fn copy_rows(&self, rows: Range<usize>, zone: &str) -> Result<RecordBatch, Error> {
        let copy = self.checker.copy(&self.share()?.batch, rows, zone);
        copy.map_err(self.subject.failed_to(Action::Read))
    }

    /// Where the rows come from since [`Self::advance`], if that has changed.
    pub fn new_input_file(&self) -> Option<InputFile> {
        self.task.input_file.take()
    }

    /// Whether the library has given its end marker, even if an interruption made that an error.
    pub fn saw_end_marker(&self) -> bool {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.saw_end_marker
    }

    fn pull(&self, state: &mut State) -> Result<Option<Batch>, Fault> {
        let next = match &mut state.input {
            Input::Exhausted => return Ok(None),
            Input::Open(stream) if !self.task.is_interrupted() => {
                let next = stream.next().map_err(|it| self.task.account.explain(it))?;
                state.saw_end_marker = next.is_none();
                next
            }
            _ => None,
        };
        // Also after the call: a library that sees the interruption may answer with its end marker.
        if self.task.is_interrupted() {
            refuse!("the task has ended or failed, so the rest of the partition was not read");
        }
        next.map(|array| self.checker.check(array)?.charged_to(&self.task.account))
            .transpose()
    }

    /// Tells the library to stop, and releases what no other thread can be using. Never blocks on
    /// such a thread, and may be called again.
    ///
    /// `passed_on` says that the thread which took the batch may have handed it to another.
    pub fn finish(&self, passed_on: bool) -> Finish {
        self.task.interrupt();
        let mut state = match self.state.try_lock() {
            Ok(state) => state,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Finish::InUse,
        };
        state
            .lent
            .take_if(|(_, taker)| *taker == thread::current().id() && !passed_on);
        // A batch may outlive its stream.
        if let Input::Open(_) = state.input {
            state.input = Input::Abandoned;
        }
        if state.lent.is_some() {
            Finish::InUse
        } else {
            Finish::Released
        }
    }
}

impl Drop for PartitionStream {
    fn drop(&mut self) {
        self.task.interrupt();
    }
}

#[cfg(test)]
#[allow(unsafe_code, reason = "the tests fill a stream as a library would")]
mod tests {
    use std::sync::mpsc;

    use arrow_array::ffi_stream::FFI_ArrowArrayStream;
    use arrow_array::{Int32Array, RecordBatch, RecordBatchIterator};
    use arrow_buffer::Buffer;
    use arrow_schema::ArrowError;

    use super::*;
    use crate::raw::Callbacks;
    use crate::{Schema, Secrets, SparkVersion, TaskInfo};

    fn batch(values: &Buffer) -> Result<RecordBatch, ArrowError> {
        RecordBatch::try_from_iter([(
            "c",
            Arc::new(Int32Array::new(values.clone().into(), None)) as _,
        )])
    }

    fn open(
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send + 'static,
    ) -> PartitionStream {
        let schema = batch(&Buffer::from_vec(vec![0_i32])).unwrap().schema();
        let task = Arc::new(Task::new(TaskInfo::default(), || false));
        let mut stream = OwnedStream::empty(Callbacks::Plain, &task);
        let exported =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, schema)));
        // SAFETY: the same C struct, moved into an empty one.
        unsafe {
            stream
                .as_mut_ptr()
                .cast::<FFI_ArrowArrayStream>()
                .write(exported)
        };
        let schema =
            Schema::import(&stream.schema().unwrap(), &SparkVersion::new("4.3.0")).unwrap();
        PartitionStream::new(
            Subject::new("test", Secrets::default()),
            stream,
            BatchChecker::new(schema, &[0]),
            task,
        )
    }

    /// A stream of batches, and the number of references to their buffer that it holds: one for
    /// being open, and one for each batch.
    fn counted(batches: usize) -> (PartitionStream, impl Fn() -> usize) {
        let values = Buffer::from_vec(vec![1_i32, 2]);
        let shared = values.clone();
        (open((0..batches).map(move |_| batch(&shared))), move || {
            values.strong_count() - 1
        })
    }

    #[test]
    fn one_batch_is_live_and_the_end_releases_all() {
        let (stream, live) = counted(3);
        for _ in 0..3 {
            assert_eq!(stream.advance(Batch::rows).unwrap(), Some(2));
            assert_eq!(live(), 2);
        }
        for _ in 0..2 {
            assert_eq!(stream.advance(Batch::rows).unwrap(), None);
            assert_eq!(live(), 0);
        }
    }

    #[test]
    fn a_failure_never_reads_as_the_end() {
        let stream = open([Err(ArrowError::ComputeError("disk on fire".into()))].into_iter());
        assert!(
            stream
                .advance(Batch::rows)
                .unwrap_err()
                .to_string()
                .contains("disk on fire")
        );
        assert!(stream.advance(Batch::rows).is_err());
    }

    #[test]
    fn the_reading_thread_finishes_at_once() {
        let (stream, live) = counted(3);
        stream.advance(Batch::rows).unwrap();
        assert_eq!((stream.finish(false), live()), (Finish::Released, 0));
        assert!(stream.advance(Batch::rows).is_err());
    }

    #[test]
    fn another_thread_leaves_the_batch_to_its_reader() {
        let (stream, live) = counted(3);
        stream.advance(Batch::rows).unwrap();
        let finish_elsewhere =
            || thread::scope(|scope| scope.spawn(|| stream.finish(false)).join().unwrap());
        assert_eq!((finish_elsewhere(), live()), (Finish::InUse, 1));
        assert!(stream.advance(Batch::rows).is_err());
        assert_eq!((live(), finish_elsewhere()), (0, Finish::Released));
    }

    #[test]
    fn a_batch_that_may_have_been_passed_on_stays() {
        let (stream, live) = counted(3);
        stream.advance(Batch::rows).unwrap();
        assert_eq!((stream.finish(true), live()), (Finish::InUse, 1));
        drop(stream);
        assert_eq!(live(), 0);
    }

    #[test]
    fn an_end_marker_after_an_interruption_is_an_error() {
        let ((entered, inside), (resume, resumed)) = (mpsc::channel(), mpsc::channel());
        let stream = open(std::iter::from_fn(move || {
            entered.send(()).unwrap();
            resumed.recv().unwrap()
        }));
        thread::scope(|scope| {
            let reader = scope.spawn(|| stream.advance(Batch::rows).is_err());
            inside.recv().unwrap();
            assert_eq!(stream.finish(false), Finish::InUse);
            resume.send(None).unwrap();
            assert!(reader.join().unwrap());
        });
    }
}
