//! From the rows of an array to the rows of its child, for each way that Arrow has to nest.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int16Type, Int32Type, Int64Type, RunEndIndexType};
use arrow_array::{Array, GenericListViewArray, OffsetSizeTrait, RunArray, downcast_integer_array};
use arrow_buffer::{ArrowNativeType, OffsetBuffer};
use arrow_schema::DataType;

use super::Rows;

/// The values of a dictionary or of runs, and the one that each row has.
pub(super) fn encoded_values<'a>(array: &'a dyn Array, rows: &Rows) -> (&'a dyn Array, Rows) {
    let (values, positions) = if let Some(dictionary) = array.as_any_dictionary_opt() {
        let keys = dictionary.keys();
        let positions = downcast_integer_array!(
            keys => rows.pick(keys.values()).iter().map(|key| key.as_usize()).collect(),
            other => unreachable!("a dictionary has keys of {other}"),
        );
        (&**dictionary.values(), positions)
    } else if let Some(runs) = array.as_run_opt::<Int16Type>() {
        run_values(runs, rows)
    } else if let Some(runs) = array.as_run_opt::<Int32Type>() {
        run_values(runs, rows)
    } else {
        run_values(array.as_run::<Int64Type>(), rows)
    };
    (values, Rows::picked(positions, rows.nulls()))
}

fn run_values<'a, R: RunEndIndexType>(
    array: &'a RunArray<R>,
    rows: &Rows,
) -> (&'a dyn Array, Vec<usize>) {
    let (ends, offset) = (array.run_ends().values(), array.run_ends().offset());
    // A row is mostly in the run of the row before, which saves the search.
    let (mut run, mut extent) = (0, 0..0);
    let positions = rows.iter().map(|position| {
        if let Some(position) = position.filter(|at| !extent.contains(&(offset + at))) {
            run = array.get_physical_index(position);
            extent = offset + position..ends[run].as_usize();
        }
        run
    });
    (array.values(), positions.collect())
}

/// For a list of any kind or a map: the offsets of the result, the array of the elements, and those
/// of them that are in a visible row.
pub(super) fn elements<'a>(
    array: &'a dyn Array,
    rows: &Rows,
) -> Result<(OffsetBuffer<i32>, &'a dyn Array, Rows), String> {
    let (values, ranges): (&dyn Array, _) = match array.data_type() {
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            (list.values(), between(list.value_offsets(), rows))
        }
        DataType::LargeList(_) => {
            let list = array.as_list::<i64>();
            (list.values(), between(list.value_offsets(), rows))
        }
        DataType::ListView(_) => viewed(array.as_list_view::<i32>(), rows),
        DataType::LargeListView(_) => viewed(array.as_list_view::<i64>(), rows),
        DataType::FixedSizeList(_, size) => {
            let size = size.as_usize();
            let ranges = ranges(rows, |at| at * size..(at + 1) * size);
            (array.as_fixed_size_list().values(), ranges)
        }
        _ => {
            let map = array.as_map();
            (map.entries(), between(map.value_offsets(), rows))
        }
    };
    let count = ranges.iter().map(Range::len).fold(0, usize::saturating_add);
    if i32::try_from(count).is_err() {
        return Err(format!(
            "has {count} elements in one batch, more than Spark takes: return smaller batches"
        ));
    }
    let offsets = OffsetBuffer::from_lengths(ranges.iter().map(Range::len));
    let rows = match joined(&ranges) {
        Some(run) => Rows::run(run),
        None => Rows::picked(ranges.into_iter().flatten().collect(), None),
    };
    Ok((offsets, values, rows))
}

/// The elements of each row. A hidden row has none.
fn ranges(rows: &Rows, range: impl Fn(usize) -> Range<usize>) -> Vec<Range<usize>> {
    rows.iter().map(|at| at.map_or(0..0, &range)).collect()
}

fn between<O: OffsetSizeTrait>(offsets: &[O], rows: &Rows) -> Vec<Range<usize>> {
    ranges(rows, |at| {
        offsets[at].as_usize()..offsets[at + 1].as_usize()
    })
}

fn viewed<'a, O: OffsetSizeTrait>(
    list: &'a GenericListViewArray<O>,
    rows: &Rows,
) -> (&'a dyn Array, Vec<Range<usize>>) {
    let ranges = ranges(rows, |at| {
        let start = list.value_offset(at).as_usize();
        start..start + list.value_size(at).as_usize()
    });
    (list.values(), ranges)
}

/// One range for all, if each starts where the one before ends.
fn joined(ranges: &[Range<usize>]) -> Option<Range<usize>> {
    let mut filled = ranges.iter().filter(|range| !range.is_empty());
    let first = filled.next().cloned().unwrap_or_default();
    filled.try_fold(first, |run, next| {
        (run.end == next.start).then_some(run.start..next.end)
    })
}
