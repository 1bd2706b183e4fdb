//! Reads the host's domains.

use std::ops::Bound;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BooleanArray, RecordBatch};
use arrow_schema::{DataType, Schema};
use ferrule_abi::SparkDsDomain;

use super::arguments::{self, list, sized};
use super::import;
use crate::{Context, Domain, Result, Value, ValueRange, bail};

/// `None` if the column has a type that has no [`Value`].
pub(super) unsafe fn import(
    domain: *const SparkDsDomain,
    schema: &Schema,
) -> Result<Option<Domain>> {
    // SAFETY: the domain and its path live for the call.
    let (domain, path) = unsafe {
        let domain = sized(domain)?;
        (domain, list(domain.path, domain.path_length)?)
    };
    let path = names(schema, path).context("the host passed a domain of no column")?;
    let ranges = if domain.ranges.is_null() {
        Some(vec![ValueRange::ALL])
    } else {
        // SAFETY: the array comes with its schema.
        ranges(&unsafe { import::batch(domain.ranges, arguments::schema(domain.ranges_schema)?) }?)?
    };
    Ok(ranges.map(|ranges| {
        Domain::new(path, ranges)
            .with_null(domain.null_allowed)
            .with_nan(domain.nan_allowed)
    }))
}

fn names<'schema>(schema: &'schema Schema, path: &[i32]) -> Option<Vec<&'schema str>> {
    let mut fields = Some(schema.fields());
    let descend = |&index: &i32| {
        let field = fields?.get(usize::try_from(index).ok()?)?;
        fields = match field.data_type() {
            DataType::Struct(fields) => Some(fields),
            _ => None,
        };
        Some(field.name().as_str())
    };
    path.iter().map(descend).collect()
}

fn ranges(table: &RecordBatch) -> Result<Option<Vec<ValueRange>>> {
    let [low, high, low_inclusive, high_inclusive] = table.columns() else {
        bail!("the host passed ranges of the schema {}", table.schema());
    };
    let range = |row| {
        Some(ValueRange {
            low: bound(low, low_inclusive.as_boolean_opt()?, row)?,
            high: bound(high, high_inclusive.as_boolean_opt()?, row)?,
        })
    };
    Ok((0..table.num_rows()).map(range).collect())
}

fn bound(values: &ArrayRef, inclusive: &BooleanArray, row: usize) -> Option<Bound<Value>> {
    if values.is_null(row) {
        Some(Bound::Unbounded)
    } else if inclusive.value(row) {
        Value::of_spark_type(values, row).map(Bound::Included)
    } else {
        Value::of_spark_type(values, row).map(Bound::Excluded)
    }
}
