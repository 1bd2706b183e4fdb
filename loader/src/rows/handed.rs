//! Reads the page in which Java's `VectorPage` hands over the arrays of Spark's column vectors.
//!
//! A page has 32-bit numbers, and *arrays*: a number of bytes, and those. A vector is its kind, its
//! length, an array that marks its nulls or is empty, and what the kind adds. A list of vectors
//! starts with their number.

use std::collections::HashMap;

use super::vector::{Content, Nulls, Spans, Vector};
use crate::fault::{Fault, refuse};

// The kinds, in the order of Java's `VectorPage.Kind`.
const MISSING: usize = 0;
const NUMBERS: usize = 1;
const DOUBLES: usize = 2;
const BYTES: usize = 3;
const LISTS: usize = 4;
const FIELDS: usize = 5;
const REPEATED: usize = 6;
const DICTIONARY: usize = 7;

/// The dictionaries that a task's vectors refer to. Each serves many batches, and comes only once.
#[derive(Default)]
pub struct Dictionaries(HashMap<usize, Vec<u8>>);

impl Dictionaries {
    /// Takes a page that is one vector, in place of any with this number.
    pub fn set(&mut self, number: usize, page: Vec<u8>) {
        self.0.insert(number, page);
    }

    /// Reads a page that is a list of vectors.
    pub(crate) fn vectors<'a>(&'a self, page: &'a [u8]) -> Result<Vec<Vector<'a>>, Fault> {
        let dictionaries = self;
        Reader { page, dictionaries }.vectors()
    }
}

struct Reader<'a> {
    page: &'a [u8],
    dictionaries: &'a Dictionaries,
}

impl<'a> Reader<'a> {
    fn vectors(&mut self) -> Result<Vec<Vector<'a>>, Fault> {
        (0..self.number()?).map(|_| self.vector()).collect()
    }

    fn vector(&mut self) -> Result<Vector<'a>, Fault> {
        let (kind, len) = (self.number()?, self.number()?);
        let nulls = match self.array()? {
            [] => Nulls::None,
            bytes if bytes.len() == len => Nulls::Bytes(bytes),
            _ => return Err(malformed()),
        };
        let content = match kind {
            MISSING => return Ok(Vector::MISSING),
            NUMBERS => {
                let width = self.number()?;
                Content::Numbers(self.items(len, width)?, width)
            }
            DOUBLES => Content::Doubles(self.items(len, size_of::<f64>())?),
            BYTES => Content::Bytes(self.spans(len)?, self.array()?),
            LISTS => Content::Lists(self.spans(len)?, self.vectors()?),
            FIELDS => Content::Fields(self.vectors()?),
            REPEATED => Content::Repeated(Box::new(self.vector()?)),
            DICTIONARY => {
                let dictionaries = self.dictionaries;
                let page = dictionaries.0.get(&self.number()?).ok_or_else(malformed)?;
                let values = Reader { page, dictionaries }.vector()?;
                Content::Dictionary(self.items(len, 4)?.as_chunks().0, Box::new(values))
            }
            _ => refuse!("Spark's columns have a vector of the unknown kind {kind}"),
        };
        Ok(Vector {
            len,
            nulls,
            content,
        })
    }

    /// The width of a start, the starts, and the lengths.
    fn spans(&mut self, len: usize) -> Result<Spans<'a>, Fault> {
        let width = self.number()?;
        let (starts, lengths) = (self.items(len, width)?, self.items(len, width)?);
        match width {
            4 => Ok(Spans::Pairs32(starts.as_chunks().0, lengths.as_chunks().0)),
            8 => Ok(Spans::Pairs64(starts.as_chunks().0, lengths.as_chunks().0)),
            _ => Err(malformed()),
        }
    }

    fn items(&mut self, len: usize, width: usize) -> Result<&'a [u8], Fault> {
        let items = Some(self.array()?).filter(|bytes| bytes.len() == len * width);
        items.ok_or_else(malformed)
    }

    fn array(&mut self) -> Result<&'a [u8], Fault> {
        let size = self.number()?;
        self.page.split_off(..size).ok_or_else(malformed)
    }

    fn number(&mut self) -> Result<usize, Fault> {
        let (number, rest) = self.page.split_first_chunk().ok_or_else(malformed)?;
        self.page = rest;
        Ok(u32::from_ne_bytes(*number) as usize)
    }
}

fn malformed() -> Fault {
    Fault::new("Spark's columns were handed over in a malformed page")
}
