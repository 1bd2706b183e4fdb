//! The `ferrule` command. Each verb is a module with its `Arguments` and a `run`.

mod binary;
mod failure;
mod library;
mod output;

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
enum Verb {}

impl Verb {
    fn run(self, output: Output) -> anyhow::Result<Outcome> {
        match self {}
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
