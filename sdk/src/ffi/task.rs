//! The running task.

use std::ops::Deref;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use ferrule_abi::SparkDsTaskContext;

use super::arguments::sized;
use crate::{Result, ensure};

/// The Spark task that reads or writes a partition.
///
/// Clones are cheap, and any thread may keep one for as long as it likes. Once Spark is done with
/// the partition, they all say that the task is cancelled.
#[derive(Clone, Debug)]
pub struct Task(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    stage_id: i32,
    stage_attempt_number: i32,
    partition_id: i32,
    attempt_number: i32,
    task_attempt_id: i64,
    /// The lock keeps the lease from ending during a callback.
    state: RwLock<State>,
}

#[derive(Debug)]
enum State {
    Leased(HostContext),
    /// Made by a test.
    Unhosted,
    Cancelled,
}

/// The host's own pointer, since it may find its data by this address.
#[derive(Debug)]
struct HostContext(*const SparkDsTaskContext);

// SAFETY: the context does not change, and its callback works on any thread.
unsafe impl Send for HostContext {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostContext {}

/// The time for which a [`Task`] and its clones may call the host.
pub(crate) struct TaskLease(Task);

impl TaskLease {
    /// The caller must drop the result before the host frees `context`.
    pub(super) unsafe fn new(context: *const SparkDsTaskContext) -> Result<Self> {
        // SAFETY: the pointer is the host's.
        let task = unsafe { sized(context) }?;
        Ok(Self(Task(Arc::new(Shared {
            stage_id: task.stage_id,
            stage_attempt_number: task.stage_attempt_number,
            partition_id: task.partition_id,
            attempt_number: task.attempt_number,
            task_attempt_id: task.task_attempt_id,
            state: RwLock::new(State::Leased(HostContext(context))),
        }))))
    }
}

impl Deref for TaskLease {
    type Target = Task;

    fn deref(&self) -> &Task {
        &self.0
    }
}

impl Drop for TaskLease {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Task {
    /// An attempt at a partition that belongs to no Spark job, for a connector's tests.
    ///
    /// ```
    /// # use ferrule_sdk::Task;
    /// let (first, retry) = (Task::new(3, 0), Task::new(3, 1));
    /// assert_ne!(first.task_attempt_id(), retry.task_attempt_id());
    ///
    /// first.clone().cancel();
    /// assert!(first.is_cancelled() && !retry.is_cancelled());
    /// ```
    pub fn new(partition_id: i32, attempt_number: i32) -> Self {
        static ATTEMPTS: AtomicI64 = AtomicI64::new(0);

        Self(Arc::new(Shared {
            stage_id: 0,
            stage_attempt_number: 0,
            partition_id,
            attempt_number,
            task_attempt_id: ATTEMPTS.fetch_add(1, Ordering::Relaxed),
            state: RwLock::new(State::Unhosted),
        }))
    }

    /// Cancels the task for all of its clones. A read or write that has not ended then fails.
    pub fn cancel(&self) {
        *self.0.state.write().unwrap_or_else(PoisonError::into_inner) = State::Cancelled;
    }

    /// Whether the work is no longer wanted: the task was killed, has failed or is finished.
    pub fn is_cancelled(&self) -> bool {
        let state = self.0.state.read().unwrap_or_else(PoisonError::into_inner);
        match *state {
            // SAFETY: the context is whole, and lives while the lease does, which the lock holds.
            State::Leased(HostContext(context)) => unsafe {
                (*context).is_interrupted.is_some_and(|ask| ask(context))
            },
            State::Unhosted => false,
            State::Cancelled => true,
        }
    }

    /// Lends `call` the host's context, unless there is none or the task is cancelled.
    pub(super) fn with_context<T>(
        &self,
        call: impl FnOnce(*const SparkDsTaskContext) -> T,
    ) -> Option<T> {
        match *self.0.state.read().unwrap_or_else(PoisonError::into_inner) {
            State::Leased(HostContext(context)) => Some(call(context)),
            State::Unhosted | State::Cancelled => None,
        }
    }

    /// Fails if the task is cancelled. The SDK checks between batches; check in long waits too.
    pub fn check_cancelled(&self) -> Result<()> {
        ensure!(!self.is_cancelled(), "the task was cancelled");
        Ok(())
    }

    /// The task's stage.
    pub fn stage_id(&self) -> i32 {
        self.0.stage_id
    }

    /// The stage's attempt, from 0.
    pub fn stage_attempt_number(&self) -> i32 {
        self.0.stage_attempt_number
    }

    /// The index of the partition: in the plan for a read, and among the messages for a write.
    pub fn partition_id(&self) -> i32 {
        self.0.partition_id
    }

    /// The task's attempt, from 0.
    pub fn attempt_number(&self) -> i32 {
        self.0.attempt_number
    }

    /// A number that no other attempt of any task in the application has.
    pub fn task_attempt_id(&self) -> i64 {
        self.0.task_attempt_id
    }
}
