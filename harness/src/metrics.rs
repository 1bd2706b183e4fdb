//! What Spark's SQL tab would show of a scan or a write.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use ferrule_loader::{MemoryLimit, Meters, Side, Task, TaskMemory, Unit};

use crate::{Result, Source};

/// The meters of the driver and of each task so far.
pub(crate) struct Metering {
    side: Side,
    limit: Option<MemoryLimit>,
    all: Mutex<Vec<Arc<Meters>>>,
}

impl Metering {
    pub fn of_scan(source: &Source) -> Self {
        Self::new(Side::Read, source)
    }

    pub fn of_write(source: &Source) -> Self {
        Self::new(Side::Write, source)
    }

    fn new(side: Side, source: &Source) -> Self {
        let (limit, all) = (source.memory_limit, Mutex::default());
        Self { side, limit, all }
    }

    pub fn while_planning<T>(
        &self,
        source: &ferrule_loader::Source,
        plan: impl FnOnce() -> T,
    ) -> Result<T> {
        Ok(self.add(source)?.while_planning(plan))
    }

    /// Gives the task meters and a memory of its own.
    pub fn watch(&self, source: &ferrule_loader::Source, task: Task) -> Result<Task> {
        Ok(task.with_meters(self.add(source)?))
    }

    fn add(&self, source: &ferrule_loader::Source) -> Result<Arc<Meters>> {
        let memory = Arc::new(TaskMemory::new(self.limit, None));
        let meters = Arc::new(source.meters(self.side, memory)?);
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        all.push(meters.clone());
        Ok(meters)
    }

    pub fn totals(&self) -> BTreeMap<String, u64> {
        let mut totals = BTreeMap::<String, u64>::new();
        let all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        for (metric, value) in all.iter().flat_map(|meters| meters.read()) {
            let total = totals.entry(metric.name).or_default();
            *total = match metric.unit {
                Unit::PeakBytes => value.max(*total),
                _ => total.saturating_add(value),
            };
        }
        totals
    }
}
