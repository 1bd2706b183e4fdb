//! How much native memory a task may have, by Spark's settings.

use std::collections::HashMap;
use std::fmt;
use std::num::NonZero;

use crate::Error;

const MIB: u64 = 1 << 20;

/// The most native memory of one task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryLimit {
    pub(super) bytes: u64,
    is_derived: bool,
}

impl MemoryLimit {
    /// The setting that replaces the default.
    pub const SETTING: &str = "spark.ferrule.taskMemoryLimit";

    /// As if [`Self::SETTING`] had this value.
    pub fn new(bytes: u64) -> Self {
        Self {
            bytes,
            is_derived: false,
        }
    }

    pub(super) fn setting(self) -> &'static str {
        match self.is_derived {
            true => "spark.executor.memoryOverhead or spark.ferrule.taskMemoryLimit",
            false => Self::SETTING,
        }
    }
}

impl fmt::Display for MemoryLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "its limit is {}", self.bytes)?;
        if self.is_derived {
            f.write_str(", its share of half of the executor's memory overhead")?;
        }
        Ok(())
    }
}

/// What an application's `SparkConf` says about the native memory of its tasks.
#[derive(Debug, Default)]
pub struct MemorySettings {
    is_off_heap: bool,
    configured: Option<String>,
    derived: Option<MemoryLimit>,
}

impl MemorySettings {
    /// Spark has checked its own settings, so one that cannot be read counts as not set.
    pub fn new(conf: &HashMap<String, String>) -> Self {
        let get = |key: &str| conf.get(key).map(|value| value.trim());
        let is_off_heap =
            get("spark.memory.offHeap.enabled").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        let cluster = get("spark.master").filter(|&it| it != "local" && !it.starts_with("local["));
        let derive = |master| MemoryLimit {
            // The JVM's own code, threads and network buffers need the other half.
            bytes: overhead(get, master) / 2 / task_slots(get, master),
            is_derived: true,
        };
        Self {
            is_off_heap,
            configured: get(MemoryLimit::SETTING).map(str::to_owned),
            derived: cluster.filter(|_| !is_off_heap).map(derive),
        }
    }

    /// Whether a task's memory manager must grant its native memory.
    pub fn is_off_heap(&self) -> bool {
        self.is_off_heap
    }

    /// The limit of a task whose session has this value for [`MemoryLimit::SETTING`].
    pub fn limit(&self, of_session: Option<&str>) -> Result<Option<MemoryLimit>, Error> {
        let Some(text) = of_session.or(self.configured.as_deref()) else {
            return Ok(self.derived);
        };
        let bytes = parse_size(text, 1).ok_or_else(|| Error::InvalidMemoryLimit {
            value: text.to_owned(),
        })?;
        Ok(Some(MemoryLimit::new(bytes)))
    }
}

/// What Spark adds to an executor's heap when it asks for a container.
fn overhead<'a>(get: impl Fn(&str) -> Option<&'a str>, master: &str) -> u64 {
    let size = |key| parse_size(get(key)?, MIB);
    let number = |key| get(key)?.parse::<f64>().ok();
    size("spark.executor.memoryOverhead").unwrap_or_else(|| {
        let factor = number("spark.executor.memoryOverheadFactor")
            .or(number("spark.kubernetes.memoryOverheadFactor").filter(|_| is_kubernetes(master)))
            .unwrap_or(0.1);
        let heap = size("spark.executor.memory").unwrap_or(1024 * MIB);
        let least = size("spark.executor.minMemoryOverhead").unwrap_or(384 * MIB);
        least.max((factor * (heap / MIB) as f64) as u64 * MIB)
    })
}

/// How many tasks an executor runs at once.
fn task_slots<'a>(get: impl Fn(&str) -> Option<&'a str>, master: &str) -> u64 {
    let number = |text: Option<&str>| text?.trim().parse::<f64>().ok().filter(|&it| it > 0.0);
    let of_worker = master.strip_prefix("local-cluster[");
    let cores = number(get("spark.executor.cores"))
        .or(number(of_worker.and_then(|it| it.split(',').nth(1))))
        .unwrap_or_else(|| match master == "yarn" || is_kubernetes(master) {
            true => 1.0,
            // A standalone executor takes all cores of its machine.
            false => std::thread::available_parallelism().map_or(1, NonZero::get) as f64,
        });
    ((cores / number(get("spark.task.cpus")).unwrap_or(1.0)) as u64).max(1)
}

fn is_kubernetes(master: &str) -> bool {
    master.starts_with("k8s://")
}

/// A size as Spark writes it, where a bare number counts in `default_unit`.
fn parse_size(text: &str, default_unit: u64) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match suffix {
        "" => default_unit,
        "b" => 1,
        "k" | "kb" => 1 << 10,
        "m" | "mb" => 1 << 20,
        "g" | "gb" => 1 << 30,
        "t" | "tb" => 1 << 40,
        "p" | "pb" => 1 << 50,
        _ => return None,
    };
    number.parse::<u64>().ok()?.checked_mul(unit)
}
