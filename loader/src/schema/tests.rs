use std::sync::Arc;

use arrow_schema::{DataType, Field as ArrowField, IntervalUnit, TimeUnit};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::SparkVersion;

fn import_on(spark: &str, columns: Vec<ArrowField>) -> Result<Schema, String> {
    Schema::from_arrow(
        &arrow_schema::Schema::new(columns),
        &SparkVersion::new(spark),
    )
    .map_err(|fault| fault.to_string())
}

fn import(data_type: DataType) -> Result<Schema, String> {
    import_on("4.3.0", vec![ArrowField::new("c", data_type, true)])
}

fn parse(type_json: &str) -> Result<Schema, String> {
    let json = format!(
        r#"{{"type":"struct","fields":[{{"name":"c","type":{type_json},"nullable":true}}]}}"#
    );
    Schema::from_spark_json(&json).map_err(|fault| fault.to_string())
}

fn item(data_type: DataType) -> Arc<ArrowField> {
    Arc::new(ArrowField::new("item", data_type, true))
}

fn any_type() -> impl Strategy<Value = Type> {
    let leaf = prop::sample::select(vec![
        Type::Null,
        Type::Boolean,
        Type::Byte,
        Type::Short,
        Type::Integer,
        Type::Long,
        Type::Float,
        Type::Double,
        Type::Decimal {
            precision: 38,
            scale: 38,
        },
        Type::String(Encoding::Offsets32),
        Type::Binary(Encoding::Offsets32),
        Type::Date,
        Type::Timestamp,
        Type::TimestampNtz,
        Type::Time { precision: 3 },
        Type::YearMonthInterval,
        Type::DayTimeInterval,
        Type::CalendarInterval,
        Type::variant(Encoding::Offsets32, Encoding::Offsets32),
    ]);
    leaf.prop_recursive(4, 32, 4, |inner| {
        prop_oneof![
            (inner.clone(), any::<bool>())
                .prop_map(|(element, nullable)| Type::array(element, nullable)),
            (inner.clone(), inner.clone(), any::<bool>())
                .prop_map(|(key, value, nullable)| Type::map(key, value, nullable)),
            any_fields(inner).prop_map(Type::Struct),
        ]
    })
}

