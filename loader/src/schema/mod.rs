//! The types that can cross between Spark and a library, and their two outer forms: Spark's JSON
//! and Arrow's C schema.

mod arrow;
mod narrow;
mod size;
mod spark_json;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt;

pub(crate) use arrow::export_field;
pub(crate) use narrow::narrow;
use serde_json::{Map, Value};

use crate::fault::{Fault, refuse};

/// The deepest nesting. It bounds every recursion over types and arrays, also in a cyclic schema.
const MAX_DEPTH: usize = 100;

/// The columns of a table or a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    pub(crate) columns: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub name: String,
    pub ty: Type,
    pub nullable: bool,
    /// Spark's field metadata, such as a comment. It travels along and is never compared.
    pub metadata: Map<String, Value>,
}

/// A Spark type, as far as Arrow can tell it: without collation, string length or interval fields.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Null,
    Boolean,
    Byte,
    Short,
    Integer,
    Long,
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    String(Encoding),
    Binary(Encoding),
    Date,
    Timestamp,
    TimestampNtz,
    Time {
        precision: u8,
    },
    YearMonthInterval,
    DayTimeInterval,
    CalendarInterval,
    /// Laid out as a struct of the value and its metadata.
    Variant(Vec<Field>),
    Array(Box<Field>),
    /// The key and the value.
    Map(Box<[Field; 2]>),
    Struct(Vec<Field>),
}

/// How Arrow lays out strings or binaries. The numbers are shared with Java's `NativeVector`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Offsets32 = 0,
    Offsets64 = 1,
    Views = 2,
}

impl Schema {
    /// The type of each column, as Spark's SQL spells it.
    pub fn type_names(&self) -> impl Iterator<Item = String> {
        self.columns.iter().map(|column| column.ty.to_string())
    }

    /// The position of each named column.
    pub(crate) fn positions(&self, names: &[String]) -> Result<Vec<usize>, Fault> {
        let by_name: std::collections::HashMap<&str, usize> = self
            .columns
            .iter()
            .enumerate()
            .map(|(at, column)| (column.name.as_str(), at))
            .collect();
        let position = |name: &String| {
            by_name
                .get(name.as_str())
                .copied()
                .ok_or_else(|| Fault::new("is not in the schema").within(name))
        };
        names.iter().map(position).collect()
    }

    pub(crate) fn select(&self, positions: &[usize]) -> Self {
        Self {
            columns: positions
                .iter()
                .map(|&at| self.columns[at].clone())
                .collect(),
        }
    }

    pub(crate) fn with_binary_strings(&self) -> Self {
        fn retype(fields: &mut [Field]) {
            for Field { ty, .. } in fields {
                match ty {
                    Type::String(encoding) => *ty = Type::Binary(*encoding),
                    Type::Array(element) => retype(std::slice::from_mut(element)),
                    Type::Map(entry) => retype(entry.as_mut_slice()),
                    Type::Struct(fields) => retype(fields),
                    _ => {}
                }
            }
        }
        let mut schema = self.clone();
        retype(&mut schema.columns);
        schema
    }

    /// Checks that a stream has this planned schema, and adopts the stream's string encodings.
    /// Nullability stays as planned, because Spark's generated code relies on it.
    pub(crate) fn conform_to(&self, stream: &Self) -> Result<Self, Fault> {
        let mut columns = self.columns.clone();
        let conforms = |(planned, actual): (&mut Field, &Field)| {
            planned.name == actual.name && planned.ty.adopt(&actual.ty)
        };
        let shared = columns
            .iter_mut()
            .zip(&stream.columns)
            .map(conforms)
            .take_while(|&same| same)
            .count();
        match self.columns.get(shared).or(stream.columns.get(shared)) {
            None => Ok(Self { columns }),
            Some(column) => {
                let message =
                    format!("is not as planned: expected {self}, but the stream has {stream}");
                Err(Fault::new(message).within(&column.name))
            }
        }
    }
}

impl Field {
    fn new(name: &str, ty: Type, nullable: bool) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            nullable,
            metadata: Map::new(),
        }
    }

    /// Whether any string in the field compares other than by its bytes.
    pub(crate) fn has_collation(&self) -> bool {
        let is_binary = |name: &Value| {
            name.as_str()
                .is_some_and(|name| name.ends_with(".UTF8_BINARY"))
        };
        let own = self.metadata.get("__COLLATIONS").and_then(Value::as_object);
        own.is_some_and(|collations| !collations.values().all(is_binary))
            || self.ty.children().iter().any(Self::has_collation)
    }
}

