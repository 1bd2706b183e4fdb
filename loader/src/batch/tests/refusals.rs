//! Each check, with the least input that trips it.

use std::ptr;

use arrow_array::builder::{Int32Builder, MapBuilder};
use arrow_array::types::{Int32Type, IntervalMonthDayNano};
use arrow_array::*;
use arrow_buffer::Buffer;
use arrow_data::ArrayData;
use arrow_schema::{DataType, Field};
use ferrule_abi::ArrowArray;

use super::check_as;
use crate::Batch;

fn check(column: &dyn Array, edit: impl FnOnce(&mut ArrowArray)) -> Result<Batch, String> {
    check_as(
        &Field::new("c", column.data_type().clone(), true),
        column.to_data(),
        edit,
    )
}

#[track_caller]
fn assert_refused(outcome: Result<Batch, String>, start: &str) {
    let message = outcome.expect_err(start);
    assert!(message.starts_with(start), "{message}");
}

fn child(array: &mut ArrowArray) -> &mut ArrowArray {
    // SAFETY: called only on exported arrays that have a child.
    unsafe { &mut **array.children }
}

fn set_buffer<T>(array: &mut ArrowArray, index: usize, start: *const T) {
    assert!(index < array.n_buffers as usize);
    // SAFETY: in bounds, and arrow-rs frees its buffers through another list.
    unsafe { *array.buffers.add(index) = start.cast() };
}

fn ints() -> Int32Array {
    Int32Array::from(vec![1, 2, 3])
}

fn lists() -> ListArray {
    ListArray::from_iter_primitive::<Int32Type, _, _>([
        Some(vec![Some(1)]),
        Some(vec![None, Some(3)]),
    ])
}

#[test]
fn structure() {
    type Edit = fn(&mut ArrowArray);
    let cases: [(Edit, &str); 14] = [
        (|batch| batch.offset = 1, "the batch is a slice"),
        (|batch| batch.length = -1, "the batch has the length -1"),
        (
            |batch| batch.length = 1 << 31,
            "the batch has the length 2147483648",
        ),
        (
            |batch| batch.n_children = 0,
            "the batch has 0 children where its type has 1",
        ),
        (
            |batch| batch.children = ptr::null_mut(),
            "the batch has 1 children, but",
        ),
        (
            |batch| batch.null_count = -2,
            "the batch has the null count -2",
        ),
        (
            |batch| {
                batch.null_count = -1;
                set_buffer(batch, 0, &0b101_u8)
            },
            "the batch has null rows",
        ),
        (
            |batch| child(batch).offset = 1,
            "column `c` is a slice with offset 1",
        ),
        (|batch| child(batch).length = 2, "column `c` is too short"),
        (
            |batch| child(batch).n_buffers = 1,
            "column `c` has 1 buffers where its type has 2",
        ),
        (
            |batch| child(batch).buffers = ptr::null_mut(),
            "column `c` has 2 buffers, but",
        ),
        (
            |batch| child(batch).null_count = 1,
            "column `c` has the null count 1, but no validity",
        ),
        (
            |batch| child(batch).null_count = -1,
            "column `c` has the null count -1, but no validity",
        ),
        (
            |batch| set_buffer(child(batch), 1, ptr::null::<u8>()),
            "column `c` is not empty, but its buffer 1 is NULL",
        ),
    ];
    for (edit, expected) in cases {
        assert_refused(check(&ints(), edit), expected);
    }
    let mut no_child = [ptr::null_mut()];
    assert_refused(
        check(&ints(), |batch| batch.children = no_child.as_mut_ptr()),
        "the batch has a NULL pointer",
    );
    assert_refused(
        check(&lists(), |batch| child(child(batch)).length = 2),
        "column `c.element` is too short",
    );
}

#[test]
fn legal_oddities_pass() {
    assert_eq!(check(&ints(), |batch| batch.length = 2).unwrap().rows(), 2);

    let uncounted = check(&Int32Array::from(vec![None, Some(1), None]), |batch| {
        child(batch).null_count = -1
    });
    assert_eq!(uncounted.unwrap().table()[1], 2);

    let empty_without_buffers = check(&StringArray::from(Vec::<&str>::new()), |batch| {
        (0..3).for_each(|index| set_buffer(child(batch), index, ptr::null::<u8>()));
    });
    assert_eq!(empty_without_buffers.unwrap().rows(), 0);

    let shifted = [&[0][..], &99_i128.to_ne_bytes()].concat();
    let decimals = Decimal128Array::from(vec![0])
        .with_precision_and_scale(2, 0)
        .unwrap();
    check(&decimals, |batch| set_buffer(child(batch), 1, &shifted[1])).unwrap();
}

#[test]
fn offsets() {
    let strings = StringArray::from(vec![Some("ab"), None]);
    for (offsets, expected) in [
        ([-1, 2, 2], "the first is -1"),
        ([0, 2, 1], "value 1 runs from 2 back to 1"),
    ] {
        let expected = format!("column `c` has broken offsets: {expected}");
        assert_refused(
            check(&strings, |batch| set_buffer(child(batch), 1, &offsets)),
            &expected,
        );
        assert_refused(
            check(&lists(), |batch| set_buffer(child(batch), 1, &offsets)),
            &expected,
        );
    }
    assert_refused(
        check(&strings, |batch| {
            set_buffer(child(batch), 2, ptr::null::<u8>())
        }),
        "column `c` has offsets up to 2",
    );
    let large = LargeStringArray::from(vec!["a"]);
    assert_refused(
        check(&large, |batch| {
            set_buffer(child(batch), 1, &[0, 1_i64 << 31])
        }),
        "column `c` has a value of 2 GiB",
    );
}

