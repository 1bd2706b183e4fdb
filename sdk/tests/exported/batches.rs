//! Checking, projecting and exporting batches.

use std::sync::Arc;

use ferrule_sdk::arrow_array::builder::{BooleanBuilder, ListBuilder, MapBuilder, StringBuilder};
use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::*;
use ferrule_sdk::arrow_schema::{DataType, Field, Schema, TimeUnit};
use proptest::prelude::*;

use crate::host;
use crate::sources::{Scripted, batch};

fn schema<const N: usize>(fields: [(&str, DataType); N]) -> Schema {
    Schema::new(
        fields
            .map(|(name, kind)| Field::new(name, kind, true))
            .to_vec(),
    )
}

fn read(schema: &Schema, batches: Vec<RecordBatch>) -> Result<Vec<RecordBatch>, String> {
    Scripted::open(schema, batches.into_iter().map(Ok))?.collect()
}

fn nulls(name: &str, data_type: &DataType) -> RecordBatch {
    batch([(name, new_null_array(data_type, 1))])
}

fn struct_of(name: &str, data_type: DataType) -> DataType {
    DataType::Struct(schema([(name, data_type)]).fields)
}

fn timestamp(zone: Option<&str>) -> DataType {
    DataType::Timestamp(TimeUnit::Microsecond, zone.map(Into::into))
}

/// A column of each layout, made from `values`.
pub fn every_layout(values: &[Option<u8>]) -> RecordBatch {
    let numbers = || values.iter().copied();
    let texts = || numbers().map(|n| n.map(|n| n.to_string().repeat(usize::from(n % 9))));
    let flags = BooleanArray::from_iter(numbers().map(|n| n.map(|n| n % 3 == 0)));

    let mut lists = ListBuilder::new(BooleanBuilder::new());
    let mut maps = MapBuilder::new(None, StringBuilder::new(), BooleanBuilder::new());
    for number in numbers() {
        for item in 0..number.unwrap_or(0) % 5 {
            let flag = (item != 2).then_some(item % 2 == 0);
            lists.values().append_option(flag);
            maps.keys().append_value(item.to_string());
            maps.values().append_option(flag);
        }
        lists.append(number.is_some());
        maps.append(number.is_some()).unwrap();
    }
    let flat = batch([
        ("flag", Arc::new(flags.clone())),
        (
            "short",
            Arc::new(Int16Array::from_iter(numbers().map(|n| n.map(i16::from)))),
        ),
        (
            "decimal",
            Arc::new(Decimal128Array::from_iter(
                numbers().map(|n| n.map(i128::from)),
            )),
        ),
        ("string", Arc::new(StringArray::from_iter(texts()))),
        ("large", Arc::new(LargeBinaryArray::from_iter(texts()))),
        ("view", Arc::new(StringViewArray::from_iter(texts()))),
        ("list", Arc::new(lists.finish())),
        ("map", Arc::new(maps.finish())),
    ]);
    let (fields, columns, _) = StructArray::from(flat.clone()).into_parts();
    let nested = StructArray::new(fields, columns, flags.nulls().cloned());
    batch([
        ("flat", Arc::new(StructArray::from(flat))),
        ("nested", Arc::new(nested)),
        ("flag", Arc::new(flags)),
        ("void", Arc::new(NullArray::new(values.len()))),
    ])
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn any_slice_arrives_equal_and_without_offsets(
        values in prop::collection::vec(any::<Option<u8>>(), 1..80),
        start: prop::sample::Index,
        length: prop::sample::Index,
    ) {
        let start = start.index(values.len());
        let slice = every_layout(&values).slice(start, 1 + length.index(values.len() - start));
        prop_assert_eq!(read(&slice.schema(), vec![slice.clone()]).unwrap(), [slice]);
    }
}

#[test]
fn buffers_are_not_copied() {
    let texts = StringArray::from_iter((0..20).map(|n| (n % 2 == 0).then_some("text")));
    let whole = batch([("text", Arc::new(texts.clone()))]);
    let batches = [Ok(whole.slice(8, 5))].into_iter();
    let array = Scripted::open(&whole.schema(), batches).unwrap().next_raw();
    let array = array.unwrap().unwrap();
    let column = array.child(0);
    assert_eq!(
        column.buffer(0),
        texts.nulls().unwrap().validity()[1..].as_ptr()
    );
    assert_eq!(column.buffer(1), texts.value_offsets()[8..].as_ptr().cast());
    assert_eq!(column.buffer(2), texts.value_data().as_ptr());
}

