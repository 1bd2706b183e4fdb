use arrow_array::{RecordBatch, record_batch};
use ferrule_harness::{Check, Result, Verdict};
use proptest::option::of;
use proptest::prelude::*;
use proptest::sample::select;

use crate::memory::{table, with_table};
use crate::reads::people;

const ALL_TYPES: &str = "id BIGINT NOT NULL, a BOOLEAN, b TINYINT, c SMALLINT, d INT, e FLOAT, \
    f DOUBLE, g DECIMAL(3,1), h STRING, i BINARY, j DATE, k TIMESTAMP, l TIMESTAMP_NTZ, m TIME(3), \
    n INTERVAL, o INTERVAL YEAR, p INTERVAL DAY, q VARIANT, r VOID, s ARRAY<ARRAY<INT>>, \
    t MAP<STRING, STRUCT<a: INT NOT NULL, b: VARIANT>>, u STRUCT<a: STRUCT<b: STRING NOT NULL>>";

#[test]
fn a_check_changes_nothing_unless_it_may() -> Result<()> {
    let (number, source) = table(&people());
    let report = source.check()?;
    assert!(
        report
            .to_string()
            .ends_with("10 passed, 0 failed, 4 skipped"),
        "{report}"
    );
    with_table(number, |table| {
        assert_eq!(table.batches, people());
        assert_eq!((table.aborts, table.committed_offset), (0, None));
    });
    assert!(source.checks().scratch([("table", number)]).run().is_err());
    source.checks().commit_offsets().run()?.into_result()?;
    assert_eq!(with_table(number, |table| table.committed_offset), Some(1));
    Ok(())
}

#[test]
fn rows_of_all_types_are_made_up_written_and_then_filtered() -> Result<()> {
    let (scratch, written) = table(&[]);
    let checks = table(&[]).1.with_ddl(ALL_TYPES)?.checks();
    let report = checks.scratch([("table", scratch)]).run()?.into_result()?;
    for check in [Check::Write, Check::Abort, Check::Overwrite, Check::Epochs] {
        assert_eq!(report.verdict(check), &Verdict::Passed { notes: vec![] });
    }
    assert_eq!(written.read()?.num_rows(), 5);
    written.check().map(drop)
}

#[test]
fn a_finding_names_the_filter_and_a_lost_row() {
    let source = table(&people()).1.option("dropsNulls", true);
    let message = source.check().unwrap_err().to_string();
    for part in [
        "FAILED  pushdown",
        "name IS NULL",
        "{id: 2, name: NULL}",
        "1 failed",
    ] {
        assert!(message.contains(part), "{message}");
    }
    let skipping = source.checks().skip(Check::Pushdown).run().unwrap();
    assert_eq!(skipping.findings().count(), 0);
}

fn batches() -> impl Strategy<Value = Vec<RecordBatch>> {
    let numbers = vec![f32::NAN, -f32::NAN, -0.0, 0.0, 0.1, f32::INFINITY, f32::MIN];
    let texts = vec!["", "a", "ab", "\u{10FFFF}", "\u{D7FF}z", "\u{FFFF}", "🦀"];
    let row = (
        of(select(numbers)),
        of(select(texts)),
        of(select(vec![i64::MIN, 0, i64::MAX])),
    );
    let batch = prop::collection::vec(row, 0..5).prop_map(|rows| {
        let (x, s, n): (Vec<_>, Vec<_>, Vec<_>) = rows.into_iter().collect();
        record_batch!(("x", Float32, x), ("s", Utf8, s), ("n", Int64, n)).unwrap()
    });
    prop::collection::vec(batch, 1..4)
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    /// The checks, the loader's domains and the SDK's reading of them must agree on every row.
    #[test]
    fn a_source_that_keeps_just_its_domains_passes_and_a_faulty_one_fails(
        batches in batches(),
        most in 1..16_usize,
    ) {
        let (_, source) = table(&batches);
        let report = source.checks().max_rows(most).run().unwrap();
        prop_assert_eq!(report.findings().count(), 0, "{}", report);
        let has_null = batches.iter().flat_map(RecordBatch::columns).any(|it| it.null_count() > 0);
        prop_assert_eq!(source.option("dropsNulls", true).check().is_err(), has_null);
    }
}
