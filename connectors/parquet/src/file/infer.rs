//! The Spark types of a file's columns, from their Parquet types.

use ferrule_sdk::arrow_schema::{DataType, Field, Fields};
use ferrule_sdk::{Result, bail};
use parquet::basic::{ConvertedType, TimeUnit, Type as Physical};
use parquet::schema::types::Type;

use super::rules::{INT96_AS_TIMESTAMP, NANOS_AS_LONG, Rules};
use super::spark_type::{self, child_path};
use super::stored::{Meaning, Node, Shape};

/// As with all of Spark's files, everything is nullable but map keys.
pub fn fields(parent: &str, nodes: &[Node], rules: &Rules) -> Result<Fields> {
    let infer = |node: &Node| field(parent, node.name(), node, rules);
    nodes.iter().map(infer).collect()
}

fn field(parent: &str, name: &str, node: &Node, rules: &Rules) -> Result<Field> {
    let path = &child_path(parent, name);
    let child = |name, node| field(path, name, node, rules);
    let data_type = match &node.shape {
        Shape::Variant(_) if rules.infers_variant => Some(spark_type::variant()),
        Shape::Struct(nodes) | Shape::Variant(nodes) => {
            Some(DataType::Struct(fields(path, nodes, rules)?))
        }
        Shape::List(element) => Some(DataType::List(child("element", element)?.into())),
        Shape::Map(pair) => Some(spark_type::map(
            child("key", &pair[0])?,
            child("value", &pair[1])?,
        )),
        Shape::Leaf(_) => match time_precision(node.source, rules) {
            Some(precision) => return Ok(spark_type::time(name, precision)),
            None => leaf_type(node.source, rules),
        },
        Shape::Unusual => None,
    };
    match data_type {
        Some(data_type) => Ok(Field::new(name, data_type, true)),
        None => bail!(
            "column `{path}` is {}, for which Spark has no type ({})",
            describe(node, rules),
            remedy(node)
        ),
    }
}

fn time_precision(leaf: &Type, rules: &Rules) -> Option<u8> {
    let Meaning::Time { unit, is_utc } = Meaning::of(leaf) else {
        return None;
    };
    match (unit, is_utc) {
        (TimeUnit::MICROS, false) if rules.spark >= (4, 1) => Some(6),
        (TimeUnit::NANOS, false) if rules.spark >= (4, 3) => Some(9),
        _ => None,
    }
}

fn leaf_type(leaf: &Type, rules: &Rules) -> Option<DataType> {
    use Meaning::*;
    use Physical::*;

    Some(match (leaf.get_physical_type(), Meaning::of(leaf)) {
        (_, Void) if rules.infers_void => DataType::Null,
        (BOOLEAN, _) => DataType::Boolean,
        (FLOAT, _) => DataType::Float32,
        (DOUBLE, _) => DataType::Float64,
        (INT96, _) if rules.int96_as_timestamp => spark_type::timestamp(true),
        (_, Decimal { precision, scale }) => DataType::Decimal128(precision, scale),
        (_, Signed { bits: 8 }) => DataType::Int8,
        (_, Signed { bits: 16 } | Unsigned { bits: 8 }) => DataType::Int16,
        (INT32, Plain | Void | Signed { .. } | Unsigned { bits: 16 }) => DataType::Int32,
        (INT32, Unsigned { .. }) | (INT64, Plain | Void | Signed { .. }) => DataType::Int64,
        (INT64, Unsigned { .. }) => DataType::Decimal128(20, 0),
        (_, Date) => DataType::Date32,
        (_, Timestamp { unit, is_utc }) if unit != TimeUnit::NANOS => {
            spark_type::timestamp(is_utc || !rules.infers_ntz)
        }
        (_, Timestamp { .. }) if rules.nanos_as_long => DataType::Int64,
        (BYTE_ARRAY, Text) => DataType::Utf8,
        (BYTE_ARRAY, Plain | Void) if rules.binary_as_string => DataType::Utf8,
        (BYTE_ARRAY | FIXED_LEN_BYTE_ARRAY, Plain | Void | Bson) => DataType::Binary,
        _ => return None,
    })
}

/// A column's type in Spark's words if it has one, and otherwise in Parquet's.
pub fn describe(node: &Node, rules: &Rules) -> String {
    let kind = match node.shape {
        Shape::Struct(_) => "a struct",
        Shape::Variant(_) => "a variant",
        Shape::List(_) => "an array",
        Shape::Map(_) => "a map",
        Shape::Unusual => "a group of an unusual kind",
        Shape::Leaf(_) => &describe_leaf(node.source, rules),
    };
    kind.to_owned()
}

fn describe_leaf(leaf: &Type, rules: &Rules) -> String {
    let (physical, info) = (leaf.get_physical_type(), leaf.get_basic_info());
    let known = leaf_type(leaf, rules);
    match (known, info.logical_type_ref(), info.converted_type()) {
        (Some(known), ..) => spark_type::describe(&known),
        (_, Some(logical), _) => format!("{physical} ({logical:?})"),
        (_, _, ConvertedType::NONE) => physical.to_string(),
        (_, _, converted) => format!("{physical} ({converted})"),
    }
}

fn remedy(node: &Node) -> String {
    let leaf = matches!(node.shape, Shape::Leaf(_)).then_some(node.source);
    let setting = match leaf.map(|leaf| (leaf.get_physical_type(), Meaning::of(leaf))) {
        Some((Physical::INT96, _)) => INT96_AS_TIMESTAMP,
        Some((_, Meaning::Timestamp { .. })) => NANOS_AS_LONG,
        _ => return "give a schema without it".to_owned(),
    };
    format!("set {setting} to true, or give a schema without it")
}
