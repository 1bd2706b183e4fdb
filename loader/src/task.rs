//! The Spark task on whose behalf a library works.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ferrule_abi::SparkDsTaskContext;

use crate::accounting::Account;
use crate::input_file::InputFileSlot;
use crate::{Meters, interface};

/// A library may ask for every row whether it is still wanted. Spark is asked only this often.
const POLL_MILLIS: u64 = 10;

/// Spark's numbers for one attempt at one partition.
#[derive(Clone, Copy, Debug, Default)]
pub struct TaskInfo {
    /// The task's stage.
    pub stage_id: i32,
    /// The stage's attempt.
    pub stage_attempt_number: i32,
    /// A read's index in the plan, or the partition of a write's task.
    pub partition_id: i32,
    /// The task's attempt.
    pub attempt_number: i32,
    /// Unique within the application.
    pub task_attempt_id: i64,
}

/// A task context and, behind it, what its `is_interrupted` reads.
#[repr(C)]
pub struct Task {
    context: SparkDsTaskContext,
    interrupted: AtomicBool,
    is_killed: Box<dyn Fn() -> bool + Send + Sync>,
    started: Instant,
    /// In periods of [`POLL_MILLIS`] since the start.
    next_poll: AtomicU64,
    pub(crate) account: Arc<Account>,
    pub(crate) input_file: InputFileSlot,
}

impl Task {
    /// A library that asks this long after a kill is sure to hear of it.
    pub const KILL_DELAY: Duration = Duration::from_millis(POLL_MILLIS + 1);

    /// Any thread may call `is_killed`, which asks Spark.
    pub fn new(info: TaskInfo, is_killed: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        let context = SparkDsTaskContext {
            size: size_of::<SparkDsTaskContext>() as i64,
            stage_id: info.stage_id,
            stage_attempt_number: info.stage_attempt_number,
            partition_id: info.partition_id,
            attempt_number: info.attempt_number,
            task_attempt_id: info.task_attempt_id,
            is_interrupted: Some(interface::is_interrupted),
        };
        Self {
            context,
            interrupted: AtomicBool::new(false),
            is_killed: Box::new(is_killed),
            started: Instant::now(),
            next_poll: AtomicU64::new(0),
            account: Arc::default(),
            input_file: InputFileSlot::default(),
        }
    }

    /// Has its work counted in `meters`, and its memory in theirs.
    pub fn with_meters(self, meters: Arc<Meters>) -> Self {
        let account = Arc::new(Account::new(meters));
        Self { account, ..self }
    }

    /// The pointer that libraries get. It covers the whole task, not only its first field.
    pub(crate) fn as_context(&self) -> *const SparkDsTaskContext {
        std::ptr::from_ref(self).cast()
    }

    pub(crate) fn interrupt(&self) {
        self.interrupted.store(true, Ordering::SeqCst);
    }

    /// Whether the host has interrupted the task, or a library has been told that it was killed.
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }

    /// Also asks Spark, since a library may be blocking the only thread that would notice a kill.
    pub(crate) fn poll(&self) -> bool {
        let period = self.started.elapsed().as_millis() as u64 / POLL_MILLIS;
        if !self.is_interrupted()
            && self.next_poll.fetch_max(period + 1, Ordering::Relaxed) <= period
            && catch_unwind(AssertUnwindSafe(&self.is_killed)).unwrap_or(false)
        {
            self.interrupt();
        }
        self.is_interrupted()
    }

    pub(crate) fn info(&self) -> &SparkDsTaskContext {
        &self.context
    }
}
