//! Fills a column from a whole vector, with the very buffers that its rows would give.

use arrow_array::types::{Decimal128Type, DecimalType};
use arrow_buffer::{BooleanBuffer, IntervalMonthDayNano, NullBuffer};
use arrow_schema::DataType;

use super::share::Share;
use super::{Column, Values};
use crate::fault::{Fault, refuse};
use crate::rows::page::Page;
use crate::rows::selection::{Selection, Slots, for_each_null, select_bits};
use crate::rows::vector::{Content, Vector, item, view_tail};

const WRONG_TYPE: &str = "has a vector of another type than the write's schema gives it";

impl Column {
    /// The values at `slots`, and all beneath them.
    pub fn select<'a>(
        &self,
        vector: &'a Vector<'a>,
        slots: Slots,
        absent: Option<&NullBuffer>,
    ) -> Result<Selection<'a>, Fault> {
        let select = || {
            let mut own = Selection::new(vector, slots, absent)?;
            let (slots, absent) = match self.values {
                Values::Array(_) | Values::Map(_) => (own.elements(), None),
                Values::Struct | Values::Variant => (own.slots.clone(), own.nulls.as_ref()),
                _ => return Ok(own),
            };
            let child = |(at, column): (usize, &Self)| {
                let child = match own.content {
                    Content::Lists(_, children) | Content::Fields(children) => children.get(at),
                    Content::Nothing => Some(vector),
                    _ => None,
                };
                let child = child.ok_or_else(|| Fault::new(WRONG_TYPE))?;
                column.select(child, slots.clone(), absent)
            };
            let children = self.children.iter().enumerate().map(child);
            own.children = children.collect::<Result<_, _>>()?;
            Ok(own)
        };
        select().map_err(|fault: Fault| fault.within(&self.name))
    }

    /// What [`Self::size`] would be after [`Self::append_selection`].
    pub fn size_with(&self, more: &Selection<'_>) -> usize {
        let children = self.children.iter().zip(&more.children);
        self.own_size_with(more.slots.len(), more.extent)
            + children.map(|(it, more)| it.size_with(more)).sum::<usize>()
    }

    /// With `share`, the column must be empty, and be finished next.
    pub fn append_selection(
        &mut self,
        selection: &Selection<'_>,
        share: Option<Share<'_>>,
    ) -> Result<(), Fault> {
        let mut append = || {
            self.append_validity(selection.nulls.as_ref(), selection.slots.len());
            self.check_nulls(selection.has_own_nulls)?;
            self.shared = share.and_then(|share| self.shareable(selection, share));
            if self.shared.is_none() {
                self.copy(selection)?;
            }
            let mut children = self.children.iter_mut().zip(&selection.children);
            children.try_for_each(|(column, child)| column.append_selection(child, share))
        };
        append().map_err(|fault| fault.within(&self.name))
    }

    fn copy(&mut self, from: &Selection<'_>) -> Result<(), Fault> {
        match (&mut self.values, from.content) {
            (Values::Null, _) | (Values::Struct | Values::Variant, Content::Fields(_)) => {}
            (Values::Struct | Values::Variant, Content::Nothing) => {}
            (Values::Bits(bits), Content::Bits(source)) => {
                let selected = select_bits(source, &from.slots);
                let visible = from.nulls.as_ref().map(|nulls| &selected & nulls.inner());
                bits.append_buffer(&visible.unwrap_or(selected));
            }
            (Values::Bits(bits), _) => {
                let mut flags = Vec::new();
                numbers(&mut flags, from, |number| number == 1)?;
                bits.append_buffer(&BooleanBuffer::collect_bool(flags.len(), |at| flags[at]));
            }
            (Values::Width1(values), _) => numbers(values, from, |number| number as u8)?,
            (Values::Width2(values), _) => numbers(values, from, |number| number as u16)?,
            (Values::Width4(values), Content::Doubles(bytes)) => {
                let float = |double| (f64::from_ne_bytes(double) as f32).to_bits();
                fixed(values, from, bytes, float);
            }
            (Values::Width4(values), _) => numbers(values, from, |number| number as u32)?,
            (Values::Width8(values), _) => numbers(values, from, |number| number as u64)?,
            (Values::WideDecimal(values), Content::Bytes(_, data)) => {
                for span in from.spans() {
                    values.push(wide_decimal(&data[span], &self.data_type)?);
                }
            }
            (Values::CompactDecimal(values) | Values::WideDecimal(values), _) => {
                numbers(values, from, |number| number)?;
            }
            (Values::Interval(values), _) => numbers(values, from, interval)?,
            (Values::Bytes(strings), Content::Bytes(_, data)) => {
                strings.extend(Page(data), from.spans());
            }
            (Values::Bytes(strings), Content::Nothing) => strings.extend(Page(&[]), from.spans()),
            (Values::Bytes(strings), Content::Views(views, buffers)) => {
                strings.extend_from_starts(
                    from.slots_and_spans().map(|(slot, span)| {
                        (view_tail(views, slot, span.len(), buffers), span.len())
                    }),
                );
            }
            (
                Values::Array(offsets) | Values::Map(offsets),
                Content::Lists(..) | Content::Nothing,
            ) => offsets.extend(from.spans().map(|span| span.len())),
            _ => refuse!("{WRONG_TYPE}"),
        }
        self.check_text(from.slots.len())
    }
}

