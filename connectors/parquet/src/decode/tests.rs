//! The `parquet` crate's own reader is the judge.

use std::fs::{self, File};
use std::path::Path;

use arrow_select::concat::concat_batches;
use fastrand::Rng;
use ferrule_sdk::Options;
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::{ArrayRef, PrimitiveArray, RecordBatchReader, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{WriterProperties, WriterVersion};

use super::*;
use crate::store::{Entry, Storage};

/// Runs of random lengths, of few or many distinct values, and with few or many nulls.
fn random_values(rng: &mut Rng, rows: usize) -> Vec<Option<i32>> {
    let (distinct, longest_run) = (1 << rng.u32(0..20), 1 << rng.u32(0..8));
    let nulls = rng.choice([0.0, 0.001, 0.05, 0.5, 1.0]).unwrap();
    let mut values = Vec::new();
    while values.len() < rows {
        let value = rng.i32(0..distinct) - 7;
        let run = 0..rng.usize(1..=longest_run);
        values.extend(run.map(|_| (rng.f64() >= nulls).then_some(value)));
    }
    values.truncate(rows);
    values
}

fn random_column(rng: &mut Rng, rows: usize) -> ArrayRef {
    let ints = PrimitiveArray::<Int32Type>::from(random_values(rng, rows));
    let decimals = |precision| {
        let decimals = ints.unary::<_, Decimal128Type>(i128::from);
        Arc::new(decimals.with_precision_and_scale(precision, 2).unwrap())
    };
    match rng.u8(..9) {
        0 => Arc::new(ints.unary::<_, Int64Type>(|it| i64::from(it) << 31)),
        1 => Arc::new(ints.unary::<_, Float32Type>(|it| it as f32 / 3.0)),
        2 => Arc::new(ints.unary::<_, Float64Type>(f64::from)),
        3 => Arc::new(ints.unary::<_, TimestampMicrosecondType>(i64::from)),
        4 => Arc::new(ints.reinterpret_cast::<Date32Type>()),
        5 => decimals(9),
        6 => decimals(18),
        7 => Arc::new(StringArray::from_iter(
            ints.iter().map(|it| Some(it?.to_string())),
        )),
        _ => Arc::new(ints),
    }
}

fn write_random_file(rng: &mut Rng, path: &Path, most_rows: usize) {
    let rows = rng.usize(1..most_rows);
    let columns = (0..rng.u8(1..5)).map(|at| (format!("c{at}"), random_column(rng, rows)));
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let versions = [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0];
    let properties = WriterProperties::builder()
        .set_writer_version(rng.choice(versions).unwrap())
        .set_dictionary_enabled(rng.u8(..4) > 0)
        .set_dictionary_page_size_limit(1 << rng.u32(6..20))
        .set_write_batch_size(rng.usize(1..1000))
        .set_data_page_row_count_limit(rng.usize(1..10_000))
        .set_max_row_group_row_count(Some(rng.usize(rows.div_ceil(3)..=rows)));
    let (file, properties) = (File::create(path).unwrap(), Some(properties.build()));
    let mut writer = ArrowWriter::try_new(file, batch.schema(), properties).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
}

fn decode(path: &Path, metadata: &ArrowReaderMetadata) -> Result<RecordBatch> {
    let storage = Storage::new(&Options::default())?;
    let Some(Entry::File(file)) = storage.entry(&storage.locate(path.to_str().unwrap())?)? else {
        panic!("no file");
    };
    let row_groups = 0..metadata.metadata().num_row_groups();
    let rows = Vec::from_iter(row_groups.map(|index| RowGroupSelection::new(index, None)));
    let file = storage.open(&file, None)?;
    let decoded = batches(file, metadata.clone(), rows)?;
    let decoded = decoded.collect::<Result<Vec<_>>>()?;
    Ok(concat_batches(decoded[0].schema_ref(), &decoded)?)
}

fn metadata(path: &Path) -> ArrowReaderMetadata {
    ArrowReaderMetadata::load(&File::open(path).unwrap(), Default::default()).unwrap()
}

#[test]
fn random_files_decode_as_in_the_parquet_crate() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    for seed in 0..100 {
        write_random_file(&mut Rng::with_seed(seed), &path, 30_000);
        let judge = ParquetRecordBatchReader::try_new(File::open(&path).unwrap(), 1000).unwrap();
        let schema = judge.schema();
        let expected = concat_batches(&schema, &Vec::from_iter(judge.flatten())).unwrap();
        let decoded = decode(&path, &metadata(&path)).unwrap();
        assert!(decoded.columns() == expected.columns(), "seed {seed}");
    }
}

#[test]
fn damaged_pages_give_an_error_or_as_many_rows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let mut failures = 0;
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        write_random_file(&mut rng, &path, 200);
        let (metadata, mut bytes) = (metadata(&path), fs::read(&path).unwrap());
        let chunk = metadata.metadata().row_group(0).column(0);
        if numbers::decoder(chunk, metadata.schema().field(0).data_type()).is_none() {
            continue;
        }
        let (start, length) = chunk.byte_range();
        bytes[rng.u64(start..start + length) as usize] = rng.u8(..);
        fs::write(&path, bytes).unwrap();
        let rows = metadata.metadata().file_metadata().num_rows();
        match decode(&path, &metadata) {
            Ok(batch) => assert_eq!(batch.num_rows() as i64, rows, "seed {seed}"),
            Err(_) => failures += 1,
        }
    }
    assert!(failures > 100, "{failures}");
}
