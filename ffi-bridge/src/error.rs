//! Every error that reaches Java, in the form of Spark's error conditions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Registry(#[from] ferrule_registry::Error),
    #[error(transparent)]
    Loader(#[from] ferrule_loader::Error),
    /// A fault in Ferrule itself: a panic, a stale handle, a failed JNI call.
    #[error("Ferrule failed internally: {0}")]
    Internal(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        Self::Internal(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(error.to_string())
    }
}

/// The form in which the registry's and the loader's errors serialize.
#[derive(Deserialize)]
pub struct Condition {
    #[serde(rename = "condition")]
    pub name: String,
    pub parameters: BTreeMap<String, String>,
}

impl Error {
    pub fn condition(&self) -> Result<Condition> {
        fn of(error: &impl Serialize) -> Result<Condition> {
            Ok(serde_json::from_value(serde_json::to_value(error)?)?)
        }
        match self {
            Self::Registry(error) => of(error),
            Self::Loader(error) => of(error),
            Self::Internal(message) => Ok(Condition {
                name: "INTERNAL_ERROR".to_owned(),
                parameters: BTreeMap::from([("message".to_owned(), message.clone())]),
            }),
        }
    }
}

impl Condition {
    pub fn sql_state(&self) -> &'static str {
        match self.name.as_str() {
            "NATIVE_DATA_SOURCE_ERROR" => "38000",
            "NATIVE_DATA_SOURCE_OUT_OF_MEMORY" => "53200",
            "NATIVE_DATA_SOURCE_NOT_ALLOWED" => "42501",
            "NATIVE_DATA_SOURCE_PACKAGE_CONFLICT" => "42710",
            name if name.starts_with("INVALID_") => "22023",
            name if name.ends_with("_NOT_FOUND") => "42K02",
            name if name.ends_with("_NOT_SUPPORTED") => "0A000",
            _ => "XX000",
        }
    }
}
