//! Filters: offered to a source, and evaluated as Spark would.

use std::fmt;

use ferrule_loader::{Constant, FilterWriter};

use crate::{Error, Result, Value};

/// A column, from which to make a [`Filter`]: `col("id").gt(3) & col("name").is_not_null()`.
pub fn col(name: impl Into<String>) -> Column {
    Column(vec![name.into()])
}

/// A column, or a field inside structs.
///
/// A constant must fit its type. An integer also stands for the days of a date and the microseconds
/// of a timestamp, and a string such as `"1.50"` for a decimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Column(pub(crate) Vec<String>);

/// A predicate under Spark's rules for null and NaN. Combine them with `&`, `|` and `!`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Filter(Node);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Test(Column, Test, Vec<Value>),
    And(Box<[Filter; 2]>),
    Or(Box<[Filter; 2]>),
    Not(Box<Filter>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Test {
    Equal,
    NullSafeEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    IsNull,
    IsNotNull,
    StartsWith,
}

macro_rules! comparisons {
    ($($(#[$doc:meta])* $method:ident => $test:ident,)*) => {$(
        $(#[$doc])*
        pub fn $method(&self, constant: impl Into<Value>) -> Filter {
            self.test(Test::$test, vec![constant.into()])
        }
    )*};
}

impl Column {
    /// A field of this struct.
    #[must_use]
    pub fn field(&self, name: impl Into<String>) -> Self {
        Self([&self.0[..], &[name.into()]].concat())
    }

    comparisons! {
        /// `=`
        eq => Equal,
        /// `<=>`
        eq_null_safe => NullSafeEqual,
        /// `<`
        lt => Less,
        /// `<=`
        lt_eq => LessOrEqual,
        /// `>`
        gt => Greater,
        /// `>=`
        gt_eq => GreaterOrEqual,
        /// `LIKE 'prefix%'`
        starts_with => StartsWith,
    }

    /// `IN`
    pub fn is_in(&self, constants: impl IntoIterator<Item = impl Into<Value>>) -> Filter {
        self.test(Test::In, constants.into_iter().map(Into::into).collect())
    }

    /// `IS NULL`
    pub fn is_null(&self) -> Filter {
        self.test(Test::IsNull, Vec::new())
    }

    /// `IS NOT NULL`
    pub fn is_not_null(&self) -> Filter {
        self.test(Test::IsNotNull, Vec::new())
    }

    fn test(&self, test: Test, constants: Vec<Value>) -> Filter {
        Filter(Node::Test(self.clone(), test, constants))
    }
}

impl Test {
    fn spark_name(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NullSafeEqual => "<=>",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::In => "IN",
            Self::IsNull => "IS_NULL",
            Self::IsNotNull => "IS_NOT_NULL",
            Self::StartsWith => "STARTS_WITH",
        }
    }

    fn of(self, value: &Value, constants: &[Value]) -> Option<bool> {
        Some(match (self, value, constants) {
            (Self::IsNull, ..) => *value == Value::Null,
            (Self::IsNotNull, ..) => *value != Value::Null,
            (Self::NullSafeEqual, ..) => constants.contains(value),
            (_, Value::Null, [_, ..]) => return None,
            (Self::In | Self::Equal, ..) if constants.contains(value) => true,
            _ if constants.contains(&Value::Null) => return None,
            (Self::Less, _, [constant]) => value < constant,
            (Self::LessOrEqual, _, [constant]) => value <= constant,
            (Self::Greater, _, [constant]) => value > constant,
            (Self::GreaterOrEqual, _, [constant]) => value >= constant,
            (Self::StartsWith, Value::Text(text), [Value::Text(start)]) => text.starts_with(start),
            _ => false,
        })
    }
}

impl Filter {
    /// Its truth for one row, `None` being null. The constants must be of their columns' own kind
    /// of [`Value`]. This shares nothing with the loader's domains, and so tests them too.
    pub(crate) fn of(&self, value_of: &impl Fn(&Column) -> Value) -> Option<bool> {
        let combine = |parts: &[Self; 2], decisive: bool| {
            let [left, right] = parts.each_ref().map(|part| part.of(value_of));
            match left == Some(decisive) || right == Some(decisive) {
                true => Some(decisive),
                false => left.and(right),
            }
        };
        match &self.0 {
            Node::Test(column, test, constants) => test.of(&value_of(column), constants),
            Node::And(parts) => combine(parts, false),
            Node::Or(parts) => combine(parts, true),
            Node::Not(inner) => inner.of(value_of).map(|truth| !truth),
        }
    }

    pub(crate) fn reads(&self, name: &str) -> bool {
        match &self.0 {
            Node::Test(column, ..) => column.0[0] == name,
            Node::And(parts) | Node::Or(parts) => parts.iter().any(|part| part.reads(name)),
            Node::Not(inner) => inner.reads(name),
        }
    }

    pub(crate) fn write(&self, out: &mut FilterWriter<'_>) -> Result<()> {
        let (name, parts) = match &self.0 {
            Node::And(parts) => ("AND", &parts[..]),
            Node::Or(parts) => ("OR", &parts[..]),
            Node::Not(inner) => ("NOT", std::slice::from_ref(&**inner)),
            Node::Test(column, test, values) => {
                let texts = Vec::from_iter(values.iter().map(Value::to_string));
                let constants = values
                    .iter()
                    .zip(&texts)
                    .map(|(it, text)| constant(it, text));
                out.function(test.spark_name(), 1 + values.len());
                return Ok(out.operands(&column.0, &constants.collect::<Result<Vec<_>>>()?)?);
            }
        };
        out.function(name, parts.len());
        parts.iter().try_for_each(|part| part.write(out))
    }
}

fn constant<'a>(value: &'a Value, text: &'a str) -> Result<Constant<'a>> {
    Ok(match value {
        Value::Null => Constant::Null,
        Value::Boolean(flag) => Constant::Boolean(*flag),
        Value::Integer(number) | Value::Timestamp(number) | Value::TimestampNtz(number) => {
            Constant::Integer(*number)
        }
        Value::Date(days) => Constant::Integer((*days).into()),
        Value::Float(number) => Constant::Float(number.0.into()),
        Value::Double(number) => Constant::Float(number.0),
        Value::Decimal { .. } => Constant::Decimal(text),
        Value::Text(text) => Constant::Text(text),
        Value::Binary(bytes) => Constant::Binary(bytes),
        _ => {
            return Err(Error(format!(
                "a source cannot be given the constant {text}"
            )));
        }
    })
}

impl std::ops::BitAnd for Filter {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(Node::And(Box::new([self, other])))
    }
}

impl std::ops::BitOr for Filter {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(Node::Or(Box::new([self, other])))
    }
}

impl std::ops::Not for Filter {
    type Output = Self;

    fn not(self) -> Self {
        Self(Node::Not(Box::new(self)))
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (column, test, constants) = match &self.0 {
            Node::And(parts) => return write!(f, "({} AND {})", parts[0], parts[1]),
            Node::Or(parts) => return write!(f, "({} OR {})", parts[0], parts[1]),
            Node::Not(inner) => return write!(f, "NOT ({inner})"),
            Node::Test(column, test, constants) => (column.0.join("."), test, constants),
        };
        let name = test.spark_name().replace('_', " ");
        let constants = Vec::from_iter(constants.iter().map(|it| format!("{it:#}"))).join(", ");
        match test {
            Test::IsNull | Test::IsNotNull => write!(f, "{column} {name}"),
            Test::In => write!(f, "{column} {name} ({constants})"),
            _ => write!(f, "{column} {name} {constants}"),
        }
    }
}
