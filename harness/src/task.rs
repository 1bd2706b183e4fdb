//! The tasks that Spark would run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use ferrule_loader::{Task, TaskInfo};

/// Kills one task, from any thread, as Spark does when a query is cancelled.
#[derive(Clone, Debug, Default)]
pub struct KillSwitch(Arc<AtomicBool>);

impl KillSwitch {
    /// Once this returns, a library that asks is told that its task is interrupted.
    pub fn kill(&self) {
        self.0.store(true, Ordering::SeqCst);
        std::thread::sleep(Task::KILL_DELAY);
    }
}

/// Its attempt id is unique in the process, as Spark's are in an application.
pub(crate) fn start(partition: usize, attempt_number: i32) -> (Task, KillSwitch) {
    static NEXT_ID: AtomicI64 = AtomicI64::new(0);
    let info = TaskInfo {
        partition_id: partition as i32,
        attempt_number,
        task_attempt_id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        ..TaskInfo::default()
    };
    let switch = KillSwitch::default();
    let is_killed = switch.0.clone();
    let task = Task::new(info, move || is_killed.load(Ordering::SeqCst));
    (task, switch)
}
