//! Derives, for each column, a superset of the values that it has in matching rows.

use std::collections::BTreeMap;

use super::leaf::leaf;
use super::ranges::Ranges;
use super::{Column, Filters, Kind, Literal, Node, Operator, Pushed};
use crate::schema::Type;

/// The values that one column may have.
#[derive(Clone)]
pub(crate) struct Domain<'a> {
    pub null_allowed: bool,
    pub nan_allowed: bool,
    pub(super) ranges: Ranges<'a>,
    pub(super) column: &'a Column<'a>,
}

impl Domain<'_> {
    pub(super) fn has_nan(&self) -> bool {
        matches!(self.column.field.ty, Type::Float | Type::Double)
    }

    fn is_nothing(&self) -> bool {
        !self.null_allowed && !self.nan_allowed && self.ranges.0.is_empty()
    }

    fn is_everything(&self) -> bool {
        self.null_allowed && self.nan_allowed == self.has_nan() && self.ranges == Ranges::all()
    }
}

/// What must hold of a row, by the columns' paths. A column without an entry may be anything.
pub(super) type Constraint<'a> = BTreeMap<&'a [i32], Domain<'a>>;

/// The domains of a scan.
pub(crate) struct Domains<'a> {
    all: Constraint<'a>,
    /// The columns that each predicate constrains.
    by_predicate: Vec<Vec<&'a [i32]>>,
}

impl Filters<'_> {
    pub fn domains(&self) -> Domains<'_> {
        let constraints = Vec::from_iter(
            self.predicates
                .iter()
                .map(|predicate| constraint(predicate)),
        );
        let by_predicate = constraints
            .iter()
            .map(|it| it.keys().copied().collect())
            .collect();
        let mut all = constraints.into_iter().fold(Constraint::new(), both);
        // A field is also null where its struct is, which a library's statistics may not count.
        all.retain(|path, domain| path.len() == 1 || !domain.null_allowed);
        Domains { all, by_predicate }
    }
}

impl<'a> Domains<'a> {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// In the order of their paths.
    pub fn iter(&self) -> impl Iterator<Item = (&'a [i32], &Domain<'a>)> {
        self.all.iter().map(|(path, domain)| (*path, domain))
    }

    /// What the plan shows, given whether the library used each domain.
    pub fn pushed(&self, used: impl Iterator<Item = bool>) -> Pushed {
        let used = BTreeMap::from_iter(
            self.iter()
                .zip(used)
                .filter_map(|(entry, used)| used.then_some(entry)),
        );
        let is_used = |paths: &Vec<&[i32]>| {
            !paths.is_empty() && paths.iter().all(|path| used.contains_key(path))
        };
        Pushed {
            filters: (0..self.by_predicate.len())
                .filter(|&at| is_used(&self.by_predicate[at]))
                .collect(),
            domains: used.values().map(ToString::to_string).collect(),
            limit: None,
        }
    }
}

pub(super) enum Operand<'a> {
    Column(&'a Column<'a>),
    Literal(&'a Literal<'a>),
    Other(Constraint<'a>),
}

/// Pushes each `NOT` down to the leaves, and then combines them from the last to the first.
fn constraint<'a>(predicate: &'a [Node<'a>]) -> Constraint<'a> {
    let mut negated = Vec::with_capacity(predicate.len());
    for node in predicate {
        let inherited = node.parent.is_some_and(|parent| negated[parent]);
        negated.push(inherited != (node.parent_operator(predicate) == Some(Operator::Not)));
    }
    let mut stack = Vec::new();
    for (node, negated) in predicate.iter().zip(negated).rev() {
        let operand = match &node.kind {
            Kind::Column(column) => Operand::Column(column),
            Kind::Literal(literal) => Operand::Literal(literal),
            Kind::Unknown => Operand::Other(Constraint::new()),
            Kind::Function(function) => {
                let operands = stack.drain(stack.len() - function.arity..).rev().collect();
                Operand::Other(
                    function
                        .operator
                        .map(|operator| apply(operator, operands, negated))
                        .unwrap_or_default(),
                )
            }
        };
        stack.push(operand);
    }
    stack
        .pop()
        .map(Operand::into_constraint)
        .unwrap_or_default()
}

impl<'a> Operand<'a> {
    fn into_constraint(self) -> Constraint<'a> {
        if let Self::Other(constraint) = self {
            constraint
        } else {
            Constraint::new()
        }
    }
}

fn apply<'a>(operator: Operator, operands: Vec<Operand<'a>>, negated: bool) -> Constraint<'a> {
    let combine = match (operator, negated) {
        (Operator::And, false) | (Operator::Or, true) | (Operator::Not, _) => both,
        (Operator::Or, false) | (Operator::And, true) => either,
        _ => {
            let domain =
                leaf(operator, &operands, negated).filter(|domain| !domain.is_everything());
            return domain
                .map(|domain| (&domain.column.path[..], domain))
                .into_iter()
                .collect();
        }
    };
    operands
        .into_iter()
        .map(Operand::into_constraint)
        .reduce(combine)
        .unwrap_or_default()
}

fn both<'a>(mut left: Constraint<'a>, right: Constraint<'a>) -> Constraint<'a> {
    for (path, mut domain) in right {
        if let Some(other) = left.remove(path) {
            domain.null_allowed &= other.null_allowed;
            domain.nan_allowed &= other.nan_allowed;
            domain.ranges = domain.ranges.intersection(other.ranges);
        }
        left.insert(path, domain);
    }
    left
}

fn either<'a>(mut left: Constraint<'a>, right: Constraint<'a>) -> Constraint<'a> {
    if left.values().any(Domain::is_nothing) {
        return right;
    } else if right.values().any(Domain::is_nothing) {
        return left;
    }
    let unite = |(path, mut domain): (_, Domain<'a>)| {
        let other = left.remove(path)?;
        domain.null_allowed |= other.null_allowed;
        domain.nan_allowed |= other.nan_allowed;
        domain.ranges = other.ranges.union(domain.ranges);
        (!domain.is_everything()).then_some((path, domain))
    };
    right.into_iter().filter_map(unite).collect()
}