/// The compiler folds the detour through 128 bits away.
fn numbers<T: Default>(
    values: &mut Vec<T>,
    from: &Selection<'_>,
    convert: impl Fn(i128) -> T,
) -> Result<(), Fault> {
    let (bytes, width) = match *from.content {
        Content::Numbers(bytes, width) => (bytes, width),
        Content::Doubles(bytes) => (bytes, size_of::<f64>()),
        Content::Nothing => {
            values.resize_with(values.len() + from.slots.len(), T::default);
            return Ok(());
        }
        _ => refuse!("{WRONG_TYPE}"),
    };
    macro_rules! read {
        ($integer:ty) => {
            fixed(values, from, bytes, |it| {
                convert(<$integer>::from_ne_bytes(it).into())
            })
        };
    }
    match width {
        1 => read!(i8),
        2 => read!(i16),
        4 => read!(i32),
        8 => read!(i64),
        16 => read!(i128),
        _ => refuse!("{WRONG_TYPE}"),
    }
    Ok(())
}

/// A null becomes zero, as in Spark's rows.
fn fixed<const N: usize, T: Default>(
    values: &mut Vec<T>,
    from: &Selection<'_>,
    bytes: &[u8],
    convert: impl Fn([u8; N]) -> T,
) {
    let (items, first) = (bytes.as_chunks().0, values.len());
    match &from.slots {
        Slots::Run(run) => values.extend(items[run.clone()].iter().map(|&it| convert(it))),
        Slots::Picked(picked) => {
            values.extend(picked.iter().map(|&at| convert(item(items, at as usize))));
        }
    }
    let added = &mut values[first..];
    for_each_null(from.nulls.as_ref(), |index| added[index] = T::default());
}

/// Big-endian, of any length. A file may hold more digits than its schema says, which Spark refuses.
fn wide_decimal(bytes: &[u8], data_type: &DataType) -> Result<i128, Fault> {
    let sign = -i128::from(bytes.first().is_some_and(|first| first.cast_signed() < 0));
    let value = bytes.iter().try_fold(sign, |high, &low| {
        (high << 8 >> 8 == high).then_some(high << 8 | i128::from(low))
    });
    match (value, data_type) {
        (Some(value), &DataType::Decimal128(precision, _))
            if Decimal128Type::is_valid_decimal_precision(value, precision) =>
        {
            Ok(value)
        }
        _ => refuse!("has a decimal with more digits than its type allows"),
    }
}

fn interval(bits: i128) -> IntervalMonthDayNano {
    let bytes = bits.to_ne_bytes();
    let [months, days] = [0, 1].map(|at| i32::from_ne_bytes(bytes.as_chunks().0[at]));
    IntervalMonthDayNano::new(months, days, i64::from_ne_bytes(bytes.as_chunks().0[1]))
}
