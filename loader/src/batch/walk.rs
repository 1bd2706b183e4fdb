//! The descent through one batch.
//!
//! Each array is visited with the number of slots that its parent needs, and with the mask of
//! those that are *reachable*: not beneath a null. An unreachable slot may hold anything, so it is
//! exempt from the value checks, and the table marks it as null.

use super::Vector;
use super::mask::{self, Mask};
use super::{text, values};
use crate::accounting::checked_bytes;
use crate::fault::{Fault, refuse};
use crate::raw::{Array, ArrayNode, Layout};
use crate::schema::{Encoding, Field, Type};

#[derive(Default)]
pub(super) struct Walk {
    pub table: Vec<Vector>,
    /// Buffers that the table points into and that are not the library's. Moving one keeps its address.
    pub derived: Vec<Vec<u8>>,
    /// Of the library's buffers.
    pub bytes: usize,
}

impl Walk {
    pub fn field(
        &mut self,
        field: &Field,
        node: ArrayNode<'_>,
        slots: usize,
        reachable: Option<Mask<'_>>,
    ) -> Result<(), Fault> {
        self.visit(field, node, slots, reachable)
            .map_err(|fault| fault.within(&field.name))
    }

    fn visit(
        &mut self,
        field: &Field,
        node: ArrayNode<'_>,
        slots: usize,
        reachable: Option<Mask<'_>>,
    ) -> Result<(), Fault> {
        let array = open(node, layout(&field.ty), slots)?;
        let own = array.validity.and_then(|bits| Mask::new(bits, slots));
        let derived = match (own, reachable) {
            _ if field.ty == Type::Null => Some(vec![0; slots.div_ceil(8)]),
            (Some(own), Some(reachable)) => Some(own.intersect(reachable)),
            _ => None,
        };
        let valid = derived
            .as_ref()
            .map_or(own.or(reachable), |bits| Mask::new(bits, slots));
        if !field.nullable && mask::unset(valid) > mask::unset(reachable) {
            refuse!("holds a null, but the schema says that it is not nullable");
        }
        let encoding = match field.ty {
            Type::String(encoding) | Type::Binary(encoding) => encoding,
            _ => Encoding::Offsets32,
        };
        self.table
            .push(vector(valid, array.values, array.data, encoding));
        self.contents(&field.ty, &array, slots, valid)?;
        self.bytes += checked_bytes(&array, layout(&field.ty), slots);
        self.derived.extend(derived);
        Ok(())
    }

    fn contents(
        &mut self,
        ty: &Type,
        array: &Array<'_>,
        slots: usize,
        valid: Option<Mask<'_>>,
    ) -> Result<(), Fault> {
        match ty {
            Type::Decimal { precision, .. } => {
                values::check_decimals(items(array, slots), valid, *precision)
            }
            Type::Time { precision } => values::check_times(items(array, slots), valid, *precision),
            Type::String(encoding) | Type::Binary(encoding) => {
                let is_text = matches!(ty, Type::String(_));
                match encoding {
                    Encoding::Offsets32 => bytes(array, slots, valid, is_text, i32::from_ne_bytes),
                    Encoding::Offsets64 => bytes(array, slots, valid, is_text, i64::from_ne_bytes),
                    Encoding::Views => views(array, slots, valid, is_text),
                }
            }
            Type::CalendarInterval => {
                for part in values::split_intervals(items(array, slots), valid)? {
                    self.table
                        .push(vector(valid, &part, 0, Encoding::Offsets32));
                    self.derived.push(part);
                }
                Ok(())
            }
            Type::Array(_) | Type::Map(_) => self.elements(ty, array, slots, valid),
            _ => self.fields(ty.children(), &array.children, slots, valid),
        }
    }

