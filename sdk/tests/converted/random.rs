//! Random arrays for a field: sliced, encoded and nested in every way that Arrow has.
//!
//! A slot is *live* if a reader can reach it. The others hold nulls that the field forbids and
//! values that do not convert.

use std::iter::{self, repeat_n};
use std::ops::Range;

use fastrand::Rng;
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::*;
use ferrule_sdk::arrow_buffer::{ArrowNativeType, NullBuffer, OffsetBuffer};
use ferrule_sdk::prelude::{Arc, AsArray, DataType, Field};

use crate::leaves::leaf;
use crate::shape::Cell;

type Generated = (ArrayRef, Vec<Cell>);

/// An array with a slot for each of `live`, and the values of those that are.
pub fn array(rng: &mut Rng, field: &Field, live: &[bool]) -> Generated {
    let [before, after] = [(); 2].map(|()| if rng.bool() { rng.usize(..10) } else { 0 });
    let padded = [&vec![false; before], live, &vec![false; after]].concat();
    let (array, cells) = match rng.u8(..16) {
        0 => dictionary::<UInt16Type>(rng, field, &padded),
        1 => dictionary::<Int32Type>(rng, field, &padded),
        2 => runs::<Int16Type>(rng, field, &padded),
        3 => runs::<Int32Type>(rng, field, &padded),
        4 => runs::<Int64Type>(rng, field, &padded),
        _ => plain(rng, field, &padded),
    };
    let cells = cells[before..][..live.len()].to_vec();
    (array.slice(before, live.len()), cells)
}

/// Arrow allows no null in a map's key even where it is hidden.
fn validity(rng: &mut Rng, field: &Field, live: &[bool]) -> Vec<bool> {
    let has_nulls = field.name() != "key" && rng.bool();
    let mut is_null = |live: bool| has_nulls && (field.is_nullable() || !live) && rng.u8(..3) == 0;
    live.iter().map(|&live| !is_null(live)).collect()
}

fn masked(cells: impl IntoIterator<Item = Cell>, valid: &[bool]) -> Vec<Cell> {
    let cell = |(cell, &valid)| if valid { cell } else { Cell::Null };
    iter::zip(cells, valid).map(cell).collect()
}

fn dictionary<K: ArrowDictionaryKeyType>(rng: &mut Rng, field: &Field, live: &[bool]) -> Generated {
    let valid = validity(rng, field, live);
    let size = if valid.contains(&true) {
        rng.usize(1..6)
    } else {
        0
    };
    let mut used = vec![false; size];
    let mut key = |(&valid, &live): (&bool, &bool)| {
        let key = if valid { rng.usize(..size) } else { 9999 };
        used.get_mut(key).into_iter().for_each(|it| *it |= live);
        key
    };
    let keys = Vec::from_iter(iter::zip(&valid, live).map(&mut key));
    let (values, cells) = array(rng, field, &used);
    let cell = |&key: &usize| cells.get(key).cloned().unwrap_or(Cell::Null);
    let natives = keys.iter().map(|&key| K::Native::usize_as(key)).collect();
    let array = DictionaryArray::new(
        PrimitiveArray::<K>::new(natives, Some(valid.into())),
        values,
    );
    (Arc::new(array), keys.iter().map(cell).collect())
}

fn runs<R: RunEndIndexType>(rng: &mut Rng, field: &Field, live: &[bool]) -> Generated {
    let runs = Vec::from_iter(live.chunk_by(|_, _| rng.bool()));
    let used = Vec::from_iter(runs.iter().map(|run| run.contains(&true)));
    let (values, cells) = array(rng, field, &used);
    let ends = runs.iter().scan(0, |end, run| {
        *end += run.len();
        Some(R::Native::usize_as(*end))
    });
    let array = RunArray::try_new(&PrimitiveArray::<R>::from_iter_values(ends), &values).unwrap();
    let cells = iter::zip(cells, runs).flat_map(|(cell, run)| repeat_n(cell, run.len()));
    (Arc::new(array), cells.collect())
}

fn plain(rng: &mut Rng, field: &Field, live: &[bool]) -> Generated {
    let valid = validity(rng, field, live);
    let live = Vec::from_iter(iter::zip(live, &valid).map(|(live, valid)| live & valid));
    let nulls = Some(NullBuffer::from(valid.clone()));
    let (array, cells): Generated = match field.data_type() {
        DataType::Null => (
            Arc::new(NullArray::new(live.len())),
            vec![Cell::Null; live.len()],
        ),
        DataType::Struct(fields) => {
            let fields = Vec::from_iter(fields.iter().map(|field| &**field));
            structure(rng, &fields, &live, nulls)
        }
        DataType::List(element) => list(rng, element, &live, nulls),
        DataType::Map(entries, _) => map(rng, entries, &live, nulls),
        wanted => leaf(rng, wanted, &live, nulls),
    };
    (array, masked(cells, &valid))
}

