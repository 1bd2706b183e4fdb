//! Sets of values of one type, in Spark's order.

use std::borrow::Cow;

/// A value other than null and NaN, in a form that orders as the value does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key<'a> {
    Number(i128),
    Bytes(Cow<'a, [u8]>),
}

impl Key<'_> {
    /// Not for NaN. -0.0 is 0.0.
    pub fn of_float(value: f64) -> Self {
        let magnitude = i128::from(value.abs().to_bits());
        Self::Number(if value < 0.0 { -magnitude } else { magnitude })
    }

    pub fn number(&self) -> i128 {
        if let Self::Number(number) = self {
            *number
        } else {
            0
        }
    }

    pub fn float(&self) -> f64 {
        let number = self.number();
        f64::from_bits(number.unsigned_abs() as u64).copysign(number as f64)
    }

    pub fn bytes(&self) -> &[u8] {
        if let Self::Bytes(bytes) = self {
            bytes
        } else {
            &[]
        }
    }
}

/// A place between values. Ranges that end at cuts need no cases for open and closed ends.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cut<'a> {
    Lowest,
    At(Key<'a>, Side),
    Highest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Side {
    Below,
    Above,
}

impl<'a> Cut<'a> {
    /// `None` if it is no bound.
    pub fn key(&self) -> Option<&Key<'a>> {
        if let Self::At(key, _) = self {
            Some(key)
        } else {
            None
        }
    }

    pub fn is_on(&self, side: Side) -> bool {
        matches!(self, Self::At(_, own) if *own == side)
    }
}

/// Sorted ranges, none of which is empty or touches the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Ranges<'a>(pub Vec<(Cut<'a>, Cut<'a>)>);

impl<'a> Ranges<'a> {
    pub fn all() -> Self {
        Self::between(Cut::Lowest, Cut::Highest)
    }

    pub fn between(low: Cut<'a>, high: Cut<'a>) -> Self {
        Self(Vec::from_iter((low < high).then_some((low, high))))
    }

    pub fn points(keys: impl IntoIterator<Item = Key<'a>>) -> Self {
        let point = |key: Key<'a>| (Cut::At(key.clone(), Side::Below), Cut::At(key, Side::Above));
        Self::merged(keys.into_iter().map(point).collect())
    }

    pub fn union(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        Self::merged(self.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        self.complement().union(other.complement()).complement()
    }

    pub fn complement(self) -> Self {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut start = Cut::Lowest;
        for (low, high) in self.0 {
            gaps.push((std::mem::replace(&mut start, high), low));
        }
        gaps.push((start, Cut::Highest));
        gaps.retain(|(low, high)| low < high);
        Self(gaps)
    }

    fn merged(mut ranges: Vec<(Cut<'a>, Cut<'a>)>) -> Self {
        // This sort is linear on two sorted runs.
        ranges.sort();
        ranges.dedup_by(|(low, high), (_, reach)| {
            let touches = low <= reach;
            if touches && high > reach {
                std::mem::swap(high, reach);
            }
            touches
        });
        Self(ranges)
    }
}
