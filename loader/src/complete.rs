//! Lets a library add columns to a schema that the user gave, and order them.

use std::mem;

use serde_json::Value;

use crate::fault::{Fault, refuse};
use crate::{Action, Error, Options, Schema, Source};

impl Source {
    /// Whether [`Self::complete_schema`] would ask the library.
    pub fn completes_schemas(&self) -> bool {
        self.library.interface.completes_schemas()
    }

    /// The schema of a batch read for which the user gave one, or `None` if it stays as it is. Both
    /// are Spark's JSON.
    pub fn complete_schema(
        &self,
        options: &Options,
        given: &str,
        zone: &str,
    ) -> Result<Option<String>, Error> {
        if !self.completes_schemas() {
            return Ok(None);
        }
        self.with_handle(options, None, Action::InferSchema, |source| {
            let exported = Schema::from_spark_json(given)?.export(zone)?;
            let Some(completed) = source.complete_schema(exported)? else {
                return Ok(None);
            };
            let completed = Schema::import(&completed, &self.library.spark)?;
            keep_given_columns(given, &completed.to_spark_json()).map(Some)
        })
    }
}

/// Puts the user's own columns back, with the metadata and collations that Arrow does not carry.
fn keep_given_columns(given: &str, completed: &str) -> Result<String, Fault> {
    let parse = |json| serde_json::from_str(json).map_err(|error| Fault::new(error.to_string()));
    let (given, mut completed): (Value, Value) = (parse(given)?, parse(completed)?);
    for column in given["fields"].as_array().into_iter().flatten() {
        let mut columns = completed["fields"].as_array_mut().into_iter().flatten();
        let Some(place) = columns.find(|other| other["name"] == column["name"]) else {
            let name = column["name"].as_str().unwrap_or_default();
            refuse!("`complete_schema` left out the given column `{name}`");
        };
        let answer = mem::replace(place, column.clone());
        allow_nulls(place, &answer);
    }
    Ok(completed.to_string())
}

/// Lets a field or type, and its parts, be null wherever the library's `answer` does.
fn allow_nulls(given: &mut Value, answer: &Value) {
    match given {
        Value::Array(fields) => {
            for (index, field) in fields.iter_mut().enumerate() {
                allow_nulls(field, &answer[index]);
            }
        }
        Value::Object(parts) => {
            for (key, part) in parts {
                match key.as_str() {
                    "nullable" | "containsNull" | "valueContainsNull" if answer[key] == true => {
                        *part = true.into();
                    }
                    "metadata" => {}
                    _ => allow_nulls(part, &answer[key]),
                }
            }
        }
        _ => {}
    }
}