impl Type {
    fn array(element: Type, nullable: bool) -> Self {
        Self::Array(Box::new(Field::new("element", element, nullable)))
    }

    fn map(key: Type, value: Type, nullable: bool) -> Self {
        Self::Map(Box::new([
            Field::new("key", key, false),
            Field::new("value", value, nullable),
        ]))
    }

    fn variant(value: Encoding, metadata: Encoding) -> Self {
        let part = |name, encoding| Field::new(name, Self::Binary(encoding), false);
        Self::Variant(vec![part("value", value), part("metadata", metadata)])
    }

    /// `None` for a decimal that Spark cannot hold.
    fn decimal(precision: &str, scale: &str) -> Option<Self> {
        let (precision, scale) = (precision.trim().parse().ok()?, scale.trim().parse().ok()?);
        ((1..=38).contains(&precision) && scale <= precision)
            .then_some(Self::Decimal { precision, scale })
    }

    pub(crate) fn is_nested(&self) -> bool {
        matches!(
            self,
            Self::Array(_) | Self::Map(_) | Self::Struct(_) | Self::Variant(_)
        )
    }

    pub(crate) fn children(&self) -> &[Field] {
        match self {
            Self::Array(element) => std::slice::from_ref(element),
            Self::Map(entry) => entry.as_slice(),
            Self::Struct(fields) | Self::Variant(fields) => fields,
            _ => &[],
        }
    }

    /// Takes over the encodings of `actual`, if it is the same type but for what Arrow keeps in
    /// metadata: the precision of a time, and the mark of a variant.
    fn adopt(&mut self, actual: &Self) -> bool {
        let fields = match (self, actual) {
            (Self::String(planned), Self::String(actual))
            | (Self::Binary(planned), Self::Binary(actual)) => {
                *planned = *actual;
                return true;
            }
            (Self::Time { .. }, Self::Time { .. }) => return true,
            (Self::Array(element), Self::Array(_)) => std::slice::from_mut(&mut **element),
            (Self::Map(entry), Self::Map(_)) => entry.as_mut_slice(),
            (Self::Struct(fields) | Self::Variant(fields), Self::Struct(_) | Self::Variant(_)) => {
                fields
            }
            (planned, actual) => return planned == actual,
        };
        fields.len() == actual.children().len()
            && (fields.iter_mut().zip(actual.children())).all(|(planned, actual)| {
                planned.name == actual.name && planned.ty.adopt(&actual.ty)
            })
    }
}

fn check_depth(depth: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        refuse!("is nested more than {MAX_DEPTH} levels deep");
    }
    Ok(())
}

/// Refuses the field names that cannot address one field of a struct through a C string.
fn check_names(fields: &[Field]) -> Result<(), Fault> {
    let mut seen = HashSet::with_capacity(fields.len());
    for Field { name, .. } in fields {
        if name.contains('\0') {
            return Err(
                Fault::new("has U+0000 in its name; rename it").within(&name.replace('\0', "\\0"))
            );
        }
        if !seen.insert(name) {
            return Err(
                Fault::new("appears twice; the fields of a struct need distinct names")
                    .within(name),
            );
        }
    }
    Ok(())
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Type::Struct(self.columns.clone()).fmt(f)
    }
}

/// The type as Spark's SQL spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "void",
            Self::Boolean => "boolean",
            Self::Byte => "tinyint",
            Self::Short => "smallint",
            Self::Integer => "int",
            Self::Long => "bigint",
            Self::Float => "float",
            Self::Double => "double",
            Self::String(_) => "string",
            Self::Binary(_) => "binary",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::TimestampNtz => "timestamp_ntz",
            Self::YearMonthInterval => "interval year to month",
            Self::DayTimeInterval => "interval day to second",
            Self::CalendarInterval => "interval",
            Self::Variant(_) => "variant",
            Self::Decimal { precision, scale } => return write!(f, "decimal({precision},{scale})"),
            Self::Time { precision } => return write!(f, "time({precision})"),
            Self::Array(element) => return write!(f, "array<{}>", element.ty),
            Self::Map(entry) => return write!(f, "map<{},{}>", entry[0].ty, entry[1].ty),
            Self::Struct(fields) => {
                let fields: Vec<String> = fields
                    .iter()
                    .map(|field| format!("{}:{}", field.name, field.ty))
                    .collect();
                return write!(f, "struct<{}>", fields.join(","));
            }
        })
    }
}
