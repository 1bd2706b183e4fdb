//! The Spark task on whose behalf a library works.

use std::sync::atomic::{AtomicBool, Ordering};

use ferrule_abi::SparkDsTaskContext;

use crate::interface;

/// Spark's numbers for one attempt at one partition.
#[derive(Clone, Copy, Debug, Default)]
pub struct TaskInfo {
    /// The task's stage.
    pub stage_id: i32,
    /// The stage's attempt.
    pub stage_attempt_number: i32,
    /// The partition's index in the plan.
    pub partition_id: i32,
    /// The task's attempt.
    pub attempt_number: i32,
    /// Unique within the application.
    pub task_attempt_id: i64,
}

/// A task context and, behind it, the flag that its `is_interrupted` reads.
#[repr(C)]
pub(crate) struct Task {
    context: SparkDsTaskContext,
    interrupted: AtomicBool,
}

impl Task {
    pub(crate) fn new(info: TaskInfo) -> Self {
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
        }
    }

    /// The pointer that libraries get. It covers the whole task, not only its first field.
    pub(crate) fn as_context(&self) -> *const SparkDsTaskContext {
        std::ptr::from_ref(self).cast()
    }

    pub(crate) fn interrupt(&self) {
        self.interrupted.store(true, Ordering::SeqCst);
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }
}
