//! How Spark's types are stored, and the footer that tells Spark what they were.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::types::{Time64MicrosecondType, Time64NanosecondType};
use ferrule_sdk::arrow_array::{Array, ArrayRef, make_array};
use ferrule_sdk::arrow_schema::{
    DataType, Field, FieldRef, Fields, IntervalUnit, Schema, SchemaRef, TimeUnit,
};
use ferrule_sdk::{Context, Result, bail, ensure};
use parquet::arrow::PARQUET_FIELD_ID_META_KEY;
use parquet::file::metadata::KeyValue;
use serde_json::{Value, json};

pub struct FileSchema {
    /// The columns in types that the `parquet` crate stores as Spark does.
    pub stored: SchemaRef,
    spark: Value,
}

impl FileSchema {
    pub fn new(schema: &Schema, has_field_ids: bool) -> Result<Self> {
        ensure!(!schema.fields().is_empty(), "a Parquet file needs a column");
        let (fields, spark) = Mapping { has_field_ids }.structure(schema.fields())?;
        let stored = Arc::new(Schema::new(fields));
        Ok(Self { stored, spark })
    }

    pub fn footer(&self) -> Vec<KeyValue> {
        [
            (
                "org.apache.spark.sql.parquet.row.metadata",
                self.spark.to_string(),
            ),
            // Spark takes a file of 3.1 or later to be in the proleptic calendar. Without a version,
            // Spark 3 refuses old dates.
            ("org.apache.spark.version", "3.5.0".to_owned()),
        ]
        .map(|(key, value)| KeyValue::new(key.to_owned(), value))
        .into()
    }
}

struct Mapping {
    has_field_ids: bool,
}

/// Each function gives what is stored, and Spark's JSON for the type.
impl Mapping {
    fn structure(&self, fields: &Fields) -> Result<(Fields, Value)> {
        ensure!(!fields.is_empty(), "Parquet has no struct without fields");
        let (mut stored, mut described, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        for field in fields {
            let name = field.name();
            ensure!(
                names.insert(name.to_lowercase()),
                "two columns or fields are named `{name}`, in some letter case: rename one"
            );
            let (mut child, data_type) =
                (self.field(field)).with_context(|| format!("cannot write `{name}`"))?;
            let metadata = match field.metadata().get("SPARK::metadata::json") {
                Some(text) => serde_json::from_str(text)?,
                None => json!({}),
            };
            if let Some(id) = metadata["parquet.field.id"]
                .as_i64()
                .filter(|_| self.has_field_ids)
            {
                let id = (PARQUET_FIELD_ID_META_KEY.to_owned(), id.to_string());
                child.set_metadata(HashMap::from([id]));
            }
            stored.push(child);
            described.push(json!({
                "name": name,
                "type": data_type,
                "nullable": field.is_nullable(),
                "metadata": metadata,
            }));
        }
        Ok((
            stored.into(),
            json!({ "type": "struct", "fields": described }),
        ))
    }

    fn field(&self, field: &Field) -> Result<(Field, Value)> {
        use DataType::*;

        let same = |name: &str| (field.data_type().clone(), json!(name));
        let (stored, spark) = match field.data_type() {
            Boolean => same("boolean"),
            Int8 => same("byte"),
            Int16 => same("short"),
            Int32 => same("integer"),
            Int64 => same("long"),
            Float32 => same("float"),
            Float64 => same("double"),
            Decimal128(precision, scale @ 0..) => same(&format!("decimal({precision},{scale})")),
            Utf8 | LargeUtf8 | Utf8View => same("string"),
            Binary | LargeBinary | BinaryView => same("binary"),
            Date32 => same("date"),
            Timestamp(TimeUnit::Microsecond, Some(_)) => same("timestamp"),
            Timestamp(TimeUnit::Microsecond, None) => same("timestamp_ntz"),
            Interval(IntervalUnit::YearMonth) => (Int32, json!("interval year to month")),
            Duration(TimeUnit::Microsecond) => (Int64, json!("interval day to second")),
            Time64(TimeUnit::Nanosecond) => {
                let precision = field.metadata().get("SPARK::time::precision");
                let precision: u8 = precision.map_or(Ok(6), |it| it.parse())?;
                ensure!(
                    precision <= 6,
                    "a time finer than microseconds is not supported"
                );
                (
                    Time64(TimeUnit::Microsecond),
                    json!(format!("time({precision})")),
                )
            }
            List(element) => {
                let (stored, spark) = self.field(element)?;
                let contains_null = element.is_nullable();
                let spark =
                    json!({ "type": "array", "elementType": spark, "containsNull": contains_null });
                (List(stored.into()), spark)
            }
            Map(entries, sorted) => {
                let [key, value] = children(entries.data_type()) else {
                    bail!("a map needs a key and a value");
                };
                let (keys, values) = (self.field(key)?, self.field(value)?);
                let spark = json!({
                    "type": "map",
                    "keyType": keys.1,
                    "valueType": values.1,
                    "valueContainsNull": value.is_nullable(),
                });
                let stored = Field::new_struct(entries.name(), vec![keys.0, values.0], false);
                (Map(stored.into(), *sorted), spark)
            }
            Struct(fields)
                if fields
                    .iter()
                    .any(|it| it.metadata().contains_key("variant")) =>
            {
                same("variant")
            }
            Struct(fields) => {
                let (stored, spark) = self.structure(fields)?;
                (Struct(stored), spark)
            }
            Null => bail!("Parquet files of Spark have no type `void`: cast it to another"),
            other => bail!("Parquet files of Spark have no type for {other}: cast it to another"),
        };
        Ok((Field::new(field.name(), stored, field.is_nullable()), spark))
    }
}

fn children(data_type: &DataType) -> &[FieldRef] {
    match data_type {
        DataType::List(child) | DataType::Map(child, _) => std::slice::from_ref(child),
        DataType::Struct(fields) => fields,
        _ => &[],
    }
}

/// The array in its stored type. Only times are copied.
pub fn to_stored(array: &ArrayRef, stored: &DataType) -> Result<ArrayRef> {
    if array.data_type() == stored {
        return Ok(array.clone());
    }
    if let Some(times) = array.as_primitive_opt::<Time64NanosecondType>() {
        return Ok(Arc::new(
            times.unary::<_, Time64MicrosecondType>(|it| it / 1000),
        ));
    }
    let data = array.to_data();
    let converted = (data.child_data().iter().zip(children(stored)))
        .map(|(child, field)| {
            Ok(to_stored(&make_array(child.clone()), field.data_type())?.to_data())
        })
        .collect::<Result<_>>()?;
    let builder = data.into_builder().data_type(stored.clone());
    Ok(make_array(builder.child_data(converted).build()?))
}
