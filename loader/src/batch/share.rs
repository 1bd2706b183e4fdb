//! A checked batch as Arrow data over the library's own buffers.

use std::sync::Arc;

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_data::{ArrayData, ArrayDataBuilder};
use arrow_schema::DataType;

use super::mask::{self, Mask};
use super::walk::{layout, offsets};
use super::{Batch, BatchChecker, copy};
use crate::error::Subject;
use crate::fault::{Fault, refuse};
use crate::raw::{Array, ArrayNode, Layout, Lender};
use crate::schema::{Field, export_field};
use crate::{Action, Error};

/// A reference to a batch. The library gets the batch back when the last reference is dropped, and
/// the last buffer of its columns. That may be on any thread, and after the end of the stream.
#[derive(Clone)]
pub struct SharedBatch {
    pub(crate) batch: Arc<Batch>,
    pub(crate) checker: Arc<BatchChecker>,
    pub(crate) subject: Subject,
}

impl SharedBatch {
    /// The length of each column.
    pub fn rows(&self) -> usize {
        self.batch.rows
    }

    /// The memory that the batch is counted as.
    pub fn bytes(&self) -> usize {
        self.batch.bytes
    }

    /// One of the columns that Spark reads, in the type that libraries are given for it.
    ///
    /// Only what that type cannot show in place is copied: view strings, the offsets of large
    /// strings, and buffers that are not aligned. Strings are not known to be UTF-8.
    pub fn column(&self, ordinal: usize, zone: &str) -> Result<ArrayData, Error> {
        let column = self.checker.share(&self.batch, ordinal, zone);
        column.map_err(self.subject.failed_to(Action::Read))
    }
}

impl BatchChecker {
    pub(super) fn share(
        &self,
        batch: &Arc<Batch>,
        ordinal: usize,
        zone: &str,
    ) -> Result<ArrayData, Fault> {
        let mut wanted = (0..self.wanted.len()).filter(|&at| self.wanted[at]);
        let Some(at) = wanted.nth(ordinal) else {
            refuse!("the batch has no column {ordinal}");
        };
        let root = batch.array.root().open(Layout::Struct(self.wanted.len()))?;
        let column = &self.schema.columns[at];
        let exported = export_field(column, &Arc::from(zone));
        let slots = Slots {
            lender: &Lender::new(batch.clone()),
            len: batch.rows,
            reachable: None,
        };
        slots.share(column, exported.data_type(), root.children[at])
    }
}

/// The slots of an array that its parent needs.
#[derive(Clone, Copy)]
struct Slots<'a> {
    lender: &'a Lender,
    len: usize,
    /// The others may hold anything, and so become null.
    reachable: Option<&'a NullBuffer>,
}

