//! Reads predicates as Java's `PredicateWriter` writes them, which documents the form.

use super::{Column, Filters, Function, Kind, Literal, Node, Operator, Value};
use crate::schema::Type;
use crate::{Fault, Schema};

pub(super) const FUNCTION: u8 = b'F';
pub(super) const COLUMN: u8 = b'C';
pub(super) const LITERAL: u8 = b'L';

pub(super) const NULL: u8 = b'n';
pub(super) const INTEGER: u8 = b'i';
pub(super) const FLOAT: u8 = b'f';
pub(super) const BYTES: u8 = b'b';

/// An expression or a value of any other class.
const OTHER: u8 = b'?';

impl<'a> Filters<'a> {
    pub fn decode(wire: &'a [u8], schema: &'a Schema) -> Result<Self, Fault> {
        let mut input = Input(wire);
        let predicates =
            std::iter::from_fn(|| (!input.0.is_empty()).then(|| input.predicate(schema)));
        let predicates = predicates
            .collect::<Option<_>>()
            .ok_or_else(|| Fault::new("its filters are malformed"))?;
        Ok(Self { predicates })
    }
}

/// Each method gives `None` for malformed input.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn predicate(&mut self, schema: &'a Schema) -> Option<Vec<Node<'a>>> {
        let mut nodes = Vec::new();
        // The functions that lack operands, and how many.
        let mut open: Vec<(usize, usize)> = Vec::new();
        loop {
            let parent = open.last_mut().map(|(position, missing)| {
                *missing -= 1;
                *position
            });
            open.pop_if(|(_, missing)| *missing == 0);
            let kind = self.node(schema)?;
            if let Kind::Function(Function {
                arity: arity @ 1.., ..
            }) = kind
            {
                open.push((nodes.len(), arity));
            }
            nodes.push(Node { parent, kind });
            if open.is_empty() {
                return Some(nodes);
            }
        }
    }

    fn node(&mut self, schema: &'a Schema) -> Option<Kind<'a>> {
        Some(match self.array()? {
            [FUNCTION] => {
                let (name, arity) = (self.text()?, self.count()?);
                Kind::Function(Function {
                    name,
                    operator: Operator::named(name, arity),
                    arity,
                })
            }
            [COLUMN] => {
                let mut names = (0..self.count()?)
                    .map(|_| self.text())
                    .collect::<Option<Vec<_>>>()?;
                if let Some(name) = names.first_mut() {
                    *name = spelling(name, schema);
                }
                resolve(names, schema).map_or(Kind::Unknown, Kind::Column)
            }
            [LITERAL] => {
                let ty = self.text()?;
                self.value(ty)?
                    .map_or(Kind::Unknown, |value| Kind::Literal(Literal { ty, value }))
            }
            [OTHER] => Kind::Unknown,
            _ => return None,
        })
    }

    /// `Some(None)` for a value that the interfaces have no form for.
    fn value(&mut self, ty: &str) -> Option<Option<Value<'a>>> {
        Some(match self.array()? {
            [NULL] => Some(Value::Null),
            [INTEGER] => match (ty, i64::from_be_bytes(self.array()?)) {
                ("boolean", number) => Some(Value::Boolean(number != 0)),
                (
                    "tinyint" | "smallint" | "int" | "bigint" | "date" | "timestamp"
                    | "timestamp_ntz",
                    number,
                ) => Some(Value::Integer(number)),
                _ => None,
            },
            [FLOAT] => Some(Value::Float(f64::from_be_bytes(self.array()?))),
            [BYTES] => match (ty, self.bytes()?) {
                ("binary", bytes) => Some(Value::Binary(bytes)),
                ("string" | "string collate UTF8_BINARY", bytes) => {
                    str::from_utf8(bytes).ok().map(Value::Text)
                }
                (_, bytes) if ty.starts_with("decimal(") => {
                    str::from_utf8(bytes).ok().map(Value::Decimal)
                }
                _ => None,
            },
            [OTHER] => None,
            _ => return None,
        })
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn count(&mut self) -> Option<usize> {
        usize::try_from(i32::from_be_bytes(self.array()?)).ok()
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }
}

/// A runtime filter names its column as the query does, in whatever letter case.
fn spelling<'a>(name: &'a str, schema: &'a Schema) -> &'a str {
    let names = || schema.columns.iter().map(|column| column.name.as_str());
    if names().any(|own| own == name) {
        return name;
    }
    let lower = name.to_lowercase();
    let mut alike = names().filter(|own| own.to_lowercase() == lower);
    alike
        .next()
        .filter(|_| alike.next().is_none())
        .unwrap_or(name)
}

pub(super) fn resolve<'a>(names: Vec<&'a str>, schema: &'a Schema) -> Option<Column<'a>> {
    let (mut siblings, mut path, mut found) = (&schema.columns[..], Vec::new(), None);
    for name in &names {
        let position = siblings.iter().position(|field| field.name == *name)?;
        path.push(position as i32);
        let field = *found.insert(&siblings[position]);
        siblings = if let Type::Struct(fields) = &field.ty {
            fields
        } else {
            &[]
        };
    }
    let field = found.filter(|field| !field.has_collation())?;
    Some(Column { names, path, field })
}
