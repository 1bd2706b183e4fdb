//! Filters that a source is likely to get wrong, made from its own rows.

use std::collections::HashSet;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Field};

use super::partitions::spread;
use crate::{Column, Filter, Value, col};

/// How many columns of a wide table get filters.
const SAMPLED_COLUMNS: usize = 32;

/// Each column's first filter comes before any second one, in case there is no time for all.
pub(super) fn derive(batch: &RecordBatch) -> Vec<Filter> {
    let mut all = Vec::new();
    for field in batch.schema_ref().fields() {
        leaves(field, col(field.name()), &mut all);
    }
    let sampled = spread(all.len(), SAMPLED_COLUMNS)
        .into_iter()
        .map(|at| &all[at]);
    let columns = Vec::from_iter(sampled);
    let mut lists = Vec::from_iter(
        columns
            .iter()
            .map(|(column, ty)| for_column(batch, column, ty)),
    );
    lists.push(across(batch, columns.iter().map(|(column, _)| column)));

    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    let in_turn = (0..longest).flat_map(|at| lists.iter().filter_map(move |list| list.get(at)));
    let mut seen = HashSet::new();
    in_turn
        .filter(|&filter| seen.insert(filter))
        .cloned()
        .collect()
}

/// The harness's batches have a null in each field of a null struct.
pub(super) fn value_at(batch: &RecordBatch, column: &Column, row: usize) -> Value {
    let mut array = batch.column_by_name(&column.0[0]);
    for name in &column.0[1..] {
        array = array.and_then(|parent| parent.as_struct().column_by_name(name));
    }
    array.map_or(Value::Null, |array| Value::of(array as &dyn Array, row))
}

/// The columns and fields that the host makes domains for.
fn leaves(field: &Field, column: Column, found: &mut Vec<(Column, DataType)>) {
    use DataType::*;
    let has_mark = |field: &Field, mark| {
        (field.metadata().iter()).any(|(key, value)| key == mark || value.contains(mark))
    };
    match field.data_type() {
        _ if has_mark(field, "__COLLATIONS") => {}
        Struct(fields)
            if fields
                .iter()
                .any(|it| it.metadata().contains_key("variant")) => {}
        Struct(fields) => (fields.iter()).for_each(|it| leaves(it, column.field(it.name()), found)),
        ty @ (Boolean | Int8 | Int16 | Int32 | Int64 | Float32 | Float64 | Decimal128(..)
        | Utf8 | Binary | Date32 | Timestamp(..)) => found.push((column, ty.clone())),
        _ => {}
    }
}

fn for_column(batch: &RecordBatch, column: &Column, ty: &DataType) -> Vec<Filter> {
    let float = |number: f64| match ty {
        DataType::Float32 => Some(Value::from(number as f32)),
        DataType::Float64 => Some(Value::from(number)),
        _ => None,
    };
    let nan = float(f64::NAN);
    let mut values = Vec::from_iter((0..batch.num_rows()).map(|row| value_at(batch, column, row)));
    values.retain(|value| *value != Value::Null && Some(value) != nan.as_ref());
    let (first, last) = (values.first().cloned(), values.last().cloned());
    values.sort_unstable();
    values.dedup();
    let sorted = |share: usize| {
        values
            .get(values.len().saturating_sub(1) * share / 4)
            .cloned()
    };

    let mut filters = vec![column.is_null()];
    if let Some(nan) = &nan {
        filters.push(column.eq(nan.clone()));
    }
    if let [Some(least), Some(low), Some(middle), Some(high), Some(most)] =
        [0, 1, 2, 3, 4].map(sorted)
    {
        let points = || [&least, &middle, &most].map(Value::clone);
        filters.extend([
            column.lt_eq(least.clone()),
            column.gt_eq(most.clone()),
            column.eq(middle.clone()),
            // Only NaN is above, and statistics leave it out.
            column.gt(most.clone()),
            !column.eq_null_safe(least.clone()),
            column.lt(middle.clone()),
            column.gt(middle.clone()),
            column.is_in(points()),
            !column.is_in(points()),
            column.gt_eq(low.clone()) & column.lt_eq(high.clone()),
            column.lt(low) | column.gt(high) | column.is_null(),
            column.lt(least) | column.is_null(),
        ]);
        if let Value::Text(text) = middle {
            let start = |length| column.starts_with(String::from_iter(text.chars().take(length)));
            filters.extend([start(1), start(usize::MAX), !start(1)]);
        }
    }
    filters.push(column.is_not_null());
    filters.extend(first.into_iter().chain(last).map(|value| column.eq(value)));
    // Bounds of 0.0 must keep -0.0.
    filters.extend(
        float(0.0)
            .into_iter()
            .flat_map(|zero| [column.eq(zero.clone()), column.gt_eq(zero)]),
    );
    filters.extend(nan.map(|nan| column.lt(nan)));
    filters
}

/// Filters on several columns at once, each of which some row matches.
fn across<'a>(
    batch: &RecordBatch,
    columns: impl Iterator<Item = &'a Column> + Clone,
) -> Vec<Filter> {
    let is_row = |row| {
        let equal = |column: &Column| column.eq_null_safe(value_at(batch, column, row));
        columns
            .clone()
            .map(equal)
            .reduce(|left, right| left & right)
    };
    let mut filters = Vec::from_iter(spread(batch.num_rows(), 3).into_iter().filter_map(is_row));
    filters.extend(filters.iter().cloned().reduce(|left, right| left | right));
    filters
}
