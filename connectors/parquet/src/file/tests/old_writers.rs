use std::sync::Arc;

use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::types::Int32Type;
use ferrule_sdk::arrow_array::{ArrayRef, Decimal128Array, Int32Array, StringArray, UInt32Array};
use ferrule_sdk::arrow_schema::{DataType, Field, Schema};
use ferrule_sdk::{Domain, Value, ValueRange};
use parquet::data_type::Int32Type as StoredInt;
use parquet::file::metadata::FileMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::statistics::Statistics;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::{ALL, Sample};

fn sample(column: ArrayRef) -> Sample {
    let properties = WriterProperties::builder().set_statistics_enabled(EnabledStatistics::Chunk);
    Sample::new(vec![("a", column)], properties)
}

fn written_by(sample: &Sample, writer: &str) -> Sample {
    sample.with_footer(|file, _| {
        let (writer, schema) = (Some(writer.to_owned()), file.schema_descr_ptr());
        *file = FileMetaData::new(1, file.num_rows(), writer, None, schema, None);
    })
}

fn is_skipped(sample: &Sample, value: impl Into<Value>) -> bool {
    let domain = Domain::new(["a"], [ValueRange::point(value)]);
    sample.count(ALL, &[domain]).unwrap() == 0
}

#[test]
fn deprecated_bounds_count_only_for_signed_types() {
    let deprecated = Statistics::int32(Some(1), Some(2), None, Some(0), true);
    let with_bounds =
        |column| sample(column).with_chunks(|it| it.set_statistics(deprecated.clone()));
    assert!(is_skipped(
        &with_bounds(Arc::new(Int32Array::from(vec![1, 2]))),
        3
    ));
    assert!(!is_skipped(
        &with_bounds(Arc::new(UInt32Array::from(vec![1, 2]))),
        3
    ));

    let text = sample(Arc::new(StringArray::from(vec!["a", "é", "b"])));
    assert!(is_skipped(&text, "ü"));
    let signed = Statistics::byte_array(Some("a".into()), Some("b".into()), None, Some(0), true);
    assert!(!is_skipped(
        &text.with_chunks(|it| it.set_statistics(signed.clone())),
        "é"
    ));
}

#[test]
fn the_known_faults_of_old_arrow_are_not_trusted() {
    let decimals = sample(Arc::new(Decimal128Array::from(vec![1, 2])));
    let (unscaled, scale) = (200, 10);
    for (version, is_trusted) in [("3.0.0", false), ("6.0.0", true)] {
        let file = written_by(&decimals, &format!("parquet-cpp-arrow version {version}"));
        assert_eq!(
            is_skipped(&file, Value::Decimal { unscaled, scale }),
            is_trusted
        );
    }

    let with_null = sample(Arc::new(Int32Array::from(vec![Some(1), None])));
    let is_null = [Domain::new(["a"], []).with_null(true)];
    for (nulls, writer) in [
        (None, "any"),
        (Some(0), "parquet-cpp version 1.5.1-SNAPSHOT"),
    ] {
        let statistics = Statistics::int32(Some(1), Some(1), None, nulls, false);
        let file = with_null.with_chunks(|it| it.set_statistics(statistics.clone()));
        assert_eq!(written_by(&file, writer).count(ALL, &is_null).unwrap(), 2);
    }
}

#[test]
fn a_bloom_filter_needs_no_length() {
    let properties = WriterProperties::builder().set_bloom_filter_enabled(true);
    let column = Arc::new(Int32Array::from(vec![1, 3]));
    let file = Sample::new(vec![("a", column)], properties).with_chunks(|chunk| {
        let chunk = chunk.set_bloom_filter_length(None);
        chunk.set_column_index_offset(None)
    });
    assert!(is_skipped(&file, 2) && !is_skipped(&file, 3));
}

#[test]
fn a_dictionary_offset_of_zero_means_none() {
    let properties = WriterProperties::builder().set_dictionary_enabled(false);
    let file = Sample::new(vec![("a", Arc::new(Int32Array::from(vec![1])))], properties);
    let file = file.with_chunks(|it| it.set_dictionary_page_offset(Some(0)));
    assert_eq!(file.count(ALL, &[]).unwrap(), 1);
}

#[test]
fn every_form_of_list_is_read() {
    let int = DataType::Int32;
    let struct_of_int = DataType::Struct(vec![Field::new("x", int.clone(), true)].into());
    for (form, element) in [
        ("repeated int32 a;", &int),
        ("repeated group a { required int32 x; }", &struct_of_int),
        ("required group a (LIST) { repeated int32 x; }", &int),
        (
            "required group a (LIST) { repeated group bag { required int32 x; } }",
            &int,
        ),
        (
            "required group a (LIST) { repeated group array { required int32 x; } }",
            &struct_of_int,
        ),
        (
            "required group a (LIST) { repeated group a_tuple { required int32 x; } }",
            &struct_of_int,
        ),
    ] {
        let stored = parse_message_type(&format!("message m {{ {form} }}")).unwrap();
        let mut writer =
            SerializedFileWriter::new(Vec::new(), stored.into(), Arc::default()).unwrap();
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        let values = column.typed::<StoredInt>();
        values
            .write_batch(&[1, 2, 3], Some(&[1, 1, 0, 1]), Some(&[0, 1, 0, 0]))
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();

        let element = Field::new("element", element.clone(), true);
        let file = Sample {
            bytes: writer.into_inner().unwrap(),
            schema: Schema::new(vec![Field::new_list("a", element, true)]).into(),
        };
        assert_eq!(file.open(|it| it.schema()).unwrap(), *file.schema, "{form}");
        let batches = file.read(ALL, &[]).unwrap();
        let lists = batches[0].column(0).as_list::<i32>();
        let values = lists
            .values()
            .as_struct_opt()
            .map_or(lists.values(), |it| it.column(0));
        assert_eq!(lists.value_offsets(), [0, 2, 2, 3], "{form}");
        assert_eq!(
            values.as_primitive::<Int32Type>().values(),
            &[1, 2, 3],
            "{form}"
        );
    }
}
