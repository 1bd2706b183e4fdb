//! The schema that Spark writes into a footer, which its reader prefers to the Parquet types.
//!
//! It can say more than they do: an interval is stored as a plain integer, and a collated string
//! as a plain string. Such a column must not be read as what it is stored as.

use std::iter;

use ferrule_sdk::arrow_schema::{DataType, Field, Fields};
use ferrule_sdk::{Context, Result, ensure};
use parquet::file::metadata::FileMetaData;
use serde_json::Value;

use crate::file::footer_value;

/// Fails if Spark would infer other columns than `fields`.
pub fn check(footer: &FileMetaData, fields: &Fields) -> Result<()> {
    let Some(json) = footer_value(footer, "org.apache.spark.sql.parquet.row.metadata") else {
        return Ok(());
    };
    let schema: Value = serde_json::from_str(json)
        .context("the Spark schema in its footer is not JSON (give a schema)")?;
    let recorded = recorded_fields(&schema);
    ensure!(
        recorded.len() == fields.len(),
        "the Spark schema in its footer has other columns than the file (give a schema)"
    );
    for (recorded, field) in iter::zip(recorded, fields) {
        ensure!(
            is_same_field(recorded, field),
            "column `{}` is not supported (give a schema to read it as it is stored, or without \
             it): Spark recorded it as {recorded}",
            field.name()
        );
    }
    Ok(())
}

fn recorded_fields(structure: &Value) -> &[Value] {
    structure["fields"].as_array().map_or(&[], Vec::as_slice)
}

fn is_same_field(recorded: &Value, field: &Field) -> bool {
    let metadata = &recorded["metadata"];
    // Spark pads what it compares with a CHAR. A VARCHAR reads as any string does.
    let declared = metadata["__CHAR_VARCHAR_TYPE_STRING"].as_str();
    let is_padded = declared.is_some_and(|text| text.replace("varchar(", "").contains("char("));
    recorded["name"] == **field.name()
        && !is_padded
        && metadata["__COLLATIONS"].is_null()
        && is_same_type(&recorded["type"], field.data_type())
}

fn is_same_type(recorded: &Value, data_type: &DataType) -> bool {
    use DataType::*;

    let name = match data_type {
        Boolean => "boolean",
        Int8 => "byte",
        Int16 => "short",
        Int32 => "integer",
        Int64 => "long",
        Float32 => "float",
        Float64 => "double",
        Decimal128(precision, scale) => &format!("decimal({precision},{scale})"),
        Utf8View => "string",
        BinaryView => "binary",
        Date32 => "date",
        Timestamp(_, Some(_)) => "timestamp",
        Timestamp(_, None) => "timestamp_ntz",
        List(item) => return is_same_type(&recorded["elementType"], item.data_type()),
        Map(entries, _) => {
            let Struct(pair) = entries.data_type() else {
                return false;
            };
            return iter::zip(["keyType", "valueType"], pair)
                .all(|(key, field)| is_same_type(&recorded[key], field.data_type()));
        }
        Struct(fields) => {
            let recorded = recorded_fields(recorded);
            return recorded.len() == fields.len()
                && iter::zip(recorded, fields).all(|(json, field)| is_same_field(json, field));
        }
        _ => return false,
    };
    recorded == name
}
