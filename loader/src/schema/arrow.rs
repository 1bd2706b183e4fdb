//! Schemas in Arrow's form: the one we export, and the wider range that we accept.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, IntervalUnit, TimeUnit};

use super::{Encoding, Field, Schema, Type, check_depth, check_names};
use crate::SparkVersion;
use crate::fault::{Fault, refuse};
use crate::raw::{OwnedSchema, SchemaNode};

// The metadata keys of Spark's own Arrow mapping.
const SPARK_METADATA: &str = "SPARK::metadata::json";
const TIME_PRECISION: &str = "SPARK::time::precision";
const VARIANT_MARK: &str = "variant";

impl Schema {
    /// The schema as libraries receive it, with timestamps in `zone`.
    pub fn to_arrow(&self, zone: &str) -> arrow_schema::Schema {
        let zone = Arc::from(zone);
        arrow_schema::Schema::new(Vec::from_iter(
            self.columns
                .iter()
                .map(|column| export_field(column, &zone)),
        ))
    }

    pub(crate) fn export(&self, zone: &str) -> Result<OwnedSchema, Fault> {
        OwnedSchema::export(&self.to_arrow(zone))
    }

    /// What a library's schema of this form is read as.
    pub fn from_arrow(schema: &arrow_schema::Schema, spark: &SparkVersion) -> Result<Self, Fault> {
        Self::import(&OwnedSchema::export(schema)?, spark)
    }

    /// Reads a library's schema, refusing by column what this Spark has no type for.
    pub(crate) fn import(schema: &OwnedSchema, spark: &SparkVersion) -> Result<Self, Fault> {
        let columns = || match schema.root()? {
            root if root.format == "+s" => import_fields(&root, spark, 0),
            root => refuse!(
                "has the Arrow format `{}`, but must be a struct (`+s`)",
                root.format
            ),
        };
        Ok(Self {
            columns: columns().map_err(|fault| fault.or_about("the schema"))?,
        })
    }
}

pub(crate) fn export_field(field: &Field, zone: &Arc<str>) -> arrow_schema::Field {
    let mut metadata = HashMap::new();
    if !field.metadata.is_empty() {
        let json = serde_json::Value::Object(field.metadata.clone());
        metadata.insert(SPARK_METADATA.to_owned(), json.to_string());
    }
    let mut children: Vec<_> = field
        .ty
        .children()
        .iter()
        .map(|child| export_field(child, zone))
        .collect();
    let data_type = match field.ty {
        Type::Null => DataType::Null,
        Type::Boolean => DataType::Boolean,
        Type::Byte => DataType::Int8,
        Type::Short => DataType::Int16,
        Type::Integer => DataType::Int32,
        Type::Long => DataType::Int64,
        Type::Float => DataType::Float32,
        Type::Double => DataType::Float64,
        Type::Decimal { precision, scale } => DataType::Decimal128(precision, scale.cast_signed()),
        Type::String(_) => DataType::Utf8,
        Type::Binary(_) => DataType::Binary,
        Type::Date => DataType::Date32,
        Type::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, Some(zone.clone())),
        Type::TimestampNtz => DataType::Timestamp(TimeUnit::Microsecond, None),
        Type::Time { precision } => {
            metadata.insert(TIME_PRECISION.to_owned(), precision.to_string());
            DataType::Time64(TimeUnit::Nanosecond)
        }
        Type::YearMonthInterval => DataType::Interval(IntervalUnit::YearMonth),
        Type::DayTimeInterval => DataType::Duration(TimeUnit::Microsecond),
        Type::CalendarInterval => DataType::Interval(IntervalUnit::MonthDayNano),
        Type::Variant(_) => {
            children[1].set_metadata(HashMap::from([(
                VARIANT_MARK.to_owned(),
                "true".to_owned(),
            )]));
            DataType::Struct(children.into())
        }
        Type::Array(_) => DataType::List(Arc::new(children.remove(0))),
        Type::Map(_) => DataType::Map(
            Arc::new(arrow_schema::Field::new_struct("entries", children, false)),
            false,
        ),
        Type::Struct(_) => DataType::Struct(children.into()),
    };
    arrow_schema::Field::new(&field.name, data_type, field.nullable).with_metadata(metadata)
}

fn import_fields(
    parent: &SchemaNode<'_>,
    spark: &SparkVersion,
    depth: usize,
) -> Result<Vec<Field>, Fault> {
    let field = |node: &SchemaNode<'_>| {
        let ty = import_type(node, spark, depth + 1).map_err(|fault| fault.within(node.name))?;
        let metadata = node
            .metadata(SPARK_METADATA)
            .and_then(|json| serde_json::from_str(&json).ok());
        Ok(Field {
            metadata: metadata.unwrap_or_default(),
            ..Field::new(node.name, ty, node.nullable)
        })
    };
    let fields = parent
        .children()?
        .iter()
        .map(field)
        .collect::<Result<Vec<_>, Fault>>()?;
    check_names(&fields)?;
    Ok(fields)
}

