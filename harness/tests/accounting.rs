//! Counters and reservations, from a source of the SDK through the loader to the harness.

use std::thread;

use ferrule_harness::{Source, source};
use ferrule_sdk::prelude::*;

const PLANNED: Counter = Counter::of_scans(c"planned");
const SPARE: Counter = Counter::of_scans(c"spare").in_bytes();
const KEPT: Counter = Counter::of_writes(c"kept");
const PEAK: &str = "peak native memory of a task";

/// Needs 600 bytes in each of two partitions, and takes what else it can get, in steps of 100.
struct Greedy;

impl DataSource for Greedy {
    const COUNTERS: &[Counter] = &[PLANNED, SPARE, KEPT];

    fn new(_: &Options) -> Result<Self> {
        Ok(Self)
    }
}

impl BatchRead for Greedy {
    type State = ();
    type Partition = ();

    fn plan(&self, _: &Scan) -> Result<Plan<(), ()>> {
        PLANNED.add_while_planning(2);
        Ok(Plan::new((), [(), ()]))
    }

    fn read((): (), (): (), _: SchemaRef, task: Task) -> Result<impl Batches> {
        let mut needed = Reservation::new(&task);
        needed.grow(700)?;
        needed.shrink(100);
        let take_spare = move || {
            let mut spare = Reservation::new(&task);
            while spare.try_grow(100) {
                SPARE.add(&task, 100);
            }
        };
        thread::spawn(take_spare).join().unwrap();
        Ok([1, 2].into_iter().map(move |id| {
            assert_eq!(needed.bytes(), 600);
            Ok(record_batch!(("id", Int64, [id]))?)
        }))
    }
}

export!("greedy" => Greedy);

fn greedy(limit: u64) -> Source {
    let source = source!("greedy").unwrap().memory_limit(limit);
    source.with_ddl("id BIGINT").unwrap()
}

#[test]
fn counters_add_up_and_spare_memory_ends_at_half_of_the_limit() {
    let plan = greedy(2_000).scan().plan().unwrap();
    assert_eq!(plan.read().unwrap().num_rows(), 4);
    let metrics = plan.metrics();
    let names = ["planned", "spare", "number of native batches", PEAK];
    assert_eq!(names.map(|name| metrics[name]), [2, 2 * 400, 4, 1_000]);
    assert!(!metrics.contains_key("kept"));
}

#[test]
fn a_refusal_names_the_source_and_the_setting() {
    let message = greedy(699).scan().read().unwrap_err().to_string();
    let parts = ["greedy", "spark.ferrule.taskMemoryLimit", "700", "699"];
    assert!(parts.iter().all(|it| message.contains(it)), "{message}");
}