#[test]
fn a_moved_column_outlives_its_batch_and_then_frees_it() {
    let owner = Arc::new(());
    let ids = Int64Array::new(host::buffer_owned_by(owner.clone()).into(), None);
    let both = batch([("a", Arc::new(ids.clone())), ("b", Arc::new(ids))]);
    let array = Scripted::open(&both.schema(), [Ok(both)].into_iter())
        .unwrap()
        .next_raw();

    let column = host::import(
        host::take_child(array.unwrap().unwrap(), 1),
        &DataType::Int64,
    );
    assert_eq!(column.as_primitive(), &Int64Array::from(vec![0]));
    assert_eq!(Arc::strong_count(&owner), 2);
    drop(column);
    assert_eq!(Arc::strong_count(&owner), 1);
}

#[test]
fn each_batch_is_projected_by_name() {
    let column = |name, value| (name, Arc::new(Int32Array::from(vec![value; 3])) as ArrayRef);
    let batches = vec![
        batch([column("a", 1), column("b", 2), column("c", 3)]),
        batch([column("c", 3), column("a", 1)]),
    ];
    let expected = batch([column("c", 3), column("a", 1)]);
    let projected = read(&expected.schema(), batches.clone()).unwrap();
    assert_eq!(projected, [expected.clone(), expected]);

    let counted = read(&Schema::empty(), batches).unwrap();
    let shapes = counted
        .iter()
        .map(|batch| (batch.num_columns(), batch.num_rows()));
    assert_eq!(shapes.collect::<Vec<_>>(), [(0, 3), (0, 3)]);
}

#[test]
fn the_stream_declares_the_representation_that_its_batches_have() {
    use DataType::*;
    let element = List(Arc::new(Field::new("element", Utf8, false)));
    for (wanted, found) in [
        (Utf8, Utf8View),
        (Binary, LargeBinary),
        (timestamp(Some("UTC")), timestamp(Some("+02:00"))),
        (
            struct_of("a", element),
            struct_of("a", DataType::new_list(LargeUtf8, true)),
        ),
    ] {
        let wanted = schema([("x", wanted)]);
        let empty = RecordBatch::new_empty(Arc::new(wanted.clone()));
        let batches = read(&wanted, vec![empty, nulls("x", &found)]).unwrap();
        assert_eq!(batches, [nulls("x", &found)]);
    }
}

#[test]
fn a_wrong_column_is_named_in_any_batch() {
    use DataType::*;
    for (wanted, found, message) in [
        (
            Int32,
            nulls("x", &Int64),
            "column `x` is Int64, but the schema needs Int32",
        ),
        (
            Int32,
            nulls("X", &Int32),
            r#"column `x` is not among ["X"]"#,
        ),
        (Utf8, nulls("x", &Binary), "column `x` is Binary"),
        (
            timestamp(None),
            nulls("x", &timestamp(Some("UTC"))),
            "column `x` is Timestamp",
        ),
        (
            struct_of("a", Int8),
            nulls("x", &struct_of("a", UInt8)),
            "column `x.a` is UInt8",
        ),
        (
            struct_of("a", Int8),
            nulls("x", &struct_of("b", Int8)),
            "column `x` is Struct",
        ),
        (
            Int8,
            nulls("x", &Int8).project(&[0, 0]).unwrap(),
            "a batch has column `x` more",
        ),
    ] {
        let good = nulls("x", &wanted);
        for batches in [vec![found.clone()], vec![good.clone(), found]] {
            let error = read(&good.schema(), batches).unwrap_err();
            assert!(error.starts_with(message), "{error}");
        }
    }
}

#[test]
fn strings_keep_their_layout_within_a_partition() {
    let batches = vec![nulls("x", &DataType::Utf8), nulls("x", &DataType::Utf8View)];
    assert_eq!(
        read(&schema([("x", DataType::Utf8)]), batches).unwrap_err(),
        "column `x` changed from Utf8 to Utf8View within a partition"
    );
}
