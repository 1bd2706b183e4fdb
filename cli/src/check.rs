//! `ferrule check`: runs each conformance check in a process of its own.

use std::fmt;
use std::path::{Component, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ferrule_harness::{Check, Handover, Report, Settings, Verdict};
use ferrule_loader::Options;
use serde::Serialize;

use crate::failure::Usage;
use crate::host::{Event, Process, Silence, SourceArguments, Target, Work, parse_pairs};
use crate::library::local_path;
use crate::output::{Outcome, Output};
use crate::temporary::private_folder;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: SourceArguments,

    /// An option of a destination at which to check writes; may be repeated
    ///
    /// The rows at that destination are REPLACED. Writes get only these options, and none of those
    /// for reading. Without any, nothing is written.
    #[arg(long, value_name = "KEY=VALUE")]
    scratch: Vec<String>,

    /// Use the scratch `path` although it is not empty, and replace its rows
    #[arg(long, requires = "scratch")]
    reuse_scratch: bool,

    /// Commit the offsets that were read, after which a streaming source may drop those rows
    #[arg(long)]
    commit_offsets: bool,

    /// Leave these checks out
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',', value_parser = check_names())]
    skip: Vec<Check>,

    /// Cut each read short at this many rows
    #[arg(long, value_name = "ROWS", default_value_t = Settings::default().max_rows)]
    max_rows: usize,

    /// Try no more variants of a check after this long; each read gets a quarter of it
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::default().effort.as_secs())]
    effort: u64,

    /// Take the library for hung if a call lasts this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

fn check_names() -> impl TypedValueParser<Value = Check> {
    let names = Check::ALL.map(|check| &*check.to_string().leak());
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

#[derive(Serialize)]
struct Summary<'a> {
    source: &'a str,
    passed: bool,
    #[serde(flatten)]
    report: Report,
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.report)
    }
}

pub fn run(arguments: Arguments, output: Output) -> Result<Outcome> {
    let scratch: Options = parse_pairs("--scratch", &arguments.scratch)?;
    let (target, folder) = (arguments.source.locate()?, private_folder()?);
    let settings = Settings {
        scratch: (!arguments.scratch.is_empty()).then_some(scratch),
        commit_offsets: arguments.commit_offsets,
        skipped: arguments.skip,
        max_rows: arguments.max_rows,
        effort: Duration::from_secs(arguments.effort),
        folder: folder.path().to_owned(),
    };
    (settings.validate(target.options())).map_err(|error| Usage(error.to_string()))?;
    if let (Some(scratch), false) = (&settings.scratch, arguments.reuse_scratch) {
        refuse_used_path(scratch)?;
    }

    let (patience, mut handover) = (Duration::from_secs(arguments.timeout), Box::default());
    let report = Report::collect(&settings.skipped, |check| {
        output.progress("Checking", check);
        run_apart(&target, check, &settings, &mut handover, patience)
    })?;
    let passed = report.findings().count() == 0;
    output.report(&Summary {
        source: target.name(),
        passed,
        report,
    })?;
    Ok(if passed {
        Outcome::Fine
    } else {
        Outcome::Finding
    })
}

/// Only the library knows what its options mean, but a local `path` with content is likely data.
fn refuse_used_path(scratch: &Options) -> Result<()> {
    let Some(Ok(given)) = scratch.get("path").map(|it| local_path(it.as_ref())) else {
        return Ok(());
    };
    // A library that makes the missing folders of `new/../data` ends up in `data`.
    let mut path = PathBuf::new();
    for part in given.components() {
        if part == Component::ParentDir && !path.exists() {
            path.pop();
        } else {
            path.push(part);
        }
    }
    let is_used = match path.read_dir() {
        Ok(mut entries) => entries.next().is_some(),
        Err(_) => path.metadata().is_ok_and(|file| file.len() > 0),
    };
    if is_used {
        bail!(Usage(format!(
            "the scratch path {} is not empty, and the checks would replace its rows; name a new \
             one, or pass --reuse-scratch if all in it may be lost",
            path.display()
        )));
    }
    Ok(())
}

fn run_apart(
    target: &Target,
    check: Check,
    settings: &Settings,
    handover: &mut Box<Handover>,
    patience: Duration,
) -> Result<Verdict> {
    let work = Work::Check(check, Box::new(settings.clone()), handover.clone());
    let mut process = Process::start(target, work)?;
    let event = process.next(patience)?;
    let step = process.step.clone();
    let verdict = match event {
        Ok(Event::Verdict(verdict, left)) => {
            *handover = left;
            verdict
        }
        Ok(Event::Failed(message)) => Verdict::Failed { step, message },
        Ok(Event::Refused(error)) => {
            let message = target.library.refused(&error).to_string();
            Verdict::Failed { step, message }
        }
        Ok(_) => unreachable!("a check has no other events"),
        Err(silence) => {
            let message = silence.to_string();
            return Ok(Verdict::Failed { step, message });
        }
    };
    // A library's exit handlers and threads can still crash or hang.
    Ok(match process.wait(patience)? {
        Silence::Ended(status) if status.success() => verdict,
        _ if matches!(verdict, Verdict::Failed { .. }) => verdict,
        silence => Verdict::Failed {
            step: "the process exited".to_owned(),
            message: silence.to_string(),
        },
    })
}
