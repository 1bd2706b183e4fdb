//! The child process, which is the only one to run a library's code.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ferrule_harness::Library;
use filedescriptor::{FileDescriptor, StdioDescriptor};

use super::rows::read;
use super::{Event, Job, SourceSpec, Work};
use crate::output::Outcome;

/// Does the job on standard input with the library in `file`.
pub fn run(file: &Path) -> anyhow::Result<Outcome> {
    let mut job = String::new();
    io::stdin().read_line(&mut job)?;
    let job = serde_json::from_str(&job)?;
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        exit_as_orphan()
    });
    // From here on, what the library prints joins its log.
    let stdout = FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout)?;
    let parent = Parent(Mutex::new(stdout));

    parent.step("loading the library");
    let last = match Library::load(file) {
        Ok(library) => perform(job, &library, &parent),
        Err(error) => Ok(Event::Refused(error)),
    };
    parent.send(&last.unwrap_or_else(|error| Event::Failed(format!("{error:#}"))));
    Ok(Outcome::Fine)
}

/// Gives the last event.
fn perform(job: Job, library: &Library, parent: &Parent) -> anyhow::Result<Event> {
    let SourceSpec {
        name,
        options,
        settings,
        schema,
    } = job.source;
    let mut source = library.source(name).options(options.iter());
    for (key, value) in settings.session {
        source = source.conf(key, value);
    }
    for (key, value) in settings.hadoop {
        source = source.hadoop_conf(key, value);
    }
    if let Some(schema) = schema {
        source = source.with_ddl(&schema)?;
    }
    match job.work {
        Work::Read(reading) => read(source, &reading, parent),
        Work::Check(check, settings, mut handover) => {
            let checks = source.checks().settings(*settings);
            let verdict = checks.run_one(check, &mut handover, &|step| parent.step(step))?;
            Ok(Event::Verdict(verdict, handover))
        }
    }
}

fn exit_as_orphan() -> ! {
    std::process::exit(1)
}

pub(super) struct Parent(Mutex<FileDescriptor>);

impl Parent {
    pub fn step(&self, step: &str) {
        self.send(&Event::Step(step.to_owned()));
    }

    pub fn send(&self, event: &Event) {
        let line = serde_json::to_string(event).expect("an event is plain data") + "\n";
        let mut pipe = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if pipe.write_all(line.as_bytes()).is_err() {
            exit_as_orphan();
        }
    }
}
