//! Derives, for each column, a superset of the values that it has in matching rows.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::ranges::{Cut, Key, Ranges, Side};
use super::{Column, Comparison, Filters, Kind, Literal, Node, Operator, Pushed, Value};
use crate::schema::Type;

/// The values that one column may have.
#[derive(Clone)]
pub(crate) struct Domain<'a> {
    pub null_allowed: bool,
    pub nan_allowed: bool,
    pub(super) ranges: Ranges<'a>,
    pub(super) column: &'a Column<'a>,
}

/// What must hold of a row, by the columns' paths. A column without an entry may be anything.
type Constraint<'a> = BTreeMap<&'a [i32], Domain<'a>>;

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

enum Operand<'a> {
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

/// A literal of a column's own type.
enum Constant<'a> {
    Null,
    NaN,
    Ordinary(Key<'a>),
}

/// The values for which a test of one column is true, or false if it is `negated`.
fn leaf<'a>(operator: Operator, operands: &[Operand<'a>], negated: bool) -> Option<Domain<'a>> {
    let (column, operator, others) = match (operator, operands) {
        (_, [Operand::Column(column), others @ ..]) => (*column, operator, others),
        (Operator::Compare(comparison), [_, Operand::Column(column)]) => (
            *column,
            Operator::Compare(comparison.flipped()),
            &operands[..1],
        ),
        _ => return None,
    };
    let ty = Some(&column.field.ty).filter(|ty| has_domains(ty))?;
    let type_name = ty.to_string();
    let constant = |operand: &Operand<'a>| match operand {
        Operand::Literal(literal) => constant(literal, ty, &type_name),
        _ => None,
    };
    let constants = others.iter().map(constant).collect::<Option<Vec<_>>>()?;

    let nothing = Domain {
        null_allowed: false,
        nan_allowed: false,
        ranges: Ranges::default(),
        column,
    };
    let only_null = Domain {
        null_allowed: true,
        ..nothing.clone()
    };
    // Where the test is true, and whether it is false or only null for a null.
    let (truth, is_null_safe) = match (operator, &constants[..]) {
        (Operator::IsNull, _)
        | (Operator::Compare(Comparison::NullSafeEqual), [Constant::Null]) => (only_null, true),
        (Operator::IsNotNull, _) => (only_null.complement(true), true),
        (Operator::Compare(_), [Constant::Null]) => return Some(nothing),
        (Operator::Compare(comparison), [constant]) => (
            nothing.compared(comparison, constant),
            comparison == Comparison::NullSafeEqual,
        ),
        (Operator::In, list) if negated && list.iter().any(|it| matches!(it, Constant::Null)) => {
            return Some(nothing);
        }
        (Operator::In, list) => (nothing.listing(list), list.is_empty()),
        (Operator::StartsWith, [Constant::Ordinary(prefix)]) if matches!(ty, Type::String(_)) => {
            let ranges = if negated {
                Ranges::all()
            } else {
                starting_with(prefix)?
            };
            return Some(Domain { ranges, ..nothing });
        }
        _ => return None,
    };
    Some(if negated {
        truth.complement(is_null_safe)
    } else {
        truth
    })
}

fn has_domains(ty: &Type) -> bool {
    use Type::*;
    matches!(
        ty,
        Boolean
            | Byte
            | Short
            | Integer
            | Long
            | Float
            | Double
            | Decimal { .. }
            | String(_)
            | Binary(_)
            | Date
            | Timestamp
            | TimestampNtz
    )
}

fn constant<'a>(literal: &Literal<'a>, ty: &Type, type_name: &str) -> Option<Constant<'a>> {
    Some(Constant::Ordinary(match (literal.value, ty) {
        (Value::Null, _) => return Some(Constant::Null),
        (Value::Text(text), Type::String(_)) => Key::Bytes(text.as_bytes().into()),
        _ if literal.ty != type_name => return None,
        (Value::Float(value), _) if value.is_nan() => return Some(Constant::NaN),
        (Value::Float(value), _) => Key::of_float(value),
        (Value::Boolean(value), _) => Key::Number(value.into()),
        (Value::Integer(value), _) => Key::Number(value.into()),
        (Value::Binary(bytes), _) => Key::Bytes(bytes.into()),
        (Value::Decimal(text), &Type::Decimal { scale, .. }) => {
            let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
            let zeros = "0".repeat(usize::from(scale).checked_sub(fraction.len())?);
            Key::Number([whole, fraction, &zeros].concat().parse().ok()?)
        }
        _ => return None,
    }))
}

/// Up to the least string that is above all of them.
fn starting_with<'a>(prefix: &Key<'a>) -> Option<Ranges<'a>> {
    let text = str::from_utf8(prefix.bytes()).ok()?;
    if text.is_empty() {
        return Some(Ranges::all());
    }
    let mut stem = text.trim_end_matches(char::MAX).to_owned();
    // A range of `char` skips the surrogates.
    let high = stem
        .pop()
        .and_then(|last| (last..=char::MAX).nth(1))
        .map_or(Cut::Highest, |next| {
            stem.push(next);
            Cut::At(Key::Bytes(Cow::Owned(stem.into())), Side::Below)
        });
    Some(Ranges::between(Cut::At(prefix.clone(), Side::Below), high))
}

impl Comparison {
    /// With its operands swapped.
    fn flipped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            symmetric => symmetric,
        }
    }
}

impl<'a> Domain<'a> {
    fn has_nan(&self) -> bool {
        matches!(self.column.field.ty, Type::Float | Type::Double)
    }

    fn is_nothing(&self) -> bool {
        !self.null_allowed && !self.nan_allowed && self.ranges.0.is_empty()
    }

    fn is_everything(&self) -> bool {
        self.null_allowed && self.nan_allowed == self.has_nan() && self.ranges == Ranges::all()
    }

    /// All other values, and null too only if `with_null`.
    fn complement(self, with_null: bool) -> Self {
        Self {
            null_allowed: with_null && !self.null_allowed,
            nan_allowed: self.has_nan() && !self.nan_allowed,
            ranges: self.ranges.complement(),
            column: self.column,
        }
    }

    /// Fills an empty domain with the constants other than null.
    fn listing(self, constants: &[Constant<'a>]) -> Self {
        let key = |constant: &Constant<'a>| {
            if let Constant::Ordinary(key) = constant {
                Some(key.clone())
            } else {
                None
            }
        };
        Self {
            nan_allowed: constants
                .iter()
                .any(|constant| matches!(constant, Constant::NaN)),
            ranges: Ranges::points(constants.iter().filter_map(key)),
            ..self
        }
    }

    /// Fills an empty domain with the values that compare so. NaN is above all others.
    fn compared(self, comparison: Comparison, constant: &Constant<'a>) -> Self {
        let up_to = |side| match constant {
            Constant::Ordinary(key) => Self {
                ranges: Ranges::between(Cut::Lowest, Cut::At(key.clone(), side)),
                ..self.clone()
            },
            _ => Self {
                nan_allowed: side == Side::Above,
                ranges: Ranges::all(),
                ..self.clone()
            },
        };
        match comparison {
            Comparison::Less => up_to(Side::Below),
            Comparison::LessOrEqual => up_to(Side::Above),
            Comparison::Greater => up_to(Side::Above).complement(false),
            Comparison::GreaterOrEqual => up_to(Side::Below).complement(false),
            Comparison::Equal | Comparison::NullSafeEqual => {
                self.listing(std::slice::from_ref(constant))
            }
            Comparison::NotEqual => self
                .listing(std::slice::from_ref(constant))
                .complement(false),
        }
    }
}
