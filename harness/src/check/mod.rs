//! The conformance run: the rules that every source must keep, tried on the source's own data.

mod cancellation;
mod destination;
mod fields;
mod filters;
mod lifecycle;
mod made_up;
mod offsets;
mod partitions;
mod pushdown;
mod report;
mod rows;
mod run;
mod settings;
mod writes;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use partitions::Handover;
pub use report::{Check, Outcome, Report, Verdict};
use run::{Run, Stop};
pub use settings::Settings;

use crate::source::options;
use crate::{Result, Source};

/// A conformance run that has not started.
///
/// It only reads, unless it is given a [scratch destination](Self::scratch) or may
/// [commit offsets](Self::commit_offsets). It runs in this process, so a library that crashes or
/// hangs takes the test with it; `ferrule check` makes a finding of that too.
#[must_use]
pub struct Checks {
    source: Source,
    settings: Settings,
}

impl Checks {
    pub(crate) fn new(source: Source) -> Self {
        let settings = Settings::default();
        Self { source, settings }
    }

    /// Also checks writes, with just these options. The rows at that destination are replaced.
    pub fn scratch(
        mut self,
        all: impl IntoIterator<Item = (impl AsRef<str>, impl ToString)>,
    ) -> Self {
        self.settings.scratch = Some(options(all));
        self
    }

    /// Lets the run commit the offsets that it has read, after which a source may drop those rows.
    pub fn commit_offsets(mut self) -> Self {
        self.settings.commit_offsets = true;
        self
    }

    /// Leaves a check out.
    pub fn skip(mut self, check: Check) -> Self {
        self.settings.skipped.push(check);
        self
    }

    /// Cuts each read short at this many rows.
    pub fn max_rows(mut self, rows: usize) -> Self {
        self.settings.max_rows = rows;
        self
    }

    /// Replaces all settings.
    pub fn settings(mut self, settings: Settings) -> Self {
        self.settings = settings;
        self
    }

    /// Runs each check that applies. Findings are in the report; an error means that none was run.
    pub fn run(&self) -> Result<Report> {
        self.settings.validate(&self.source.options)?;
        let mut handover = Handover::default();
        let run = |check| self.run_one(check, &mut handover, &|_| {});
        Report::collect(&self.settings.skipped, run)
    }

    /// Runs one check, for a caller that gives each a process of its own through
    /// [`Report::collect`]. `announce` hears of each step before it starts, and again while it
    /// makes progress.
    pub fn run_one(
        &self,
        check: Check,
        handover: &mut Handover,
        announce: &(dyn Fn(&str) + Sync),
    ) -> Result<Verdict> {
        self.settings.validate(&self.source.options)?;
        let run = Run::new(&self.source, &self.settings, announce);
        let attempt = AssertUnwindSafe(|| match check {
            // There would be no source otherwise.
            Check::Load => Ok(()),
            Check::Lifecycle => lifecycle::handles(&run),
            Check::Schema => lifecycle::schema(&run),
            Check::Read => partitions::read(&run, handover),
            Check::Partitions => partitions::repeat(&run, handover),
            Check::Pruning => pushdown::pruning(&run),
            Check::Limit => pushdown::limit(&run),
            Check::Pushdown => pushdown::filters(&run),
            Check::Cancellation => cancellation::batch_read(&run),
            Check::Offsets => offsets::replay(&run),
            Check::Write => writes::append(&run),
            Check::Abort => writes::abort(&run),
            Check::Overwrite => writes::overwrite(&run),
            Check::Epochs => writes::epochs(&run),
        });
        let changed = "the host panicked, as it may if a batch changes before it is released";
        let outcome = catch_unwind(attempt).unwrap_or(Err(Stop::Finding(changed.to_owned())));
        Ok(run.verdict(outcome))
    }
}
