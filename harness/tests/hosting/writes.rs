use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, RecordBatch, StringViewArray, record_batch};
use ferrule_harness::Result;

use crate::memory::{table, with_table};
use crate::reads::{ids, people};

#[test]
fn appends_overwrites_and_epochs() -> Result<()> {
    let (_, source) = table(&[]);
    source.append(&people())?;
    source.append(&people()[..1])?;
    assert_eq!(ids(&source.read()?), "12312");
    source.overwrite(&people()[1..])?;
    let epoch = source.write(source.schema()?).epoch("query", 7);
    epoch.run(&people()[..1])?;
    epoch.run(&people()[..1])?;
    assert_eq!(ids(&source.read()?), "312");
    Ok(())
}

#[test]
fn the_source_gets_batches_as_spark_makes_them() -> Result<()> {
    let texts = StringViewArray::from(vec!["skipped", "longer than twelve bytes"]);
    let flags = BooleanArray::from(vec![Some(false), None]);
    let columns: [(_, ArrayRef); 2] = [("text", Arc::new(texts)), ("flag", Arc::new(flags))];
    let (number, source) = table(&[]);
    source.append(&[RecordBatch::try_from_iter(columns)?.slice(1, 1)])?;
    let expected = record_batch!(
        ("text", Utf8, ["longer than twelve bytes"]),
        ("flag", Boolean, [None])
    )?;
    let written = with_table(number, |table| table.batches.remove(0));
    assert_eq!(written.columns(), expected.columns());
    Ok(())
}

#[test]
fn a_write_that_fails_or_is_dropped_is_aborted_once() -> Result<()> {
    let (number, source) = table(&[]);
    let [first, _] = people();
    let other = record_batch!(("id", Utf8, ["1"]))?;
    let error = source.append(&[first.clone(), other]).unwrap_err();
    assert!(error.to_string().contains("`id`"), "{error}");
    source.write(first.schema()).start()?.run_task(0, &first)?;
    let state = with_table(number, |table| (table.aborts, table.batches.len()));
    assert_eq!(state, (2, 0));
    Ok(())
}
