//! Decodes top-level columns of numbers, dates and timestamps, in the two usual encodings.
//!
//! The `parquet` crate reads, checks and decompresses the pages. Its own decoder needs more than
//! twice as long for the short runs that nulls and repeated keys make.

use std::iter;

use bytes::{Buf, Bytes};
use ferrule_sdk::arrow_array::types::*;
use ferrule_sdk::arrow_array::{ArrayRef, ArrowPrimitiveType, PrimitiveArray};
use ferrule_sdk::arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use ferrule_sdk::arrow_schema::{DataType, TimeUnit};
use ferrule_sdk::prelude::Arc;
use ferrule_sdk::{Context, Result, bail, ensure};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::ColumnChunkMetaData;

use super::BATCH_ROWS;
use super::runs::{Runs, STRIDE};

pub const TOO_FEW_ROWS: &str = "its pages have fewer rows than its footer promises";
pub const TOO_MANY_ROWS: &str = "its pages have more rows than its footer promises";
const SHORT_PAGE: &str = "a page is shorter than it claims";

/// Gives the next so many rows of a column chunk, at most [`BATCH_ROWS`], and is told if they must
/// be its last.
pub type Decoder = Box<dyn FnMut(usize, bool) -> Result<ArrayRef> + Send>;

type Start = fn(Box<dyn PageReader>, &ColumnChunkMetaData, &DataType) -> Decoder;

/// How to start decoding `chunk` as `wanted`, if this module can.
pub fn decoder(chunk: &ColumnChunkMetaData, wanted: &DataType) -> Option<Start> {
    use DataType::*;

    if chunk.column_path().parts().len() > 1 || !has_usual_encodings(chunk) {
        return None;
    }
    Some(match (chunk.column_type(), wanted) {
        (Physical::INT32, Int32) => start::<Int32Type, i32, 4>,
        (Physical::INT32, Date32) => start::<Date32Type, i32, 4>,
        (Physical::INT32, Decimal128(..)) => start::<Decimal128Type, i32, 4>,
        (Physical::INT64, Int64) => start::<Int64Type, i64, 8>,
        (Physical::INT64, Decimal128(..)) => start::<Decimal128Type, i64, 8>,
        (Physical::INT64, Timestamp(TimeUnit::Microsecond, _)) => {
            start::<TimestampMicrosecondType, i64, 8>
        }
        (Physical::FLOAT, Float32) => start::<Float32Type, f32, 4>,
        (Physical::DOUBLE, Float64) => start::<Float64Type, f64, 8>,
        _ => return None,
    })
}

#[expect(deprecated, reason = "old files have BIT_PACKED")]
fn has_usual_encodings(chunk: &ColumnChunkMetaData) -> bool {
    use Encoding::*;

    let has = |encoding| chunk.encodings().any(|it| it == encoding);
    let is_usual = |it| {
        matches!(
            it,
            PLAIN | PLAIN_DICTIONARY | RLE_DICTIONARY | RLE | BIT_PACKED
        )
    };
    // parquet-java also lists BIT_PACKED for the levels that a column does not have.
    let has_old_levels = has(BIT_PACKED) && !has(RLE) && chunk.column_descr().max_def_level() > 0;
    [PLAIN, PLAIN_DICTIONARY, RLE_DICTIONARY]
        .into_iter()
        .any(has)
        && chunk.encodings().all(is_usual)
        && !has_old_levels
}

/// A number that a page stores in `BYTES` bytes.
trait Stored<const BYTES: usize> {
    fn from_bytes(bytes: [u8; BYTES]) -> Self;
}

macro_rules! stored {
    ($($number:ty),+) => {$(
        impl Stored<{ size_of::<$number>() }> for $number {
            fn from_bytes(bytes: [u8; size_of::<$number>()]) -> Self {
                Self::from_le_bytes(bytes)
            }
        }
    )+};
}

stored!(i32, i64, f32, f64);

fn start<T, S, const BYTES: usize>(
    pages: Box<dyn PageReader>,
    chunk: &ColumnChunkMetaData,
    data_type: &DataType,
) -> Decoder
where
    T: ArrowPrimitiveType<Native: From<S>>,
    S: Stored<BYTES>,
{
    let mut column = Column {
        pages,
        is_optional: chunk.column_descr().max_def_level() > 0,
        parse: |bytes| T::Native::from(S::from_bytes(bytes)),
        dictionary: Vec::new(),
        left: 0,
        levels: None,
        values: Values::Plain(Bytes::new()),
    };
    let data_type = data_type.clone();
    Box::new(move |rows, are_last| {
        let (values, nulls) = column.read(rows)?;
        ensure!(!(are_last && column.has_rows()?), TOO_MANY_ROWS);
        let array = PrimitiveArray::<T>::new(values.into(), nulls);
        Ok(Arc::new(array.with_data_type(data_type.clone())))
    })
}

struct Column<T, Parse, const BYTES: usize> {
    pages: Box<dyn PageReader>,
    is_optional: bool,
    parse: Parse,
    dictionary: Vec<T>,
    /// The rest of the current page: its number of rows, which of them have values, and those.
    left: usize,
    levels: Option<Runs>,
    values: Values,
}

