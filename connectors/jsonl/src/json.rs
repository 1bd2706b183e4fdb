//! Rows as the JSON that Spark's reader turns back into the same values.
//!
//! The writer of arrow-json will not do: it has null for NaN, and hexadecimal for binaries.

use std::collections::HashSet;
use std::io::Write;
use std::ops::Range;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::{Array, MapArray, RecordBatch, StructArray};
use ferrule_sdk::arrow_schema::{DataType, Fields, SchemaRef, TimeUnit};
use ferrule_sdk::{Result, bail, ensure};
use serde::Serialize;

use crate::time::{Date, DateTime};

// Spark's parser has these limits, and reads a row that passes one as nulls.
const MAX_STRING_CHARS: usize = 20_000_000;
const MAX_KEY_BYTES: usize = 50_000;

/// Appends the value of one row.
type Encoder<'array> = Box<dyn Fn(usize, &mut Vec<u8>) -> Result<()> + 'array>;

/// Fails, naming the column, unless rows of this schema can be read back.
pub fn check_schema(schema: &SchemaRef) -> Result<()> {
    ensure!(
        schema.fields().find("_corrupt_record").is_none(),
        "column `_corrupt_record` means something else to Spark's JSON reader: rename it"
    );
    write_lines(RecordBatch::new_empty(schema.clone()), &mut Vec::new())
}

/// Appends a line for each row.
pub fn write_lines(batch: RecordBatch, out: &mut Vec<u8>) -> Result<()> {
    let rows = StructArray::from(batch);
    let encode = object(&rows, "")?;
    for row in 0..rows.len() {
        encode(row, out)?;
        out.push(b'\n');
    }
    Ok(())
}

fn encoder<'array>(array: &'array dyn Array, column: String) -> Result<Encoder<'array>> {
    let encode = not_null(array, column)?;
    let Some(nulls) = array.nulls() else {
        return Ok(encode);
    };
    Ok(Box::new(move |row, out| {
        if nulls.is_null(row) {
            plain((), out)
        } else {
            encode(row, out)
        }
    }))
}

fn not_null<'array>(array: &'array dyn Array, column: String) -> Result<Encoder<'array>> {
    Ok(match array.data_type() {
        DataType::Null => Box::new(|_, out| plain((), out)),
        DataType::Boolean => {
            let flags = array.as_boolean();
            Box::new(|row, out| plain(flags.value(row), out))
        }
        DataType::Int8 => primitive::<Int8Type>(array, plain),
        DataType::Int16 => primitive::<Int16Type>(array, plain),
        DataType::Int32 => primitive::<Int32Type>(array, plain),
        DataType::Int64 => primitive::<Int64Type>(array, plain),
        DataType::Float32 => primitive::<Float32Type>(array, float),
        DataType::Float64 => primitive::<Float64Type>(array, float),
        DataType::Decimal128(..) => {
            let decimals = array.as_primitive::<Decimal128Type>();
            Box::new(|row, out| Ok(out.write_all(decimals.value_as_string(row).as_bytes())?))
        }
        DataType::Utf8 => {
            let strings = array.as_string::<i32>();
            Box::new(move |row, out| string(strings.value(row), &column, out))
        }
        DataType::Binary => {
            let binaries = array.as_binary::<i32>();
            Box::new(|row, out| {
                let base64 = Base64Display::new(binaries.value(row), &BASE64_STANDARD);
                Ok(write!(out, "\"{base64}\"")?)
            })
        }
        DataType::Date32 => primitive::<Date32Type>(array, |days, out| {
            Ok(write!(out, "\"{}\"", Date(days.into()))?)
        }),
        DataType::Timestamp(TimeUnit::Microsecond, zone) => {
            // In UTC, an instant does not depend on anyone's rules for a named zone.
            let zone = if zone.is_some() { "Z" } else { "" };
            primitive::<TimestampMicrosecondType>(array, move |micros, out| {
                Ok(write!(out, "\"{}{zone}\"", DateTime(micros))?)
            })
        }
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            let element = encoder(list.values(), format!("{column}.element"))?;
            Box::new(move |row, out| joined(b"[]", span(list.offsets(), row), &element, out))
        }
        DataType::Map(..) => map(array.as_map(), column)?,
        DataType::Struct(fields) if is_variant(fields) => {
            bail!("column `{column}` is a variant, which JSON cannot hold exactly: use `to_json`")
        }
        DataType::Struct(_) => object(array.as_struct(), &format!("{column}."))?,
        other => bail!(
            "column `{column}` has the type {other}, which this sink cannot write: \
             cast it to a string"
        ),
    })
}

