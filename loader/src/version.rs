//! The running Spark, which decides the types that a source may use.

use std::fmt;

/// A Spark version, such as `4.3.0` or `3.5.2-vendor-1`.
#[derive(Clone, Debug)]
pub struct SparkVersion {
    text: String,
    release: (u32, u32),
}

impl SparkVersion {
    /// A part that is no number counts as 0, which allows only the types that every Spark has.
    pub fn new(text: &str) -> Self {
        let mut numbers = text.split('.').map(|part| part.parse().unwrap_or(0));
        let release = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
        Self {
            text: text.to_owned(),
            release,
        }
    }

    pub(crate) fn at_least(&self, major: u32, minor: u32) -> bool {
        self.release >= (major, minor)
    }
}

impl fmt::Display for SparkVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
