//! The whole source, through the loader.

use ferrule_harness::{Check, Result, Source, Verdict, col};
use ferrule_sdk::arrow_array::types::Int64Type;
use ferrule_sdk::prelude::{AsArray, RecordBatch};

/// 20, 17, 14, 11, 8, 5 and 2.
fn falling() -> Result<Source> {
    let options = [
        ("start", 20),
        ("end", 0),
        ("step", -3),
        ("partitions", 3),
        ("rowsPerBatch", 4),
    ];
    Ok(ferrule_harness::source!("native_range")?.options(options))
}

fn ids(batch: RecordBatch) -> Vec<i64> {
    batch["id"].as_primitive::<Int64Type>().values().to_vec()
}

#[test]
fn a_scan_makes_only_the_rows_that_are_asked_for() -> Result<()> {
    let scan = falling()?.scan();
    assert_eq!(ids(scan.read()?), [20, 17, 14, 11, 8, 5, 2]);
    assert_eq!(ids(scan.clone().limit(2).read()?), [20, 17]);
    assert_eq!(
        ids(scan.filter(col("id").is_in([5, 6, 14])).read()?),
        [14, 5]
    );
    Ok(())
}

#[test]
fn a_stream_goes_on_after_a_restart() -> Result<()> {
    let mut stream = falling()?.stream()?;
    assert_eq!(stream.next_batch()?.map(ids), Some(vec![20, 17, 14, 11]));
    let mut stream = stream.restart()?;
    assert_eq!(stream.next_batch()?.map(ids), Some(vec![8, 5, 2]));
    assert_eq!(stream.next_batch()?, None);
    Ok(())
}

#[test]
fn it_passes_the_checks_of_reads() -> Result<()> {
    let report = falling()?.check()?;
    for check in [
        Check::Partitions,
        Check::Limit,
        Check::Pushdown,
        Check::Offsets,
    ] {
        assert!(
            matches!(report.verdict(check), Verdict::Passed { .. }),
            "{report}"
        );
    }
    Ok(())
}
