//! The batches of one partition, and how long each lives.

use std::sync::{Arc, Mutex, PoisonError, TryLockError};
use std::thread::{self, ThreadId};

use crate::fault::{Fault, refuse};
use crate::raw::OwnedStream;
use crate::task::Task;
use crate::{Action, Batch, BatchChecker, Error};

/// An open partition. It holds at most one batch, which lives until the next is asked for.
///
/// Spark may end a task while another thread, such as the one that feeds a Python worker or a
/// pipe, still reads that batch. So only [`Self::finish`] can say when it is safe to drop this.
pub struct PartitionStream {
    source: String,
    checker: BatchChecker,
    task: Arc<Task>,
    state: Mutex<State>,
}

struct State {
    /// The batch that is lent out, and the thread that reads it. Declared first to be released first.
    lent: Option<(Batch, ThreadId)>,
    input: Input,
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
        source: &str,
        stream: OwnedStream,
        checker: BatchChecker,
        task: Arc<Task>,
    ) -> Self {
        let state = Mutex::new(State {
            lent: None,
            input: Input::Open(stream),
        });
        Self {
            source: source.to_owned(),
            checker,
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
        state.lent = None;
        match self.pull(&mut state.input) {
            Ok(Some(batch)) => Ok(Some(publish(
                &state.lent.insert((batch, thread::current().id())).0,
            ))),
            outcome => {
                self.task.interrupt();
                state.input = if outcome.is_ok() {
                    Input::Exhausted
                } else {
                    Input::Abandoned
                };
                outcome
                    .map(|_| None)
                    .map_err(|fault| Error::new(Action::Read, &self.source, fault))
            }
        }
    }

    fn pull(&self, input: &mut Input) -> Result<Option<Batch>, Fault> {
        let next = match input {
            Input::Exhausted => return Ok(None),
            Input::Open(stream) if !self.task.is_interrupted() => stream.next()?,
            _ => None,
        };
        // Also after the call: a library that sees the interruption may answer with its end marker.
        if self.task.is_interrupted() {
            refuse!("the task has ended or failed, so the rest of the partition was not read");
        }
        next.map(|array| self.checker.check(array)).transpose()
    }

    /// Tells the library to stop, and releases what no other thread can be using. Never blocks on
    /// such a thread, and may be called again.
    pub fn finish(&self) -> Finish {
        self.task.interrupt();
        let mut state = match self.state.try_lock() {
            Ok(state) => state,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Finish::InUse,
        };
        if state
            .lent
            .as_ref()
            .is_some_and(|(_, reader)| *reader != thread::current().id())
        {
            return Finish::InUse;
        }
        state.lent = None;
        if let Input::Open(_) = state.input {
            state.input = Input::Abandoned;
        }
        Finish::Released
    }
}

impl Drop for PartitionStream {
    fn drop(&mut self) {
        self.task.interrupt();
    }
}