#[test]
fn views() {
    let strings = StringViewArray::from(vec!["twenty bytes of text"]);
    let with = |view: [i32; 4]| check(&strings, |batch| set_buffer(child(batch), 1, &view));
    with([13, 0, 0, 7]).unwrap();
    with([12, -1, -1, -1]).unwrap();
    for outside in [
        [13, 0, 0, 8],
        [13, 0, 1, 0],
        [13, 0, -1, 0],
        [13, 0, 0, -1],
        [-1, 0, 0, 0],
    ] {
        assert_refused(with(outside), "column `c` has a view in slot 0");
    }
    assert_refused(
        check(&strings, |batch| {
            set_buffer(child(batch), 2, ptr::null::<u8>())
        }),
        "column `c` has a view",
    );
}

#[test]
fn a_character_cannot_reach_past_the_end_of_a_buffer() {
    let cut = "column `c` has a string in slot 0 that is not UTF-8";
    for tail in [b"ab\xc3", b"a\xe2\x82", b"\xf0\x9f\xa6"] {
        let data = [&b"ten bytes."[..], tail].concat();
        let with_data =
            |column: &dyn Array| check(column, |batch| set_buffer(child(batch), 2, data.as_ptr()));
        let text = vec!["thirteen byte"];
        assert_refused(with_data(&StringArray::from(text.clone())), cut);
        assert_refused(with_data(&StringViewArray::from(text.clone())), cut);
        with_data(&BinaryArray::from_iter_values(&text)).unwrap();
        let (offsets, bytes, _) = StringArray::from(text).into_parts();
        with_data(&StringArray::new(offsets, bytes, Some(vec![false].into()))).unwrap();

        let inline = [&12_u32.to_ne_bytes(), &data[1..]].concat();
        assert_refused(
            check(&StringViewArray::from(vec![""]), |batch| {
                set_buffer(child(batch), 1, inline.as_ptr())
            }),
            cut,
        );
    }
    check(&StringArray::from(vec!["\u{1f980}"]), |_| {}).unwrap();
}

#[test]
fn decimals_at_the_edge_of_each_precision() {
    for precision in 1..=38 {
        let with = |value| {
            check(
                &Decimal128Array::from(vec![0, value])
                    .with_precision_and_scale(precision, 0)
                    .unwrap(),
                |_| {},
            )
        };
        let max = 10_i128.pow(precision.into()) - 1;
        assert!(with(max).is_ok() && with(-max).is_ok(), "{precision}");
        for past in [
            max + 1,
            -max - 1,
            i128::MIN,
            i128::MAX,
            max.max(1 << 64) + 1,
        ] {
            assert_refused(with(past), "column `c` has a decimal past its precision");
        }
    }
}

#[test]
fn times_and_intervals_that_spark_cannot_hold() {
    for nanos in [-1000, 1, 86_400_000_000_000] {
        assert_refused(
            check(&Time64NanosecondArray::from(vec![nanos]), |_| {}),
            &format!("column `c` has {nanos} ns"),
        );
    }
    let interval = IntervalMonthDayNanoArray::from(vec![IntervalMonthDayNano::new(1, 2, 3001)]);
    assert_refused(
        check(&interval, |_| {}),
        "column `c` has an interval with 3001 ns",
    );
}

#[test]
fn nulls_where_the_plan_has_none() {
    let required = Field::new("c", DataType::Int32, false);
    assert_refused(
        check_as(&required, Int32Array::from(vec![None]).into(), |_| {}),
        "column `c` holds a null",
    );
    let required_elements = Field::new_list("c", Field::new("item", DataType::Int32, false), true);
    assert_refused(
        check_as(&required_elements, lists().into(), |_| {}),
        "column `c.element` holds a null",
    );

    let mut maps = MapBuilder::new(None, Int32Builder::new(), Int32Builder::new());
    maps.keys().append_value(1);
    maps.values().append_value(2);
    maps.append(true).unwrap();
    let maps = maps.finish();
    assert_refused(
        check(&maps, |batch| {
            set_buffer(child(child(child(batch))), 0, &0_u8)
        }),
        "column `c.key` holds a null",
    );
    assert_refused(
        check(&maps, |batch| set_buffer(child(child(batch)), 0, &0_u8)),
        "column `c` is a map with a null entry",
    );
}

#[test]
fn a_refused_batch_is_released() {
    let values = Buffer::from_vec(vec![1_i32]);
    let column = ArrayData::builder(DataType::Int32)
        .len(1)
        .add_buffer(values.clone())
        .build()
        .unwrap();
    let outcome = check_as(&Field::new("c", DataType::Int32, true), column, |batch| {
        batch.offset = 1
    });
    assert!(outcome.is_err());
    assert_eq!(values.strong_count(), 1);
}
