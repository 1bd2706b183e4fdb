//! The `ferrule` command. Each verb is a module with its `Arguments` and a `run`.

mod binary;
mod check;
mod failure;
mod formats;
mod host;
mod inspect;
mod installation;
mod library;
mod list;
mod new;
mod output;
mod pack;
mod read;
mod temporary;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::output::{Outcome, Output};

const EXIT_CODES: &str = "\
Exit codes:
  0  All is well
  1  A finding: a bad package, a failed check, a name not found
  2  Wrong usage
  3  The command could not do its work";

/// Creates, packs, inspects, reads and checks native data sources for Apache Spark.
#[derive(Parser)]
#[command(name = "ferrule", version, after_help = EXIT_CODES)]
struct Command {
    /// Print one JSON document, also for an error
    #[arg(long, global = true, display_order = 100)]
    json: bool,

    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Start a connector in a new folder
    New(new::Arguments),
    /// Build this folder's crate, or take built libraries, and write a package
    Pack(pack::Arguments),
    /// Show what a package or library holds and needs, without loading it
    Inspect(inspect::Arguments),
    /// Show which data sources a lookup would find, and why not the others
    List(list::Arguments),
    /// Print the schema and the first rows of a data source
    Read(read::Arguments),
    /// Test a data source against the rules that Spark relies on
    Check(check::Arguments),
    #[command(name = host::VERB, hide = true)]
    Host { library: std::path::PathBuf },
}

impl Verb {
    fn run(self, output: Output) -> anyhow::Result<Outcome> {
        match self {
            Self::New(arguments) => new::run(arguments, output),
            Self::Pack(arguments) => pack::run(arguments, output),
            Self::Inspect(arguments) => inspect::run(arguments, output),
            Self::List(arguments) => list::run(arguments, output),
            Self::Read(arguments) => read::run(arguments, output),
            Self::Check(arguments) => check::run(arguments, output),
            Self::Host { library } => host::run(&library),
        }
    }
}

fn main() -> ExitCode {
    match Command::try_parse() {
        Ok(Command { json, verb }) => {
            let output = Output { json };
            match verb.run(output) {
                Ok(outcome) => outcome.into(),
                Err(error) => failure::report(&error, output),
            }
        }
        Err(error) => failure::report_usage(&error),
    }
}
