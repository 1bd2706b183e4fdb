//! The one error, made to be read when a test fails.

use std::fmt;

/// A result whose error prints well from a test.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the source or of a check, in the words that Spark's users would see.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, since this is what a failed test prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

macro_rules! from_message_of {
    ($($error:ty),*) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self(error.to_string())
            }
        }
    )*};
}

from_message_of!(
    arrow_schema::ArrowError,
    ferrule_loader::Error,
    ferrule_loader::Fault,
    std::io::Error
);
