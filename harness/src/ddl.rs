//! Schemas as Spark's users write them. DDL is only respelled as Spark's JSON, so that the loader
//! alone decides which types there are.

use ferrule_loader::Schema;
use serde_json::{Value, json};

use crate::library::SPARK;
use crate::{Error, Result};

/// Keeps the recursion within the stack. The loader's own limit is lower.
const MAX_DEPTH: usize = 128;

/// Reads Spark's DDL, such as `id BIGINT NOT NULL, tags ARRAY<STRING>`, or the JSON of a
/// `StructType`.
pub fn parse_schema(text: &str) -> Result<arrow_schema::Schema> {
    let mut input = Input(text.trim());
    let json = if input.0.starts_with('{') {
        input.0.to_owned()
    } else {
        let schema = match Input(input.0).has_start(&["struct", "<"]) {
            true => input.data_type(0)?,
            false => input.fields(0)?,
        };
        if !input.0.is_empty() {
            return Err(input.expected("a comma"));
        }
        schema.to_string()
    };
    Ok(Schema::from_spark_json(&json)?.to_arrow("UTC"))
}

/// The type of each column, as Spark's SQL spells it.
pub fn type_names(schema: &arrow_schema::Schema) -> Result<Vec<String>> {
    Ok(Schema::from_arrow(schema, &SPARK)?.type_names().collect())
}

/// What is left of the text, from its next token on.
struct Input<'a>(&'a str);

impl<'a> Input<'a> {
    fn fields(&mut self, depth: usize) -> Result<Value> {
        let mut fields = Vec::new();
        while fields.is_empty() || self.take(",") {
            let name = self.name()?;
            self.take(":");
            let ty = self.data_type(depth)?;
            let nullable = !self.take("not");
            if !nullable {
                self.expect("null")?;
            }
            fields.push(json!({ "name": name, "type": ty, "nullable": nullable }));
        }
        Ok(json!({ "type": "struct", "fields": fields }))
    }

    fn data_type(&mut self, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(self.expected("less nesting"));
        }
        let name = self.word("a type")?.to_lowercase();
        if !["array", "map", "struct"].contains(&name.as_str()) {
            return self.leaf(&name).map(Value::from);
        }
        self.expect("<")?;
        let ty = match name.as_str() {
            "array" => {
                let element = self.data_type(depth + 1)?;
                json!({ "type": name, "elementType": element, "containsNull": true })
            }
            "map" => {
                let key = self.data_type(depth + 1)?;
                self.expect(",")?;
                let value = self.data_type(depth + 1)?;
                json!({
                    "type": name, "keyType": key, "valueType": value, "valueContainsNull": true
                })
            }
            _ if self.peek() == ">" => json!({ "type": name, "fields": [] }),
            _ => self.fields(depth + 1)?,
        };
        self.expect(">")?;
        Ok(ty)
    }

    fn leaf(&mut self, name: &str) -> Result<String> {
        let mut arguments = Vec::new();
        if self.take("(") {
            while arguments.is_empty() || self.take(",") {
                arguments.push(self.word("a number")?);
            }
            self.expect(")")?;
        }
        Ok(match (name, &arguments[..]) {
            ("tinyint", []) => "byte".into(),
            ("smallint", []) => "short".into(),
            ("int", []) => "integer".into(),
            ("bigint", []) => "long".into(),
            ("real", []) => "float".into(),
            ("timestamp_ltz", []) => "timestamp".into(),
            ("time", []) => "time(6)".into(),
            ("decimal" | "dec" | "numeric", []) => "decimal(10,0)".into(),
            ("decimal" | "dec" | "numeric", [precision]) => format!("decimal({precision},0)"),
            ("dec" | "numeric", _) => format!("decimal({})", arguments.join(",")),
            ("interval", []) => {
                let parts = ["year", "month", "day", "hour", "minute", "second", "to"];
                let next = || parts.into_iter().find(|part| self.take(part));
                Vec::from_iter([name].into_iter().chain(std::iter::from_fn(next))).join(" ")
            }
            (_, []) => name.into(),
            _ => format!("{name}({})", arguments.join(",")),
        })
    }

    /// Between backticks a name may hold anything, and two of them stand for one.
    fn name(&mut self) -> Result<String> {
        let mut parts = Vec::new();
        while let Some(quoted) = self.0.strip_prefix('`') {
            let Some((part, rest)) = quoted.split_once('`') else {
                return Err(self.expected("a name with a closing backtick"));
            };
            parts.push(part);
            self.0 = rest;
        }
        if parts.is_empty() {
            parts.push(self.word("a column's name")?);
        }
        self.0 = self.0.trim_start();
        Ok(parts.join("`"))
    }

    /// A word, or else one character.
    fn peek(&self) -> &'a str {
        let word = self.0.len() - self.0.trim_start_matches(is_in_word).len();
        &self.0[..self.0.ceil_char_boundary(word.max(1))]
    }

    fn word(&mut self, what: &str) -> Result<&'a str> {
        let token = self.peek();
        match token.starts_with(is_in_word) && self.take(token) {
            true => Ok(token),
            false => Err(self.expected(what)),
        }
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek().eq_ignore_ascii_case(token);
        if is_next {
            self.0 = self.0[token.len()..].trim_start();
        }
        is_next
    }

    fn has_start(mut self, tokens: &[&str]) -> bool {
        tokens.iter().all(|token| self.take(token))
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        match self.take(token) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{token}`"))),
        }
    }

    fn expected(&self, what: &str) -> Error {
        let place = match self.0 {
            "" => "its end".to_owned(),
            rest => format!("`{rest:.30}`"),
        };
        Error(format!(
            "the schema needs {what} at {place}; write it as in `id BIGINT, tags ARRAY<STRING>`"
        ))
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
