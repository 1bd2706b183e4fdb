//! Rows as a table for people. Its first rows decide how wide the columns are.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{End, Printer};
use crate::host::Column;

/// A longer value is cut.
const MOST_CHARACTERS: usize = 80;

pub struct Table {
    /// The names and the types.
    heading: [Vec<String>; 2],
    widths: Option<Vec<usize>>,
    row_count: usize,
    has_cut: bool,
}

impl Table {
    pub fn new(columns: Vec<Column>) -> Self {
        let ty = |column: &Column| {
            let constraint = if column.nullable { "" } else { " not null" };
            printable(&column.type_name) + constraint
        };
        let names = columns.iter().map(|column| printable(&column.name));
        Self {
            heading: [names.collect(), columns.iter().map(ty).collect()],
            widths: None,
            row_count: 0,
            has_cut: false,
        }
    }

    fn cell(&mut self, value: &str) -> String {
        match value.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => {
                self.has_cut = true;
                printable(&value[..end]) + "…"
            }
            None => printable(value),
        }
    }
}

impl Printer for Table {
    fn rows(&mut self, out: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()> {
        self.row_count += rows.len();
        let cells = |row: &Vec<String>| Vec::from_iter(row.iter().map(|value| self.cell(value)));
        let mut lines = Vec::from_iter(rows.iter().map(cells));
        let widths = self.widths.get_or_insert_with(|| {
            lines.splice(0..0, self.heading.clone());
            let width = |at: usize| lines.iter().map(|line| line[at].width()).max().unwrap_or(0);
            let widths = Vec::from_iter((0..lines[0].len()).map(width));
            lines.insert(2, widths.iter().map(|&width| "-".repeat(width)).collect());
            widths
        });
        for line in lines {
            let padded = line.iter().zip(&*widths).map(|(cell, width)| {
                cell.clone() + &" ".repeat(width.saturating_sub(cell.width()))
            });
            writeln!(out, "{}", Vec::from_iter(padded).join("  ").trim_end())?;
        }
        Ok(())
    }

    fn end(&mut self, out: &mut dyn Write, end: &End) -> io::Result<()> {
        let count = self.row_count;
        write!(out, "\n{count} {}", if count == 1 { "row" } else { "rows" })?;
        match end {
            End::Complete => writeln!(out)?,
            End::AtLimit => writeln!(out, ", and there are more: see --limit and --all")?,
            End::Failed(_) => writeln!(out, ", and then the read failed")?,
        }
        if self.has_cut {
            writeln!(out, "Long values end in …; --json has them whole")?;
        }
        Ok(())
    }
}

/// Data must not break a line or steer the terminal.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}
