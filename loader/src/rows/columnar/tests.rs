//! What Spark cannot show: addresses, 2 GiB, and vectors that no sound reader makes.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, BinaryArray, Int32Array, IntervalMonthDayNanoArray, LargeStringArray,
    ListArray, RecordBatch, StringArray, StructArray, make_array,
};
use arrow_buffer::{Buffer, IntervalMonthDayNano, NullBuffer, OffsetBuffer};
use arrow_data::ffi::FFI_ArrowArray;
use arrow_schema::{DataType, Field};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::error::Subject;
use crate::raw::Lender;
use crate::rows::tests::{Row, SCHEMA, UNLIMITED, write};
use crate::rows::{Content, Nulls, Spans};
use crate::{BatchChecker, BatchLimits, Dictionaries, Schema, Secrets, SharedBatch, SparkVersion};

fn builder_of(kind: &str) -> BatchBuilder {
    let field = format!(r#"{{"name":"c","type":"{kind}","nullable":true}}"#);
    let json = format!(r#"{{"type":"struct","fields":[{field}]}}"#);
    BatchBuilder::new(&Schema::from_spark_json(&json).unwrap(), UNLIMITED)
}

fn vector(len: usize, content: Content<'_>) -> Vector<'_> {
    let nulls = Nulls::None;
    Vector {
        len,
        nulls,
        content,
    }
}

fn copied(kind: &str, vector: Vector<'_>) -> Result<ArrayData, String> {
    let (mut builder, rows) = (builder_of(kind), vector.len);
    let appended = builder.append_vectors(&[vector], rows, None, |_| Ok(()));
    appended.map_err(|fault| fault.to_string())?;
    Ok(builder.finish().unwrap().unwrap().child_data()[0].clone())
}

/// What a sink gets of a scan's batch.
fn passed_on(batch: RecordBatch, limits: BatchLimits) -> Vec<StructArray> {
    let schema = Schema::from_arrow(batch.schema_ref(), &SparkVersion::new("4.3.0")).unwrap();
    let mut builder = BatchBuilder::new(&schema, limits);
    let checker = BatchChecker::new(schema, &Vec::from_iter(0..batch.num_columns()));
    let ordinals = Vec::from_iter(0..batch.num_columns() as u32);
    let array = FFI_ArrowArray::new(&StructArray::from(batch).into_data());
    let batch = SharedBatch {
        batch: Arc::new(checker.check(array.into()).unwrap()),
        checker: Arc::new(checker),
        subject: Subject::new("test", Secrets::default()),
    };
    let (lender, mut batches) = (Lender::new(batch.batch.clone()), Vec::new());
    let send = |batch: ArrayData| {
        batches.push(batch.into());
        Ok(())
    };
    let (vectors, share) = (batch.vectors(&ordinals).unwrap(), |it: &[u8]| {
        lender.lend(it)
    });
    (builder.append_vectors(&vectors, batch.rows(), Some(&share), send)).unwrap();
    batches
}

fn column_passed_on(column: &ArrayRef) -> ArrayData {
    let batch = RecordBatch::try_from_iter([("c", column.clone())]).unwrap();
    passed_on(batch, UNLIMITED)[0].column(0).to_data()
}

fn addresses(array: &ArrayData) -> Vec<*const u8> {
    let own = array.buffers().iter().map(|buffer| buffer.as_ptr());
    own.chain(array.child_data().iter().flat_map(addresses))
        .collect()
}

#[test]
fn a_scans_buffers_reach_the_sink_at_their_addresses() {
    let lists = [Some(vec![Some(1), None]), None];
    let columns: [ArrayRef; 4] = [
        Arc::new(Int32Array::from(vec![Some(1), None])),
        Arc::new(StringArray::from(vec![None, Some("é")])),
        Arc::new(ListArray::from_iter_primitive::<
            arrow_array::types::Int32Type,
            _,
            _,
        >(lists)),
        Arc::new(IntervalMonthDayNanoArray::from(vec![
            IntervalMonthDayNano::new(1, 2, 3000),
        ])),
    ];
    for column in columns {
        assert_eq!(
            addresses(&column_passed_on(&column)),
            addresses(&column.to_data())
        );
    }
    let large: ArrayRef = Arc::new(LargeStringArray::from(vec!["a", "bc"]));
    let narrowed = column_passed_on(&large);
    assert_eq!(narrowed.buffer::<i32>(0), [0, 1, 3]);
    assert_eq!(addresses(&narrowed)[1], addresses(&large.to_data())[1]);
}

#[test]
fn what_a_null_hides_is_passed_on_only_if_it_is_known_to_be_valid() {
    let nulls = Some(NullBuffer::from(vec![false, true]));
    let offsets = OffsetBuffer::from_lengths([2, 2]);
    let numbers = Int32Array::new(vec![9, 1].into(), nulls.clone());
    let text = StringArray::new(offsets.clone(), "éok".as_bytes().into(), nulls.clone());
    let binary = BinaryArray::new(offsets.clone(), b"\xff\xffok".into(), nulls.clone());
    for column in [numbers.to_data(), text.to_data(), binary.to_data()] {
        let passed = column_passed_on(&make_array(column.clone()));
        assert_eq!(addresses(&passed), addresses(&column));
    }

    let large = LargeStringArray::new(
        OffsetBuffer::new(vec![1, 3, 5].into()),
        b"-nook".into(),
        nulls.clone(),
    );
    let narrowed = column_passed_on(&(Arc::new(large) as _));
    assert_eq!(narrowed.buffer::<i32>(0), [0, 2, 4]);
    assert_eq!(narrowed.buffers()[1].as_slice(), b"nook");

    let elements = Arc::new(Int32Array::from(vec![1, 2, 3, 4]));
    let element = Arc::new(Field::new_list_field(DataType::Int32, true));
    let lists = ListArray::new(element, offsets, elements, nulls);
    let passed = column_passed_on(&(Arc::new(lists) as _));
    assert_eq!(passed.child_data()[0].buffer::<i32>(0), [3, 4]);
}

#[test]
fn bytes_beneath_a_null_that_are_not_text_are_left_out() {
    let offsets = [0, 1, 3].map(i32::to_ne_bytes);
    let content = Content::Bytes(Spans::Offsets32(&offsets), b"\xffok");
    let vectors = [Vector {
        nulls: Nulls::Bits(&[0b10]),
        ..vector(2, content)
    }];
    let mut sent = Vec::new();
    let send = |batch: ArrayData| {
        sent.extend_from_slice(&batch.child_data()[0].buffers()[1]);
        Ok(())
    };
    let share = |bytes: &[u8]| Buffer::from(bytes);
    (builder_of("string").append_vectors(&vectors, 2, Some(&share), send)).unwrap();
    assert_eq!(sent, b"ok");
}

#[test]
fn a_batch_ends_before_its_strings_pass_2_gib() {
    let data = vec![0; 3 << 20];
    let mut view = [0; 16];
    view[..4].copy_from_slice(&(data.len() as u32).to_ne_bytes());
    let views = [view; 1000];
    let vectors = [vector(1000, Content::Views(&views, vec![&data]))];
    let (part, is_full) = builder_of("binary")
        .next_part(&vectors, 0, 1000, 1000)
        .unwrap();
    assert_eq!((part.rows, is_full), (MAX_SIZE / data.len(), true));
}

#[test]
fn a_vector_that_points_outside_itself_or_has_another_type_is_refused() {
    let (zero, two) = ([0_u32.to_ne_bytes()], [2_u32.to_ne_bytes()]);
    let entries = Box::new(vector(2, Content::Numbers(&[1, 2], 1)));
    let text = |data| vector(1, Content::Bytes(Spans::Pairs32(&zero, &two), data));
    for (kind, vector, problem) in [
        (
            "byte",
            vector(1, Content::Dictionary(&two, entries)),
            "does not have",
        ),
        ("string", text(b"a"), "outside its vector"),
        ("long", text(b"ab"), "another type"),
    ] {
        let message = copied(kind, vector).unwrap_err();
        assert!(
            message.contains("`c`") && message.contains(problem),
            "{message}"
        );
    }
}

#[test]
fn a_null_where_the_write_has_none_is_refused() {
    let mut builder = BatchBuilder::new(&Schema::from_spark_json(SCHEMA).unwrap(), UNLIMITED);
    let appended = builder.append_vectors(&[Vector::MISSING; 2], 1, None, |_| Ok(()));
    assert!(appended.unwrap_err().to_string().contains("`i` has a null"));
}

#[test]
fn a_wide_decimal_may_be_padded_but_must_fit_its_precision() {
    let read = |bytes: &[u8]| {
        let (start, length) = ([[0; 4]], [(bytes.len() as u32).to_ne_bytes()]);
        let content = Content::Bytes(Spans::Pairs32(&start, &length), bytes);
        copied("decimal(20,0)", vector(1, content)).map(|array| array.buffer::<i128>(0)[0])
    };
    assert_eq!(read(&[0xff; 20]), Ok(-1));
    assert_eq!(read(&[0, 0x80]), Ok(128));
    assert!(read(&10_i128.pow(20).to_be_bytes()).is_err());
    assert!(read(&[&[1][..], &[0; 16]].concat()).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn batches_are_those_that_rows_give(
        rows in prop::collection::vec((any::<i32>(), prop::option::of(".{0,20}".prop_map(String::into_bytes))), 1..200),
        input_rows in 1..100_usize,
        max_rows in 0..60_i64,
        max_bytes in 0..2000_i64,
    ) {
        let limits = BatchLimits { rows: max_rows, bytes: max_bytes };
        let arrays = |rows: &[Row]| (
            Int32Array::from_iter_values(rows.iter().map(|row| row.0)),
            BinaryArray::from_iter(rows.iter().map(|row| row.1.as_ref())),
        );
        let expected = write(&rows, 50, limits).unwrap();

        let (numbers, texts) = arrays(&rows);
        let columns = [("i", Arc::new(numbers) as _, false), ("s", Arc::new(texts) as _, true)];
        let batch = RecordBatch::try_from_iter_with_nullable(columns).unwrap();
        prop_assert_eq!(&passed_on(batch, limits), &expected);

        let mut builder = BatchBuilder::new(&Schema::from_spark_json(SCHEMA).unwrap(), limits);
        let mut copies = Vec::new();
        for rows in rows.chunks(input_rows) {
            let (numbers, texts) = arrays(rows);
            let is_null = Vec::from_iter(rows.iter().map(|row| u8::from(row.1.is_none())));
            let offsets = Spans::Offsets32(texts.offsets().inner().inner().as_chunks().0);
            let vectors = [
                vector(rows.len(), Content::Numbers(numbers.values().inner(), 4)),
                Vector { nulls: Nulls::Bytes(&is_null), ..vector(rows.len(), Content::Bytes(offsets, texts.values())) },
            ];
            builder.append_vectors(&vectors, rows.len(), None, |batch| {
                copies.push(StructArray::from(batch));
                Ok(())
            }).unwrap();
        }
        copies.extend(builder.finish().unwrap().map(StructArray::from));
        prop_assert_eq!(copies, expected);
    }

    #[test]
    fn no_page_makes_the_reader_panic(words in prop::collection::vec(0..9_u32, 0..40), rows in 0..5_usize) {
        let page = Vec::from_iter([1].into_iter().chain(words).flat_map(u32::to_ne_bytes));
        for kind in ["integer", "string", "boolean"] {
            if let Ok(vectors) = Dictionaries::default().vectors(&page) {
                let mut builder = builder_of(kind);
                if builder.append_vectors(&vectors, rows, None, |_| Ok(())).is_ok() {
                    prop_assert_eq!(builder.finish().unwrap().map_or(0, |it| it.len()), rows);
                }
            }
        }
    }
}
