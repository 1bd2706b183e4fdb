//! Schemas in the form of Spark's `StructType.json`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::{Encoding, Field, Schema, Type, check_depth, check_names};
use crate::fault::{Fault, refuse};

/// One level of a nested type. Deeper levels stay unparsed, so that the limit on nesting is ours
/// and not the JSON parser's.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Nested<'a> {
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow)]
    fields: Option<Vec<StructField<'a>>>,
    element_type: Option<&'a RawValue>,
    key_type: Option<&'a RawValue>,
    value_type: Option<&'a RawValue>,
    sql_type: Option<&'a RawValue>,
    #[serde(default, alias = "valueContainsNull")]
    contains_null: bool,
}

#[derive(Deserialize)]
struct StructField<'a> {
    name: String,
    #[serde(borrow, rename = "type")]
    ty: &'a RawValue,
    nullable: bool,
    #[serde(default)]
    metadata: Map<String, Value>,
}

impl Schema {
    /// Parses Spark's JSON, refusing by column what no library can be given.
    pub fn from_spark_json(json: &str) -> Result<Self, Fault> {
        match parse(json, 0).map_err(|fault| fault.or_about("the schema"))? {
            Type::Struct(columns) => Ok(Self { columns }),
            other => refuse!("the schema is {other}, not a struct"),
        }
    }

    /// The JSON that Spark's `DataType.fromJson` reads.
    pub fn to_spark_json(&self) -> String {
        struct_json(&self.columns).to_string()
    }
}

fn parse(json: &str, depth: usize) -> Result<Type, Fault> {
    check_depth(depth)?;
    let malformed = |error| Fault::new(format!("is not in Spark's JSON form: {error}"));
    if json.starts_with('"') {
        let name: String = serde_json::from_str(json).map_err(malformed)?;
        return parse_name(&name).ok_or_else(|| unsupported(&name));
    }
    let child = |name: &str, json: &RawValue| {
        parse(json.get(), depth + 1).map_err(|fault| fault.within(name))
    };
    match serde_json::from_str(json).map_err(malformed)? {
        Nested {
            sql_type: Some(stored),
            ..
        } => parse(stored.get(), depth + 1),
        Nested {
            element_type: Some(element),
            contains_null,
            ..
        } => Ok(Type::array(child("element", element)?, contains_null)),
        Nested {
            key_type: Some(key),
            value_type: Some(value),
            contains_null,
            ..
        } => Ok(Type::map(
            child("key", key)?,
            child("value", value)?,
            contains_null,
        )),
        Nested {
            fields: Some(fields),
            ..
        } => {
            let field = |StructField {
                             name,
                             ty,
                             nullable,
                             metadata,
                         }| {
                Ok(Field {
                    ty: child(&name, ty)?,
                    name,
                    nullable,
                    metadata,
                })
            };
            let fields = fields
                .into_iter()
                .map(field)
                .collect::<Result<Vec<_>, Fault>>()?;
            check_names(&fields)?;
            Ok(Type::Struct(fields))
        }
        Nested { kind, .. } => Err(unsupported(&kind)),
    }
}

fn unsupported(name: &str) -> Fault {
    Fault::new(format!(
        "has the type {name}, which native data sources do not support"
    ))
}

fn parse_name(name: &str) -> Option<Type> {
    let (head, rest) = name.split_once(['(', ' ']).unwrap_or((name, ""));
    let arguments = rest.trim_end_matches(')');
    Some(match (head, arguments) {
        ("void", "") => Type::Null,
        ("boolean", "") => Type::Boolean,
        ("byte", "") => Type::Byte,
        ("short", "") => Type::Short,
        ("integer", "") => Type::Integer,
        ("long", "") => Type::Long,
        ("float", "") => Type::Float,
        ("double", "") => Type::Double,
        ("binary", "") => Type::Binary(Encoding::Offsets32),
        ("date", "") => Type::Date,
        ("timestamp", "") => Type::Timestamp,
        ("timestamp_ntz", "") => Type::TimestampNtz,
        ("variant", "") => Type::variant(Encoding::Offsets32, Encoding::Offsets32),
        ("string" | "char" | "varchar", _) => Type::String(Encoding::Offsets32),
        ("decimal", _) => arguments
            .split_once(',')
            .and_then(|(precision, scale)| Type::decimal(precision, scale))?,
        ("time", _) => Type::Time {
            precision: arguments.parse().ok().filter(|&digits| digits <= 9)?,
        },
        ("interval", "") => Type::CalendarInterval,
        ("interval", "year" | "month" | "year to month") => Type::YearMonthInterval,
        ("interval", _) => Type::DayTimeInterval,
        _ => return None,
    })
}

fn type_json(ty: &Type) -> Value {
    match ty {
        Type::Byte => "byte".into(),
        Type::Short => "short".into(),
        Type::Integer => "integer".into(),
        Type::Long => "long".into(),
        Type::Array(element) => json!({
            "type": "array",
            "elementType": type_json(&element.ty),
            "containsNull": element.nullable,
        }),
        Type::Map(entry) => json!({
            "type": "map",
            "keyType": type_json(&entry[0].ty),
            "valueType": type_json(&entry[1].ty),
            "valueContainsNull": entry[1].nullable,
        }),
        Type::Struct(fields) => struct_json(fields),
        spelled_as_in_sql => spelled_as_in_sql.to_string().into(),
    }
}

fn struct_json(fields: &[Field]) -> Value {
    let field = |Field {
                     name,
                     ty,
                     nullable,
                     metadata,
                 }: &Field| {
        json!({ "name": name, "type": type_json(ty), "nullable": nullable, "metadata": metadata })
    };
    json!({ "type": "struct", "fields": Value::from_iter(fields.iter().map(field)) })
}

// A schema travels inside other documents as one string, for the same reason as `Nested`.
impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_spark_json())
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_spark_json(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
