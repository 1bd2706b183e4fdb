//! Random nested columns with garbage in every slot that Arrow lets hold it. Each must pass, and
//! read back through its table as it was written.

use std::sync::Arc;

use arrow_buffer::{Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Field};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};

use super::{check_as, schema_of};
use crate::batch::{BatchChecker, Vector};

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Null,
    Decimal(i128),
    Bytes(Vec<u8>),
    Nested(Vec<Value>),
}

fn any_field() -> impl Strategy<Value = Field> {
    let leaf = prop::sample::select(vec![
        DataType::Decimal128(5, 0),
        DataType::Decimal128(30, 0),
        DataType::Binary,
        DataType::BinaryView,
    ]);
    let field = |(data_type, nullable)| Field::new("c", data_type, nullable);
    (leaf, any::<bool>())
        .prop_map(field)
        .prop_recursive(3, 8, 2, move |inner| {
            let list = inner
                .clone()
                .prop_map(|element| DataType::List(element.into()));
            let pair = (inner.clone(), inner).prop_map(|(a, b)| {
                DataType::Struct(vec![a.with_name("a"), b.with_name("b")].into())
            });
            (prop_oneof![list, pair], any::<bool>()).prop_map(field)
        })
}

fn below(rng: &mut TestRng, bound: usize) -> usize {
    rng.next_u32() as usize % bound
}

/// An array with a slot for each entry of `reachable`, and the values that Spark must see.
fn generate(field: &Field, reachable: &[bool], rng: &mut TestRng) -> (ArrayData, Vec<Value>) {
    let own: Vec<bool> = reachable
        .iter()
        .map(|&seen| (seen && !field.is_nullable()) || below(rng, 4) > 0)
        .collect();
    let valid: Vec<bool> = own
        .iter()
        .zip(reachable)
        .map(|(own, seen)| own & seen)
        .collect();
    // Null slots get lengths too, and the first offset need not be 0.
    let offsets: Vec<usize> = (0..=valid.len())
        .scan(0, |end, _| {
            *end += below(rng, 4);
            Some(*end)
        })
        .collect();
    let (ranges, end) = (
        offsets.windows(2).map(|pair| pair[0]..pair[1]),
        offsets[valid.len()],
    );
    let offsets_buffer = Buffer::from_iter(offsets.iter().map(|&offset| offset as i32));
    let bytes: Vec<u8> = (0..end + 13).map(|_| rng.next_u32() as u8).collect();

    let (buffers, children, values): (_, _, Vec<Value>) = match field.data_type() {
        DataType::Decimal128(..) => {
            let numbers: Vec<i128> = valid
                .iter()
                .map(|&valid| {
                    if valid {
                        below(rng, 199_999) as i128 - 99_999
                    } else {
                        i128::MAX
                    }
                })
                .collect();
            (
                vec![Buffer::from_vec(numbers.clone())],
                vec![],
                numbers.into_iter().map(Value::Decimal).collect(),
            )
        }
        DataType::Binary => {
            let values = ranges
                .map(|range| Value::Bytes(bytes[range].to_vec()))
                .collect();
            (
                vec![offsets_buffer, Buffer::from_vec(bytes)],
                vec![],
                values,
            )
        }
        DataType::BinaryView => {
            let view = |(&valid, &start): (&bool, &usize)| {
                if valid {
                    13 | (start as u128) << 96
                } else {
                    u128::MAX
                }
            };
            let views = Buffer::from_vec(valid.iter().zip(&offsets).map(view).collect::<Vec<_>>());
            let values = ranges
                .map(|range| Value::Bytes(bytes[range.start..][..13].to_vec()))
                .collect();
            (vec![views, Buffer::from_vec(bytes)], vec![], values)
        }
        DataType::List(element) => {
            let mut seen = vec![false; end + below(rng, 2)];
            ranges
                .clone()
                .zip(&valid)
                .for_each(|(range, &valid)| seen[range].fill(valid));
            let (child, elements) = generate(element, &seen, rng);
            (
                vec![offsets_buffer],
                vec![child],
                ranges
                    .map(|range| Value::Nested(elements[range].to_vec()))
                    .collect(),
            )
        }
        DataType::Struct(fields) => {
            let (children, columns): (Vec<_>, Vec<_>) = fields
                .iter()
                .map(|field| generate(field, &valid, rng))
                .unzip();
            let row = |row: usize| {
                Value::Nested(columns.iter().map(|column| column[row].clone()).collect())
            };
            (vec![], children, (0..valid.len()).map(row).collect())
        }
        other => unreachable!("{other}"),
    };
    let builder = ArrayData::builder(field.data_type().clone())
        .len(own.len())
        .nulls(Some(NullBuffer::from(own)));
    // SAFETY: the buffers have their sizes, and arrow-rs only exports this array.
    let array = unsafe {
        builder
            .buffers(buffers)
            .child_data(children)
            .build_unchecked()
    };
    (
        array,
        values
            .into_iter()
            .zip(valid)
            .map(|(value, valid)| if valid { value } else { Value::Null })
            .collect(),
    )
}

