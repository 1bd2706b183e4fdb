use std::sync::Arc;

use ferrule_sdk::arrow_array::types::Int32Type;
use ferrule_sdk::arrow_array::{ArrayRef, Decimal128Array, Int64Array, ListArray, StringArray};
use ferrule_sdk::arrow_schema::Schema;
use ferrule_sdk::{Domain, ValueRange};
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterVersion};

use super::{ALL, Sample};

const ROWS: i64 = 300;

fn sample(version: WriterVersion, compression: Compression) -> Sample {
    let text = (0..ROWS).map(|i| (i % 5 > 0).then(|| format!("text {}", i % 40)));
    let lists = (0..ROWS).map(|i| Some(vec![Some(7); i as usize % 3]));
    let decimals = (0..ROWS).map(|i| (i % 3 > 0).then_some(i128::from(i % 9)));
    let properties = WriterProperties::builder()
        .set_writer_version(version)
        .set_compression(compression)
        .set_max_row_group_row_count(Some(100))
        .set_data_page_row_count_limit(25)
        .set_write_batch_size(25)
        .set_column_bloom_filter_enabled("id".into(), true);
    Sample::new(
        vec![
            ("id", Arc::new(Int64Array::from_iter_values(0..ROWS))),
            ("text", Arc::new(StringArray::from_iter(text))),
            (
                "list",
                Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists)),
            ),
            ("decimal", Arc::new(Decimal128Array::from_iter(decimals))),
        ],
        properties,
    )
}

fn plain_sample() -> Sample {
    sample(WriterVersion::PARQUET_1_0, Compression::UNCOMPRESSED)
}

#[test]
fn a_damaged_file_gives_all_its_rows_or_an_error() {
    let samples = [
        plain_sample(),
        sample(WriterVersion::PARQUET_2_0, Compression::SNAPPY),
    ];
    let one_page = [Domain::new(["id"], [ValueRange::point(130)])];
    let mut failures = 0;
    for seed in 0..1000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut damaged = samples[seed as usize % 2].clone();
        assert!(seed > 1 || damaged.count(ALL, &one_page).unwrap() == 25);
        let at = random.usize(..damaged.bytes.len() - 4);
        match random.u8(..10) {
            0 => damaged.bytes.truncate(at),
            1..4 => damaged.bytes[at..at + 4].fill(random.choice([0, 0x7f, 0xff]).unwrap()),
            _ => damaged.bytes[at] ^= 1 << random.u8(..8),
        }
        match damaged.count_in_splits(6000) {
            Ok(rows) => assert_eq!(rows, ROWS as usize, "seed {seed}"),
            Err(_) => failures += 1,
        }
        // Bounds have no checksum, so damage can move whole pages in or out of the selection.
        if let Ok(rows) = damaged.count(ALL, &one_page) {
            assert!(rows <= ROWS as usize, "seed {seed}");
        }
    }
    assert!(failures > 200, "{failures}");
}

#[test]
fn each_row_group_is_in_one_split_whatever_its_offsets() {
    assert_eq!(plain_sample().count_in_splits(500).unwrap(), 300);
    for offset in [0, 1 << 20, i64::MAX] {
        let mut lying = plain_sample().with_chunks(|chunk| {
            let chunk = chunk.set_dictionary_page_offset(None);
            chunk.set_data_page_offset(offset)
        });
        assert!(lying.count_in_splits(2000).is_err(), "{offset}");
        lying.schema = Schema::empty().into();
        assert_eq!(lying.count_in_splits(2000).unwrap(), 300, "{offset}");
    }
}

#[test]
fn pages_must_have_the_rows_that_the_footer_promises() {
    for rows in [90, 110] {
        let lying = plain_sample().with_chunks(|it| it.set_num_values(rows));
        let lying = lying.with_footer(|_, groups| {
            for group in groups {
                *group = group
                    .clone()
                    .into_builder()
                    .set_num_rows(rows)
                    .build()
                    .unwrap();
            }
        });
        for column in 0..lying.schema.fields().len() {
            let mut lying = lying.clone();
            lying.schema = lying.schema.project(&[column]).unwrap().into();
            assert!(
                lying.count(ALL, &[]).is_err(),
                "{rows} rows in column {column}"
            );
        }
    }
}

#[test]
fn indexes_and_filters_that_make_no_sense_prove_nothing() {
    let absent = [Domain::new(["id"], [ValueRange::point(-1)])];
    let sample = plain_sample().with_chunks(|it| it.clear_statistics());
    assert_eq!(sample.count(ALL, &absent).unwrap(), 0);
    for offset in [-1, 5, i64::MAX] {
        let lying = sample.with_chunks(|chunk| {
            let chunk = chunk.set_bloom_filter_offset(Some(offset));
            chunk.set_offset_index_offset(Some(offset))
        });
        assert_eq!(lying.count(ALL, &absent).unwrap(), 300);
    }
}

#[test]
fn a_dictionary_cannot_claim_more_values_than_it_has_bytes() {
    let text = Arc::new(StringArray::from(vec!["a"]));
    let numbers = Arc::new(Int64Array::from(vec![1]));
    for column in [text as ArrayRef, numbers] {
        let mut sample = Sample::new(vec![("a", column)], WriterProperties::builder());
        // In Thrift: the dictionary's header, and in it a count of 1, which becomes 2³¹ - 1.
        let mut windows = sample.bytes.windows(3);
        let count = 2 + windows.position(|it| it == [0x4c, 0x15, 2]).unwrap();
        (sample.bytes).splice(count..=count, [0xfe, 0xff, 0xff, 0xff, 0x0f]);
        let sample = sample.with_footer(|_, groups| {
            let chunk = &mut groups[0].columns_mut()[0];
            let (size, builder) = (chunk.compressed_size(), chunk.clone().into_builder());
            *chunk = builder.set_total_compressed_size(size + 4).build().unwrap();
        });
        assert!(sample.count(ALL, &[]).is_err());
    }
}
