//! The Arrow buffers of one column of a batch, filled a page or a vector at a time.

mod copy;
mod share;

use std::ops::Range;

use arrow_buffer::{
    BooleanBufferBuilder, Buffer, IntervalMonthDayNano, NullBuffer, NullBufferBuilder,
};
use arrow_data::ArrayData;
use arrow_schema::DataType;
pub(crate) use share::Share;

use super::buffer::{Offsets, Reused};
use super::page::{ABSENT, Cells, Elements, Page};
use super::strings::Strings;
use crate::fault::{Fault, refuse};
use crate::raw::Lender;
use crate::schema::{Field, Type};

/// The most digits of a decimal that Spark keeps in its slot.
const COMPACT_DIGITS: u8 = 18;
const OFFSET_SIZE: usize = size_of::<i32>();

pub(super) struct Column {
    name: String,
    nullable: bool,
    is_text: bool,
    data_type: DataType,
    validity: NullBufferBuilder,
    values: Values,
    /// A library's own buffers, which stand in for those of `values` in this batch.
    shared: Option<Vec<Buffer>>,
    /// The fields of a struct or a variant, the element of an array, or a map's key and value.
    children: Vec<Column>,
}

enum Values {
    Null,
    Bits(BooleanBufferBuilder),
    Width1(Reused<u8>),
    Width2(Reused<u16>),
    Width4(Reused<u32>),
    Width8(Reused<u64>),
    CompactDecimal(Reused<i128>),
    WideDecimal(Reused<i128>),
    Interval(Reused<IntervalMonthDayNano>),
    Bytes(Strings),
    Array(Offsets),
    Map(Offsets),
    Struct,
    Variant,
}

impl Column {
    /// `data_type` is the field's Arrow type, but binary for a string.
    pub fn new(field: &Field, data_type: &DataType) -> Self {
        let values = match field.ty {
            Type::Null => Values::Null,
            Type::Boolean => Values::Bits(BooleanBufferBuilder::new(0)),
            Type::Byte => Values::Width1(Reused::default()),
            Type::Short => Values::Width2(Reused::default()),
            Type::Integer | Type::Float | Type::Date | Type::YearMonthInterval => {
                Values::Width4(Reused::default())
            }
            Type::Long
            | Type::Double
            | Type::Timestamp
            | Type::TimestampNtz
            | Type::Time { .. }
            | Type::DayTimeInterval => Values::Width8(Reused::default()),
            Type::Decimal {
                precision: ..=COMPACT_DIGITS,
                ..
            } => Values::CompactDecimal(Reused::default()),
            Type::Decimal { .. } => Values::WideDecimal(Reused::default()),
            Type::CalendarInterval => Values::Interval(Reused::default()),
            Type::String(_) | Type::Binary(_) => Values::Bytes(Strings::default()),
            Type::Array(_) => Values::Array(Offsets::default()),
            Type::Map(_) => Values::Map(Offsets::default()),
            Type::Struct(_) => Values::Struct,
            Type::Variant(_) => Values::Variant,
        };
        let children = field.ty.children().iter().zip(child_types(data_type));
        Self {
            name: field.name.clone(),
            nullable: field.nullable,
            is_text: matches!(field.ty, Type::String(_)),
            data_type: data_type.clone(),
            validity: NullBufferBuilder::new(0),
            values,
            shared: None,
            children: children
                .map(|(child, data_type)| Self::new(child, data_type))
                .collect(),
        }
    }

    /// Appends the fields of the rows or structs at `starts` to their columns.
    pub fn append_fields(
        columns: &mut [Self],
        page: Page<'_>,
        starts: &[u32],
        absent: Option<&NullBuffer>,
    ) -> Result<(), Fault> {
        let cells = Cells::of_fields(page, starts, absent, columns.len());
        columns
            .iter_mut()
            .zip(cells)
            .try_for_each(|(column, cells)| column.append(&cells))
    }

    fn append(&mut self, cells: &Cells<'_>) -> Result<(), Fault> {
        self.append_validity(cells.nulls.as_ref(), cells.len());
        self.append_values(cells)
            .map_err(|fault| fault.within(&self.name))
    }

    fn append_validity(&mut self, nulls: Option<&NullBuffer>, count: usize) {
        match nulls {
            Some(nulls) => self.validity.append_buffer(nulls),
            None => self.validity.append_n_non_nulls(count),
        }
    }

