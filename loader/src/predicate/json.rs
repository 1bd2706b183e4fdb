//! Predicates as the JSON of the JNI interface.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::{Filters, Kind, Node, Operator, Value};

impl Filters<'_> {
    /// The position and the text of each predicate that has one.
    pub fn to_json(&self) -> Vec<(usize, String)> {
        let encoded = self
            .predicates
            .iter()
            .map(|predicate| encode(predicate))
            .enumerate();
        encoded
            .filter_map(|(position, json)| Some((position, to_ascii(&json?))))
            .collect()
    }
}

/// `None` if any part has no form. Leaving that part out would be wrong beneath a `NOT`.
fn encode(predicate: &[Node<'_>]) -> Option<String> {
    let mut text = String::new();
    // The functions whose lists of children are not closed.
    let mut open = Vec::new();
    for (position, node) in predicate.iter().enumerate() {
        while open
            .pop_if(|function| Some(*function) != node.parent)
            .is_some()
        {
            text += "]}";
        }
        if node.parent.is_some_and(|parent| parent + 1 != position) {
            text += ",";
        }
        text += &match &node.kind {
            Kind::Function(function) => {
                function.operator?;
                open.push(position);
                format!(
                    r#"{{"type":"function","name":"{}","children":["#,
                    function.name
                )
            }
            Kind::Column(column) => {
                let is_null_test = matches!(
                    node.parent_operator(predicate),
                    Some(Operator::IsNull | Operator::IsNotNull)
                );
                if column.field.ty.is_nested() && !is_null_test {
                    return None;
                }
                format!(r#"{{"type":"column","name":{}}}"#, json!(column.names))
            }
            Kind::Literal(literal) => {
                let (ty, value) = (json!(literal.ty), value(literal.value)?);
                format!(r#"{{"type":"literal","dataType":{ty},"value":{value}}}"#)
            }
            Kind::Unknown => return None,
        };
    }
    Some(text + &"]}".repeat(open.len()))
}

fn value(value: Value<'_>) -> Option<serde_json::Value> {
    Some(match value {
        Value::Null => json!(null),
        Value::Boolean(value) => json!(value),
        Value::Integer(value) => json!(value),
        Value::Float(value) => serde_json::Number::from_f64(value)?.into(),
        Value::Decimal(text) | Value::Text(text) => json!(text),
        Value::Binary(bytes) => json!(BASE64_STANDARD.encode(bytes)),
    })
}

/// Libraries read it with `GetStringUTFChars`, which is UTF-8 only inside the BMP.
fn to_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x80) => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04X}"),
        }
    }
    ascii
}
