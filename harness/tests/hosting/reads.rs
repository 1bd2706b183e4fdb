use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, DictionaryArray, DurationSecondArray, RecordBatch, UInt32Array, UInt64Array,
    record_batch,
};
use ferrule_harness::{Library, Result, Value, col, rows, source};

use crate::memory::{table, with_table};

pub fn people() -> [RecordBatch; 2] {
    [
        record_batch!(("id", Int32, [1, 2]), ("name", Utf8, [Some("ada"), None])).unwrap(),
        record_batch!(("id", Int32, [3]), ("name", Utf8, ["bo"])).unwrap(),
    ]
}

pub fn ids(batch: &RecordBatch) -> String {
    rows(batch).map(|row| row[0].to_string()).collect()
}

#[test]
fn a_read_gives_all_partitions_as_one_batch() -> Result<()> {
    let (_, source) = table(&people());
    let batch = source.read()?;
    assert_eq!(batch.schema(), source.schema()?);
    assert_eq!(batch.slice(0, 2), people()[0]);
    assert_eq!(rows(&batch).last(), Some(vec![3.into(), "bo".into()]));
    Ok(())
}

#[test]
fn columns_filters_and_the_limit_reach_the_source() -> Result<()> {
    let scan = table(&people()).1.scan();
    assert_eq!(ids(&scan.clone().limit(2).read()?), "12");
    assert_eq!(ids(&scan.clone().columns(["name"]).read()?), "adaNULLbo");
    let counted = scan.clone().columns([""; 0]).read()?;
    assert_eq!((counted.num_rows(), counted.num_columns()), (3, 0));

    let filter = col("name").is_null() | col("name").starts_with("b");
    let plan = scan.columns(["id"]).filter(filter).limit(1).plan()?;
    assert_eq!(
        (ids(&plan.read()?), plan.partition_count()),
        ("23".into(), 2)
    );
    assert!(plan.pushed().contains("name"), "{}", plan.pushed());
    Ok(())
}

#[test]
fn a_slip_in_a_test_is_an_error_that_names_it() {
    let scan = table(&people()).1.scan();
    let filtered = |filter| scan.clone().filter(filter).read().map(drop);
    for (outcome, text) in [
        (scan.clone().columns(["age"]).read().map(drop), "`age`"),
        (filtered(col("id").field("x").eq(1)), "`id.x` is not in"),
        (filtered(col("id").eq("1")), "has the type int"),
        (filtered(col("id").eq(i64::MAX)), "has the type int"),
        (filtered(col("id").eq(Value::Array(vec![]))), "constant []"),
        (scan.plan().unwrap().partition(2).map(drop), "partition 2"),
        (Library::open("absent.so").map(drop), "absent.so"),
        (source!("other").unwrap().read().map(drop), "`other`"),
    ] {
        let message = format!("{:?}", outcome.unwrap_err());
        assert!(message.contains(text), "{message}");
    }
}

#[test]
fn a_given_schema_is_enforced_and_secrets_are_hidden() -> Result<()> {
    let (_, source) = table(&people());
    let strict = source.clone().with_ddl("name STRING NOT NULL")?;
    assert!(strict.read().unwrap_err().to_string().contains("`name`"));
    let refused = source.option("password", "hunter2").read().unwrap_err();
    assert!(
        refused.to_string().ends_with("(redacted) is wrong"),
        "{refused}"
    );
    Ok(())
}

#[test]
fn a_killed_task_fails_once_and_ends() -> Result<()> {
    let mut partition = table(&people()).1.scan().plan()?.partition(0)?;
    partition.kill_switch().kill();
    assert!(partition.next().unwrap().is_err());
    assert!(partition.next().is_none());
    Ok(())
}

#[test]
fn a_stream_goes_on_after_a_restart_and_commits_only_when_told() -> Result<()> {
    let (number, source) = table(&people());
    let mut stream = source.stream()?;
    assert_eq!(ids(&stream.next_batch()?.unwrap()), "12");
    let mut stream = stream.restart()?;
    assert_eq!(ids(&stream.next_batch()?.unwrap()), "3");
    assert_eq!(stream.next_batch()?, None);
    assert_eq!(ids(&stream.read("0", "2")?), "123");
    assert_eq!(with_table(number, |table| table.committed_offset), None);
    stream.commit("1")?;
    assert_eq!(with_table(number, |table| table.committed_offset), Some(1));
    Ok(())
}

#[test]
fn a_micro_batch_that_failed_is_read_again_after_a_restart() -> Result<()> {
    let (number, source) = table(&people());
    let mut stream = source.stream()?;
    let broken = record_batch!(("other", Int32, [0]))?;
    with_table(number, |table| table.batches[0] = broken);
    assert!(stream.next_batch().is_err());

    with_table(number, |table| table.batches = people().into());
    let mut stream = stream.restart()?;
    assert_eq!(ids(&stream.next_batch()?.unwrap()), "12");
    assert_eq!(ids(&stream.next_batch()?.unwrap()), "3");
    Ok(())
}

#[test]
fn a_source_that_tests_each_row_keeps_those_of_any_arrow_type() -> Result<()> {
    let words = DictionaryArray::<Int8Type>::from_iter([Some("a"), None, Some("b")]);
    let small = UInt32Array::from(vec![Some(1), None, Some(7)]);
    let large = UInt64Array::from(vec![Some(1), None, Some(7)]);
    let waits = DurationSecondArray::from(vec![Some(1), None, Some(7)]);
    let x = col("x");
    for (array, filter, expected) in [
        (Arc::new(words) as ArrayRef, x.eq("b"), 1),
        (Arc::new(small), x.gt(3), 1),
        (Arc::new(large), x.gt(3), 1),
        (Arc::new(waits), x.is_not_null(), 2),
    ] {
        let (_, source) = table(&[RecordBatch::try_from_iter([("x", array)])?]);
        let read = source.scan().filter(filter.clone()).read()?;
        let values = rows(&read).filter(|row| row[0] != Value::Null);
        assert_eq!(values.count(), expected, "{filter}");
    }
    Ok(())
}
