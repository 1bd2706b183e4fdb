use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use arrow_array::{Array, ArrayRef, Int32Array, StringArray, StringViewArray, StructArray};
use arrow_data::ffi::FFI_ArrowArray;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{BatchChecker, Schema, SparkVersion};

const MIB: u64 = 1 << 20;

#[derive(Default)]
struct Pool {
    size: u64,
    granted: AtomicU64,
    calls: AtomicU64,
}

impl MemoryPool for Arc<Pool> {
    fn acquire(&self, bytes: u64) -> u64 {
        self.calls.fetch_add(1, SeqCst);
        let grown = |granted: u64| self.size.min(granted + bytes);
        let before = (self.granted).fetch_update(SeqCst, SeqCst, |it| Some(grown(it)));
        grown(before.unwrap()) - before.unwrap()
    }

    fn release(&self, bytes: u64) {
        self.calls.fetch_add(1, SeqCst);
        assert!(self.granted.fetch_sub(bytes, SeqCst) >= bytes);
    }
}

fn limited(bytes: u64) -> Arc<TaskMemory> {
    Arc::new(TaskMemory::new(Some(MemoryLimit::new(bytes)), None))
}

fn pooled(size: u64) -> (Arc<TaskMemory>, Arc<Pool>) {
    let pool = Arc::new(Pool {
        size,
        ..Pool::default()
    });
    let memory = TaskMemory::new(None, Some(Box::new(pool.clone())));
    (Arc::new(memory), pool)
}

fn account(memory: &Arc<TaskMemory>) -> Arc<Account> {
    let meters = Meters::new(Vec::new(), Side::Read, memory.clone()).unwrap();
    Arc::new(Account::new(Arc::new(meters)))
}

#[test]
fn each_stream_gets_one_batch_whatever_the_limit() {
    for memory in [limited(10), pooled(10).0] {
        let (stream, other) = (account(&memory), account(&memory));
        let (first, _of_other) = (stream.charge(100).unwrap(), other.charge(50).unwrap());
        assert!(stream.charge(1).unwrap_err().shortage.is_some());
        first.end();
        let next = stream.charge(70).unwrap();
        drop((first, stream));
        assert_eq!((memory.used(), memory.peak()), (120, 150));
        thread::spawn(|| drop(next)).join().unwrap();
        assert_eq!(memory.used(), 50);
    }
}

#[test]
fn reading_ahead_ends_with_a_large_batch_and_does_not_fail() {
    for memory in [limited(MIB), pooled(MIB).0] {
        let (stream, large) = (account(&memory), 2 * MIB);
        let _small = stream.charge(10).unwrap();
        assert!(stream.may_hold_more(10, 10));
        let _large = stream.charge(large as usize).unwrap();
        assert!(!stream.may_hold_more(10 + large, large));
        assert!(stream.charge(1).is_err());
    }
}

#[test]
fn optional_memory_leaves_room_for_a_writer_and_is_blamed_for_nothing() {
    let memory = limited(800);
    let (reader, writer) = (account(&memory), account(&memory));
    let explains = || reader.explain(crate::Fault::new("")).shortage.is_some();
    assert!(reader.reserve(400, true) && !reader.reserve(1, true));
    assert!(writer.reserve(200, true) && !writer.reserve(1, true));
    assert!(reader.reserve(200, false) && !explains());
    assert!(!reader.reserve(1, false) && !reader.reserve(u64::MAX, false) && explains());
    reader.release(10_000);
    assert_eq!(memory.used(), 200);
}

#[test]
fn batches_seldom_reach_the_pool() {
    let (memory, pool) = pooled(100 * MIB);
    let stream = account(&memory);
    (0..10_000).for_each(|at| drop(stream.charge(at * 300).unwrap()));
    assert_eq!(pool.calls.load(SeqCst), 3);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn threads_never_reserve_more_than_the_pool_has_and_give_it_back(
        sizes in prop::collection::vec(0..24 * MIB, 1..60),
    ) {
        let (memory, pool) = pooled(32 * MIB);
        let (stream, held) = (account(&memory), AtomicU64::new(0));
        let work = || for &size in &sizes {
            if stream.reserve(size, size % 2 == 0) {
                assert!(held.fetch_add(size, SeqCst) + size <= pool.size);
                thread::yield_now();
                held.fetch_sub(size, SeqCst);
                stream.release(size);
            }
        };
        thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(work))));
        prop_assert_eq!(memory.used(), 0);
        prop_assert!(pool.granted.load(SeqCst) <= 4 * MIB);
    }
}

#[test]
fn a_batch_counts_only_the_bytes_that_it_uses() {
    let long = "x".repeat(100);
    let cases: [(ArrayRef, u64); 3] = [
        (Arc::new(Int32Array::from(vec![Some(1), None])), 1 + 8),
        (Arc::new(StringArray::from(vec!["ab", "c"])), 12 + 3),
        (
            Arc::new(StringViewArray::from(vec![&*long, "short", &long, &long]).slice(0, 2)),
            32 + 100,
        ),
    ];
    for (column, bytes) in cases {
        let batch = StructArray::try_from(vec![("c", column)]).unwrap();
        let schema = arrow_schema::Schema::new(batch.fields().clone());
        let schema = Schema::from_arrow(&schema, &SparkVersion::new("4.3.0")).unwrap();
        let array = FFI_ArrowArray::new(&batch.into_data()).into();
        let checked = BatchChecker::new(schema, &[0]).check(array).unwrap();
        let memory = limited(0);
        let _charged = checked.charged_to(&account(&memory)).unwrap();
        assert_eq!(memory.used(), bytes);
    }
}

/// From `key=value` words, whose keys lack `spark.`.
fn settings(conf: &str) -> MemorySettings {
    let pairs = conf.split_whitespace().filter_map(|it| it.split_once('='));
    let pairs = pairs.map(|(key, value)| (format!("spark.{key}"), value.to_owned()));
    MemorySettings::new(&pairs.collect())
}

#[test]
fn the_default_limit_is_a_slots_share_of_half_the_overhead() {
    for (conf, mebibytes) in [
        ("master=local[4]", None),
        ("master=yarn", Some(192)),
        ("master=yarn memory.offHeap.enabled=TRUE", None),
        ("master=local-cluster[2,4,1024]", Some(48)),
        ("master=yarn executor.cores=8 task.cpus=2", Some(48)),
        ("master=yarn executor.cores=2 task.cpus=0.5", Some(48)),
        ("master=yarn executor.memory=20g", Some(1024)),
        ("master=yarn executor.memoryOverhead=100", Some(50)),
        ("master=yarn executor.minMemoryOverhead=1G", Some(512)),
        ("master=yarn executor.memoryOverheadFactor=0.5", Some(256)),
        (
            "master=k8s://a kubernetes.memoryOverheadFactor=1",
            Some(512),
        ),
        ("master=local ferrule.taskMemoryLimit=3mb", Some(3)),
    ] {
        let limit = settings(conf).limit(None).unwrap();
        assert_eq!(limit.map(|it| it.bytes / MIB), mebibytes, "{conf}");
    }
}

#[test]
fn a_sessions_limit_wins_and_must_be_a_size() {
    let settings = settings("master=yarn ferrule.taskMemoryLimit=1g");
    let limit = |text| settings.limit(Some(text));
    assert_eq!(limit(" 7 ").unwrap(), Some(MemoryLimit::new(7)));
    for text in ["", "-1", "1.5g", "much", "é", "99999999p"] {
        assert!(limit(text).is_err(), "{text}");
    }
}
