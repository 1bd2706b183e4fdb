//! Spark's rules for the type of a Parquet column.
//!
//! The rules run beside the type that the `parquet` crate gives by default. Where the two see a
//! different structure, as in some old forms of list, the column is refused.

use std::iter;
use std::sync::Arc;

use ferrule_sdk::arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};
use ferrule_sdk::{Result, bail, ensure, spark_field};
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as PhysicalType};
use parquet::schema::types::Type;

pub struct ColumnType {
    /// What the `parquet` crate is asked to decode.
    pub decoded: DataType,
    /// What Spark gets. Everything in it is nullable, except map keys.
    pub spark: DataType,
}

impl ColumnType {
    /// The type of a column, or of a field in a struct.
    pub fn of(field: &Type, default: &DataType) -> Result<Self> {
        match default {
            DataType::List(item) if field.get_basic_info().repetition() == Repetition::REPEATED => {
                Self::list(field, item)
            }
            _ => Self::value(field, default),
        }
    }

    /// The type of one value of `field`, whether or not it is repeated.
    fn value(field: &Type, default: &DataType) -> Result<Self> {
        if field.is_primitive() {
            return Self::leaf(field, default);
        }
        let info = field.get_basic_info();
        match (info.converted_type(), field.get_fields(), default) {
            (ConvertedType::LIST, [repeated], DataType::List(item)) => {
                Self::list(list_element(field, repeated), item)
            }
            (
                ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE,
                [pair],
                DataType::Map(entries, _),
            ) => Self::map(pair, entries),
            (ConvertedType::NONE, _, DataType::Struct(defaults))
                if info.logical_type_ref().is_none() =>
            {
                let (decoded, spark) = children(field, defaults)?;
                Ok(Self {
                    decoded: DataType::Struct(decoded.into()),
                    spark: DataType::Struct(spark.into()),
                })
            }
            _ => bail!("`{}` is a group of an unusual kind", field.name()),
        }
    }

    fn list(element: &Type, default: &Field) -> Result<Self> {
        let Self { decoded, spark } = Self::value(element, default.data_type())?;
        Ok(Self {
            decoded: DataType::List(retyped(default, decoded)),
            spark: DataType::new_list(spark, true),
        })
    }

    fn map(pair: &Type, entries: &Field) -> Result<Self> {
        let DataType::Struct(defaults) = entries.data_type() else {
            bail!("`{}` has no keys and values", pair.name());
        };
        let (decoded, mut spark) = children(pair, defaults)?;
        spark[0].set_nullable(false);
        let map = |fields: Fields| DataType::Map(retyped(entries, DataType::Struct(fields)), false);
        Ok(Self {
            decoded: map(decoded.into()),
            spark: map(spark.into()),
        })
    }

    fn leaf(field: &Type, default: &DataType) -> Result<Self> {
        use DataType::*;

        let decode_as = |spark: DataType| Self {
            decoded: spark.clone(),
            spark,
        };
        let convert_to = |spark| Self {
            decoded: default.clone(),
            spark,
        };
        let by_the_sdk = || {
            let converted = spark_field(&Field::new(field.name(), default.clone(), true));
            converted.map(|field| field.data_type().clone())
        };
        let info = field.get_basic_info();
        let (physical, logical) = (field.get_physical_type(), info.logical_type_ref());
        Ok(match default {
            Boolean | Int8 | Int16 | Int32 | Int64 | Float32 | Float64 | Date32
            | Decimal128(..) => decode_as(default.clone()),
            UInt8 | UInt16 | UInt32 | UInt64 => convert_to(by_the_sdk()?),
            Null if physical == PhysicalType::INT32 => convert_to(Int32),
            // Views point into the pages and dictionaries, so no text is copied.
            Utf8 => decode_as(Utf8View),
            Binary if info.converted_type() == ConvertedType::ENUM => decode_as(Utf8View),
            Binary if matches!(logical, None | Some(LogicalType::Bson)) => decode_as(BinaryView),
            FixedSizeBinary(_) if logical.is_none() => convert_to(by_the_sdk()?),
            // The default, nanoseconds, would overflow outside the years 1677 to 2262.
            Timestamp(..) if physical == PhysicalType::INT96 => {
                decode_as(Timestamp(TimeUnit::Microsecond, Some("UTC".into())))
            }
            Timestamp(TimeUnit::Millisecond | TimeUnit::Microsecond, _) => {
                convert_to(by_the_sdk()?)
            }
            _ => match (default, logical) {
                (Binary | FixedSizeBinary(_), Some(logical)) => {
                    bail!("`{}` has the type {logical:?}", field.name())
                }
                _ => bail!("`{}` has the type {default}", field.name()),
            },
        })
    }
}

/// The repeated field of a list is the element in the old forms, and wraps it in the standard one.
fn list_element<'a>(list: &Type, repeated: &'a Type) -> &'a Type {
    let name = repeated.name();
    if repeated.is_group()
        && let [element] = repeated.get_fields()
        && name != "array"
        && name.strip_suffix("_tuple") != Some(list.name())
    {
        element
    } else {
        repeated
    }
}

/// The fields of `group`, as they are decoded and as Spark gets them.
fn children(group: &Type, defaults: &Fields) -> Result<(Vec<FieldRef>, Vec<Field>)> {
    ensure!(
        group.get_fields().len() == defaults.len(),
        "`{}` holds a group with no fields",
        group.name()
    );
    let child = |(field, default): (&Arc<Type>, &FieldRef)| {
        let ColumnType { decoded, spark } = ColumnType::of(field, default.data_type())?;
        let spark = Field::new(field.name(), spark, true);
        Ok((retyped(default, decoded), spark))
    };
    iter::zip(group.get_fields(), defaults).map(child).collect()
}

fn retyped(field: &Field, data_type: DataType) -> FieldRef {
    Arc::new(field.clone().with_data_type(data_type))
}