    fn check_nulls(&self, has_own_nulls: bool) -> Result<(), Fault> {
        if has_own_nulls && !self.nullable && !matches!(self.values, Values::Null) {
            refuse!("has a null, although Spark's schema says that it has none");
        }
        Ok(())
    }

    /// Of the last `count` values.
    fn check_text(&self, count: usize) -> Result<(), Fault> {
        match &self.values {
            Values::Bytes(strings) if self.is_text && !strings.ends_in_utf8(count) => {
                refuse!(
                    "has a string that is not valid UTF-8; cast the column to binary, or mend its values"
                )
            }
            _ => Ok(()),
        }
    }

    fn append_values(&mut self, cells: &Cells<'_>) -> Result<(), Fault> {
        self.check_nulls(cells.has_own_nulls)?;
        let page = cells.page;
        match (&mut self.values, &mut self.children[..]) {
            (Values::Bits(bits), _) => cells.fixed().for_each(|[byte]| bits.append(byte != 0)),
            (Values::Width1(values), _) => values.extend(cells.fixed().map(u8::from_ne_bytes)),
            (Values::Width2(values), _) => values.extend(cells.fixed().map(u16::from_ne_bytes)),
            (Values::Width4(values), _) => values.extend(cells.fixed().map(u32::from_ne_bytes)),
            (Values::Width8(values), _) => values.extend(cells.fixed().map(u64::from_ne_bytes)),
            (Values::CompactDecimal(values), _) => {
                values.extend(cells.fixed().map(i64::from_ne_bytes).map(i128::from))
            }
            (Values::WideDecimal(values), _) => {
                values.extend(cells.spans().map(|span| wide_decimal(page, span)))
            }
            (Values::Interval(values), _) => {
                for start in cells.starts() {
                    values.push(
                        start
                            .map(|start| interval(page, start))
                            .transpose()?
                            .unwrap_or_default(),
                    );
                }
            }
            (Values::Bytes(strings), _) => strings.extend(page, cells.spans()),
            (Values::Array(offsets), [element]) => {
                let mut elements = Elements::new(page, element.slot_size());
                offsets.extend(
                    cells
                        .starts()
                        .map(|start| start.map_or(0, |start| elements.push(start))),
                );
                element.append(&elements.cells())?;
            }
            (Values::Map(offsets), [key, value]) => {
                let (mut keys, mut values) = (
                    Elements::new(page, key.slot_size()),
                    Elements::new(page, value.slot_size()),
                );
                // The size of the array of keys, that array, and the array of values.
                let mut push = |start: usize| {
                    values.push(start + 8 + page.word(start) as usize);
                    keys.push(start + 8)
                };
                offsets.extend(cells.starts().map(|start| start.map_or(0, &mut push)));
                key.append(&keys.cells())?;
                value.append(&values.cells())?;
            }
            (Values::Struct, fields) => {
                let starts = Vec::from_iter(
                    cells
                        .starts()
                        .map(|start| start.map_or(ABSENT, |start| start as u32)),
                );
                Self::append_fields(fields, page, &starts, cells.nulls.as_ref())?;
            }
            (Values::Variant, parts) => {
                for (index, part) in parts.iter_mut().enumerate() {
                    part.append_validity(cells.nulls.as_ref(), cells.len());
                    if let Values::Bytes(strings) = &mut part.values {
                        let spans = cells
                            .spans()
                            .map(|span| variant_parts(page, span)[index].clone());
                        strings.extend(page, spans);
                    }
                }
            }
            (Values::Null | Values::Array(_) | Values::Map(_), _) => {}
        }
        self.check_text(cells.len())
    }

    /// In one of Spark's arrays.
    fn slot_size(&self) -> usize {
        match self.values {
            Values::Bits(_) | Values::Width1(_) => 1,
            Values::Width2(_) => 2,
            Values::Width4(_) => 4,
            _ => 8,
        }
    }

    /// What a value adds to the column's own buffers, apart from its bits and its variable part.
    fn width(&self) -> usize {
        match self.values {
            Values::Bytes(_) | Values::Array(_) | Values::Map(_) => OFFSET_SIZE,
            _ => self.data_type.primitive_width().unwrap_or(0),
        }
    }

    /// The bytes of all buffers so far, with a bitmap whether or not anything is null.
    pub fn size(&self) -> usize {
        self.own_size_with(0, 0) + self.children.iter().map(Self::size).sum::<usize>()
    }

