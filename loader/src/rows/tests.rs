//! Where batches end. Spark itself judges the values of each type, in the end-to-end tests.

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{Array, StructArray};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

pub(super) const SCHEMA: &str = r#"{"type":"struct","fields":[{"name":"i","type":"integer","nullable":false},{"name":"s","type":"string","nullable":true}]}"#;

pub(super) type Row = (i32, Option<Vec<u8>>);

fn unsafe_row((number, text): &Row) -> Vec<u8> {
    let slot = text.as_ref().map_or(0, |text| 24 << 32 | text.len() as u64);
    let words = [
        u64::from(text.is_none()) << 1,
        u64::from(number.cast_unsigned()),
        slot,
    ];
    let mut row = [
        words.map(u64::to_ne_bytes).as_flattened(),
        text.as_deref().unwrap_or_default(),
    ]
    .concat();
    row.resize(row.len().next_multiple_of(8), 0);
    row
}

pub(super) fn write(
    rows: &[Row],
    page_rows: usize,
    limits: BatchLimits,
) -> Result<Vec<StructArray>, Fault> {
    let mut builder = BatchBuilder::new(&Schema::from_spark_json(SCHEMA).unwrap(), limits);
    let mut batches = Vec::new();
    for rows in rows.chunks(page_rows) {
        let (mut page, mut offsets) = (Vec::new(), vec![0]);
        for row in rows {
            page.extend(unsafe_row(row));
            offsets.push(page.len() as u32);
        }
        builder.append(&page, &offsets, |batch| {
            batches.push(batch.into());
            Ok(())
        })?;
    }
    batches.extend(builder.finish()?.map(StructArray::from));
    Ok(batches)
}

pub(super) const UNLIMITED: BatchLimits = BatchLimits { rows: 0, bytes: -1 };

#[test]
fn invalid_text_is_refused_by_column() {
    // Together, these two would be valid.
    let rows = [(0, Some(vec![0xc3])), (1, Some(vec![0xa9]))];
    let message = write(&rows, 2, UNLIMITED).unwrap_err().to_string();
    assert!(
        message.contains("`s`") && message.contains("UTF-8"),
        "{message}"
    );
}

#[test]
fn a_row_that_is_too_short_or_has_a_forbidden_null_is_refused() {
    let builder = || BatchBuilder::new(&Schema::from_spark_json(SCHEMA).unwrap(), UNLIMITED);
    assert!(builder().append(&[0; 24], &[0, 16], |_| Ok(())).is_err());
    assert!(builder().append(&[0; 24], &[0, 32], |_| Ok(())).is_err());
    let message = builder()
        .append(&[3; 24], &[0, 24], |_| Ok(()))
        .unwrap_err()
        .to_string();
    assert!(message.contains("`i` has a null"), "{message}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn batches_end_at_the_row_that_reaches_a_limit(
        rows in prop::collection::vec((any::<i32>(), prop::option::of(".{0,20}".prop_map(String::into_bytes))), 0..200),
        page_rows in 1..100_usize,
        max_rows in 0..60_i64,
        max_bytes in 0..2000_i64,
    ) {
        let mut expected: Vec<Vec<Row>> = vec![Vec::new()];
        for row in &rows {
            let batch = expected.last_mut().unwrap();
            batch.push(row.clone());
            let text: usize = batch.iter().flat_map(|row| &row.1).map(Vec::len).sum();
            let size = 2 * batch.len().div_ceil(8) + 8 * batch.len() + text;
            if batch.len() as i64 == max_rows || (1..=size as i64).contains(&max_bytes) {
                expected.push(Vec::new());
            }
        }
        expected.pop_if(|batch| batch.is_empty());

        let read = |batch: &StructArray| -> Vec<Row> {
            let (numbers, texts) = (batch.column(0).as_primitive::<Int32Type>(), batch.column(1).as_binary::<i32>());
            (0..batch.len()).map(|at| (numbers.value(at), texts.is_valid(at).then(|| texts.value(at).into()))).collect()
        };
        let batches = write(&rows, page_rows, BatchLimits { rows: max_rows, bytes: max_bytes }).unwrap();
        prop_assert_eq!(Vec::from_iter(batches.iter().map(read)), expected);
    }
}
