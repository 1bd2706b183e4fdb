//! Chooses the steps from a type that a batch has to the one that the schema wants.

use std::iter;

use arrow_schema::{DataType, Field, FieldRef, Fields};

use super::{Conversion, Step, bytes, numbers, retyped};
use crate::{Result, bail};

/// Which of the plain, large and view forms the converted strings and binaries have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strings {
    /// That of the array, since Spark reads all three.
    AsFound,
    /// That of the wanted field, since a stream cannot change its schema.
    AsWanted,
}

impl Conversion {
    /// Metadata, the names inside lists and maps, whether a map is sorted and which time zone a
    /// timestamp has never matter. Nullability is checked on the values.
    pub(crate) fn new(wanted: &Field, found: &DataType, strings: Strings) -> Result<Self> {
        Self::at(
            wanted.name().clone(),
            &wanted.clone().into(),
            found,
            strings,
        )
    }

    fn at(path: String, wanted: &FieldRef, found: &DataType, strings: Strings) -> Result<Self> {
        use DataType::*;

        let child = |wanted: &FieldRef, found: &FieldRef| {
            let path = format!("{path}.{}", wanted.name());
            Self::at(path, wanted, found.data_type(), strings)
        };
        let structure = |wanted: &Fields, found: &Fields| -> Result<_> {
            let children = iter::zip(wanted, found).map(|(wanted, found)| child(wanted, found));
            let children = children.collect::<Result<Vec<_>>>()?;
            let data_type = Struct(children.iter().map(|it| it.field.clone()).collect());
            let keeps_layout = children.iter().all(|it| it.keeps_layout);
            Ok((data_type, keeps_layout, Step::Struct(children)))
        };
        let decode = |values: &DataType| -> Result<_> {
            let values = Self::at(path.clone(), wanted, values, strings)?;
            let data_type = values.field.data_type().clone();
            Ok((data_type, false, Step::Decode(values.into())))
        };
        let finish = |wanted, (data_type, keeps_layout, step)| Self {
            path: path.clone(),
            field: retyped(wanted, data_type),
            keeps_layout,
            step,
        };

        let plan = match (found, wanted.data_type()) {
            (Null, any) => (any.clone(), any == &Null, Step::Nulls),
            (Dictionary(_, values), _) => decode(values)?,
            (RunEndEncoded(_, values), _) => decode(values.data_type())?,
            (Struct(found), Struct(wanted)) if names(found).eq(names(wanted)) => {
                structure(wanted, found)?
            }
            (
                List(item)
                | LargeList(item)
                | FixedSizeList(item, _)
                | ListView(item)
                | LargeListView(item),
                List(element),
            ) => {
                let element = child(element, item)?;
                let keeps_layout = element.keeps_layout && matches!(found, List(_));
                let data_type = List(element.field.clone());
                (data_type, keeps_layout, Step::List(element.into()))
            }
            (Map(found, _), Map(entries, _)) => {
                let (Struct(found), Struct(pair)) = (found.data_type(), entries.data_type()) else {
                    bail!("column `{path}` is a map whose entries are not structs");
                };
                let entries = finish(entries, structure(pair, found)?);
                let data_type = Map(entries.field.clone(), false);
                (data_type, entries.keeps_layout, Step::Map(entries.into()))
            }
            (_, wanted) => match leaf(found, wanted, strings) {
                Some(plan) => plan,
                None => bail!("column `{path}` is {found}, but the schema needs {wanted}"),
            },
        };
        Ok(finish(wanted, plan))
    }
}

fn leaf(found: &DataType, wanted: &DataType, strings: Strings) -> Option<(DataType, bool, Step)> {
    if let Some(kernel) = bytes::kernel(found, wanted) {
        let is_readable = !matches!(found, DataType::FixedSizeBinary(_));
        let adopts = strings == Strings::AsFound && is_readable;
        let form = if adopts { found } else { wanted };
        return Some((form.clone(), form == found, Step::Leaf(kernel)));
    }
    let keeps_layout = numbers::are_alike(found, wanted);
    let kernel = if keeps_layout {
        numbers::copier(found)
    } else {
        numbers::converter(found, wanted)
    };
    Some((wanted.clone(), keeps_layout, Step::Leaf(kernel?)))
}

fn names(fields: &Fields) -> impl Iterator<Item = &String> {
    fields.iter().map(|field| field.name())
}
