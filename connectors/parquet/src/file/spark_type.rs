//! What Spark knows of a type beyond its Arrow form.

use std::collections::HashMap;
use std::sync::Arc;

use ferrule_sdk::arrow_schema::{DataType, Field, FieldRef, Fields, IntervalUnit, TimeUnit};
use serde_json::Value;

/// The key under which a field carries Spark's own metadata, as JSON.
pub const METADATA: &str = "SPARK::metadata::json";
const TIME_PRECISION: &str = "SPARK::time::precision";
const VARIANT_MARK: &str = "variant";

/// The entry `key` of a field's Spark metadata.
pub fn metadata(field: &Field, key: &str) -> Option<Value> {
    let json = field.metadata().get(METADATA)?;
    let mut entries: Value = json.contains(key).then(|| json.parse().ok())??;
    entries.get_mut(key).map(Value::take)
}

pub fn timestamp(is_instant: bool) -> DataType {
    DataType::Timestamp(TimeUnit::Microsecond, is_instant.then(|| "UTC".into()))
}

pub fn time(name: &str, precision: u8) -> Field {
    let metadata = HashMap::from([(TIME_PRECISION.to_owned(), precision.to_string())]);
    Field::new(name, DataType::Time64(TimeUnit::Nanosecond), true).with_metadata(metadata)
}

pub fn map(key: Field, value: Field) -> DataType {
    let pair = vec![key.with_nullable(false), value];
    DataType::Map(Arc::new(Field::new_struct("entries", pair, false)), false)
}

/// The key and the value of a map's entries.
pub fn pair(entries: &Field) -> [&FieldRef; 2] {
    match entries.data_type() {
        DataType::Struct(pair) => [&pair[0], &pair[1]],
        other => unreachable!("the entries of a map are {other}"),
    }
}

pub fn variant() -> DataType {
    let part = |name| Field::new(name, DataType::Binary, false);
    let mark = HashMap::from([(VARIANT_MARK.to_owned(), "true".to_owned())]);
    DataType::Struct(vec![part("value"), part("metadata").with_metadata(mark)].into())
}

pub fn is_variant(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Struct(parts)
        if parts.len() == 2 && parts[1].metadata().contains_key(VARIANT_MARK))
}

/// The type in the words of Spark SQL, without the types inside it.
pub fn describe(data_type: &DataType) -> String {
    use DataType::*;

    let name = match data_type {
        Null => "void",
        Boolean => "boolean",
        Int8 => "tinyint",
        Int16 => "smallint",
        Int32 => "int",
        Int64 => "bigint",
        Float32 => "float",
        Float64 => "double",
        Decimal128(precision, scale) => &format!("decimal({precision},{scale})"),
        Utf8 => "string",
        Binary => "binary",
        Date32 => "date",
        Timestamp(_, Some(_)) => "timestamp",
        Timestamp(_, None) => "timestamp_ntz",
        Time64(_) => "time",
        Interval(IntervalUnit::YearMonth) => "interval year to month",
        Duration(_) => "interval day to second",
        List(_) => "array",
        Map(..) => "map",
        Struct(_) if is_variant(data_type) => "variant",
        Struct(_) => "struct",
        other => &other.to_string(),
    };
    name.to_owned()
}

/// The path of a field for messages, such as `orders.element.price`.
pub fn child_path(parent: &str, name: &str) -> String {
    match parent {
        "" => name.to_owned(),
        _ => format!("{parent}.{name}"),
    }
}

/// `fields` with nulls allowed wherever Spark can have them.
pub fn nullable(fields: &Fields) -> Fields {
    fn field(field: &FieldRef) -> Field {
        let changed = Field::clone(field).with_data_type(within(field.data_type()));
        changed.with_nullable(true)
    }

    fn within(data_type: &DataType) -> DataType {
        match data_type {
            DataType::Struct(_) if is_variant(data_type) => data_type.clone(),
            DataType::Struct(fields) => DataType::Struct(nullable(fields)),
            DataType::List(item) => DataType::List(field(item).into()),
            DataType::Map(entries, _) => {
                let [key, value] = pair(entries).map(field);
                map(key, value)
            }
            _ => data_type.clone(),
        }
    }

    fields.iter().map(field).collect()
}
