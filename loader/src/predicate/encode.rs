//! Writes predicates in the form that `wire` reads, for hosts other than Spark.

use super::wire::{self, BYTES, COLUMN, FLOAT, FUNCTION, INTEGER, LITERAL, NULL};
use super::{Column, Value};
use crate::Schema;
use crate::fault::{Fault, refuse};
use crate::schema::Type;

/// The filters of a scan, written one node at a time: each function, then its operands.
pub struct FilterWriter<'a> {
    schema: &'a Schema,
    bytes: Vec<u8>,
}

impl<'a> FilterWriter<'a> {
    /// For filters on the columns of `schema`.
    pub fn new(schema: &'a Schema) -> Self {
        let bytes = Vec::new();
        Self { schema, bytes }
    }

    /// A function by Spark's name, such as `<=` or `IS_NULL`.
    pub fn function(&mut self, name: &str, arity: usize) {
        self.bytes.push(FUNCTION);
        self.counted(name.as_bytes());
        self.count(arity);
    }

    /// A column, or a field inside structs, and then constants of its type.
    pub fn operands(&mut self, path: &[String], constants: &[Value<'_>]) -> Result<(), Fault> {
        let about = |fault: Fault| fault.within(&path.join("."));
        let names = path.iter().map(String::as_str).collect();
        let Some(Column { field, .. }) = wire::resolve(names, self.schema) else {
            return Err(about(Fault::new(
                "is not in the schema, or has a collation",
            )));
        };
        self.bytes.push(COLUMN);
        self.count(path.len());
        path.iter().for_each(|name| self.counted(name.as_bytes()));
        (constants.iter()).try_for_each(|&value| self.literal(&field.ty, value).map_err(about))
    }

    /// What [`Source::plan_scan`](crate::Source::plan_scan) takes.
    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    fn literal(&mut self, ty: &Type, value: Value<'_>) -> Result<(), Fault> {
        self.bytes.push(LITERAL);
        self.counted(ty.to_string().as_bytes());
        match (value, ty) {
            (Value::Null, _) => self.bytes.push(NULL),
            (Value::Boolean(flag), Type::Boolean) => self.integer(flag.into()),
            (Value::Integer(number), Type::Float | Type::Double) => self.float(number as f64, ty),
            (Value::Integer(number), Type::Decimal { .. }) => self.text(number.to_string()),
            (Value::Integer(number), _) if holds(ty, number) => self.integer(number),
            (Value::Float(number), Type::Float | Type::Double) => self.float(number, ty),
            (Value::Decimal(text) | Value::Text(text), Type::Decimal { .. })
            | (Value::Text(text), Type::String(_)) => self.text(text),
            (Value::Binary(bytes), Type::Binary(_)) => self.text(bytes),
            _ => refuse!("has the type {ty}, and cannot be compared with {value:?}"),
        }
        Ok(())
    }

    fn integer(&mut self, number: i64) {
        self.bytes.push(INTEGER);
        self.bytes.extend(number.to_be_bytes());
    }

    fn float(&mut self, number: f64, ty: &Type) {
        let number = match ty {
            Type::Float => f64::from(number as f32),
            _ => number,
        };
        self.bytes.push(FLOAT);
        self.bytes.extend(number.to_be_bytes());
    }

    fn text(&mut self, bytes: impl AsRef<[u8]>) {
        self.bytes.push(BYTES);
        self.counted(bytes.as_ref());
    }

    fn count(&mut self, count: usize) {
        self.bytes.extend((count as i32).to_be_bytes());
    }

    fn counted(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.bytes.extend(bytes);
    }
}

fn holds(ty: &Type, number: i64) -> bool {
    match ty {
        Type::Byte => i8::try_from(number).is_ok(),
        Type::Short => i16::try_from(number).is_ok(),
        Type::Integer | Type::Date => i32::try_from(number).is_ok(),
        Type::Long | Type::Timestamp | Type::TimestampNtz => true,
        _ => false,
    }
}
