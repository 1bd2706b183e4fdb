//! A file's schema as a tree of structs, lists and maps, whichever form its writer gave them.

use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit};
use parquet::schema::types::{Type, TypePtr};

pub struct Node<'a> {
    pub source: &'a Type,
    pub is_optional: bool,
    pub shape: Shape<'a>,
}

pub enum Shape<'a> {
    /// With its position among the file's leaves.
    Leaf(usize),
    Struct(Vec<Node<'a>>),
    Variant(Vec<Node<'a>>),
    List(Box<Node<'a>>),
    Map(Box<[Node<'a>; 2]>),
    /// A group that Spark has no type for.
    Unusual,
}

/// The top-level columns of a file's schema.
pub fn columns(schema: &Type) -> Vec<Node<'_>> {
    Walk { leaves: 0 }.fields(schema.get_fields())
}

impl Node<'_> {
    pub fn name(&self) -> &str {
        self.source.name()
    }

    pub fn id(&self) -> Option<i32> {
        id(self.source)
    }
}

pub fn has_ids(schema: &Type) -> bool {
    id(schema).is_some() || (schema.is_group() && schema.get_fields().iter().any(|it| has_ids(it)))
}

fn id(field: &Type) -> Option<i32> {
    let info = field.get_basic_info();
    info.has_id().then(|| info.id())
}

fn is(repetition: Repetition, field: &Type) -> bool {
    let info = field.get_basic_info();
    info.has_repetition() && info.repetition() == repetition
}

struct Walk {
    leaves: usize,
}

impl Walk {
    fn fields<'a>(&mut self, fields: &'a [TypePtr]) -> Vec<Node<'a>> {
        fields.iter().map(|field| self.field(field)).collect()
    }

    fn field<'a>(&mut self, source: &'a Type) -> Node<'a> {
        let node = |shape| Node {
            source,
            is_optional: is(Repetition::OPTIONAL, source),
            shape,
        };
        let value = node(self.shape(source));
        if is(Repetition::REPEATED, source) {
            node(Shape::List(value.into()))
        } else {
            value
        }
    }

    /// The shape of one value of `source`, whether or not it is repeated.
    fn shape<'a>(&mut self, source: &'a Type) -> Shape<'a> {
        if source.is_primitive() {
            self.leaves += 1;
            return Shape::Leaf(self.leaves - 1);
        }
        let (info, fields) = (source.get_basic_info(), source.get_fields());
        let repeated = match fields {
            [only] if is(Repetition::REPEATED, only) => Some(&**only),
            _ => None,
        };
        let inner = repeated.filter(|it| it.is_group()).map(Type::get_fields);
        match (info.converted_type(), repeated, inner) {
            (ConvertedType::LIST, Some(repeated), Some([element]))
                if !is_legacy_element(repeated.name(), source.name()) =>
            {
                Shape::List(self.field(element).into())
            }
            (ConvertedType::LIST, Some(element), _) => self.field(element).shape,
            (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, _, Some([key, value])) => {
                Shape::Map([self.field(key), self.field(value)].into())
            }
            (converted, ..) => match (converted, info.logical_type_ref(), self.fields(fields)) {
                (_, Some(LogicalType::Variant(_)), parts) => Shape::Variant(parts),
                (ConvertedType::NONE, _, fields) if !fields.is_empty() => Shape::Struct(fields),
                _ => Shape::Unusual,
            },
        }
    }
}

/// Avro and Thrift repeat the element itself, under these names.
fn is_legacy_element(repeated: &str, list: &str) -> bool {
    repeated == "array" || repeated.strip_suffix("_tuple") == Some(list)
}

/// What a leaf's annotation says, in the old notation or the new.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Plain,
    Signed { bits: u8 },
    Unsigned { bits: u8 },
    Decimal { precision: u8, scale: i8 },
    Text,
    Bson,
    Date,
    Time { unit: TimeUnit, is_utc: bool },
    Timestamp { unit: TimeUnit, is_utc: bool },
    Void,
    Other,
}

impl Meaning {
    pub fn of(leaf: &Type) -> Self {
        use ConvertedType::*;

        let info = leaf.get_basic_info();
        let timestamp = |unit, is_utc| Self::Timestamp { unit, is_utc };
        // The crate fills in the old annotation wherever the new one has a counterpart.
        match (info.logical_type_ref(), info.converted_type()) {
            (Some(LogicalType::Timestamp(it)), _) => timestamp(it.unit, it.is_adjusted_to_u_t_c),
            (Some(LogicalType::Time(it)), _) => Self::Time {
                unit: it.unit,
                is_utc: it.is_adjusted_to_u_t_c,
            },
            (Some(LogicalType::Unknown), _) => Self::Void,
            (None | Some(LogicalType::_Unknown { .. }), NONE) => Self::Plain,
            (_, INT_8) => Self::Signed { bits: 8 },
            (_, INT_16) => Self::Signed { bits: 16 },
            (_, INT_32) => Self::Signed { bits: 32 },
            (_, INT_64) => Self::Signed { bits: 64 },
            (_, UINT_8) => Self::Unsigned { bits: 8 },
            (_, UINT_16) => Self::Unsigned { bits: 16 },
            (_, UINT_32) => Self::Unsigned { bits: 32 },
            (_, UINT_64) => Self::Unsigned { bits: 64 },
            (_, DECIMAL) if leaf.get_precision() <= 38 => Self::Decimal {
                precision: leaf.get_precision() as u8,
                scale: leaf.get_scale() as i8,
            },
            (_, UTF8 | ENUM | JSON) => Self::Text,
            (_, BSON) => Self::Bson,
            (_, DATE) => Self::Date,
            (_, TIMESTAMP_MILLIS) => timestamp(TimeUnit::MILLIS, true),
            (_, TIMESTAMP_MICROS) => timestamp(TimeUnit::MICROS, true),
            _ => Self::Other,
        }
    }
}