fn structure(
    rng: &mut Rng,
    fields: &[&Field],
    live: &[bool],
    nulls: Option<NullBuffer>,
) -> Generated {
    let (columns, cells): (Vec<_>, Vec<_>) = fields.iter().map(|it| array(rng, it, live)).unzip();
    let found = iter::zip(fields, &columns)
        .map(|(it, column)| Field::new(it.name(), column.data_type().clone(), it.name() != "key"));
    let array = StructArray::try_new_with_length(found.collect(), columns, nulls, live.len());
    let row = |row: usize| Cell::Struct(cells.iter().map(|it| it[row].clone()).collect());
    (Arc::new(array.unwrap()), (0..live.len()).map(row).collect())
}

/// The elements of each row, and which of all the elements are live.
struct Extents(Vec<Range<usize>>, Vec<bool>);

impl Extents {
    fn new(live: &[bool], ranges: impl FnMut(usize) -> Range<usize>) -> Self {
        let ranges = Vec::from_iter((0..live.len()).map(ranges));
        let mut used = vec![false; ranges.iter().map(|it| it.end).max().unwrap_or(0)];
        for (range, _) in iter::zip(&ranges, live).filter(|(_, live)| **live) {
            used[range.clone()].fill(true);
        }
        Self(ranges, used)
    }

    fn adjacent(live: &[bool], mut length: impl FnMut() -> usize) -> Self {
        let mut end = 0;
        Self::new(live, |_| {
            let start = end;
            end += length();
            start..end
        })
    }

    fn offsets<O: ArrowNativeType>(&self) -> OffsetBuffer<O> {
        OffsetBuffer::from_lengths(self.0.iter().map(Range::len))
    }

    fn view<O: OffsetSizeTrait>(&self, values: ArrayRef, nulls: Option<NullBuffer>) -> ArrayRef {
        let starts = self.0.iter().map(|it| O::usize_as(it.start)).collect();
        let sizes = self.0.iter().map(|it| O::usize_as(it.len())).collect();
        Arc::new(GenericListViewArray::<O>::new(
            item(&values),
            starts,
            sizes,
            values,
            nulls,
        ))
    }

    fn cells(&self, elements: &[Cell]) -> Vec<Cell> {
        let list = |range: &Range<usize>| Cell::List(elements[range.clone()].to_vec());
        self.0.iter().map(list).collect()
    }
}

fn item(values: &ArrayRef) -> Arc<Field> {
    Field::new_list_field(values.data_type().clone(), true).into()
}

fn list(rng: &mut Rng, element: &Field, live: &[bool], nulls: Option<NullBuffer>) -> Generated {
    let (form, size) = (rng.u8(..7), rng.usize(..3));
    let extents = match form {
        0 | 1 => Extents::new(live, |_| {
            let start = rng.usize(..8);
            start..start + rng.usize(..4)
        }),
        2 => Extents::adjacent(live, || size),
        _ => Extents::adjacent(live, || rng.usize(..4)),
    };
    let (values, cells) = array(rng, element, &extents.1);
    let (item, rows) = (item(&values), live.len());
    let array: ArrayRef = match form {
        0 => extents.view::<i32>(values, nulls),
        1 => extents.view::<i64>(values, nulls),
        2 => Arc::new(
            FixedSizeListArray::try_new_with_length(item, size as i32, values, nulls, rows)
                .unwrap(),
        ),
        3 => Arc::new(LargeListArray::new(item, extents.offsets(), values, nulls)),
        _ => Arc::new(ListArray::new(item, extents.offsets(), values, nulls)),
    };
    (array, extents.cells(&cells))
}

fn map(rng: &mut Rng, entries: &Field, live: &[bool], nulls: Option<NullBuffer>) -> Generated {
    let DataType::Struct(pair) = entries.data_type() else {
        unreachable!()
    };
    let extents = Extents::adjacent(live, || rng.usize(..4));
    let (entries, cells) = structure(rng, &[&pair[0], &pair[1]], &extents.1, None);
    let field = Field::new("pairs", entries.data_type().clone(), false).into();
    let entries = entries.as_struct().clone();
    let array = MapArray::new(field, extents.offsets(), entries, nulls, rng.bool());
    (Arc::new(array), extents.cells(&cells))
}
