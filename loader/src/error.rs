//! The loader's errors.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Fault, JavaCause, MemoryLimit, Secrets};

/// What the host was doing with a source. Reads as the verb of "Failed to ... data source".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Making the source from its options.
    Create,
    /// Asking what it can do.
    CheckCapabilities,
    /// Asking for its schema.
    InferSchema,
    /// Planning a scan, on the driver.
    PlanScan,
    /// Reading a partition, in a task.
    Read,
    /// Reporting that a micro-batch is done.
    CommitOffset,
    /// Starting a write, on the driver.
    PlanWrite,
    /// Writing a partition, in a task.
    Write,
    /// Publishing a write.
    CommitWrite,
    /// Discarding a write.
    AbortWrite,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Create => "create",
            Self::InferSchema => "infer the schema of",
            Self::PlanScan => "plan a scan of",
            Self::Read => "read",
            Self::CheckCapabilities => "check the capabilities of",
            Self::CommitOffset => "commit an offset of",
            Self::PlanWrite => "plan a write to",
            Self::Write => "write to",
            Self::CommitWrite => "commit a write to",
            Self::AbortWrite => "abort a write to",
        })
    }
}

/// Why an operation failed. Serializes as Spark's error condition and its message parameters.
#[derive(Debug, Serialize, thiserror::Error)]
#[serde(tag = "condition", content = "parameters")]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[serde(rename = "NATIVE_DATA_SOURCE_ERROR")]
    #[error("Failed to {action} native data source {name}: {msg}")]
    Source {
        action: String,
        name: String,
        msg: String,
        #[serde(skip)]
        cause: Option<JavaCause>,
    },

    #[serde(rename = "NATIVE_DATA_SOURCE_OUT_OF_MEMORY")]
    #[error(
        "Not enough memory to {action} native data source {name}: {msg}. Raise {setting}, or use smaller batches."
    )]
    OutOfMemory {
        action: String,
        name: String,
        msg: String,
        setting: &'static str,
    },

    #[serde(rename = "INVALID_NATIVE_MEMORY_LIMIT")]
    #[error(
        "The value '{value}' of {} is not a size. Write one such as 512m or 2g.",
        MemoryLimit::SETTING
    )]
    InvalidMemoryLimit { value: String },

    #[serde(rename = "DATA_SOURCE_BATCH_SCAN_NOT_SUPPORTED")]
    #[error("{description}: Batch scan is not supported.")]
    NoBatchScan { description: String },

    #[serde(rename = "DATA_SOURCE_MICRO_BATCH_SCAN_NOT_SUPPORTED")]
    #[error("{description}: Micro-batch scan is not supported.")]
    NoMicroBatchScan { description: String },

    #[serde(rename = "DATA_SOURCE_BATCH_WRITE_NOT_SUPPORTED")]
    #[error("{description}: Batch write is not supported.")]
    NoBatchWrite { description: String },

    #[serde(rename = "DATA_SOURCE_STREAMING_WRITE_NOT_SUPPORTED")]
    #[error("{description}: Streaming write is not supported.")]
    NoStreamingWrite { description: String },

    #[serde(rename = "DATA_SOURCE_CONTINUOUS_WRITE_NOT_SUPPORTED")]
    #[error("{description}: Continuous write is not supported. Use a micro-batch trigger.")]
    NoContinuousWrite { description: String },
}

/// The source that an error is about, and what the error must not show.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub name: String,
    pub secrets: Arc<Secrets>,
}

impl Subject {
    pub fn new(name: &str, secrets: Secrets) -> Self {
        Self {
            name: name.to_owned(),
            secrets: secrets.keep_from_log(),
        }
    }

    pub fn failed_to(&self, action: Action) -> impl Fn(Fault) -> Error + Copy {
        move |fault| {
            let shown = fault.to_string();
            let msg = self.secrets.hide(&shown);
            if let Some(shortage) = fault.shortage {
                return Error::OutOfMemory {
                    action: action.to_string(),
                    name: self.name.clone(),
                    msg: format!("{shortage} ({msg})"),
                    setting: shortage.setting(),
                };
            }
            Error::Source {
                action: action.to_string(),
                name: self.name.clone(),
                // The exception and its own causes would show what the message hides.
                cause: fault
                    .cause
                    .filter(|_| self.secrets.is_empty() && msg == shown),
                msg,
            }
        }
    }
}

impl Error {
    /// The exception behind the error, if a JNI library threw one.
    pub fn java_cause(&self) -> Option<&JavaCause> {
        match self {
            Self::Source { cause, .. } => cause.as_ref(),
            _ => None,
        }
    }
}

/// Why a library cannot be used. Its Spark condition depends on where the file came from, which
/// the loader does not know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum LoadError {
    /// The system did not load the file.
    #[error("{0}")]
    CannotOpen(String),
    /// It was loaded, but is no data source or did not initialise.
    #[error("{0}")]
    Invalid(String),
    /// The library reports this ABI version.
    #[error("ABI version {0} is not supported")]
    UnsupportedVersion(i32),
    /// The process holds the build with this checksum from the same path.
    #[error("the build {0} is already loaded from this path")]
    Replaced(String),
}

impl From<Fault> for LoadError {
    fn from(fault: Fault) -> Self {
        Self::Invalid(fault.to_string())
    }
}
