//! A library's stream in the hands of a native engine.

use std::sync::{Arc, Mutex, PoisonError, TryLockError};

use ferrule_abi::{ArrowArray, ArrowArrayStream, ArrowSchema};

use crate::error::Subject;
use crate::fault::Fault;
use crate::raw::{self, OwnedStream, Producer};
use crate::{Action, Error, ReadSpec, Source, Task};

/// The host's side of a stream that an engine reads. Dropping it stops the stream, whatever the
/// engine is doing, and never touches the engine's struct: that may have been moved or freed.
pub struct HandOff(Arc<Handed>);

struct Handed {
    subject: Subject,
    task: Arc<Task>,
    /// The columns that the engine gets, if the library sends others too.
    columns: Option<Vec<usize>>,
    state: Mutex<State>,
}

struct State {
    stream: Option<OwnedStream>,
    is_exhausted: bool,
}

impl Source {
    /// Opens one partition for an engine, which must release the returned stream. Its batches are
    /// not checked: an engine reads Arrow itself, and accepts more of it than Spark does.
    pub fn hand_off(
        &self,
        spec: &ReadSpec,
        state: &[u8],
        partition: &[u8],
        task: Task,
    ) -> Result<(HandOff, ArrowArrayStream), Error> {
        let (task, failed) = (Arc::new(task), self.subject.failed_to(Action::Read));
        let opened = self.library.interface.read(&task, spec, state, partition);
        let stream = opened.map_err(|fault| failed(task.account.explain(fault)))?;
        // A library that waits for its workers on release must be able to tell them to stop.
        let complete = stream.require_callbacks().inspect_err(|_| task.interrupt());
        complete.map_err(failed)?;
        let columns = spec.selection().map(<[usize]>::to_vec);
        Ok(HandOff::new(self.subject.clone(), task, stream, columns))
    }
}

impl HandOff {
    fn new(
        subject: Subject,
        task: Arc<Task>,
        stream: OwnedStream,
        columns: Option<Vec<usize>>,
    ) -> (Self, ArrowArrayStream) {
        let state = Mutex::new(State {
            stream: Some(stream),
            is_exhausted: false,
        });
        let handed = Arc::new(Handed {
            subject,
            task,
            columns,
            state,
        });
        (Self(handed.clone()), raw::export_stream(Self(handed)))
    }
}

impl Producer for HandOff {
    fn schema(&self) -> Result<ArrowSchema, Error> {
        let columns = self.0.columns.as_deref();
        (self.0).call(|state| state.open()?.schema()?.hand_over(columns))
    }

    fn next(&self) -> Result<ArrowArray, Error> {
        self.0.call(|state| {
            if state.is_exhausted {
                return Ok(ArrowArray::default());
            }
            let next = state.open()?.next()?;
            // A library that sees the interruption may answer with its end marker.
            if self.0.task.is_interrupted() {
                return Err(stopped());
            }
            state.is_exhausted = next.is_none();
            let columns = self.0.columns.as_deref();
            next.map_or_else(|| Ok(ArrowArray::default()), |it| it.hand_over(columns))
        })
    }
}

impl Drop for HandOff {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Handed {
    fn call<T>(&self, call: impl FnOnce(&mut State) -> Result<T, Fault>) -> Result<T, Error> {
        let outcome = call(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner));
        // Only after the unlock, so that a stop which found the stream in use is never missed.
        if outcome.is_err() || self.task.is_interrupted() {
            self.stop();
        }
        let outcome = outcome.map_err(|fault| self.task.account.explain(fault));
        outcome.map_err(self.subject.failed_to(Action::Read))
    }

    /// Never waits for a call in progress, which releases the library's stream when it returns.
    fn stop(&self) {
        self.task.interrupt();
        match self.state.try_lock() {
            Ok(mut state) => state.stream = None,
            Err(TryLockError::Poisoned(state)) => state.into_inner().stream = None,
            Err(TryLockError::WouldBlock) => {}
        }
    }
}

impl State {
    fn open(&mut self) -> Result<&mut OwnedStream, Fault> {
        self.stream.as_mut().ok_or_else(stopped)
    }
}

fn stopped() -> Fault {
    Fault::new(
        "the stream was closed, or its task has ended or failed, so the rest of the partition was \
         not read",
    )
}

#[cfg(test)]
mod tests;
