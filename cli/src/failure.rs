//! Turns the error of a verb into a message and an exit code.

use std::fmt;
use std::process::ExitCode;

use serde::Serialize;

use crate::output::{Outcome, Output};

const WRONG_USAGE: u8 = 2;
const COULD_NOT_WORK: u8 = 3;

/// Something is wrong with what the command was asked to look at. The errors of the registry and
/// the loader are findings too.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Finding(pub String);

/// The arguments are wrong in a way that their parser cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

#[derive(Serialize)]
struct Failure {
    error: Details,
}

#[derive(Serialize)]
struct Details {
    message: String,
    /// The error condition that Spark would raise.
    condition: Option<String>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.error.condition {
            Some(condition) => write!(f, "[{condition}] {}", self.error.message),
            None => f.write_str(&self.error.message),
        }
    }
}

pub fn report(error: &anyhow::Error, output: Output) -> ExitCode {
    let condition = condition::<ferrule_registry::Error>(error)
        .or_else(|| condition::<ferrule_loader::Error>(error));
    let code = if error.is::<Usage>() {
        WRONG_USAGE.into()
    } else if condition.is_some() || error.is::<Finding>() {
        Outcome::Finding.into()
    } else {
        COULD_NOT_WORK.into()
    };
    print(format!("{error:#}"), condition, output);
    code
}

/// The parser also ends this way after `--help` and `--version`.
pub fn report_usage(error: &clap::Error) -> ExitCode {
    let mut options = std::env::args_os().take_while(|argument| argument != "--");
    if !error.use_stderr() || !options.any(|option| option == "--json") {
        error.exit();
    }
    let text = error.to_string();
    let message = text.trim_start_matches("error: ").trim_end();
    print(message.to_owned(), None, Output { json: true });
    WRONG_USAGE.into()
}

fn print(message: String, condition: Option<String>, output: Output) {
    let failure = Failure {
        error: Details { message, condition },
    };
    if !output.json || output.report(&failure).is_err() {
        output.error(failure);
    }
}

fn condition<E>(error: &anyhow::Error) -> Option<String>
where
    E: std::error::Error + Serialize + Send + Sync + 'static,
{
    let serialized = serde_json::to_value(error.downcast_ref::<E>()?).ok()?;
    Some(serialized["condition"].as_str()?.to_owned())
}