fn is_variant(fields: &Fields) -> bool {
    let mut fields = fields.iter();
    fields.any(|field| field.metadata().contains_key("variant"))
}

fn object<'array>(array: &'array StructArray, prefix: &str) -> Result<Encoder<'array>> {
    let (mut members, mut names) = (Vec::new(), HashSet::new());
    for (field, values) in array.fields().iter().zip(array.columns()) {
        let (column, mut label) = (format!("{prefix}{}", field.name()), Vec::new());
        ensure!(
            names.insert(field.name().to_lowercase()),
            "column `{column}` differs from another only in case, which Spark's JSON reader \
             refuses: rename it"
        );
        key(field.name(), &column, &mut label)?;
        members.push((label, encoder(values, column)?));
    }
    Ok(Box::new(move |row, out| {
        let member = |(label, value): &(Vec<u8>, Encoder), out: &mut Vec<u8>| {
            out.extend_from_slice(label);
            value(row, out)
        };
        joined(b"{}", &members, member, out)
    }))
}

fn map(array: &MapArray, column: String) -> Result<Encoder<'_>> {
    let Some(keys) = array.keys().as_string_opt::<i32>() else {
        bail!(
            "column `{column}` is a map whose keys are not strings, which Spark cannot read from \
             JSON: cast the keys, or use `map_entries`"
        );
    };
    let value = encoder(array.values(), format!("{column}.value"))?;
    Ok(Box::new(move |row, out| {
        let entry = |index, out: &mut Vec<u8>| {
            key(keys.value(index), &column, out)?;
            value(index, out)
        };
        joined(b"{}", span(array.offsets(), row), entry, out)
    }))
}

fn span(offsets: &[i32], row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}

fn joined<T>(
    &[open, close]: &[u8; 2],
    items: impl IntoIterator<Item = T>,
    encode: impl Fn(T, &mut Vec<u8>) -> Result<()>,
    out: &mut Vec<u8>,
) -> Result<()> {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        encode(item, out)?;
    }
    out.push(close);
    Ok(())
}

fn primitive<'array, T: ArrowPrimitiveType>(
    array: &'array dyn Array,
    encode: impl Fn(T::Native, &mut Vec<u8>) -> Result<()> + 'array,
) -> Encoder<'array> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |row, out| encode(values[row], out))
}

fn plain(value: impl Serialize, out: &mut Vec<u8>) -> Result<()> {
    Ok(serde_json::to_writer(out, &value)?)
}

fn float(number: impl Serialize + Into<f64> + Copy, out: &mut Vec<u8>) -> Result<()> {
    match number.into() {
        f64::INFINITY => plain("Infinity", out),
        f64::NEG_INFINITY => plain("-Infinity", out),
        wide if wide.is_nan() => plain("NaN", out),
        _ => plain(number, out),
    }
}

fn string(text: &str, column: &str, out: &mut Vec<u8>) -> Result<()> {
    ensure!(
        text.len() <= MAX_STRING_CHARS || text.encode_utf16().count() <= MAX_STRING_CHARS,
        "column `{column}` has a string of more than {MAX_STRING_CHARS} characters, \
         which Spark cannot read from JSON: cast it to binary"
    );
    plain(text, out)
}

fn key(text: &str, column: &str, out: &mut Vec<u8>) -> Result<()> {
    ensure!(
        text.len() <= MAX_KEY_BYTES,
        "column `{column}` has a key of more than {MAX_KEY_BYTES} bytes, \
         which Spark cannot read from JSON: use `map_entries`"
    );
    plain(text, out)?;
    out.push(b':');
    Ok(())
}
