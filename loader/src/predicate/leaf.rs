//! The domain of one test of one column, under Spark's rules for null, NaN and order.

use std::borrow::Cow;

use super::domain::{Domain, Operand};
use super::ranges::{Cut, Key, Ranges, Side};
use super::{Comparison, Literal, Operator, Value};
use crate::schema::Type;

/// A literal of a column's own type.
enum Constant<'a> {
    Null,
    NaN,
    Ordinary(Key<'a>),
}

/// The values for which a test of one column is true, or false if it is `negated`.
pub(super) fn leaf<'a>(
    operator: Operator,
    operands: &[Operand<'a>],
    negated: bool,
) -> Option<Domain<'a>> {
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