enum Values {
    Plain(Bytes),
    Indices(Runs),
}

impl<T: Copy + Default, Parse: Fn([u8; BYTES]) -> T, const BYTES: usize> Column<T, Parse, BYTES> {
    fn read(&mut self, rows: usize) -> Result<(Vec<T>, Option<NullBuffer>)> {
        let mut valid = [0; BATCH_ROWS / 64 + 1];
        let mut values = vec![T::default(); rows + STRIDE];
        let (mut done, mut found) = (0, 0);
        while done < rows {
            ensure!(self.has_rows()?, TOO_FEW_ROWS);
            let count = self.left.min(rows - done);
            let present = match &mut self.levels {
                Some(levels) => {
                    levels.read_bits(&mut valid, done, count)?;
                    valid
                        .iter()
                        .map(|it| it.count_ones() as usize)
                        .sum::<usize>()
                        - found
                }
                None => count,
            };
            self.read_values(&mut values[found..], present)?;
            self.left -= count;
            (done, found) = (done + count, found + present);
        }
        if found == rows {
            values.truncate(rows);
            return Ok((values, None));
        }
        let bits = Buffer::from_iter(valid.map(u64::to_le));
        let nulls = NullBuffer::new(BooleanBuffer::new(bits, 0, rows));
        Ok((spread(&values, &valid, rows), Some(nulls)))
    }

    fn read_values(&mut self, output: &mut [T], count: usize) -> Result<()> {
        match &mut self.values {
            Values::Indices(indices) => indices.look_up(&self.dictionary, output, count)?,
            Values::Plain(bytes) => {
                for (value, stored) in iter::zip(output, plain(bytes, count)?) {
                    *value = (self.parse)(*stored);
                }
                bytes.advance(count * BYTES);
            }
        }
        Ok(())
    }

    fn has_rows(&mut self) -> Result<bool> {
        while self.left == 0
            && let Some(page) = self.pages.get_next_page()?
        {
            self.start_page(page)?;
        }
        Ok(self.left > 0)
    }

    fn start_page(&mut self, page: Page) -> Result<()> {
        let (mut bytes, count) = (page.buffer().clone(), page.num_values() as usize);
        let level_bytes = match page {
            Page::DictionaryPage { .. } => {
                let entries = plain(&bytes, count)?.iter();
                self.dictionary = entries.map(|stored| (self.parse)(*stored)).collect();
                return Ok(());
            }
            Page::DataPage { .. } if !self.is_optional => 0,
            Page::DataPage {
                def_level_encoding: Encoding::RLE,
                ..
            } => bytes.try_get_u32_le().context(SHORT_PAGE)?,
            Page::DataPage { .. } => bail!("a page has levels that its footer does not list"),
            Page::DataPageV2 {
                rep_levels_byte_len,
                def_levels_byte_len,
                ..
            } => {
                split(&mut bytes, rep_levels_byte_len)?;
                def_levels_byte_len
            }
        };
        let levels = Runs::new(split(&mut bytes, level_bytes)?, 1)?;
        self.levels = self.is_optional.then_some(levels);
        self.values = match page.encoding() {
            Encoding::PLAIN => Values::Plain(bytes),
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                // A page of only nulls may end before the width.
                let width = bytes.try_get_u8().unwrap_or(0);
                Values::Indices(Runs::new(bytes, width)?)
            }
            other => bail!("a page has the encoding {other}, which its footer does not list"),
        };
        self.left = count;
        Ok(())
    }
}

fn plain<const BYTES: usize>(bytes: &[u8], count: usize) -> Result<&[[u8; BYTES]]> {
    bytes.as_chunks().0.get(..count).context(SHORT_PAGE)
}

fn split(bytes: &mut Bytes, length: u32) -> Result<Bytes> {
    ensure!(length as usize <= bytes.len(), SHORT_PAGE);
    Ok(bytes.split_to(length as usize))
}

/// Moves `values` to the rows that are `valid`, without a branch: a null gets the next row's value.
/// `values` must have 8 to spare.
fn spread<T: Copy + Default>(values: &[T], valid: &[u64], rows: usize) -> Vec<T> {
    let mut output = vec![T::default(); rows.next_multiple_of(8)];
    let bytes = valid.iter().flat_map(|word| word.to_le_bytes());
    let mut at = 0;
    for (group, byte) in iter::zip(output.as_chunks_mut::<8>().0, bytes) {
        let (source, places) = (&values[at..][..8], &PLACES[usize::from(byte)]);
        for row in 0..8 {
            group[row] = source[usize::from(places[row] % 8)];
        }
        at += usize::from(places[8]);
    }
    output.truncate(rows);
    output
}

/// For each byte, how many of its bits are set below each bit, and in all.
static PLACES: [[u8; 9]; 256] = {
    let mut table = [[0; 9]; 256];
    let mut at = 0;
    while at < 256 * 9 {
        let (byte, bit) = (at / 9, at % 9);
        table[byte][bit] = (byte & ((1 << bit) - 1)).count_ones() as u8;
        at += 1;
    }
    table
};
