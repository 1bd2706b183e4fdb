//! The checks, their order, and what came of each.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// One part of a conformance run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// The library opens and initialises.
    Load,
    /// Sources are made and closed, also at once, and have the functions for what they claim.
    Lifecycle,
    /// The schema is one that Spark can use, and stays the same.
    Schema,
    /// A scan is planned, and its batches pass the loader's checks.
    Read,
    /// A partition gives the same rows each time, on any thread.
    Partitions,
    /// Fewer columns, or none, give the same rows.
    Pruning,
    /// A limit leaves enough rows.
    Limit,
    /// No filter loses a row that matches it.
    Pushdown,
    /// A stream may be released early, and a killed task does not pass for a finished one.
    Cancellation,
    /// A micro-batch gives the same rows after a restart.
    Offsets,
    /// A commit adds the rows of the winning attempts, and nothing shows before it.
    Write,
    /// An aborted write changes nothing.
    Abort,
    /// An overwrite replaces the rows at its commit, and not before.
    Overwrite,
    /// An epoch of a streaming write counts once, however often it is replayed.
    Epochs,
}

impl Check {
    /// In the order in which they run.
    pub const ALL: [Self; 14] = {
        use Check::*;
        [
            Load,
            Lifecycle,
            Schema,
            Read,
            Partitions,
            Pruning,
            Limit,
            Pushdown,
            Cancellation,
            Offsets,
            Write,
            Abort,
            Overwrite,
            Epochs,
        ]
    };

    /// The check whose finding this one could only repeat.
    fn needs(self) -> Option<Self> {
        use Check::*;
        Some(match self {
            Load => return None,
            Lifecycle | Write | Epochs => Load,
            Schema => Lifecycle,
            Read | Offsets => Schema,
            Partitions | Pruning | Limit | Pushdown | Cancellation => Read,
            Abort | Overwrite => Write,
        })
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What came of a check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Verdict {
    /// It found nothing.
    Passed {
        /// What it covered, and what it left out.
        notes: Vec<String>,
    },
    /// It was not run, or could prove nothing.
    Skipped {
        /// Why.
        reason: String,
    },
    /// The source has failed or broken a rule.
    Failed {
        /// What the host was doing.
        step: String,
        /// What went wrong.
        message: String,
    },
}

/// A check and its verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// The check.
    pub check: Check,
    /// What came of it.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// What came of each check. It shows as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Report {
    /// In the order of [`Check::ALL`].
    pub checks: Vec<Outcome>,
}

impl Report {
    /// Has `run` run each check but those that are `skipped`, or that build on one with a finding.
    pub fn collect<E>(
        skipped: &[Check],
        mut run: impl FnMut(Check) -> Result<Verdict, E>,
    ) -> Result<Self, E> {
        let mut report = Self { checks: Vec::new() };
        for check in Check::ALL {
            let failed = std::iter::successors(check.needs(), |needed| needed.needs())
                .find(|&needed| report.findings().any(|finding| finding.check == needed));
            let skip = |reason| Verdict::Skipped { reason };
            let verdict = match failed {
                _ if skipped.contains(&check) => skip("as asked".to_owned()),
                Some(failed) => skip(format!("`{failed}` must pass first")),
                None => run(check)?,
            };
            report.checks.push(Outcome { check, verdict });
        }
        Ok(report)
    }

    /// What came of one check.
    pub fn verdict(&self, check: Check) -> &Verdict {
        &self.checks[check as usize].verdict
    }

    /// The checks that failed.
    pub fn findings(&self) -> impl Iterator<Item = &Outcome> {
        (self.checks.iter()).filter(|outcome| matches!(outcome.verdict, Verdict::Failed { .. }))
    }

    /// An error that shows the whole report, if it has a finding.
    pub fn into_result(self) -> Result<Self> {
        match self.findings().count() {
            0 => Ok(self),
            _ => Err(Error(format!("the source fails its checks\n{self}"))),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut passed, mut skipped) = (0, 0);
        for Outcome { check, verdict } in &self.checks {
            let (status, detail) = match verdict {
                Verdict::Passed { notes } => {
                    passed += 1;
                    ("ok", notes.join("\n"))
                }
                Verdict::Skipped { reason } => {
                    skipped += 1;
                    ("skipped", reason.clone())
                }
                Verdict::Failed { step, message } => {
                    ("FAILED", format!("while {step}:\n{message}"))
                }
            };
            let detail = detail.replace('\n', &format!("\n{:22}", ""));
            writeln!(f, "{}", format!("{status:8}{check:14}{detail}").trim_end())?;
        }
        let failed = self.findings().count();
        write!(f, "\n{passed} passed, {failed} failed, {skipped} skipped")
    }
}
