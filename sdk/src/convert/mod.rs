//! Turns any Arrow array into one of a Spark type: exactly, or with an error that names the column.
//!
//! A [`Conversion`] is planned once for a pair of types. It then descends through each array with
//! the [`Rows`] that a reader could see, so a value that is beneath a null, outside a slice or
//! unused in a dictionary is never looked at. That is why Arrow's cast kernels are not used: they
//! convert, and fail on, all that is stored, and they round times towards zero.

mod bytes;
mod nested;
mod numbers;
mod plan;
mod rows;
mod schema;

use std::iter;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, MapArray, StructArray, new_null_array};
use arrow_schema::{DataType, Field, FieldRef};

pub(crate) use plan::Strings;
use rows::Rows;
pub use schema::spark_field;

use crate::{Result, anyhow, ensure};

/// Fails, naming the column, unless data of type `found` can be returned for `wanted`.
///
/// The SDK checks every batch in this way. A source can check sooner, to say where the data is from.
pub fn check_column(wanted: &Field, found: &DataType) -> Result<()> {
    Conversion::new(wanted, found, Strings::AsFound).map(drop)
}

/// Converts `array` as the SDK does for the column `wanted`, and checks its nulls.
///
/// A source needs this only to see the converted values, or to say where a bad one is from. The
/// result is `wanted` to Spark, but keeps its form of strings, its time zone and its inner names.
///
/// ```
/// # use ferrule_sdk::arrow_array::{Int64Array, UInt64Array};
/// # use ferrule_sdk::{convert_column, prelude::*};
/// let size = Field::new("size", DataType::Int64, false);
/// let sizes: ArrayRef = Arc::new(UInt64Array::from(vec![7, u64::MAX]));
///
/// let first = convert_column(&size, &sizes.slice(0, 1))?;
/// assert_eq!(first.as_primitive(), &Int64Array::from(vec![7]));
/// assert!(convert_column(&size, &sizes).is_err());
/// # Result::<()>::Ok(())
/// ```
pub fn convert_column(wanted: &Field, array: &ArrayRef) -> Result<ArrayRef> {
    let conversion = Conversion::new(wanted, array.data_type(), Strings::AsFound)?;
    Ok(conversion.apply(array)?.unwrap_or_else(|| array.clone()))
}

/// The way from one type to a column of the schema, or to a part of a column.
pub(crate) struct Conversion {
    /// The column's path, such as `orders.element.price`.
    path: String,
    /// The wanted field, with the form that its strings will have.
    field: FieldRef,
    /// Whether the buffers of the found type, at every depth, are already those of `field`.
    keeps_layout: bool,
    step: Step,
}

enum Step {
    /// From the type that has only nulls.
    Nulls,
    Leaf(Kernel),
    /// From a dictionary or from runs, with the conversion of their values.
    Decode(Box<Conversion>),
    List(Box<Conversion>),
    /// With the conversion of the entries.
    Map(Box<Conversion>),
    Struct(Vec<Conversion>),
}

/// Makes an array of the given type from some rows of another, with nulls for the hidden ones.
/// Its error goes on from the words "column `x`".
type Kernel = Box<dyn Fn(&dyn Array, &Rows, &DataType) -> Result<ArrayRef, String> + Send>;

impl Conversion {
    pub(crate) fn field(&self) -> &FieldRef {
        &self.field
    }

    /// `None` if the array is right as it is. `array` has the type that this was planned for.
    pub(crate) fn apply(&self, array: &dyn Array) -> Result<Option<ArrayRef>> {
        if self.can_keep(array) {
            return Ok(None);
        }
        let converted = self.rebuild(array, &Rows::run(0..array.len()))?;
        // With the right layout, it was rebuilt only to learn that its nulls are all hidden.
        Ok((!self.keeps_layout).then_some(converted))
    }

    /// Looks only at the null counts that arrays carry, so it may refuse one that is right.
    fn can_keep(&self, array: &dyn Array) -> bool {
        self.keeps_layout
            && (self.field.is_nullable() || array.logical_null_count() == 0)
            && match &self.step {
                Step::List(element) => element.can_keep(array.as_list::<i32>().values()),
                Step::Map(entries) => entries.can_keep(array.as_map().entries()),
                Step::Struct(fields) => iter::zip(fields, array.as_struct().columns())
                    .all(|(field, column)| field.can_keep(column)),
                Step::Nulls | Step::Leaf(_) | Step::Decode(_) => true,
            }
    }

    fn convert(&self, array: &dyn Array, rows: &Rows) -> Result<ArrayRef> {
        match rows.as_run() {
            Some(run) if self.can_keep(array) => Ok(array.slice(run.start, run.len())),
            _ => self.rebuild(array, rows),
        }
    }

    fn rebuild(&self, array: &dyn Array, rows: &Rows) -> Result<ArrayRef> {
        let in_column = |problem| anyhow!("column `{}` {problem}", self.path);
        let valid = rows.without_nulls_of(array);
        ensure!(
            self.field.is_nullable() || valid.hidden_count() == rows.hidden_count(),
            "column `{}` holds a null, but the schema says that it is not nullable",
            self.path
        );
        let data_type = self.field.data_type();
        Ok(match &self.step {
            Step::Nulls => new_null_array(data_type, rows.len()),
            Step::Leaf(kernel) => kernel(array, &valid, data_type).map_err(in_column)?,
            Step::Decode(conversion) => {
                let (values, rows) = nested::encoded_values(array, &valid);
                conversion.convert(values, &rows)?
            }
            Step::List(child) | Step::Map(child) => {
                let (offsets, values, rows) = nested::elements(array, &valid).map_err(in_column)?;
                let values = child.convert(values, &rows)?;
                let (field, nulls) = (child.field_of(&values), valid.nulls());
                if let Step::Map(_) = self.step {
                    let entries = values.as_struct().clone();
                    Arc::new(MapArray::try_new(field, offsets, entries, nulls, false)?)
                } else {
                    Arc::new(ListArray::try_new(field, offsets, values, nulls)?)
                }
            }
            Step::Struct(children) => {
                let columns = iter::zip(children, array.as_struct().columns())
                    .map(|(child, column)| child.convert(column, &valid))
                    .collect::<Result<Vec<_>>>()?;
                let fields = iter::zip(children, &columns).map(|(it, column)| it.field_of(column));
                let (fields, nulls) = (fields.collect(), valid.nulls());
                let array = StructArray::try_new_with_length(fields, columns, nulls, rows.len());
                Arc::new(array?)
            }
        })
    }

    /// An array that was kept has inner names and time zones of its own.
    fn field_of(&self, converted: &dyn Array) -> FieldRef {
        retyped(&self.field, converted.data_type().clone())
    }
}

fn retyped(field: &FieldRef, data_type: DataType) -> FieldRef {
    if field.data_type() == &data_type {
        return field.clone();
    }
    Arc::new(Field::clone(field).with_data_type(data_type))
}