impl Slots<'_> {
    fn share(self, field: &Field, ty: &DataType, node: ArrayNode<'_>) -> Result<ArrayData, Fault> {
        self.array(field, ty, node)
            .map_err(|fault| fault.within(&field.name))
    }

    fn array(self, field: &Field, ty: &DataType, node: ArrayNode<'_>) -> Result<ArrayData, Fault> {
        let (len, layout) = (self.len, layout(&field.ty));
        if len == 0 {
            return Ok(ArrayData::new_empty(ty));
        }
        let array = node.open(layout)?;
        let own = array.validity.map(|bits| self.bitmap(bits));
        let own = own.filter(|own| own.null_count() > 0);
        let nulls = NullBuffer::union(own.as_ref(), self.reachable);
        let valid = nulls.as_ref().map(|nulls| Mask {
            bits: nulls.validity(),
            unset: nulls.null_count(),
        });
        let values = |bytes: usize| self.lender.lend(&array.values[..bytes]);
        let data = ArrayData::builder(ty.clone()).len(len).nulls(nulls.clone());
        Lender::build(match layout {
            Layout::Null => data.nulls(None),
            Layout::Bits => data.add_buffer(values(len.div_ceil(8))),
            Layout::Fixed(width) => data.add_buffer(values(len * width)),
            Layout::Bytes(4) => {
                let bytes = array.data_up_to(copy::span(&array, 4, len - 1).end);
                if bytes.is_empty() {
                    // With no data buffer, the offsets are equal but need not be 0.
                    data.add_buffer(vec![0_i32; len + 1].into())
                } else {
                    data.add_buffer(values((len + 1) * 4))
                }
                .add_buffer(self.lender.lend(bytes))
            }
            Layout::Bytes(_) => self.narrow_offsets(data, &array)?,
            Layout::Views => self.join_views(data, &array, valid)?,
            Layout::Struct(_) => {
                let fields = Slots {
                    reachable: nulls.as_ref(),
                    ..self
                };
                data.child_data(fields.children(field, ty, &array)?)
            }
            Layout::List => {
                let count = copy::span(&array, 4, len - 1).end;
                let reachable = mask::reachable_elements(offsets(&array, len), valid)
                    .map(|bits| NullBuffer::new(BooleanBuffer::new(bits.into(), 0, count)));
                if reachable.is_some() && field.ty.children().iter().any(|it| !it.nullable) {
                    // Arrow allows no null there, not even in an element that no list has.
                    let slots = (0..len).map(|slot| mask::contains(valid, slot).then_some(slot));
                    return copy::gather(field, ty, node, &Vec::from_iter(slots));
                }
                let elements = Slots {
                    len: count,
                    reachable: reachable.as_ref(),
                    ..self
                };
                data.add_buffer(values((len + 1) * 4))
                    .child_data(elements.elements(field, ty, &array)?)
            }
        })
    }

    fn bitmap(self, bits: &[u8]) -> NullBuffer {
        let bits = self.lender.lend(&bits[..self.len.div_ceil(8)]);
        NullBuffer::new(BooleanBuffer::new(bits, 0, self.len))
    }

    fn children(
        self,
        parent: &Field,
        ty: &DataType,
        array: &Array<'_>,
    ) -> Result<Vec<ArrayData>, Fault> {
        let fields = parent.ty.children().iter().zip(copy::fields_of(ty));
        (fields.zip(&array.children))
            .map(|((field, exported), &node)| self.share(field, exported.data_type(), node))
            .collect()
    }

    fn elements(
        self,
        list: &Field,
        ty: &DataType,
        array: &Array<'_>,
    ) -> Result<Vec<ArrayData>, Fault> {
        let DataType::Map(entries, _) = ty else {
            return self.children(list, ty, array);
        };
        let pairs = array.children[0].open(Layout::Struct(2))?;
        let parts = self.children(list, entries.data_type(), &pairs)?;
        let entries = ArrayData::builder(entries.data_type().clone()).len(self.len);
        Ok(vec![Lender::build(entries.child_data(parts))?])
    }

    /// Large strings keep their bytes.
    fn narrow_offsets(
        self,
        data: ArrayDataBuilder,
        array: &Array<'_>,
    ) -> Result<ArrayDataBuilder, Fault> {
        let span = |slot| copy::span(array, 8, slot);
        let offsets = copy::offsets((0..self.len).map(|slot| span(slot).len()))?;
        let bytes = array.data_up_to(span(self.len - 1).end);
        let bytes = bytes.get(span(0).start..).unwrap_or_default();
        Ok(data.add_buffer(offsets).add_buffer(self.lender.lend(bytes)))
    }

    fn join_views(
        self,
        data: ArrayDataBuilder,
        array: &Array<'_>,
        valid: Option<Mask<'_>>,
    ) -> Result<ArrayDataBuilder, Fault> {
        let strings = (0..self.len).map(|slot| match mask::contains(valid, slot) {
            true => copy::bytes(array, Layout::Views, slot),
            false => &[],
        });
        let offsets = copy::offsets(strings.clone().map(<[u8]>::len))?;
        let mut bytes = Vec::with_capacity(offsets.typed_data::<i32>()[self.len] as usize);
        strings.for_each(|string| bytes.extend_from_slice(string));
        Ok(data.add_buffer(offsets).add_buffer(Buffer::from_vec(bytes)))
    }
}
