//! Streaming reads.

use std::collections::HashMap;
use std::iter;
use std::num::NonZeroU64;
use std::sync::Arc;

use ferrule_abi::{SPARK_DS_ADMISSION_CONTROL, SPARK_DS_MICRO_BATCH_READ};
use ferrule_sdk::arrow_array::{Float64Array, RecordBatch};
use ferrule_sdk::arrow_schema::SchemaRef;
use ferrule_sdk::{
    Batches, DataSource, Operation, Options, Plan, ReadLimit, Result, StreamRead, StreamReader,
    StreamScan, Task,
};

use crate::host;
use crate::sources::{batch, events, is_not, note};

/// Only streams, and notes what it is asked.
#[derive(Clone)]
pub struct Ticker {
    max_rows: Option<NonZeroU64>,
    /// The initial offset has this value under each of its letters.
    first: Option<f64>,
    without: Option<String>,
}

type Offset = Option<HashMap<char, f64>>;

fn tick(value: f64) -> RecordBatch {
    batch([("tick", Arc::new(Float64Array::from(vec![value])))])
}

impl DataSource for Ticker {
    fn new(options: &Options) -> Result<Self> {
        let (max_rows, first) = (options.get("max_rows")?, options.get("first")?);
        let without = options.get("without")?;
        Ok(Self {
            max_rows,
            first,
            without,
        })
    }

    fn supports(&self, operation: Operation) -> bool {
        is_not(operation, &self.without)
    }
}

impl StreamRead for Ticker {
    type Reader = Self;

    fn stream_reader(&self, scan: &StreamScan) -> Result<Self> {
        note((scan.schema.field(0).name(), &scan.checkpoint_location));
        Ok(self.clone())
    }
}

impl StreamReader for Ticker {
    type Offset = Offset;
    type State = f64;
    type Partition = f64;

    fn max_rows(&self) -> Option<NonZeroU64> {
        self.max_rows
    }

    fn initial_offset(&mut self) -> Result<Offset> {
        note("started");
        let offset = |first| "fedcba\n".chars().zip(iter::repeat(first)).collect();
        Ok(self.first.map(offset))
    }

    fn latest_offset(&mut self, start: Offset, limit: ReadLimit<Offset>) -> Result<Offset> {
        note(limit.max_rows);
        Ok(limit.run_end.unwrap_or(start))
    }

    fn plan(&mut self, start: Offset, end: Offset) -> Result<Plan<f64, f64>> {
        let end = end.unwrap()[&'a'];
        note(end);
        Ok(Plan::new(start.unwrap()[&'a'], [0.0, end]))
    }

    fn commit_offset(&mut self, end: Offset) -> Result<()> {
        note(end);
        Ok(())
    }

    fn read(start: f64, end: f64, _: SchemaRef, _: Task) -> Result<impl Batches> {
        Ok([start, end].into_iter().map(|value| Ok(tick(value))))
    }
}

pub fn ticker(options: &[(&str, &str)]) -> host::StreamReader {
    events();
    let source = host::create("ticker", options).unwrap();
    let reader = source.stream_reader(&tick(0.0).schema()).unwrap();
    assert_eq!(events(), [r#"("tick", "file:/a b/sources/0")"#]);
    reader
}

#[test]
fn a_source_may_only_stream() {
    let (source, schema) = (host::create("ticker", &[]).unwrap(), tick(0.0).schema());
    let expected = SPARK_DS_MICRO_BATCH_READ | SPARK_DS_ADMISSION_CONTROL;
    assert_eq!(source.capabilities, expected);
    let error = source.plan(&schema, None).unwrap_err();
    assert_eq!(error, "`ticker` does not support batch reads");

    let reader = host::create("picky", &[]).unwrap().stream_reader(&schema);
    let error = reader.err().unwrap();
    assert_eq!(error, "`picky` does not support streaming reads");
}

#[test]
fn a_micro_batch_is_planned_read_and_committed() {
    let reader = ticker(&[]);
    let plan = reader.plan(cr#"{"a":1}"#, cr#"{"a":2}"#).unwrap();
    assert_eq!(plan.partitions.len(), 2);
    let batches = plan.read(1).unwrap().collect().unwrap();
    assert_eq!(batches, [tick(1.0), tick(2.0)]);

    reader.commit_offset(cr#"{"a":2}"#).unwrap();
    assert_eq!(events(), ["2.0", "Some({'a': 2.0})"]);
}

#[test]
fn the_sources_limit_reaches_the_host() {
    assert_eq!(ticker(&[]).max_rows(), None);
    assert_eq!(ticker(&[("max_rows", "7")]).max_rows(), Some(7));
    let huge = u64::MAX.to_string();
    assert_eq!(ticker(&[("max_rows", &huge)]).max_rows(), Some(i64::MAX));
}

#[test]
fn the_hosts_limit_reaches_the_source() {
    let (reader, start) = (ticker(&[]), cr#"{"a":1}"#);
    let unlimited = reader.latest_offset(start, None, None);
    assert_eq!(unlimited.unwrap(), r#"{"a":1.0}"#);
    let limited = reader.latest_offset(start, Some(7), Some(cr#"{"a":5}"#));
    assert_eq!(limited.unwrap(), r#"{"a":5.0}"#);
    assert_eq!(events(), ["None", "Some(7)"]);

    let error = reader.latest_offset(start, Some(0), None).unwrap_err();
    assert!(error.starts_with("the host passed an invalid"), "{error}");
}

#[test]
fn an_offset_is_one_line_with_sorted_keys() {
    let offset = ticker(&[("first", "0")]).initial_offset().unwrap();
    let expected = r#"{"\n":0.0,"a":0.0,"b":0.0,"c":0.0,"d":0.0,"e":0.0,"f":0.0}"#;
    assert_eq!(offset, expected);
}

#[test]
fn an_offset_comes_back_to_the_last_bit() {
    let start = cr#"{"a":1.0715660391465826e-75}"#;
    let same = ticker(&[]).latest_offset(start, None, None).unwrap();
    assert_eq!(same.as_bytes(), start.to_bytes());
}

#[test]
fn an_offset_that_a_checkpoint_cannot_keep_is_refused() {
    for options in [&[][..], &[("first", "NaN")]] {
        let error = ticker(options).initial_offset().unwrap_err();
        assert!(error.starts_with("cannot keep the offset"), "{error}");
    }
}

#[test]
fn another_sources_offset_is_shown() {
    let error = ticker(&[]).plan(c"[17]", c"[18]").unwrap_err();
    assert!(error.starts_with("cannot read the offset [17]"), "{error}");
}
