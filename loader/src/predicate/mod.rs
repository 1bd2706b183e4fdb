//! The filters of a scan: one model, from which come the JSON of the JNI interface and the domains
//! of the C interface.
//!
//! A predicate is a flat list of nodes, parents first, and nothing here recurses. Spark's own limit
//! on nesting is therefore the only one.

mod domain;
mod encode;
mod export;
mod json;
mod leaf;
mod ranges;
mod render;
mod show;
#[cfg(test)]
mod tests;
mod wire;

pub use encode::FilterWriter;

use crate::schema::Field;

/// The predicates that Spark offers. A row matches if all are true.
pub(crate) struct Filters<'a> {
    predicates: Vec<Vec<Node<'a>>>,
}

/// What a library has used to skip rows. Spark applies all filters and the limit again.
#[derive(Debug, Default)]
pub(crate) struct Pushed {
    /// The positions of the predicates.
    pub filters: Vec<usize>,
    /// The domains, as the plan shows them.
    pub domains: Vec<String>,
    /// The limit.
    pub limit: Option<i32>,
}

struct Node<'a> {
    /// The position of the function that this is an operand of.
    parent: Option<usize>,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Function(Function<'a>),
    Column(Column<'a>),
    Literal(Literal<'a>),
    /// What no library can be told, such as a cast or a collated column.
    Unknown,
}

struct Function<'a> {
    name: &'a str,
    /// `None` for a function that the interfaces lack.
    operator: Option<Operator>,
    arity: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Compare(Comparison),
    In,
    IsNull,
    IsNotNull,
    StartsWith,
    /// `ENDS_WITH` and `CONTAINS`, which narrow no range.
    Search,
    And,
    Or,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Comparison {
    Equal,
    NotEqual,
    NullSafeEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// A column, or a field inside structs, that compares by its bytes.
struct Column<'a> {
    names: Vec<&'a str>,
    /// The position of each name among its siblings.
    path: Vec<i32>,
    field: &'a Field,
}

struct Literal<'a> {
    /// As Spark's `catalogString` spells it.
    ty: &'a str,
    value: Value<'a>,
}

/// A constant in a filter.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names are those of Spark's types")]
pub enum Value<'a> {
    Null,
    Boolean(bool),
    /// Also the days of a date, and the microseconds of a timestamp.
    Integer(i64),
    Float(f64),
    /// In plain notation.
    Decimal(&'a str),
    Text(&'a str),
    Binary(&'a [u8]),
}

impl Filters<'_> {
    pub fn is_empty(&self) -> bool {
        self.predicates.is_empty()
    }
}

impl Operator {
    fn named(name: &str, arity: usize) -> Option<Self> {
        Some(match (name, arity) {
            ("=", 2) => Self::Compare(Comparison::Equal),
            ("<>", 2) => Self::Compare(Comparison::NotEqual),
            ("<=>", 2) => Self::Compare(Comparison::NullSafeEqual),
            ("<", 2) => Self::Compare(Comparison::Less),
            ("<=", 2) => Self::Compare(Comparison::LessOrEqual),
            (">", 2) => Self::Compare(Comparison::Greater),
            (">=", 2) => Self::Compare(Comparison::GreaterOrEqual),
            ("IN", 1..) => Self::In,
            ("IS_NULL", 1) => Self::IsNull,
            ("IS_NOT_NULL", 1) => Self::IsNotNull,
            ("STARTS_WITH", 2) => Self::StartsWith,
            ("ENDS_WITH" | "CONTAINS", 2) => Self::Search,
            ("AND", 2) => Self::And,
            ("OR", 2) => Self::Or,
            ("NOT", 1) => Self::Not,
            _ => return None,
        })
    }
}

impl Node<'_> {
    /// The operator that this node is an operand of.
    fn parent_operator(&self, predicate: &[Self]) -> Option<Operator> {
        match &predicate[self.parent?].kind {
            Kind::Function(function) => function.operator,
            _ => None,
        }
    }
}