fn load<T>(address: i64, index: usize) -> T {
    // SAFETY: this is the promise under test: a checked table's addresses can be read.
    unsafe { (address as *const T).add(index).read_unaligned() }
}

fn vectors_of(field: &Field) -> usize {
    1 + match field.data_type() {
        DataType::List(element) => vectors_of(element),
        DataType::Struct(fields) => fields.iter().map(|field| vectors_of(field)).sum(),
        _ => 0,
    }
}

/// Reads a slot as Java's `NativeVector` does.
fn read(field: &Field, table: &[Vector], slot: usize) -> Value {
    let [validity, _, values, data, _] = table[0];
    let is_null = validity != 0 && load::<u8>(validity, slot / 8) >> (slot % 8) & 1 == 0;
    let word = |index| load::<i32>(values, index) as usize;
    match field.data_type() {
        DataType::Struct(fields) => {
            let (a, b) = (
                read(&fields[0], &table[1..], slot),
                read(&fields[1], &table[1 + vectors_of(&fields[0])..], slot),
            );
            if !is_null {
                return Value::Nested(vec![a, b]);
            }
            assert_eq!(
                (a, b),
                (Value::Null, Value::Null),
                "a child of a null struct reads as null"
            );
            Value::Null
        }
        _ if is_null => Value::Null,
        DataType::Decimal128(..) => Value::Decimal(load(values, slot)),
        DataType::Binary => Value::Bytes(
            (word(slot)..word(slot + 1))
                .map(|at| load(data, at))
                .collect(),
        ),
        DataType::BinaryView => {
            let (buffer, start) = (load(data, word(slot * 4 + 2)), word(slot * 4 + 3));
            Value::Bytes(
                (start..start + word(slot * 4))
                    .map(|at| load(buffer, at))
                    .collect(),
            )
        }
        DataType::List(element) => Value::Nested(
            (word(slot)..word(slot + 1))
                .map(|at| read(element, &table[1..], at))
                .collect(),
        ),
        other => unreachable!("{other}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_column_reads_back_as_written(field in any_field(), rows in 0..150_usize, mut rng in Just(()).prop_perturb(|(), rng| rng)) {
        let (column, expected) = generate(&field, &vec![true; rows], &mut rng);
        let batch = check_as(&field, column, |_| {}).unwrap();
        prop_assert_eq!(batch.table.len(), vectors_of(&field));
        prop_assert_eq!(batch.table[0][1] as usize, expected.iter().filter(|value| **value == Value::Null).count());
        prop_assert_eq!((0..batch.rows()).map(|row| read(&field, &batch.table, row)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_shared_column_is_valid_arrow_and_outlives_its_batch(field in any_field(), rows in 0..70_usize, mut rng in Just(()).prop_perturb(|(), rng| rng)) {
        let (column, _) = generate(&field, &vec![true; rows], &mut rng);
        let batch = Arc::new(check_as(&field, column, |_| {}).unwrap());
        let checker = BatchChecker::new(schema_of(&field), &[0]);
        let copy = checker.copy(&batch, 0..rows, "UTC").unwrap();
        let shared = checker.share(&batch, 0, "UTC").unwrap();
        drop(batch);
        shared.validate_full().unwrap();
        prop_assert_eq!(shared, copy.column(0).to_data());
    }
}
