//! Makes decoded arrays into the wanted ones: converts leaves, and adds the fields that a file lacks.

use std::sync::Arc;

use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::{Array, ArrayRef, ListArray, MapArray, StructArray, new_null_array};
use ferrule_sdk::arrow_schema::{DataType, Field, FieldRef, Fields};
use ferrule_sdk::{Context, Result};

use super::leaf::Reading;
use super::spark_type::{self, pair};

pub struct Reshape {
    /// What comes out.
    pub field: FieldRef,
    step: Step,
}

enum Step {
    Keep,
    Nulls,
    Leaf { path: String, reading: Reading },
    Struct(Members),
    List(Box<Reshape>),
    Map(Members),
}

/// The fields of a struct or a batch, each with the position of its decoded array if it has one.
pub struct Members {
    pub fields: Fields,
    sources: Vec<(Option<usize>, Reshape)>,
}

impl Reshape {
    pub fn nulls(wanted: &Field) -> Self {
        let data_type = with_views(wanted).data_type().clone();
        Self::new(wanted.name(), data_type, Step::Nulls)
    }

    pub fn leaf(decoded: &FieldRef, path: &str, reading: Reading) -> Self {
        if reading.casts.is_empty() {
            return Self::keep(decoded);
        }
        let (path, data_type) = (path.to_owned(), reading.output().clone());
        Self::new(decoded.name(), data_type, Step::Leaf { path, reading })
    }

    pub fn structure(decoded: &FieldRef, members: Members) -> Self {
        if members.are_kept() {
            return Self::keep(decoded);
        }
        let data_type = DataType::Struct(members.fields.clone());
        Self::new(decoded.name(), data_type, Step::Struct(members))
    }

    pub fn list(decoded: &FieldRef, element: Self) -> Self {
        if let Step::Keep = element.step {
            return Self::keep(decoded);
        }
        let data_type = DataType::List(element.field.clone());
        Self::new(decoded.name(), data_type, Step::List(element.into()))
    }

    pub fn map(decoded: &FieldRef, mut key: Self, value: Self) -> Self {
        Arc::make_mut(&mut key.field).set_nullable(false);
        let pair = Members::new(vec![(Some(0), key), (Some(1), value)]);
        if pair.are_kept() {
            return Self::keep(decoded);
        }
        let [key, value] = [0, 1].map(|at| Field::clone(&pair.fields[at]));
        Self::new(decoded.name(), spark_type::map(key, value), Step::Map(pair))
    }

    fn keep(decoded: &FieldRef) -> Self {
        Self {
            field: decoded.clone(),
            step: Step::Keep,
        }
    }

    fn new(name: &str, data_type: DataType, step: Step) -> Self {
        let field = Field::new(name, data_type, true).into();
        Self { field, step }
    }

    fn apply(&self, array: &ArrayRef) -> Result<ArrayRef> {
        Ok(match (&self.step, self.field.data_type()) {
            (Step::Nulls, data_type) => new_null_array(data_type, array.len()),
            (Step::Leaf { path, reading }, _) => {
                let converted = reading.convert(array.clone());
                converted.with_context(|| format!("column `{path}`"))?
            }
            (Step::Struct(members), _) => Arc::new(members.apply_to_struct(array.as_struct())?),
            (Step::List(element), _) => {
                let (_, offsets, values, nulls) = array.as_list().clone().into_parts();
                let (field, values) = (element.field.clone(), element.apply(&values)?);
                Arc::new(ListArray::try_new(field, offsets, values, nulls)?)
            }
            (Step::Map(pair), DataType::Map(field, _)) => {
                let (_, offsets, entries, nulls, _) = array.as_map().clone().into_parts();
                let (field, entries) = (field.clone(), pair.apply_to_struct(&entries)?);
                Arc::new(MapArray::try_new(field, offsets, entries, nulls, false)?)
            }
            _ => array.clone(),
        })
    }
}

impl Members {
    pub fn new(sources: Vec<(Option<usize>, Reshape)>) -> Self {
        let fields = sources.iter().map(|(_, it)| it.field.clone()).collect();
        Self { fields, sources }
    }

    /// Whether the decoded arrays are right as they are.
    pub fn are_kept(&self) -> bool {
        let mut reshapes = self.sources.iter().map(|(_, reshape)| reshape);
        !self.sources.is_empty() && reshapes.all(|it| matches!(it.step, Step::Keep))
    }

    pub fn apply(&self, decoded: &[ArrayRef], rows: usize) -> Result<Vec<ArrayRef>> {
        let member = |(position, reshape): &(Option<usize>, Reshape)| match *position {
            Some(at) => reshape.apply(&decoded[at]),
            None => Ok(new_null_array(reshape.field.data_type(), rows)),
        };
        self.sources.iter().map(member).collect()
    }

    fn apply_to_struct(&self, array: &StructArray) -> Result<StructArray> {
        let (rows, nulls) = (array.len(), array.nulls().cloned());
        let (fields, columns) = (self.fields.clone(), self.apply(array.columns(), rows)?);
        Ok(StructArray::try_new_with_length(
            fields, columns, nulls, rows,
        )?)
    }
}

/// A stream keeps the form of strings that its first batch has, and other files will give views.
fn with_views(field: &Field) -> Field {
    let data_type = match field.data_type() {
        DataType::Utf8 => DataType::Utf8View,
        DataType::Binary => DataType::BinaryView,
        DataType::List(element) => DataType::List(with_views(element).into()),
        DataType::Struct(fields) => {
            DataType::Struct(fields.iter().map(|it| with_views(it)).collect())
        }
        DataType::Map(entries, _) => {
            let [key, value] = pair(entries).map(|it| with_views(it));
            spark_type::map(key, value)
        }
        other => other.clone(),
    };
    field.clone().with_data_type(data_type)
}
