//! Lays a batch out in flat tables of arrays and buffers, in which no array has an offset.
//!
//! The tables point into the batch. Only two things of a slice are copied: a bitmap that starts in
//! the middle of a byte, and the offsets of a list that does not start at its first element. A host
//! checks all elements up to the last offset, which for many slices of one list would be quadratic.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{Array, GenericByteArray, GenericByteViewArray, downcast_primitive_array};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_schema::DataType;

use crate::{Result, bail};

/// An array, as ranges of the tables while those can still move.
pub(crate) struct Node {
    pub(crate) length: usize,
    pub(crate) null_count: usize,
    pub(crate) buffers: Range<usize>,
    pub(crate) children: Range<usize>,
}

/// The slots of an array that its parent uses.
type Window = Range<usize>;

pub(crate) struct Tables<'batch> {
    /// Breadth first, so that the children of each array are neighbours.
    pub(crate) nodes: Vec<Node>,
    pub(crate) buffers: Vec<*const c_void>,
    /// Buffers that the batch does not have.
    pub(crate) made: Vec<Buffer>,
    /// The array of each node, and those that wait for one.
    arrays: Vec<(&'batch dyn Array, Window)>,
}

impl<'batch> Tables<'batch> {
    /// The node of the batch itself, and the tables of all that is beneath it.
    pub(crate) fn of(
        columns: impl ExactSizeIterator<Item = &'batch dyn Array>,
        rows: usize,
    ) -> Result<(Node, Self)> {
        let root = Node {
            length: rows,
            null_count: 0,
            buffers: 0..1,
            children: 0..columns.len(),
        };
        let mut this = Self {
            nodes: Vec::with_capacity(columns.len()),
            buffers: Vec::with_capacity(1 + 3 * columns.len()),
            made: Vec::new(),
            arrays: columns.map(|column| (column, 0..rows)).collect(),
        };
        this.buffers.push(ptr::null());
        while let Some((array, window)) = this.arrays.get(this.nodes.len()).cloned() {
            let node = this.add(array, window)?;
            this.nodes.push(node);
        }
        Ok((root, this))
    }

    /// Records the buffers of `array`, and queues its children.
    fn add(&mut self, array: &'batch dyn Array, window: Window) -> Result<Node> {
        let (first_buffer, first_child) = (self.buffers.len(), self.arrays.len());
        let (start, length) = (window.start, window.len());
        let null_count = match array.data_type() {
            DataType::Null => length,
            _ => self.add_validity(array, &window),
        };
        downcast_primitive_array!(
            array => self.add_buffer(&array.values()[start..]),
            DataType::Null => {}
            DataType::Boolean => self.add_bits(array.as_boolean().values(), &window),
            DataType::Utf8 => self.add_bytes(array.as_string::<i32>(), start),
            DataType::LargeUtf8 => self.add_bytes(array.as_string::<i64>(), start),
            DataType::Utf8View => self.add_views(array.as_string_view(), start),
            DataType::Binary => self.add_bytes(array.as_binary::<i32>(), start),
            DataType::LargeBinary => self.add_bytes(array.as_binary::<i64>(), start),
            DataType::BinaryView => self.add_views(array.as_binary_view(), start),
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                self.add_list(&list.value_offsets()[start..=window.end], &**list.values());
            }
            DataType::Map(..) => {
                let map = array.as_map();
                self.add_list(&map.value_offsets()[start..=window.end], map.entries());
            }
            DataType::Struct(_) => {
                let fields = array.as_struct().columns().iter();
                self.arrays.extend(fields.map(|field| (&**field, window.clone())));
            }
            other => bail!("Spark has no type for {other}"),
        );
        Ok(Node {
            length,
            null_count,
            buffers: first_buffer..self.buffers.len(),
            children: first_child..self.arrays.len(),
        })
    }

    /// Returns the number of nulls.
    fn add_validity(&mut self, array: &'batch dyn Array, window: &Window) -> usize {
        let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) else {
            self.buffers.push(ptr::null());
            return 0;
        };
        self.add_bits(nulls.inner(), window);
        if window.len() == nulls.len() {
            nulls.null_count()
        } else {
            nulls.slice(window.start, window.len()).null_count()
        }
    }

    fn add_buffer<T>(&mut self, values: &'batch [T]) {
        self.buffers.push(values.as_ptr().cast());
    }

    fn add_made(&mut self, buffer: Buffer) {
        self.buffers.push(buffer.as_ptr().cast());
        self.made.push(buffer);
    }

    fn add_bits(&mut self, bits: &'batch BooleanBuffer, window: &Window) {
        let first = bits.offset() + window.start;
        if first.is_multiple_of(8) {
            self.add_buffer(&bits.values()[first / 8..]);
        } else {
            self.add_made(bits.inner().bit_slice(first, window.len()));
        }
    }

    fn add_bytes<T: ByteArrayType>(&mut self, array: &'batch GenericByteArray<T>, start: usize) {
        self.add_buffer(&array.value_offsets()[start..]);
        self.add_buffer(array.value_data());
    }

    fn add_views<T: ByteViewType>(&mut self, array: &'batch GenericByteViewArray<T>, start: usize) {
        self.add_buffer(&array.views()[start..]);
        let data = array.data_buffers();
        data.iter().for_each(|buffer| self.add_buffer(buffer));
        self.add_made(data.iter().map(|buffer| buffer.len() as i64).collect());
    }

    fn add_list(&mut self, offsets: &'batch [i32], elements: &'batch dyn Array) {
        let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
        if first == 0 {
            self.add_buffer(offsets);
        } else {
            self.add_made(offsets.iter().map(|offset| offset - first).collect());
        }
        self.arrays.push((elements, first as usize..last as usize));
    }
}
