//! Copies a checked batch into arrow-rs, for hosts other than Spark.
//!
//! arrow-rs cannot import every batch that passes the checks: it wants a sound value even beneath a
//! null. So the reachable slots are gathered one by one, into the types that libraries are given.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions, make_array};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, bit_util};
use arrow_data::ArrayData;
use arrow_schema::{DataType, FieldRef};

use super::text::viewed;
use super::walk::layout;
use super::{Batch, BatchChecker};
use crate::fault::{Fault, refuse};
use crate::raw::{Array, ArrayNode, Layout};
use crate::schema::{Field, Type, export_field};

/// For each value of a copy, the slot that it comes from, or `None` for a null.
type Slots = [Option<usize>];

impl BatchChecker {
    /// Those of `rows` that a batch from this checker has, with timestamps in `zone`.
    pub(crate) fn copy(
        &self,
        batch: &Batch,
        rows: Range<usize>,
        zone: &str,
    ) -> Result<RecordBatch, Fault> {
        let root = batch.array.root().open(Layout::Struct(self.wanted.len()))?;
        let slots = Vec::from_iter((rows.start..rows.end.min(batch.rows)).map(Some));
        let (zone, mut fields, mut arrays) = (Arc::from(zone), Vec::new(), Vec::new());
        for (at, column) in self.schema.columns.iter().enumerate() {
            if self.wanted[at] {
                let exported = export_field(column, &zone);
                let data = gather(column, exported.data_type(), root.children[at], &slots);
                arrays.push(make_array(data.map_err(|it| it.within(&column.name))?));
                fields.push(exported);
            }
        }
        let schema = Arc::new(arrow_schema::Schema::new(fields));
        let options = RecordBatchOptions::new().with_row_count(Some(slots.len()));
        Ok(RecordBatch::try_new_with_options(schema, arrays, &options)?)
    }
}

pub(super) fn gather(
    field: &Field,
    data_type: &DataType,
    node: ArrayNode<'_>,
    slots: &Slots,
) -> Result<ArrayData, Fault> {
    let layout = layout(&field.ty);
    let array = node.open(layout)?;
    let is_valid = |&slot: &usize| array.validity.is_none_or(|it| bit_util::get_bit(it, slot));
    let slots = Vec::from_iter(slots.iter().map(|slot| slot.filter(is_valid)));
    let copy = ArrayData::builder(data_type.clone())
        .len(slots.len())
        .nulls(Some(NullBuffer::from_iter(
            slots.iter().map(Option::is_some),
        )))
        .align_buffers(true);
    let copy = match layout {
        Layout::Null => copy.nulls(None),
        Layout::Bits => {
            let is_set =
                |at: usize| slots[at].is_some_and(|it| bit_util::get_bit(array.values, it));
            copy.add_buffer(BooleanBuffer::collect_bool(slots.len(), is_set).into_inner())
        }
        Layout::Fixed(width) => {
            let mut values = vec![0_u8; slots.len() * width];
            for (value, slot) in values.chunks_exact_mut(width).zip(&slots) {
                if let Some(slot) = slot {
                    value.copy_from_slice(&array.values[slot * width..][..width]);
                }
            }
            copy.add_buffer(values.into())
        }
        Layout::Bytes(_) | Layout::Views => {
            let value = |slot: &Option<usize>| slot.map_or(&[][..], |it| bytes(&array, layout, it));
            let values = Vec::from_iter(slots.iter().map(value));
            let is_text = matches!(field.ty, Type::String(_));
            if is_text && values.iter().any(|it| str::from_utf8(it).is_err()) {
                refuse!("has a string that is not UTF-8; such bytes belong in a binary column");
            }
            copy.add_buffer(offsets(values.iter().map(|value| value.len()))?)
                .add_buffer(values.concat().into())
        }
        Layout::List => {
            let span = |slot: &Option<usize>| slot.map_or(0..0, |it| span(&array, 4, it));
            let offsets = offsets(slots.iter().map(|slot| span(slot).len()))?;
            let elements = Vec::from_iter(slots.iter().flat_map(span).map(Some));
            let children = match data_type {
                DataType::Map(entries, _) => {
                    let parent = array.children[0].open(Layout::Struct(2))?;
                    let parts = children(field, entries.data_type(), &parent, &elements)?;
                    let entries = ArrayData::builder(entries.data_type().clone());
                    vec![entries.len(elements.len()).child_data(parts).build()?]
                }
                _ => children(field, data_type, &array, &elements)?,
            };
            copy.add_buffer(offsets).child_data(children)
        }
        Layout::Struct(_) => copy.child_data(children(field, data_type, &array, &slots)?),
    };
    Ok(copy.build()?)
}

fn children(
    parent: &Field,
    data_type: &DataType,
    array: &Array<'_>,
    slots: &Slots,
) -> Result<Vec<ArrayData>, Fault> {
    (parent
        .ty
        .children()
        .iter()
        .zip(fields_of(data_type))
        .zip(&array.children))
    .map(|((field, exported), &node)| {
        gather(field, exported.data_type(), node, slots).map_err(|it| it.within(&field.name))
    })
    .collect()
}

pub(super) fn fields_of(data_type: &DataType) -> &[FieldRef] {
    match data_type {
        DataType::List(element) => std::slice::from_ref(element),
        DataType::Struct(fields) => fields,
        _ => &[],
    }
}

/// From a slot's offset to the next, which have `width` bytes each.
pub(super) fn span(array: &Array<'_>, width: usize, slot: usize) -> Range<usize> {
    let offset = |slot: usize| match width {
        4 => i32::from_ne_bytes(array.values.as_chunks().0[slot]) as usize,
        _ => i64::from_ne_bytes(array.values.as_chunks().0[slot]) as usize,
    };
    offset(slot)..offset(slot + 1)
}

pub(super) fn bytes<'a>(array: &Array<'a>, layout: Layout, slot: usize) -> &'a [u8] {
    if let Layout::Bytes(width) = layout {
        let span = span(array, width, slot);
        // The data buffer may be NULL if all values are empty.
        return array.data_up_to(span.end).get(span).unwrap_or_default();
    }
    viewed(&array.values.as_chunks().0[slot], &array.view_buffers)
}

pub(super) fn offsets(lengths: impl Iterator<Item = usize>) -> Result<Buffer, Fault> {
    let (mut offsets, mut end) = (vec![0_i32], 0);
    for length in lengths {
        end += length;
        let Ok(offset) = i32::try_from(end) else {
            refuse!("is too large to copy with 32-bit offsets; send smaller batches");
        };
        offsets.push(offset);
    }
    Ok(offsets.into())
}