fn import_type(node: &SchemaNode<'_>, spark: &SparkVersion, depth: usize) -> Result<Type, Fault> {
    check_depth(depth)?;
    if node.has_dictionary {
        refuse!("is dictionary-encoded, which Spark does not read; the library must decode it");
    }
    let child =
        |name: &str, node| import_type(node, spark, depth + 1).map_err(|fault| fault.within(name));
    Ok(match node.format {
        "+l" => {
            let [element] = &exact_children(node)?;
            Type::array(child("element", element)?, element.nullable)
        }
        "+m" => {
            let [entries] = &exact_children(node)?;
            if entries.format != "+s" {
                refuse!("is a map whose entries are not structs");
            }
            let [key, value] = &exact_children(entries)?;
            Type::map(child("key", key)?, child("value", value)?, value.nullable)
        }
        "+s" => {
            let fields = import_fields(node, spark, depth)?;
            match &fields[..] {
                [Field { name: first, ty: Type::Binary(value), .. }, Field { name: second, ty: Type::Binary(metadata), .. }]
                    if (first.as_str(), second.as_str()) == ("value", "metadata")
                        && spark.at_least(4, 0)
                        && node.children()?[1].metadata(VARIANT_MARK).as_deref() == Some("true") =>
                {
                    Type::variant(*value, *metadata)
                }
                _ => Type::Struct(fields),
            }
        }
        format => import_leaf(node, spark).ok_or_else(|| {
            let kind = describe(format);
            Fault::new(format!("has the Arrow type `{format}`{kind}, which Spark {spark} does not read; the library must convert it"))
        })?,
    })
}

fn exact_children<'a, const N: usize>(node: &SchemaNode<'a>) -> Result<[SchemaNode<'a>; N], Fault> {
    node.children()?.try_into().map_err(|children: Vec<_>| {
        Fault::new(format!(
            "has {} children where its Arrow type has {N}",
            children.len()
        ))
    })
}

fn import_leaf(node: &SchemaNode<'_>, spark: &SparkVersion) -> Option<Type> {
    Some(match node.format {
        "n" => Type::Null,
        "b" => Type::Boolean,
        "c" => Type::Byte,
        "s" => Type::Short,
        "i" => Type::Integer,
        "l" => Type::Long,
        "f" => Type::Float,
        "g" => Type::Double,
        "u" => Type::String(Encoding::Offsets32),
        "U" => Type::String(Encoding::Offsets64),
        "vu" => Type::String(Encoding::Views),
        "z" => Type::Binary(Encoding::Offsets32),
        "Z" => Type::Binary(Encoding::Offsets64),
        "vz" => Type::Binary(Encoding::Views),
        "tdD" => Type::Date,
        "tsu:" => Type::TimestampNtz,
        "tiM" => Type::YearMonthInterval,
        "tDu" => Type::DayTimeInterval,
        "tin" if spark.at_least(4, 0) => Type::CalendarInterval,
        "ttn" if spark.at_least(4, 1) => {
            let finest = if spark.at_least(4, 3) { 9 } else { 6 };
            let marked = node
                .metadata(TIME_PRECISION)
                .and_then(|digits| digits.parse().ok());
            Type::Time {
                precision: marked.filter(|&digits| digits <= finest).unwrap_or(6),
            }
        }
        zoned if zoned.starts_with("tsu:") => Type::Timestamp,
        other => match other.strip_prefix("d:")?.split(',').collect::<Vec<_>>()[..] {
            [precision, scale] | [precision, scale, "128"] => Type::decimal(precision, scale)?,
            _ => return None,
        },
    })
}

/// Words for the refused formats that people meet, to follow the format in a message.
fn describe(format: &str) -> &'static str {
    match format.split(':').next().unwrap_or_default() {
        "C" | "S" | "I" | "L" => " (an unsigned integer)",
        "e" => " (a half-precision float)",
        "d" => " (a decimal that is not 128 bits wide with 0 <= scale <= precision <= 38)",
        "w" => " (a fixed-size binary)",
        "tdm" => " (a date in milliseconds)",
        "tss" | "tsm" | "tsn" => " (a timestamp that is not in microseconds)",
        "tts" | "ttm" | "ttu" | "ttn" => " (a time of day)",
        "tDs" | "tDm" | "tDn" => " (a duration that is not in microseconds)",
        "tiD" | "tin" => " (an interval)",
        "+L" => " (a large list)",
        "+w" => " (a fixed-size list)",
        "+vl" | "+vL" => " (a list view)",
        "+ud" | "+us" => " (a union)",
        "+r" => " (run-end encoded)",
        _ => "",
    }
}
