//! The cost of checking one batch, for each kind of check that reads every value.
#![allow(missing_docs, reason = "criterion's macros generate public functions")]

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_data::ffi::FFI_ArrowArray;
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use ferrule_loader::{BatchChecker, Schema, SparkVersion};

const ROWS: i32 = 8192;

/// One value in ten is null.
fn values<T>(value: impl Fn(i32) -> T) -> impl Iterator<Item = Option<T>> {
    (0..ROWS).map(move |row| (row % 10 != 0).then(|| value(row)))
}

fn checks(criterion: &mut Criterion) {
    let text = |row| "x".repeat(row as usize % 24);
    let decimals = |precision| {
        Decimal128Array::from_iter(values(i128::from))
            .with_precision_and_scale(precision, 2)
            .unwrap()
    };
    let columns: [(&str, ArrayRef); 6] = [
        ("ints", Arc::new(Int32Array::from_iter(values(|row| row)))),
        ("strings", Arc::new(StringArray::from_iter(values(text)))),
        (
            "string views",
            Arc::new(StringViewArray::from_iter(values(text))),
        ),
        ("small decimals", Arc::new(decimals(7))),
        ("wide decimals", Arc::new(decimals(38))),
        (
            "lists",
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(values(
                |row| [Some(row), None],
            ))),
        ),
    ];
    let mut group = criterion.benchmark_group("check");
    group.throughput(Throughput::Elements(ROWS as u64));
    for (name, column) in columns {
        let batch = RecordBatch::try_from_iter([("c", column)]).unwrap();
        let checker = BatchChecker::new(
            Schema::from_arrow(&batch.schema(), &SparkVersion::new("4.3.0")).unwrap(),
            &[0],
        );
        let data = StructArray::from(batch).into_data();
        group.bench_function(name, |bencher| {
            bencher.iter_batched(
                || FFI_ArrowArray::new(&data).into(),
                |array| checker.check(array).unwrap(),
                BatchSize::SmallInput,
            );
        });
    }
}

criterion_group!(benches, checks);
criterion_main!(benches);
