//! The loader's errors.

use std::fmt;

use serde::Serialize;

use crate::{Fault, JavaCause};

/// What the host was doing with a source. Reads as the verb of "Failed to ... data source".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Making the source from its options.
    Create,
    /// Asking for its schema.
    InferSchema,
    /// Planning a scan, on the driver.
    PlanScan,
    /// Reading a partition, in a task.
    Read,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Create => "create",
            Self::InferSchema => "infer the schema of",
            Self::PlanScan => "plan a scan of",
            Self::Read => "read",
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
}

impl Error {
    pub(crate) fn new(action: Action, name: &str, fault: Fault) -> Self {
        Self::Source {
            action: action.to_string(),
            name: name.to_owned(),
            msg: fault.to_string(),
            cause: fault.cause,
        }
    }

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
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
