//! Predicates and domains as a plan shows them. Spark's own `describe` recurses, and fails on some.

use std::fmt;

use arrow_array::types::{Decimal128Type, DecimalType};
use chrono::{DateTime, NaiveDate};

use super::domain::Domain;
use super::ranges::{Cut, Key, Side};
use super::render::{Text, render};
use super::{Filters, Kind, Literal, Node, Operator, Pushed, Value};
use crate::schema::Type;

const SHOWN_CHARACTERS: usize = 200;
const SHOWN_RANGES: usize = 5;

impl Pushed {
    /// Empty if the library has used nothing.
    pub fn describe(&self, filters: &Filters<'_>) -> String {
        let shown = Vec::from_iter(
            self.filters
                .iter()
                .map(|&at| to_sql(&filters.predicates[at])),
        );
        let list = |name, items: &[String]| {
            (!items.is_empty()).then(|| format!("{name}: [{}]", items.join(", ")))
        };
        let limit = self.limit.map(|limit| format!("PushedLimit: {limit}"));
        let parts = [
            list("PushedFilters", &shown),
            list("PushedDomains", &self.domains),
            limit,
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }
}

fn to_sql(predicate: &[Node<'_>]) -> String {
    let text = render(predicate, |node| {
        Some(match &node.kind {
            Kind::Column(column) => Text::leaf(column.names.join(".")),
            Kind::Literal(value) => Text::leaf(literal(value)),
            Kind::Unknown => Text::leaf("?".to_owned()),
            Kind::Function(function) => operation(
                function.name,
                function.operator,
                node.parent_operator(predicate),
            ),
        })
    });
    let text = text.unwrap_or_default();
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}

fn operation(name: &str, operator: Option<Operator>, parent: Option<Operator>) -> Text {
    let infix = format!(" {name} ");
    let (start, first, others, end) = match operator {
        Some(Operator::Compare(_) | Operator::And | Operator::Or) => ("", &*infix, "", ""),
        Some(Operator::In) => ("", " IN (", ", ", ")"),
        Some(Operator::IsNull) => ("", "", "", " IS NULL"),
        Some(Operator::IsNotNull) => ("", "", "", " IS NOT NULL"),
        Some(Operator::Not) => ("NOT ", "", "", ""),
        _ => return Text::list(format!("{name}("), ", ", ")"),
    };
    let is_chain = parent == operator && matches!(parent, Some(Operator::And | Operator::Or));
    let (open, close) = if parent.is_none() || is_chain {
        ("", "")
    } else {
        ("(", ")")
    };
    Text {
        start: [open, start].concat(),
        separators: [first, others].map(str::to_owned),
        end: [end, close].concat(),
    }
}

fn literal(literal: &Literal<'_>) -> String {
    match (literal.value, literal.ty) {
        (Value::Null, _) => "NULL".to_owned(),
        (Value::Boolean(value), _) => value.to_string(),
        (Value::Integer(days), "date") => key(&Key::Number(days.into()), &Type::Date),
        (Value::Integer(micros), "timestamp") => key(&Key::Number(micros.into()), &Type::Timestamp),
        (Value::Integer(micros), "timestamp_ntz") => {
            key(&Key::Number(micros.into()), &Type::TimestampNtz)
        }
        (Value::Integer(value), _) => value.to_string(),
        (Value::Float(value), "float") => format!("{:?}", value as f32),
        (Value::Float(value), _) => format!("{value:?}"),
        (Value::Decimal(digits), _) => digits.to_owned(),
        (Value::Text(text), _) => quoted(text),
        (Value::Binary(bytes), _) => quoted(&bytes.escape_ascii().to_string()),
    }
}

fn quoted(text: &str) -> String {
    format!("'{text:.SHOWN_CHARACTERS$}'")
}

/// Such as `price: {1.50, [10.00, *), null}`.
impl fmt::Display for Domain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = |cut: &Cut<'_>| {
            cut.key()
                .map_or("*".to_owned(), |bound| key(bound, &self.column.field.ty))
        };
        let range = |(low, high): &(Cut<'_>, Cut<'_>)| match low.key() {
            Some(point) if Some(point) == high.key() => bound(low),
            _ => {
                let start = if low.is_on(Side::Below) { '[' } else { '(' };
                let end = if high.is_on(Side::Above) { ']' } else { ')' };
                format!("{start}{}, {}{end}", bound(low), bound(high))
            }
        };
        let mut parts = Vec::from_iter(self.ranges.0.iter().take(SHOWN_RANGES).map(range));
        let more = self.ranges.0.len() - parts.len();
        parts.extend((more > 0).then(|| format!("... {more} more")));
        parts.extend(self.nan_allowed.then(|| "NaN".to_owned()));
        parts.extend(self.null_allowed.then(|| "null".to_owned()));
        write!(
            f,
            "{}: {{{}}}",
            self.column.names.join("."),
            parts.join(", ")
        )
    }
}

fn key(key: &Key<'_>, ty: &Type) -> String {
    let number = key.number();
    let instant = || DateTime::from_timestamp_micros(number as i64);
    let shown = match *ty {
        Type::Boolean => Some((number != 0).to_string()),
        Type::Float => Some(format!("{:?}", key.float() as f32)),
        Type::Double => Some(format!("{:?}", key.float())),
        Type::Decimal { precision, scale } => Some(Decimal128Type::format_decimal(
            number,
            precision,
            scale.cast_signed(),
        )),
        Type::String(_) => Some(quoted(&String::from_utf8_lossy(key.bytes()))),
        Type::Binary(_) => Some(quoted(&key.bytes().escape_ascii().to_string())),
        Type::Date => NaiveDate::from_epoch_days(number as i32).map(|date| date.to_string()),
        Type::Timestamp => instant().map(|instant| instant.to_string()),
        Type::TimestampNtz => instant().map(|instant| instant.naive_utc().to_string()),
        _ => None,
    };
    shown.unwrap_or_else(|| number.to_string())
}