    /// Without the children, and with more values that have so many bytes of variable length.
    fn own_size_with(&self, values: usize, bytes: usize) -> usize {
        let rows = self.validity.len() + values;
        let other = match &self.values {
            Values::Bits(_) => rows.div_ceil(8),
            Values::Bytes(strings) => strings.size() + bytes,
            _ => 0,
        };
        rows.div_ceil(8) + rows * self.width() + other
    }

    /// No byte of a row adds more than this to [`Self::size`]. A null struct adds the most, since
    /// its slot stands for all its fields.
    pub fn growth(&self) -> usize {
        self.children
            .iter()
            .map(Self::growth)
            .fold(self.null_size().div_ceil(self.slot_size()), usize::max)
    }

    fn null_size(&self) -> usize {
        let fields = if matches!(self.values, Values::Struct | Values::Variant) {
            &self.children[..]
        } else {
            &[]
        };
        2 + self.width() + fields.iter().map(Self::null_size).sum::<usize>()
    }

    /// The array so far, which Arrow or a scan's checks have validated. The column is then empty.
    pub fn finish(&mut self) -> Result<ArrayData, Fault> {
        self.build().map_err(|fault| fault.within(&self.name))
    }

    fn build(&mut self) -> Result<ArrayData, Fault> {
        let mut children = self
            .children
            .iter_mut()
            .map(Self::finish)
            .collect::<Result<Vec<_>, _>>()?;
        if let DataType::Map(entries, _) = &self.data_type {
            let entries = ArrayData::builder(entries.data_type().clone()).len(children[0].len());
            children = vec![entries.child_data(children).build()?];
        }
        let array = ArrayData::builder(self.data_type.clone())
            .len(self.validity.len())
            .child_data(children);
        let nulls = self.validity.finish();
        if let Some(buffers) = self.shared.take() {
            return Lender::build(array.nulls(nulls).buffers(buffers));
        }
        let buffers = match &mut self.values {
            Values::Null => return Ok(array.build()?),
            Values::Bits(bits) => vec![bits.finish().into_inner()],
            Values::Width1(values) => vec![values.lend()],
            Values::Width2(values) => vec![values.lend()],
            Values::Width4(values) => vec![values.lend()],
            Values::Width8(values) => vec![values.lend()],
            Values::CompactDecimal(values) | Values::WideDecimal(values) => vec![values.lend()],
            Values::Interval(values) => vec![values.lend()],
            Values::Bytes(strings) => strings.lend(),
            Values::Array(offsets) | Values::Map(offsets) => vec![offsets.lend()],
            Values::Struct | Values::Variant => Vec::new(),
        };
        Ok(array.nulls(nulls).buffers(buffers).build()?)
    }
}

fn child_types(data_type: &DataType) -> Vec<&DataType> {
    match data_type {
        DataType::Struct(fields) => fields.iter().map(|field| field.data_type()).collect(),
        DataType::List(element) => vec![element.data_type()],
        DataType::Map(entries, _) => child_types(entries.data_type()),
        _ => Vec::new(),
    }
}

/// Big-endian and as short as can be, at the start of 16 bytes or fewer.
fn wide_decimal(page: Page<'_>, span: Range<usize>) -> i128 {
    let high = i128::from(i64::from_be_bytes(page.read(span.start))) << 64;
    let padded = high | i128::from(u64::from_be_bytes(page.read(span.start + 8)));
    // A mask, because a branch on nulls would often be mispredicted.
    padded.wrapping_shr(128 - 8 * span.len() as u32) & -i128::from(!span.is_empty())
}

fn interval(page: Page<'_>, at: usize) -> Result<IntervalMonthDayNano, Fault> {
    let [months, days] = [at, at + 4].map(|at| i32::from_ne_bytes(page.read(at)));
    match page.word(at + 8).cast_signed().checked_mul(1000) {
        Some(nanos) => Ok(IntervalMonthDayNano::new(months, days, nanos)),
        None => refuse!(
            "has an interval whose time is too long for Arrow's nanoseconds, about 292 years"
        ),
    }
}

/// The value, which follows its size, and the metadata.
fn variant_parts(page: Page<'_>, variant: Range<usize>) -> [Range<usize>; 2] {
    if variant.is_empty() {
        return [0..0, 0..0];
    }
    let start = variant.start + size_of::<u32>();
    let end = start + u32::from_ne_bytes(page.read(variant.start)) as usize;
    [start..end, end..variant.end]
}
