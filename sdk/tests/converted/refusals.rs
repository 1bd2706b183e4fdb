//! The edges of the conversions, and the errors beyond them.

use ferrule_sdk::arrow_array::types::{Int8Type, Int32Type};
use ferrule_sdk::arrow_array::*;
use ferrule_sdk::arrow_buffer::{Buffer, OffsetBuffer, i256};
use ferrule_sdk::arrow_schema::DataType::*;
use ferrule_sdk::arrow_schema::{IntervalUnit, TimeUnit::*, UnionFields, UnionMode};
use ferrule_sdk::prelude::{Arc, DataType, Field};
use ferrule_sdk::{convert_column, spark_field};

use crate::leaves::numbers;
use crate::shape::{Cell, cells};
use crate::{given, replay};

fn x(data_type: DataType) -> Field {
    Field::new("x", data_type, true)
}

#[track_caller]
fn assert_refused(source: ferrule_harness::Source, words: &str) {
    let error = source.read().unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

fn list_of(values: ArrayRef) -> ArrayRef {
    let item = Field::new_list_field(values.data_type().clone(), true).into();
    let offsets = OffsetBuffer::from_lengths([values.len()]);
    Arc::new(ListArray::new(item, offsets, values, None))
}

fn struct_of(name: &str, column: ArrayRef) -> ArrayRef {
    let field = Field::new(name, column.data_type().clone(), true);
    Arc::new(StructArray::from(vec![(Arc::new(field), column)]))
}

#[test]
fn spark_sees_the_nearest_type_that_it_has() {
    let runs = |values| {
        let (ends, values) = (Field::new("e", Int16, false), Field::new("v", values, true));
        RunEndEncoded(ends.into(), values.into())
    };
    for (found, expected) in [
        (UInt8, Int16),
        (UInt32, Int64),
        (UInt64, Decimal128(20, 0)),
        (Float16, Float32),
        (Decimal32(5, -2), Decimal128(7, 0)),
        (Decimal256(76, 10), Decimal128(38, 10)),
        (FixedSizeBinary(16), Binary),
        (Dictionary(Int8.into(), Utf8View.into()), Utf8),
        (runs(Date64), Date32),
        (Timestamp(Second, None), Timestamp(Microsecond, None)),
        (Interval(IntervalUnit::DayTime), Duration(Microsecond)),
    ] {
        let schema = replay([new_null_array(&found, 1)]).schema().unwrap();
        assert_eq!(schema.field(0).data_type(), &expected);
    }
    let has_nulls = |found| {
        spark_field(&Field::new("x", found, false))
            .unwrap()
            .is_nullable()
    };
    assert_eq!(
        [UInt8, Null, runs(Int8)].map(has_nulls),
        [false, true, true]
    );
}

#[test]
fn a_changed_field_keeps_its_metadata_but_is_no_extension_type() {
    let (comment, uuid) = (("comment", "an id"), ("ARROW:extension:name", "arrow.uuid"));
    let field = x(FixedSizeBinary(16)).with_metadata([comment, uuid]);
    assert_eq!(
        spark_field(&field).unwrap(),
        x(Binary).with_metadata([comment])
    );
}

#[test]
fn a_type_with_no_conversion_is_named() {
    let choices = UnionFields::try_new([0], [Field::new("a", Int8, true)]).unwrap();
    for found in [Union(choices, UnionMode::Sparse), Decimal256(76, 39)] {
        let nested = list_of(struct_of("odd", new_null_array(&found, 1)));
        let words = format!("column `x.element.odd` is {found}, for which Spark has no type");
        assert_refused(replay([nested]), &words);
    }
}

#[test]
fn a_type_of_another_kind_is_named_in_any_batch() {
    let single = |name, data_type| Struct(vec![Field::new(name, data_type, true)].into());
    let instant = Timestamp(Nanosecond, Some("UTC".into()));
    for (wanted, found, words) in [
        (Int32, Int64, "`x` is Int64, but the schema needs Int32"),
        (Utf8, Binary, "`x` is Binary"),
        (Float64, UInt8, "`x` is UInt8"),
        (Decimal128(9, 2), Decimal128(38, 10), "`x` is Decimal128"),
        (Decimal128(9, 2), Decimal32(9, 1), "`x` is Decimal32"),
        (Timestamp(Microsecond, None), instant, "`x` is Timestamp"),
        (single("a", Int8), single("a", Utf8), "`x.a` is Utf8"),
        (single("a", Int8), single("b", Int8), "`x` is Struct"),
    ] {
        let (good, bad) = (new_null_array(&wanted, 1), new_null_array(&found, 1));
        for arrays in [vec![bad.clone()], vec![good, bad]] {
            assert_refused(given(replay(arrays), x(wanted.clone())), words);
        }
    }
}

#[test]
fn the_first_value_that_does_not_fit_is_named_at_any_depth() {
    let (most, day) = (i128::from(i64::MAX), 86_400_000);
    let (instant, time) = (Timestamp(Microsecond, None), Time64(Nanosecond));
    for (found, wanted, good, bad) in [
        (UInt8, Int8, 127, 128),
        (UInt64, Int64, most, most + 1),
        (UInt32, Decimal128(3, 0), 999, 1000),
        (Decimal64(18, 2), Decimal128(3, 2), -999, -1000),
        (
            Decimal128(38, -2),
            Decimal128(38, 0),
            10_i128.pow(35),
            10_i128.pow(37),
        ),
        (
            Decimal256(76, 0),
            Decimal128(38, 0),
            10_i128.pow(38) - 1,
            10_i128.pow(38),
        ),
        (Date64, Date32, -day, -1),
        (Date64, Date32, day * (1 << 31) - day, day * (1 << 31)),
        (Timestamp(Nanosecond, None), instant.clone(), -1000, -999),
        (
            Timestamp(Second, None),
            instant,
            most / 1_000_000,
            most / 1_000_000 + 1,
        ),
        (Duration(Nanosecond), Duration(Microsecond), 1000, 1001),
        (
            Interval(IntervalUnit::DayTime),
            Duration(Microsecond),
            most / 1000,
            most / 1000 + 1,
        ),
        (Time32(Second), time.clone(), 86_399, 86_400),
        (Time64(Microsecond), time, 0, -1),
    ] {
        let source = |value| {
            let array = list_of(struct_of("a", numbers(&found, &[good, value], None)));
            let element = Struct(vec![Field::new("a", wanted.clone(), true)].into());
            given(replay([array]), x(DataType::new_list(element, true)))
        };
        assert_eq!(source(good).read().unwrap().num_rows(), 1);
        assert_refused(
            source(bad),
            &format!("column `x.element.a` has the {found} value"),
        );
    }
    let wide = Decimal256Array::from(vec![i256::from_parts(1, 1)]);
    assert_refused(
        replay([Arc::new(wide) as _]),
        "column `x` has the Decimal256",
    );
}

#[test]
fn a_forbidden_null_is_named_wherever_it_is_stored() {
    let with_null: ArrayRef = Arc::new(Int32Array::from(vec![Some(1), None]));
    let dictionary = |keys: [_; 2]| {
        let keys = Int8Array::from_iter(keys);
        Arc::new(DictionaryArray::<Int8Type>::new(keys, with_null.clone())) as ArrayRef
    };
    let runs = RunArray::<Int32Type>::try_new(&vec![1, 2].into(), &with_null).unwrap();
    let required = |name| Field::new(name, Int32, false);
    for array in [
        with_null.clone(),
        dictionary([Some(0), None]),
        dictionary([Some(0), Some(1)]),
        Arc::new(runs),
        Arc::new(NullArray::new(2)),
    ] {
        for (array, wanted, path) in [
            (array.clone(), required("x"), "x"),
            (
                list_of(array.clone()),
                x(List(required("element").into())),
                "x.element",
            ),
            (
                struct_of("a", array),
                x(Struct(vec![required("a")].into())),
                "x.a",
            ),
        ] {
            // Without the loader, whose own check would say the same.
            assert_eq!(
                convert_column(&wanted, &array).unwrap_err().to_string(),
                format!(
                    "column `{path}` holds a null, but the schema says that it is not nullable"
                )
            );
        }
    }
}

#[test]
fn a_column_of_the_null_type_stands_for_any_other() {
    let texts: ArrayRef = Arc::new(StringViewArray::from(vec!["a"]));
    let arrays = [
        Arc::new(NullArray::new(1)),
        texts,
        Arc::new(NullArray::new(1)),
    ];
    let read = given(replay(arrays), x(Utf8)).read().unwrap();
    assert_eq!(
        cells(&read["x"]),
        [Cell::Null, Cell::Bytes("a".into()), Cell::Null]
    );
}

#[test]
fn more_elements_than_spark_can_count_are_an_error_unless_they_are_hidden() {
    let lists = |valid: bool| {
        let (item, huge) = (Field::new_list_field(Null, true).into(), 3 << 30);
        let (offsets, values) = (
            OffsetBuffer::from_lengths([huge, 1]),
            NullArray::new(huge + 1),
        );
        let nulls = Some(vec![valid, true].into());
        replay([Arc::new(LargeListArray::new(item, offsets, Arc::new(values), nulls)) as _])
    };
    let read = lists(false).read().unwrap();
    assert_eq!(
        cells(&read["x"]),
        [Cell::Null, Cell::List(vec![Cell::Null])]
    );
    assert_refused(lists(true), "column `x` has 3221225473 elements");
}

#[test]
fn more_bytes_than_offsets_can_count_are_an_error() {
    let mebibyte = FixedSizeBinaryArray::new(1 << 20, Buffer::from(vec![0_u8; 1 << 20]), None);
    let repeated = DictionaryArray::new(Int8Array::from(vec![0; 2048]), Arc::new(mebibyte));
    assert_refused(
        replay([Arc::new(repeated) as _]),
        "column `x` has 2147483648 bytes",
    );
}
