//! `ferrule read`: prints the schema and the rows of a source, as they arrive.

mod json;
mod table;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::failure::{Finding, Usage};
use crate::host::{Column, Event, Process, Reading, Silence, SourceArguments, Work};
use crate::output::{Outcome, Output};
use crate::temporary::private_folder;

/// Rows are held back until there are this many or this long, so that a table can fit its columns.
const HELD_ROWS: usize = 200;
const HELD_TIME: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: SourceArguments,

    /// Read only these columns
    #[arg(short, long, value_name = "NAME,...", value_delimiter = ',')]
    columns: Option<Vec<String>>,

    /// Stop after this many rows
    #[arg(short = 'n', long, value_name = "ROWS", default_value_t = 20)]
    limit: usize,

    /// Print all rows
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

/// How a read has ended.
enum End {
    Complete,
    AtLimit,
    Failed(String),
}

/// A form of output. It gets the rows at least once, even if there are none.
trait Printer {
    fn rows(&mut self, out: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()>;

    fn end(&mut self, out: &mut dyn Write, end: &End) -> io::Result<()>;
}

pub fn run(arguments: Arguments, output: Output) -> Result<Outcome> {
    let (target, folder) = (arguments.source.locate()?, private_folder()?);
    let reading = Reading {
        columns: arguments.columns,
        limit: (!arguments.all).then_some(arguments.limit),
        json: output.json,
        folder: folder.path().to_owned(),
    };
    let mut process = Process::start(&target, Work::Read(reading))?;
    let columns: Vec<Column> = match process.next(Duration::MAX)? {
        Ok(Event::Schema(columns)) => columns,
        Ok(Event::Refused(error)) => bail!(target.library.refused(&error)),
        Ok(Event::NoSchema) => bail!(Usage(format!(
            "`{}` infers no schema; give one, as in --schema \"id BIGINT, name STRING\"",
            target.name()
        ))),
        other => bail!(Finding(failure(other, &process))),
    };
    let mut printer: Box<dyn Printer> = match output.json {
        true => Box::new(json::Document::new(target.name(), columns)),
        false => Box::new(table::Table::new(columns)),
    };
    // It stays so if the output is closed first.
    let mut end = End::Complete;
    output.stream(|out| {
        end = print_rows(&mut process, &mut *printer, out)?;
        printer.end(out, &end)
    })?;
    match end {
        End::Failed(_) if output.json => Ok(Outcome::Finding),
        End::Failed(message) => bail!(Finding(message)),
        _ => Ok(Outcome::Fine),
    }
}

fn print_rows(
    process: &mut Process,
    printer: &mut dyn Printer,
    out: &mut dyn Write,
) -> io::Result<End> {
    let (mut held, mut printed) = (Vec::new(), Instant::now());
    let end = loop {
        match process.next(HELD_TIME)? {
            Ok(Event::Rows(rows)) => held.extend(rows),
            Err(Silence::TimedOut(_)) => {}
            Ok(Event::End { has_more: true }) => break End::AtLimit,
            Ok(Event::End { has_more: false }) => break End::Complete,
            other => break End::Failed(failure(other, process)),
        }
        if held.len() >= HELD_ROWS || (!held.is_empty() && printed.elapsed() >= HELD_TIME) {
            printer.rows(out, &std::mem::take(&mut held))?;
            out.flush()?;
            printed = Instant::now();
        }
    };
    // Lets the library's exit handlers run, which may flush what it has printed.
    process.wait(HELD_TIME)?;
    printer.rows(out, &held)?;
    Ok(end)
}

fn failure(event: Result<Event, Silence>, process: &Process) -> String {
    match event {
        Ok(Event::Failed(message)) => message,
        Ok(_) => unreachable!("a read has no other events"),
        Err(silence) => format!("while {}, {silence}", process.step),
    }
}
