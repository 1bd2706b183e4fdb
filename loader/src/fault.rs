//! What went wrong in or around one call, before it is known for which source and action.

use std::fmt;

use jni::objects::JThrowable;
use jni::refs::Global;

use crate::accounting::Shortage;

/// The exception that a JNI library threw.
pub type JavaCause = Global<JThrowable<'static>>;

/// A library's own error, or a failed check.
#[derive(Debug)]
pub struct Fault {
    message: String,
    /// The path of the column at fault, innermost name first.
    column: Vec<String>,
    pub(crate) cause: Option<JavaCause>,
    pub(crate) shortage: Option<Box<Shortage>>,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            column: Vec::new(),
            cause: None,
            shortage: None,
        }
    }

    pub(crate) fn caused_by(mut self, shortage: Shortage) -> Self {
        self.shortage.get_or_insert_with(|| Box::new(shortage));
        self
    }

    /// The library's description of a failure, or else the function and the status it returned.
    pub(crate) fn status(function: &str, status: i32, description: Option<String>) -> Self {
        match description {
            Some(text) if !text.is_empty() => Self::new(text),
            _ => Self::new(format!(
                "`{function}` failed with code {status} and gave no message"
            )),
        }
    }

    /// Places the fault in a field. The message is then read as a statement about that column.
    pub(crate) fn within(mut self, field: &str) -> Self {
        self.column.push(field.to_owned());
        self
    }

    /// Supplies the subject of a statement that no column has claimed.
    pub(crate) fn or_about(mut self, subject: &str) -> Self {
        if self.column.is_empty() {
            self.message = format!("{subject} {}", self.message);
        }
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.column.is_empty() {
            let path: Vec<&str> = self.column.iter().rev().map(String::as_str).collect();
            write!(f, "column `{}` ", path.join("."))?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl From<jni::errors::Error> for Fault {
    fn from(error: jni::errors::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<arrow_schema::ArrowError> for Fault {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::new(error.to_string())
    }
}

/// Returns a [`Fault`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::fault::Fault::new(format!($($message)*)))
    };
}
pub(crate) use refuse;
