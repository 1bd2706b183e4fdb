//! The running task.

use std::marker::PhantomData;

use ferrule_abi::SparkDsTaskContext;

use super::arguments::sized;
use crate::{Result, ensure};

/// The Spark task that reads a partition.
///
/// The partition's iterator may keep it, and so may scoped threads. Nothing can keep it for longer:
///
/// ```compile_fail,E0521
/// fn keep(task: ferrule_sdk::Task<'_>) {
///     std::thread::spawn(move || task.is_cancelled());
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Task<'task> {
    /// The host's own pointer, since it may find its data by this address.
    context: *const SparkDsTaskContext,
    lifetime: PhantomData<&'task SparkDsTaskContext>,
}

// SAFETY: the context does not change, and its callback works on any thread.
unsafe impl Send for Task<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Task<'_> {}

impl Task<'_> {
    /// The caller must not use the result after the host frees `context`.
    pub(super) unsafe fn new(context: *const SparkDsTaskContext) -> Result<Self> {
        // SAFETY: the pointer is the host's.
        unsafe { sized(context) }?;
        let lifetime = PhantomData;
        Ok(Self { context, lifetime })
    }

    fn context(&self) -> &SparkDsTaskContext {
        // SAFETY: `new` checked it, and it outlives `self`.
        unsafe { &*self.context }
    }

    /// Whether the task was killed, has failed or is finished.
    pub fn is_cancelled(&self) -> bool {
        let is_interrupted = self.context().is_interrupted;
        // SAFETY: the callback gets the live context that it came with.
        is_interrupted.is_some_and(|ask| unsafe { ask(self.context) })
    }

    /// Fails if the task is cancelled. The SDK checks between batches; check in long waits too.
    pub fn check_cancelled(&self) -> Result<()> {
        ensure!(!self.is_cancelled(), "the task was cancelled");
        Ok(())
    }

    /// The task's stage.
    pub fn stage_id(&self) -> i32 {
        self.context().stage_id
    }

    /// The stage's attempt, from 0.
    pub fn stage_attempt_number(&self) -> i32 {
        self.context().stage_attempt_number
    }

    /// The index of the partition in the plan.
    pub fn partition_id(&self) -> i32 {
        self.context().partition_id
    }

    /// The task's attempt, from 0.
    pub fn attempt_number(&self) -> i32 {
        self.context().attempt_number
    }

    /// A number that no other attempt of any task in the application has.
    pub fn task_attempt_id(&self) -> i64 {
        self.context().task_attempt_id
    }
}
