//! Rows as one JSON document, with a row on each line.

use std::io::{self, Write};

use serde_json::json;

use super::{End, Printer};
use crate::host::Column;

pub struct Document {
    /// What comes before the rows, until it is printed.
    start: Option<String>,
    /// The columns' names as JSON.
    keys: Vec<String>,
    has_rows: bool,
}

impl Document {
    pub fn new(source: &str, columns: Vec<Column>) -> Self {
        let (source, schema) = (json!(source), json!(columns));
        Self {
            start: Some(format!(r#"{{"source":{source},"schema":{schema},"rows":["#)),
            keys: columns
                .iter()
                .map(|it| json!(it.name).to_string())
                .collect(),
            has_rows: false,
        }
    }
}

impl Printer for Document {
    fn rows(&mut self, out: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()> {
        out.write_all(self.start.take().unwrap_or_default().as_bytes())?;
        for row in rows {
            let comma = if self.has_rows { "," } else { "" };
            let members = self
                .keys
                .iter()
                .zip(row)
                .map(|(key, cell)| format!("{key}:{cell}"));
            write!(out, "{comma}\n{{{}}}", Vec::from_iter(members).join(","))?;
            self.has_rows = true;
        }
        Ok(())
    }

    fn end(&mut self, out: &mut dyn Write, end: &End) -> io::Result<()> {
        write!(out, "\n],\"truncated\":{}", !matches!(end, End::Complete))?;
        if let End::Failed(message) = end {
            write!(
                out,
                ",\"error\":{}",
                json!({ "message": message, "condition": null })
            )?;
        }
        writeln!(out, "}}")
    }
}