fn any_fields(types: impl Strategy<Value = Type>) -> impl Strategy<Value = Vec<Field>> {
    prop::collection::btree_map("[aA. `\"é🦀]{0,3}", (types, any::<bool>()), 0..4).prop_map(
        |fields| {
            fields
                .into_iter()
                .map(|(name, (ty, nullable))| Field::new(&name, ty, nullable))
                .collect()
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_schema_survives_both_outer_forms(columns in any_fields(any_type())) {
        let schema = Schema { columns };
        prop_assert_eq!(&Schema::from_spark_json(&schema.to_spark_json()).unwrap(), &schema);
        let imported = Schema::import(&schema.export("UTC").unwrap(), &SparkVersion::new("4.3.0")).unwrap();
        prop_assert_eq!(&imported, &schema);
        prop_assert_eq!(&schema.conform_to(&imported).unwrap(), &schema);
    }
}

#[test]
fn sparks_refinements_map_to_their_arrow_type() {
    for (json, expected) in [
        (r#""varchar(5)""#, "string"),
        (r#""string collate UTF8_LCASE""#, "string"),
        (r#""interval month""#, "interval year to month"),
        (r#""interval hour to minute""#, "interval day to second"),
        (
            r#"{"type":"udt","class":"Point","sqlType":"double"}"#,
            "double",
        ),
    ] {
        assert_eq!(
            parse(json).unwrap().to_string(),
            format!("struct<c:{expected}>")
        );
    }
}

#[test]
fn a_spark_type_without_an_arrow_form_is_refused_by_column() {
    let message = parse(r#"{"type":"array","elementType":"geometry(4326)"}"#).unwrap_err();
    assert!(
        message.starts_with("column `c.element` has the type geometry(4326)"),
        "{message}"
    );
    assert!(parse(r#""decimal(5,-1)""#).is_err());
}

#[test]
fn an_arrow_type_without_a_spark_form_is_refused_by_column() {
    for data_type in [
        DataType::UInt8,
        DataType::Float16,
        DataType::Date64,
        DataType::Decimal64(5, 2),
        DataType::Decimal256(5, 2),
        DataType::Decimal128(5, -1),
        DataType::FixedSizeBinary(4),
        DataType::Timestamp(TimeUnit::Nanosecond, None),
        DataType::Duration(TimeUnit::Second),
        DataType::Interval(IntervalUnit::DayTime),
        DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8)),
        DataType::LargeList(item(DataType::Int32)),
        DataType::ListView(item(DataType::Int32)),
        DataType::FixedSizeList(item(DataType::Int32), 2),
    ] {
        let message = import(DataType::List(item(data_type.clone()))).unwrap_err();
        assert!(
            message.starts_with("column `c.element` "),
            "{data_type}: {message}"
        );
    }
}

#[test]
fn the_running_spark_decides_the_newer_types() {
    let accepted =
        |spark, data_type| import_on(spark, vec![ArrowField::new("c", data_type, true)]).is_ok();
    let (interval, time) = (
        DataType::Interval(IntervalUnit::MonthDayNano),
        DataType::Time64(TimeUnit::Nanosecond),
    );
    assert!(!accepted("3.5.2-vendor-1", interval.clone()) && accepted("4.0.0", interval));
    assert!(!accepted("4.0.1", time.clone()) && accepted("4.1.0", time));
}

#[test]
fn duplicate_names_are_refused() {
    let twice = vec![ArrowField::new("a", DataType::Int8, true); 2];
    assert!(
        import(DataType::Struct(twice.into()))
            .unwrap_err()
            .starts_with("column `c.a` appears twice")
    );
}

#[test]
fn nesting_has_a_limit_in_both_forms() {
    for (levels, accepted) in [(MAX_DEPTH, true), (MAX_DEPTH + 1, false)] {
        let nest = |inner, _| Type::Struct(vec![Field::new("s", inner, true)]);
        let schema = Schema {
            columns: vec![Field::new("c", (1..levels).fold(Type::Long, nest), true)],
        };
        assert_eq!(
            Schema::from_spark_json(&schema.to_spark_json()).is_ok(),
            accepted
        );
        assert_eq!(
            Schema::import(&schema.export("UTC").unwrap(), &SparkVersion::new("4.3.0")).is_ok(),
            accepted
        );
    }
}

#[test]
fn a_stream_must_have_the_planned_names_and_types() {
    let schema = |columns: &[(&str, DataType)]| {
        let columns = columns
            .iter()
            .map(|(name, data_type)| ArrowField::new(*name, data_type.clone(), true));
        import_on("4.3.0", columns.collect()).unwrap()
    };
    let planned = schema(&[("a", DataType::Int32), ("b", DataType::Utf8)]);
    let views = planned
        .conform_to(&schema(&[
            ("a", DataType::Int32),
            ("b", DataType::Utf8View),
        ]))
        .unwrap();
    assert_eq!(views.columns[1].ty, Type::String(Encoding::Views));

    for (stream, column) in [
        (
            schema(&[("a", DataType::Int32), ("B", DataType::Utf8)]),
            "b",
        ),
        (
            schema(&[("a", DataType::Int32), ("b", DataType::Binary)]),
            "b",
        ),
        (
            schema(&[("b", DataType::Utf8), ("a", DataType::Int32)]),
            "a",
        ),
        (schema(&[("a", DataType::Int32)]), "b"),
        (
            schema(&[
                ("a", DataType::Int32),
                ("b", DataType::Utf8),
                ("c", DataType::Null),
            ]),
            "c",
        ),
    ] {
        let expected = format!(
            "column `{column}` is not as planned: expected {planned}, but the stream has {stream}"
        );
        assert_eq!(
            planned.conform_to(&stream).unwrap_err().to_string(),
            expected
        );
    }
}
