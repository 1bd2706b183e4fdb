//! A limit on how much of a file is read.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

/// Fails once it has read its budget, wherever it seeks. The `zip` crate would otherwise parse an
/// index of any size, and search all of a large file that is no zip.
pub(super) struct Budgeted<R> {
    reader: R,
    left: Rc<Cell<u64>>,
}

impl<R> Budgeted<R> {
    /// Also returns the bytes that are left, which the caller may change.
    pub fn new(reader: R, bytes: u64) -> (Self, Rc<Cell<u64>>) {
        let left = Rc::new(Cell::new(bytes));
        (
            Self {
                reader,
                left: left.clone(),
            },
            left,
        )
    }
}

impl<R: Read> Read for Budgeted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left.get() == 0 {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        let count = self.reader.read(buffer)?;
        self.left.update(|left| left.saturating_sub(count as u64));
        Ok(count)
    }
}

impl<R: Seek> Seek for Budgeted<R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.reader.seek(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.reader.stream_position()
    }
}
