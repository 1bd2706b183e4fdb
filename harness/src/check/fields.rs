//! Takes fields out of structs, as a source that prunes them must.

use std::sync::Arc;

use arrow_array::{RecordBatch, make_array};
use arrow_data::ArrayData;
use arrow_schema::{DataType, FieldRef, Schema};

use crate::Result;

/// One column, with only the last field of each struct in it. `None` if it has no others.
pub(super) fn last_fields(batch: &RecordBatch, column: usize) -> Result<Option<RecordBatch>> {
    let whole = &batch.schema_ref().fields()[column];
    let (field, data) = narrow(whole, &batch.column(column).to_data())?;
    if field == *whole {
        return Ok(None);
    }
    let schema = Arc::new(Schema::new([field]));
    Ok(Some(RecordBatch::try_new(schema, vec![make_array(data)])?))
}

fn narrow(field: &FieldRef, data: &ArrayData) -> Result<(FieldRef, ArrayData)> {
    let children = data.child_data();
    let (data_type, child) = match field.data_type() {
        DataType::Struct(fields) if !fields.is_empty() && !is_variant(fields) => {
            let last = fields.len() - 1;
            let (member, child) = narrow(&fields[last], &children[last])?;
            (DataType::Struct([member].into()), child)
        }
        DataType::List(element) => {
            let (element, child) = narrow(element, &children[0])?;
            (DataType::List(element), child)
        }
        DataType::Map(entries, is_sorted) => {
            let DataType::Struct(pair) = entries.data_type() else {
                unreachable!("the entries of a map are structs")
            };
            let columns = children[0].child_data();
            let (value, values) = narrow(&pair[1], &columns[1])?;
            let pair = DataType::Struct([pair[0].clone(), value].into());
            let columns = vec![columns[0].clone(), values];
            let (entries, child) = rebuild(entries, &children[0], pair, columns)?;
            (DataType::Map(entries, *is_sorted), child)
        }
        _ => return Ok((field.clone(), data.clone())),
    };
    rebuild(field, data, data_type, vec![child])
}

/// Spark marks the second part of a variant.
fn is_variant(fields: &[FieldRef]) -> bool {
    fields
        .iter()
        .any(|it| it.metadata().contains_key("variant"))
}

fn rebuild(
    field: &FieldRef,
    data: &ArrayData,
    data_type: DataType,
    children: Vec<ArrayData>,
) -> Result<(FieldRef, ArrayData)> {
    let field = (**field).clone().with_data_type(data_type.clone());
    let builder = data.clone().into_builder().data_type(data_type);
    Ok((field.into(), builder.child_data(children).build()?))
}
