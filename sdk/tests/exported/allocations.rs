//! What a batch that needs nothing costs.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ferrule_sdk::arrow_array::{Int32Array, StringArray};
use ferrule_sdk::prelude::*;

use crate::sources::Scripted;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn allocations_for_a_batch(columns: usize) -> usize {
    let numbers: ArrayRef = Arc::new(Int32Array::from(vec![1, 2]));
    let texts: ArrayRef = Arc::new(StringArray::from(vec![Some("a"), None]));
    let arrays = [numbers, texts].into_iter().cycle().take(columns);
    let named = arrays
        .enumerate()
        .map(|(at, array)| (at.to_string(), array));
    let batch = RecordBatch::try_from_iter(named).unwrap();
    let batches = vec![batch.clone(); 2].into_iter().map(Ok);
    let mut stream = Scripted::open(&batch.schema(), batches).unwrap();
    stream.next_raw().unwrap();

    let before = ALLOCATIONS.get();
    assert!(stream.next_raw().unwrap().is_some());
    ALLOCATIONS.get() - before
}

#[test]
fn a_batch_takes_a_few_allocations_however_wide_it_is() {
    let few = allocations_for_a_batch(2);
    assert!(few <= 6, "{few}");
    assert_eq!(allocations_for_a_batch(200), few);
}
