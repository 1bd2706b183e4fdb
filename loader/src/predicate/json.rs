//! Predicates as the JSON of the JNI interface.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::render::{Text, render};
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
    render(predicate, |node| {
        match (&node.kind, node.parent_operator(predicate)) {
            (Kind::Function(function), _) => function.operator.map(|_| {
                let start = format!(
                    r#"{{"type":"function","name":"{}","children":["#,
                    function.name
                );
                Text::list(start, ",", "]}")
            }),
            // Only a function may stand for a truth value, and so `ALWAYS_TRUE` may not.
            (Kind::Unknown, _) | (_, None | Some(Operator::And | Operator::Or | Operator::Not)) => {
                None
            }
            (Kind::Column(column), Some(operator)) => {
                let is_null_test = matches!(operator, Operator::IsNull | Operator::IsNotNull);
                let json = format!(r#"{{"type":"column","name":{}}}"#, json!(column.names));
                (is_null_test || !column.field.ty.is_nested()).then(|| Text::leaf(json))
            }
            (Kind::Literal(literal), _) => {
                let (ty, value) = (json!(literal.ty), value(literal.value)?);
                Some(Text::leaf(format!(
                    r#"{{"type":"literal","dataType":{ty},"value":{value}}}"#
                )))
            }
        }
    })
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
