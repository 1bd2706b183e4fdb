//! The schema that Spark records in the footers of its files, and prefers when it reads them.
//!
//! It can say more than Parquet's types do: an interval is stored as a plain integer, and a
//! collated string as a plain string.

use ferrule_sdk::arrow_schema::{DataType, Field, Fields, IntervalUnit, TimeUnit};
use ferrule_sdk::{Result, bail};
use serde_json::Value;

use super::Rules;
use super::footer::Footer;
use super::spark_type::{self, METADATA, child_path};

/// `None` if there is none, or none that the running Spark could parse.
pub fn recorded(footer: &Footer, rules: &Rules) -> Result<Option<Fields>> {
    let json = footer.value("org.apache.spark.sql.parquet.row.metadata");
    match json.and_then(|json| json.parse().ok()) {
        Some(schema) => fields("", &schema, rules),
        None => Ok(None),
    }
}

fn fields(parent: &str, structure: &Value, rules: &Rules) -> Result<Option<Fields>> {
    let member = |json: &Value| {
        let Some(name) = json["name"].as_str() else {
            return Ok(None);
        };
        let field = field(parent, name, &json["type"], rules)?;
        Ok(field.map(|field| with_metadata(field, &json["metadata"])))
    };
    match structure["fields"].as_array() {
        Some(members) => members.iter().map(member).collect(),
        None => Ok(None),
    }
}

/// It holds comments, field ids, collations, and the lengths of CHAR and VARCHAR.
fn with_metadata(mut field: Field, json: &Value) -> Field {
    if json.as_object().is_some_and(|it| !it.is_empty()) {
        let metadata = field.metadata_mut();
        metadata.insert(METADATA.to_owned(), json.to_string());
    }
    field
}

fn field(parent: &str, name: &str, json: &Value, rules: &Rules) -> Result<Option<Field>> {
    use DataType::*;

    let path = &child_path(parent, name);
    let child = |name, key| field(path, name, &json[key], rules);
    let Some(kind) = json.as_str().or(json["type"].as_str()) else {
        return Ok(None);
    };
    let refuse = || {
        let kind = json["class"].as_str().unwrap_or(kind);
        bail!(
            "Spark recorded column `{path}` as {kind}, which cannot be inferred here (give a schema)"
        )
    };
    let (head, arguments) = kind.split_once('(').unwrap_or((kind, ""));
    let numbers = arguments.split([',', ')']).map_while(|it| it.parse().ok());
    let data_type = match (head, &numbers.collect::<Vec<u8>>()[..]) {
        ("struct", []) => fields(path, json, rules)?.map(Struct),
        ("array", []) => child("element", "elementType")?.map(|it| List(it.into())),
        ("map", []) => Option::zip(child("key", "keyType")?, child("value", "valueType")?)
            .map(|(key, value)| spark_type::map(key, value)),
        ("variant", []) => (rules.spark >= (4, 0)).then(spark_type::variant),
        ("time", &[precision]) => {
            return Ok((rules.spark >= (4, 1)).then(|| spark_type::time(name, precision)));
        }
        ("decimal", &[precision, scale]) => Some(Decimal128(precision, scale.cast_signed())),
        _ => match simple_type(kind) {
            None => return refuse(),
            known => known,
        },
    };
    Ok(data_type.map(|data_type| Field::new(name, data_type, true)))
}

/// Arrow has no form for the intervals with other fields.
fn simple_type(name: &str) -> Option<DataType> {
    Some(match name {
        "void" => DataType::Null,
        "boolean" => DataType::Boolean,
        "byte" => DataType::Int8,
        "short" => DataType::Int16,
        "integer" => DataType::Int32,
        "long" => DataType::Int64,
        "float" => DataType::Float32,
        "double" => DataType::Float64,
        "string" => DataType::Utf8,
        "binary" => DataType::Binary,
        "date" => DataType::Date32,
        "timestamp" => spark_type::timestamp(true),
        "timestamp_ntz" => spark_type::timestamp(false),
        "interval year to month" => DataType::Interval(IntervalUnit::YearMonth),
        "interval day to second" => DataType::Duration(TimeUnit::Microsecond),
        _ => return None,
    })
}
