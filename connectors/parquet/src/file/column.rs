//! A column as it is declared to the decoder.
//!
//! Pages depend only on physical types and on which ancestors are optional or repeated. So the
//! decoder gets a schema of the reader's own making: just the needed leaves, under the wanted names,
//! in the standard forms of list and map, and annotated with what they are to be decoded as.

use std::sync::Arc;

use ferrule_sdk::Result;
use ferrule_sdk::arrow_schema::{DataType, Field, FieldRef};
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{Type, TypePtr};

use super::spark_type;
use super::stored::Node;

pub struct Column {
    pub parquet: TypePtr,
    pub arrow: FieldRef,
}

impl Column {
    pub fn leaf(name: &str, node: &Node, decoded: DataType) -> Result<Self> {
        let mut leaf = Type::primitive_type_builder(name, node.source.get_physical_type());
        if let &Type::PrimitiveType { type_length, .. } = node.source {
            leaf = leaf.with_length(type_length);
        }
        let annotation = match decoded {
            DataType::Int8 => ConvertedType::INT_8,
            DataType::Int16 => ConvertedType::INT_16,
            DataType::UInt32 => ConvertedType::UINT_32,
            DataType::UInt64 => ConvertedType::UINT_64,
            DataType::Date32 => ConvertedType::DATE,
            DataType::Utf8View => ConvertedType::UTF8,
            DataType::Decimal128(precision, scale) => {
                leaf = leaf.with_precision(precision.into());
                leaf = leaf.with_scale(scale.into());
                ConvertedType::DECIMAL
            }
            _ => ConvertedType::NONE,
        };
        let leaf = leaf.with_converted_type(annotation);
        let leaf = leaf.with_repetition(repetition(node)).build()?;
        Ok(Self::new(leaf.into(), decoded))
    }

    pub fn structure(name: &str, node: &Node, members: Vec<Self>) -> Result<Self> {
        let (parquet, arrow) = Self::split(members);
        let parquet = group(name, repetition(node), ConvertedType::NONE, parquet)?;
        Ok(Self::new(parquet, DataType::Struct(arrow.into())))
    }

    pub fn list(name: &str, node: &Node, element: Self) -> Result<Self> {
        let repeated = vec![repeated("list", vec![element.parquet])?];
        let parquet = group(name, repetition(node), ConvertedType::LIST, repeated)?;
        Ok(Self::new(parquet, DataType::List(element.arrow)))
    }

    pub fn map(name: &str, node: &Node, key: Self, value: Self) -> Result<Self> {
        let repeated = vec![repeated("entries", vec![key.parquet, value.parquet])?];
        let parquet = group(name, repetition(node), ConvertedType::MAP, repeated)?;
        let [key, value] = [key.arrow, value.arrow].map(Arc::unwrap_or_clone);
        Ok(Self::new(parquet, spark_type::map(key, value)))
    }

    pub fn split(columns: Vec<Self>) -> (Vec<TypePtr>, Vec<FieldRef>) {
        columns.into_iter().map(|it| (it.parquet, it.arrow)).unzip()
    }

    fn new(parquet: TypePtr, data_type: DataType) -> Self {
        let arrow = Field::new(parquet.name(), data_type, parquet.is_optional()).into();
        Self { parquet, arrow }
    }
}

fn repetition(node: &Node) -> Repetition {
    if node.is_optional {
        Repetition::OPTIONAL
    } else {
        Repetition::REQUIRED
    }
}

fn repeated(name: &str, fields: Vec<TypePtr>) -> Result<TypePtr> {
    group(name, Repetition::REPEATED, ConvertedType::NONE, fields)
}

fn group(
    name: &str,
    repetition: Repetition,
    annotation: ConvertedType,
    fields: Vec<TypePtr>,
) -> Result<TypePtr> {
    let group = Type::group_type_builder(name)
        .with_repetition(repetition)
        .with_converted_type(annotation)
        .with_fields(fields);
    Ok(group.build()?.into())
}
