//! Checking, projecting and exporting batches.

use std::sync::Arc;

use ferrule_sdk::arrow_array::builder::{BooleanBuilder, ListBuilder, MapBuilder, StringBuilder};
use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::ffi::FFI_ArrowArray;
use ferrule_sdk::arrow_array::*;
use ferrule_sdk::arrow_buffer::OffsetBuffer;
use ferrule_sdk::arrow_schema::{DataType, Field, Schema};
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
    let array = exported(&whole.schema(), whole.slice(8, 5));
    let column = array.child(0);
    assert_eq!(
        column.buffer(0),
        texts.nulls().unwrap().validity()[1..].as_ptr()
    );
    assert_eq!(column.buffer(1), texts.value_offsets()[8..].as_ptr().cast());
    assert_eq!(column.buffer(2), texts.value_data().as_ptr());
}

fn exported(schema: &Schema, batch: RecordBatch) -> FFI_ArrowArray {
    let mut stream = Scripted::open(schema, [Ok(batch)].into_iter()).unwrap();
    stream.next_raw().unwrap().unwrap()
}

#[test]
fn a_slice_of_a_list_shows_only_its_elements_and_does_not_copy_them() {
    // The null is forbidden, but outside the slice.
    let numbers = Int32Array::from_iter((0..30).map(|n| (n > 0).then_some(n)));
    let item = Field::new_list_field(DataType::Int32, true).into();
    let offsets = OffsetBuffer::from_lengths([3; 10]);
    let lists = ListArray::new(item, offsets, Arc::new(numbers.clone()), None);
    let wanted = schema([("x", DataType::new_list(DataType::Int32, false))]);

    let array = exported(&wanted, batch([("x", Arc::new(lists.slice(4, 2)))]));
    let elements = array.child(0).child(0);
    assert_eq!((elements.len(), elements.null_count()), (6, 0));
    assert_eq!(elements.buffer(1), numbers.values()[12..].as_ptr().cast());
}

#[test]
fn a_conversion_copies_only_the_field_that_needs_it() {
    let kept = Int64Array::from(vec![1, 2]);
    let pair = |other: ArrayRef| {
        let fields = batch([("kept", Arc::new(kept.clone())), ("other", other)]);
        batch([("x", Arc::new(StructArray::from(fields)))])
    };
    let wanted = pair(Arc::new(Int16Array::from(vec![3, 4]))).schema();
    let array = exported(&wanted, pair(Arc::new(UInt8Array::from(vec![3, 4]))));
    assert_eq!(
        array.child(0).child(0).buffer(1),
        kept.values().as_ptr().cast()
    );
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
fn the_stream_keeps_the_form_of_strings_that_its_first_rows_have() {
    use DataType::*;
    let wanted = schema([("x", struct_of("a", Utf8))]);
    let [large, view] = [LargeUtf8, Utf8View].map(|form| nulls("x", &struct_of("a", form)));
    let empty = RecordBatch::new_empty(Arc::new(wanted.clone()));
    let batches = read(&wanted, vec![empty, view.clone(), large]).unwrap();
    assert_eq!(batches, [view.clone(), view]);
}

#[test]
fn a_missing_or_doubled_column_is_named_in_any_batch() {
    let good = nulls("x", &DataType::Int8);
    for (bad, message) in [
        (
            nulls("X", &DataType::Int8),
            r#"column `x` is not among ["X"]"#,
        ),
        (
            good.project(&[0, 0]).unwrap(),
            "a batch has column `x` more than once",
        ),
    ] {
        for batches in [vec![bad.clone()], vec![good.clone(), bad]] {
            assert_eq!(read(&good.schema(), batches).unwrap_err(), message);
        }
    }
}

#[test]
fn a_batch_with_more_rows_than_spark_can_count_is_split() {
    let rows = RecordBatchOptions::new().with_row_count(Some(1 << 32));
    let huge = RecordBatch::try_new_with_options(Schema::empty().into(), vec![], &rows).unwrap();
    let batches = read(&Schema::empty(), vec![huge]).unwrap();
    let most = i32::MAX as usize;
    assert_eq!(
        Vec::from_iter(batches.iter().map(RecordBatch::num_rows)),
        [most, most, 2]
    );
}
