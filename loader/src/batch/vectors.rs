//! A checked batch as the input of a write.

use super::walk::{layout, offsets};
use super::{SharedBatch, copy};
use crate::fault::{Fault, refuse};
use crate::raw::{ArrayNode, Layout};
use crate::rows::{Content, Nulls, Spans, Vector};
use crate::schema::{Field, Type};

impl SharedBatch {
    /// Those of the columns that Spark reads which have these `ordinals`.
    pub(crate) fn vectors(&self, ordinals: &[u32]) -> Result<Vec<Vector<'_>>, Fault> {
        let (columns, wanted) = (&self.checker.schema.columns, &self.checker.wanted);
        let root = self.batch.array.root().open(Layout::Struct(wanted.len()))?;
        let read = Vec::from_iter((0..wanted.len()).filter(|&at| wanted[at]));
        let column = |&ordinal: &u32| match read.get(ordinal as usize) {
            Some(&at) => vector(&columns[at], root.children[at], self.rows()),
            None => refuse!("the batch has no column {ordinal}"),
        };
        ordinals.iter().map(column).collect()
    }
}

/// The first `len` slots, which are those that were checked.
fn vector<'a>(field: &Field, node: ArrayNode<'a>, len: usize) -> Result<Vector<'a>, Fault> {
    if len == 0 {
        return Ok(Vector::MISSING);
    }
    let layout = layout(&field.ty);
    let array = node.open(layout)?;
    let children = |nodes: &[ArrayNode<'a>], len| {
        let fields = field.ty.children().iter().zip(nodes);
        Result::<_, Fault>::from_iter(fields.map(|(field, &node)| vector(field, node, len)))
    };
    let content = match layout {
        Layout::Null => return Ok(Vector::MISSING),
        Layout::Bits => Content::Bits(array.values),
        Layout::Fixed(width) => Content::Numbers(array.values, width),
        Layout::Bytes(width) => match array.data_up_to(copy::span(&array, width, len - 1).end) {
            // With no data buffer, the offsets are equal but need not be 0.
            [] => Content::Nothing,
            data if width == 4 => Content::Bytes(Spans::Offsets32(offsets(&array, len)), data),
            data => Content::Bytes(Spans::Offsets64(offsets(&array, len)), data),
        },
        Layout::Views => Content::Views(array.values.as_chunks().0, array.view_buffers),
        Layout::List => {
            let count = copy::span(&array, 4, len - 1).end;
            let elements = match field.ty {
                Type::Map(_) => {
                    children(&array.children[0].open(Layout::Struct(2))?.children, count)
                }
                _ => children(&array.children, count),
            };
            Content::Lists(Spans::Offsets32(offsets(&array, len)), elements?)
        }
        Layout::Struct(_) => Content::Fields(children(&array.children, len)?),
    };
    Ok(Vector {
        len,
        nulls: array.validity.map_or(Nulls::None, Nulls::Bits),
        content,
    })
}
