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

    /// The result of the latest call, if there was one and it succeeded.
    pub(crate) fn latest(&self) -> Option<&T> {
        self.0.as_ref()?.1.as_ref().ok()
    }

    /// Whether the latest call succeeded, if there was one.
    fn succeeded(&self) -> Option<bool> {
        self.0.as_ref().map(|(_, outcome)| outcome.is_ok())
    }
}

/// The two ways to end a write, of which at most one takes effect.
#[derive(Default)]
pub(crate) struct Ending<Message = ()> {
    commit: Once<Message>,
    abort: Once,
}

impl<Message> Ending<Message> {
    pub(crate) fn has_begun(&self) -> bool {
        self.commit.succeeded().is_some() || self.abort.succeeded().is_some()
    }

    pub(crate) fn commit(&mut self, work: impl FnOnce() -> Result<Message>) -> Result<&Message> {
        let is_aborted = self.abort.succeeded().is_some();
        ensure!(!is_aborted, "the write was aborted, so it cannot commit");
        self.commit.run((), work)
    }

    /// Does nothing after a commit that succeeded.
    pub(crate) fn abort(&mut self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        match self.commit.succeeded() {
            Some(true) => Ok(()),
            _ => self.abort.run((), work).copied(),
        }
    }
}
