//! A batch as an `ArrowArray` in which every offset is 0.
//!
//! The export in arrow-rs keeps the offset of a boolean slice, allocates several times for each
//! column, and aborts if a buffer's owner panics when dropped. This one points into the batch from
//! a few flat tables, and copies only bitmaps that start in the middle of a byte.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{
    Array, GenericByteArray, GenericByteViewArray, RecordBatch, downcast_primitive_array,
};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_schema::DataType;
use ferrule_abi::ArrowArray;

use super::guard::drop_guarded;
use crate::{Result, bail};

/// Exports the columns of `batch` at the positions in `projection`, as a struct array.
pub(super) fn export(batch: RecordBatch, projection: &[usize]) -> Result<ArrowArray> {
    let mut tables = Tables {
        arrays: projection.iter().map(|&i| &**batch.column(i)).collect(),
        buffers: Vec::with_capacity(1 + 3 * projection.len()),
        made: Vec::new(),
    };
    tables.buffers.push(ptr::null());
    let root = Node {
        length: batch.num_rows(),
        null_count: 0,
        buffers: 0..1,
        children: 0..projection.len(),
    };
    // Breadth first, so that the children of each array are neighbours.
    let mut nodes = Vec::with_capacity(projection.len());
    while let Some(&array) = tables.arrays.get(nodes.len()) {
        nodes.push(tables.add(array)?);
    }

    let Tables { buffers, made, .. } = tables;
    let mut arrays = Vec::<ArrowArray>::new();
    arrays.resize_with(nodes.len(), ArrowArray::default);
    let first = arrays.as_mut_ptr();
    let owner = Arc::new(Owner {
        children: (0..nodes.len()).map(|i| first.wrapping_add(i)).collect(),
        buffers,
        _arrays: arrays,
        _made: made,
        _batch: batch,
    });
    for (node, &slot) in nodes.iter().zip(&owner.children) {
        // SAFETY: the slot is in `_arrays`, which is reached only through these pointers.
        unsafe { slot.write(node.link(&owner)) };
    }
    Ok(root.link(&owner))
}

/// All that the arrays of one batch point at. Each array has a share of it, because a consumer
/// may move a child out and keep it after releasing the parent.
struct Owner {
    children: Vec<*mut ArrowArray>,
    buffers: Vec<*const c_void>,
    _arrays: Vec<ArrowArray>,
    _made: Vec<Buffer>,
    _batch: RecordBatch,
}

// SAFETY: the pointers lead into the owner's own fields, which any thread may drop.
unsafe impl Send for Owner {}
// SAFETY: once the batch is exported, a share is used only to drop it.
unsafe impl Sync for Owner {}

/// An array, as ranges of the tables while those can still move.
struct Node {
    length: usize,
    null_count: usize,
    buffers: Range<usize>,
    children: Range<usize>,
}

impl Node {
    fn link(&self, owner: &Arc<Owner>) -> ArrowArray {
        ArrowArray {
            length: self.length as i64,
            null_count: self.null_count as i64,
            offset: 0,
            n_buffers: self.buffers.len() as i64,
            n_children: self.children.len() as i64,
            buffers: owner.buffers[self.buffers.clone()].as_ptr().cast_mut(),
            children: owner.children[self.children.clone()].as_ptr().cast_mut(),
            dictionary: ptr::null_mut(),
            release: Some(release),
            private_data: Arc::into_raw(owner.clone()).cast_mut().cast(),
        }
    }
}

unsafe extern "C" fn release(array: *mut ArrowArray) {
    // SAFETY: `Node::link` made the array, and its share keeps the tables alive until it is
    // dropped below. A child that was moved out has no `release`.
    let share = unsafe {
        let array = array.replace(ArrowArray::default());
        for index in 0..array.n_children as usize {
            let child = *array.children.add(index);
            if let Some(release) = (*child).release {
                release(child);
            }
        }
        Arc::from_raw(array.private_data.cast::<Owner>())
    };
    drop_guarded(share);
}

struct Tables<'batch> {
    arrays: Vec<&'batch dyn Array>,
    buffers: Vec<*const c_void>,
    /// Buffers that the batch does not have.
    made: Vec<Buffer>,
}

impl<'batch> Tables<'batch> {
    /// Records the buffers of `array`, and queues its children.
    fn add(&mut self, array: &'batch dyn Array) -> Result<Node> {
        let (first_buffer, first_child) = (self.buffers.len(), self.arrays.len());
        let null_count = match (array.data_type(), array.nulls()) {
            (DataType::Null, _) => array.len(),
            (_, Some(nulls)) if nulls.null_count() > 0 => {
                self.add_bits(nulls.inner());
                nulls.null_count()
            }
            _ => {
                self.buffers.push(ptr::null());
                0
            }
        };
        downcast_primitive_array!(
            array => self.add_buffer(array.values()),
            DataType::Null => {}
            DataType::Boolean => self.add_bits(array.as_boolean().values()),
            DataType::Utf8 => self.add_bytes(array.as_string::<i32>()),
            DataType::LargeUtf8 => self.add_bytes(array.as_string::<i64>()),
            DataType::Utf8View => self.add_views(array.as_string_view()),
            DataType::Binary => self.add_bytes(array.as_binary::<i32>()),
            DataType::LargeBinary => self.add_bytes(array.as_binary::<i64>()),
            DataType::BinaryView => self.add_views(array.as_binary_view()),
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                self.add_buffer(list.value_offsets());
                self.arrays.push(&**list.values());
            }
            DataType::Map(..) => {
                let map = array.as_map();
                self.add_buffer(map.value_offsets());
                self.arrays.push(map.entries());
            }
            DataType::Struct(_) => {
                let fields = array.as_struct().columns();
                self.arrays.extend(fields.iter().map(|field| &**field));
            }
            other => bail!("Spark has no type for {other}"),
        );
        Ok(Node {
            length: array.len(),
            null_count,
            buffers: first_buffer..self.buffers.len(),
            children: first_child..self.arrays.len(),
        })
    }

    fn add_buffer<T>(&mut self, values: &'batch [T]) {
        self.buffers.push(values.as_ptr().cast());
    }

    fn add_made(&mut self, buffer: Buffer) {
        self.buffers.push(buffer.as_ptr().cast());
        self.made.push(buffer);
    }

    fn add_bits(&mut self, bits: &'batch BooleanBuffer) {
        if bits.offset().is_multiple_of(8) {
            self.add_buffer(&bits.values()[bits.offset() / 8..]);
        } else {
            self.add_made(bits.sliced());
        }
    }

    fn add_bytes<T: ByteArrayType>(&mut self, array: &'batch GenericByteArray<T>) {
        self.add_buffer(array.value_offsets());
        self.add_buffer(array.value_data());
    }

    fn add_views<T: ByteViewType>(&mut self, array: &'batch GenericByteViewArray<T>) {
        self.add_buffer(array.views());
        let data = array.data_buffers();
        data.iter().for_each(|buffer| self.add_buffer(buffer));
        self.add_made(data.iter().map(|buffer| buffer.len() as i64).collect());
    }
}
