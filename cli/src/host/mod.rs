//! Runs a library in a child process, so that its crash, its hang or what it prints cannot take
//! the command's result with it.
//!
//! The child is this program under a hidden verb. It gets one [`Job`] on standard input, where no
//! other user can see the options, and answers with [`Event`]s, a line of JSON each.

mod child;
mod process;
mod rows;
mod target;

use std::path::PathBuf;

pub use child::run;
use ferrule_harness::{Check, Handover, Settings, Verdict};
use ferrule_loader::{HostSettings, LoadError, Options};
pub use process::{Process, Silence};
use serde::{Deserialize, Serialize};
pub use target::{SourceArguments, Target, parse_pairs};

/// The hidden verb.
pub const VERB: &str = "internal-host";

#[derive(Serialize, Deserialize)]
struct Job {
    source: SourceSpec,
    work: Work,
}

/// All of a source but its library's file, whose path need not be text.
#[derive(Clone, Serialize, Deserialize)]
struct SourceSpec {
    name: String,
    options: Options,
    settings: HostSettings,
    schema: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Read(Reading),
    Check(Check, Box<Settings>, Box<Handover>),
}

#[derive(Serialize, Deserialize)]
pub struct Reading {
    pub columns: Option<Vec<String>>,
    pub limit: Option<usize>,
    /// Whether the cells are JSON rather than text.
    pub json: bool,
    /// Where a checkpoint may be made.
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// What the child does now, in words that follow "while". It is repeated as a sign of life.
    Step(String),
    /// The end of a check.
    Verdict(Verdict, Box<Handover>),
    Schema(Vec<Column>),
    Rows(Vec<Vec<String>>),
    /// The end of a read.
    End {
        has_more: bool,
    },
    /// The end of a read for which the user must give a schema.
    NoSchema,
    /// The end of any work, before it has begun.
    Refused(LoadError),
    /// The end of any work.
    Failed(String),
}

#[derive(Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub nullable: bool,
}
