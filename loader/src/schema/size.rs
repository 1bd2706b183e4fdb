//! The sizes that Spark's optimizer assumes for values.

use super::{Field, Schema, Type};

/// What Spark adds for each row, so that one without columns has a size too.
const ROW_OVERHEAD: i128 = 8;

impl Schema {
    pub(crate) fn row_size(&self) -> i128 {
        ROW_OVERHEAD + size(&self.columns)
    }
}

/// An array or a map counts as having one entry.
fn size(fields: &[Field]) -> i128 {
    use Type::*;
    let of_field = |field: &Field| match field.ty {
        Null | Boolean | Byte => 1,
        Short => 2,
        Integer | Float | Date | YearMonthInterval => 4,
        Long | Double | Timestamp | TimestampNtz | Time { .. } | DayTimeInterval => 8,
        Decimal {
            precision: ..=18, ..
        } => 8,
        Decimal { .. } | CalendarInterval => 16,
        String(_) => 20,
        Binary(_) => 100,
        Variant(_) => 2048,
        Array(_) | Map(_) | Struct(_) => size(field.ty.children()),
    };
    fields.iter().map(of_field).sum()
}
