//! One check under way: its step, its notes and its bounds.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ferrule_loader::{Options, Secrets};

use super::{Settings, Verdict};
use crate::{Capabilities, Error, Source};

/// How often a long step says that it is still making progress.
const HEARTBEAT: Duration = Duration::from_millis(100);

/// Why a check ends early.
pub(super) enum Stop {
    Finding(String),
    Skip(String),
}

pub(super) type Checked<T = ()> = Result<T, Stop>;

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Finding(error.into().0)
    }
}

/// Ends the check with a finding.
macro_rules! finding {
    ($($message:tt)*) => {
        return Err($crate::check::run::Stop::Finding(format!($($message)*)))
    };
}
pub(super) use finding;

/// Ends the check without a result.
macro_rules! skip {
    ($($reason:tt)*) => {
        return Err($crate::check::run::Stop::Skip(format!($($reason)*)))
    };
}
pub(super) use skip;

pub(super) struct Run<'a> {
    pub source: &'a Source,
    pub settings: &'a Settings,
    announce: &'a (dyn Fn(&str) + Sync),
    secrets: Vec<Secrets>,
    started: Instant,
    progress: Mutex<Progress>,
}

struct Progress {
    step: String,
    announced: Instant,
    notes: Vec<String>,
}

impl<'a> Run<'a> {
    pub fn new(
        source: &'a Source,
        settings: &'a Settings,
        announce: &'a (dyn Fn(&str) + Sync),
    ) -> Self {
        let options = [&source.options].into_iter().chain(&settings.scratch);
        let secrets = options.map(|it| Secrets::by_default(it.iter()));
        Self {
            source,
            settings,
            announce,
            secrets: secrets
                .chain([Secrets::by_default(source.settings.iter())])
                .collect(),
            started: Instant::now(),
            progress: Mutex::new(Progress {
                step: "starting".to_owned(),
                announced: Instant::now(),
                notes: Vec::new(),
            }),
        }
    }

    /// Says what comes next, in words that follow "while".
    pub fn step(&self, step: impl AsRef<str>) {
        let mut progress = self.progress();
        progress.step = self.hide(step.as_ref());
        progress.announced = Instant::now();
        (self.announce)(&progress.step);
    }

    /// Says that a call has returned.
    pub fn beat(&self) {
        let mut progress = self.progress();
        if progress.announced.elapsed() > HEARTBEAT {
            progress.announced = Instant::now();
            (self.announce)(&progress.step);
        }
    }

    pub fn note(&self, note: impl AsRef<str>) {
        let (note, notes) = (self.hide(note.as_ref()), &mut self.progress().notes);
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// Tries the variants of a check for as long as there is time, and notes how many that was.
    pub fn try_each<T>(
        &self,
        what: &str,
        variants: Vec<T>,
        mut attempt: impl FnMut(T) -> Checked,
    ) -> Checked {
        let count = variants.len();
        for (tried, variant) in variants.into_iter().enumerate() {
            if tried > 0 && self.started.elapsed() > self.settings.effort {
                self.note(format!(
                    "there was time for {tried} of {}",
                    counted(count, what)
                ));
                return Ok(());
            }
            attempt(variant)?;
        }
        self.note(counted(count, what));
        Ok(())
    }

    /// What the source can do with the options for reading.
    pub fn capabilities(&self) -> Checked<Capabilities> {
        self.step("creating the source");
        let only_writes =
            self.settings.scratch.is_some() && self.source.options == Options::default();
        match self.source.capabilities() {
            Err(_) if only_writes => skip!("no options for reading were given"),
            capabilities => Ok(capabilities?),
        }
    }

    /// The source with its schema fixed, as that of a DataFrame is, if it can do what is asked.
    pub fn source_that(&self, can: fn(&Capabilities) -> bool, what: &str) -> Checked<Source> {
        if !can(&self.capabilities()?) {
            skip!("the source has no {what}");
        }
        self.step("inferring the schema");
        match self.source.schema_if_any()? {
            Some(schema) => Ok(self.source.clone().with_schema(schema)),
            None => skip!("the source infers no schema, and none was given"),
        }
    }

    pub fn batch_source(&self) -> Checked<Source> {
        self.source_that(|can| can.batch_read, "batch reads")
    }

    pub fn verdict(&self, outcome: Checked) -> Verdict {
        let progress = self.progress();
        match outcome {
            Ok(()) => Verdict::Passed {
                notes: progress.notes.clone(),
            },
            Err(Stop::Skip(reason)) => Verdict::Skipped {
                reason: self.hide(&reason),
            },
            Err(Stop::Finding(message)) => Verdict::Failed {
                step: progress.step.clone(),
                message: self.hide(&message),
            },
        }
    }

    fn hide(&self, text: &str) -> String {
        (self.secrets.iter()).fold(text.to_owned(), |text, secrets| secrets.hide(&text))
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Such as "1 row" and "2 micro-batches".
pub(super) fn counted(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ if noun.ends_with("ch") => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

/// Spark makes the calls on one handle from any of its threads.
pub(super) fn on_another_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let joined = std::thread::scope(|scope| scope.spawn(work).join());
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
