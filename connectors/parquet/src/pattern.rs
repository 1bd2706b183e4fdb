//! Regular expressions that are constants.

/// A `&'static Regex`, compiled at its first use.
macro_rules! pattern {
    ($text:literal) => {{
        static COMPILED: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($text).expect("a valid constant"));
        &*COMPILED
    }};
}

pub(crate) use pattern;
