//! Keeps a repeated call from running the author's code again.

use crate::ffi::guard;
use crate::{Result, anyhow, ensure};

/// The outcome of the latest call of one function on one handle, and its arguments.
pub(crate) struct Once<T = (), Arguments = ()>(Option<(Arguments, Result<T, String>)>);

impl<T, Arguments> Default for Once<T, Arguments> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T, Arguments: PartialEq> Once<T, Arguments> {
    /// Runs `work` unless the latest call had these arguments. An error or a panic is an outcome
    /// too, because work that failed may have done half of its job.
    pub(crate) fn run(
        &mut self,
        arguments: Arguments,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<&T> {
        self.0.take_if(|(latest, _)| *latest != arguments);
        let (_, outcome) = self.0.get_or_insert_with(|| (arguments, guard(work)));
        outcome.as_ref().map_err(|message| anyhow!("{message}"))
    }

    /// Whether the latest call succeeded, if it had these arguments.
    pub(crate) fn succeeded(&self, arguments: Arguments) -> Option<bool> {
        let (latest, outcome) = self.0.as_ref()?;
        (*latest == arguments).then_some(outcome.is_ok())
    }
}

/// The two ways to end a write, of which at most one takes effect.
#[derive(Default)]
pub(crate) struct Ending<Message = (), Epoch = ()> {
    commit: Once<Message, Epoch>,
    abort: Once<(), Epoch>,
}

impl<Message, Epoch: Copy + PartialEq> Ending<Message, Epoch> {
    pub(crate) fn has_begun(&self, epoch: Epoch) -> bool {
        self.commit.succeeded(epoch).is_some() || self.abort.succeeded(epoch).is_some()
    }

    pub(crate) fn commit(
        &mut self,
        epoch: Epoch,
        work: impl FnOnce() -> Result<Message>,
    ) -> Result<&Message> {
        let is_aborted = self.abort.succeeded(epoch).is_some();
        ensure!(!is_aborted, "the write was aborted, so it cannot commit");
        self.commit.run(epoch, work)
    }

    /// Does nothing after a commit that succeeded.
    pub(crate) fn abort(&mut self, epoch: Epoch, work: impl FnOnce() -> Result<()>) -> Result<()> {
        match self.commit.succeeded(epoch) {
            Some(true) => Ok(()),
            _ => self.abort.run(epoch, work).copied(),
        }
    }
}