    fn elements(
        &mut self,
        ty: &Type,
        array: &Array<'_>,
        slots: usize,
        valid: Option<Mask<'_>>,
    ) -> Result<(), Fault> {
        let offsets = offsets(array, slots);
        let (_, count) = values::check_offsets(offsets, i32::from_ne_bytes)?;
        // Before anything is allocated for `count` elements, the child must be known to have them.
        let child = match ty {
            Type::Array(element) => open(array.children[0], layout(&element.ty), count)
                .map_err(|fault| fault.within(&element.name))?,
            _ => open(array.children[0], Layout::Struct(2), count)?,
        };
        let derived = mask::reachable_elements(offsets, valid);
        let reachable = derived.as_ref().and_then(|bits| Mask::new(bits, count));
        if let Type::Array(element) = ty {
            self.field(element, array.children[0], count, reachable)?;
        } else {
            let entries = child.validity.and_then(|bits| Mask::new(bits, count));
            if entries.is_some()
                && (0..count).any(|entry| {
                    mask::contains(reachable, entry) && !mask::contains(entries, entry)
                })
            {
                refuse!("is a map with a null entry, and so a null key");
            }
            self.fields(ty.children(), &child.children, count, reachable)?;
        }
        self.derived.extend(derived);
        Ok(())
    }

    fn fields(
        &mut self,
        fields: &[Field],
        nodes: &[ArrayNode<'_>],
        slots: usize,
        reachable: Option<Mask<'_>>,
    ) -> Result<(), Fault> {
        fields
            .iter()
            .zip(nodes)
            .try_for_each(|(field, &node)| self.field(field, node, slots, reachable))
    }
}

fn open(node: ArrayNode<'_>, layout: Layout, slots: usize) -> Result<Array<'_>, Fault> {
    let array = node.open(layout)?;
    if array.len < slots {
        refuse!(
            "is too short: it has {} values where its parent needs {slots}",
            array.len
        );
    }
    Ok(array)
}

fn bytes<const N: usize, T: Copy + Ord + Into<i64>>(
    array: &Array<'_>,
    slots: usize,
    valid: Option<Mask<'_>>,
    is_text: bool,
    decode: impl Fn([u8; N]) -> T + Copy,
) -> Result<(), Fault> {
    let offsets = offsets(array, slots);
    let (first, last) = values::check_offsets(offsets, decode)?;
    if last > first && array.data == 0 {
        refuse!("has offsets up to {last}, but its data buffer is NULL");
    }
    if is_text {
        text::check_strings(
            offsets,
            |offset| decode(offset).into() as usize,
            array.data_up_to(last),
            valid,
        )?;
    }
    Ok(())
}

fn views(
    array: &Array<'_>,
    slots: usize,
    valid: Option<Mask<'_>>,
    is_text: bool,
) -> Result<(), Fault> {
    let views = items(array, slots);
    values::check_views(views, valid, &array.view_buffers)?;
    if is_text {
        text::check_string_views(views, &array.view_buffers, valid)?;
    }
    Ok(())
}

fn items<'a, const N: usize>(array: &Array<'a>, count: usize) -> &'a [[u8; N]] {
    &array.values.as_chunks().0[..count]
}

/// An empty array need not have even one offset.
pub(super) fn offsets<'a, const N: usize>(array: &Array<'a>, slots: usize) -> &'a [[u8; N]] {
    items(array, if slots == 0 { 0 } else { slots + 1 })
}

fn vector(valid: Option<Mask<'_>>, values: &[u8], data: usize, encoding: Encoding) -> Vector {
    let validity = valid.map_or(0, |mask| mask.bits.as_ptr() as i64);
    [
        validity,
        mask::unset(valid) as i64,
        values.as_ptr() as i64,
        data as i64,
        encoding as i64,
    ]
}

pub(super) fn layout(ty: &Type) -> Layout {
    match ty {
        Type::Null => Layout::Null,
        Type::Boolean => Layout::Bits,
        Type::Byte => Layout::Fixed(1),
        Type::Short => Layout::Fixed(2),
        Type::Integer | Type::Float | Type::Date | Type::YearMonthInterval => Layout::Fixed(4),
        Type::Long
        | Type::Double
        | Type::Timestamp
        | Type::TimestampNtz
        | Type::Time { .. }
        | Type::DayTimeInterval => Layout::Fixed(8),
        Type::Decimal { .. } | Type::CalendarInterval => Layout::Fixed(16),
        Type::String(encoding) | Type::Binary(encoding) => match encoding {
            Encoding::Offsets32 => Layout::Bytes(4),
            Encoding::Offsets64 => Layout::Bytes(8),
            Encoding::Views => Layout::Views,
        },
        Type::Array(_) | Type::Map(_) => Layout::List,
        Type::Struct(fields) | Type::Variant(fields) => Layout::Struct(fields.len()),
    }
}
