//! Results go to standard output, as text or as JSON. Progress and warnings go to standard error.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;

const PROGRESS: Style = AnsiColor::Green.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();

/// How a verb that has printed its report ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Fine,
    /// The report says what is wrong.
    Finding,
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Fine => Self::SUCCESS,
            Outcome::Finding => Self::from(1),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a verb's one result. Its text ends each of its lines.
    pub fn report(self, report: &(impl Serialize + Display)) -> io::Result<()> {
        self.stream(|out| {
            if self.json {
                serde_json::to_writer_pretty(&mut *out, report)?;
                writeln!(out)
            } else {
                write!(out, "{report}")
            }
        })
    }

    /// Lends standard output to a result that is printed in parts. A reader that has seen enough,
    /// such as `head`, ends `write` and is no error.
    pub fn stream(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        match write(&mut out).and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }

    /// Says what starts now, in line with Cargo's own progress.
    pub fn progress(self, verb: &str, what: impl Display) {
        tell(format_args!("{PROGRESS}{verb:>12}{PROGRESS:#} {what}"));
    }

    pub fn warn(self, message: impl Display) {
        tell(format_args!("{WARNING}warning:{WARNING:#} {message}"));
    }

    pub fn error(self, message: impl Display) {
        tell(format_args!("{ERROR}error:{ERROR:#} {message}"));
    }
}

fn tell(line: fmt::Arguments<'_>) {
    // If standard error is closed, there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "{line}");
}
