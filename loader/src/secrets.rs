//! Keeps the secrets in a source's options and settings out of errors and the log, whoever wrote the text.

use std::cmp::Reverse;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

/// Spark's own replacement.
const REDACTED: &str = "*********(redacted)";

/// What `spark.redaction.regex` and `spark.sql.redaction.options.regex` match by default.
const DEFAULT_MARKS: [&str; 6] = [
    "secret",
    "password",
    "token",
    "accesskey",
    "access.key",
    "url",
];

/// A shorter secret, such as the `1` of `max_tokens=1`, is hidden only where it is a whole word.
const DISTINCTIVE_LENGTH: usize = 4;

/// Those of the operations that are under way. A library's log lines do not say whose they are.
static IN_USE: Mutex<Vec<Weak<Secrets>>> = Mutex::new(Vec::new());

/// The texts that must not be shown, the longest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Secrets(Vec<String>);

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(REDACTED)
    }
}

impl Secrets {
    /// The values that Spark redacts, as `is_redacted` says of a key and a value, and the passwords
    /// and other such parameters inside URLs and connection strings.
    pub fn of<'a, E>(
        pairs: impl Iterator<Item = (&'a str, &'a str)>,
        mut is_redacted: impl FnMut(&str, &str) -> Result<bool, E>,
    ) -> Result<Self, E> {
        let mut secrets = Vec::new();
        for (key, value) in pairs {
            let mut parts = Vec::from_iter(url_passwords(value).map(|range| &value[range]));
            if is_redacted(key, value)? {
                secrets.push(value.to_owned());
                for (name, parameter) in parameters(value) {
                    parts.extend(is_redacted(name, "")?.then_some(parameter));
                }
            }
            for part in parts {
                secrets.extend([
                    part.into(),
                    percent_decode_str(part).decode_utf8_lossy().into(),
                ]);
            }
        }
        Ok(Self::with_quoted(secrets))
    }

    /// Adds each as a message quotes it.
    fn with_quoted(mut secrets: Vec<String>) -> Self {
        let escaped = Vec::from_iter(secrets.iter().map(|secret| format!("{secret:?}")));
        secrets.extend(
            escaped
                .iter()
                .map(|quoted| quoted[1..quoted.len() - 1].to_owned()),
        );
        secrets.retain(|secret| !secret.trim().is_empty());
        Self::sorted(secrets)
    }

    fn sorted(mut secrets: Vec<String>) -> Self {
        secrets.sort_by_cached_key(|secret| (Reverse(secret.len()), secret.clone()));
        secrets.dedup();
        Self(secrets)
    }

    /// These and the others.
    #[must_use]
    pub fn and(&self, others: &Self) -> Self {
        Self::sorted([&*self.0, &*others.0].concat())
    }

    /// Those that can be read in any of `parts`.
    #[must_use]
    pub fn found_in<'a>(&self, parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let (mut found, mut missing) = (Vec::new(), self.0.clone());
        for part in parts {
            if missing.is_empty() {
                break;
            }
            let text = String::from_utf8_lossy(part);
            found.extend(missing.extract_if(.., |secret| text.contains(&**secret)));
        }
        Self::with_quoted(found)
    }

    /// Those that Spark redacts unless it is configured otherwise.
    pub fn by_default<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let is_marked = |text: &str| {
            let text = text.to_lowercase();
            DEFAULT_MARKS.iter().any(|mark| text.contains(mark))
        };
        let Ok(secrets) = Self::of(pairs, |key, value| {
            Ok::<_, Infallible>(is_marked(key) || is_marked(value))
        });
        secrets
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Has [`hide_from_log`] hide these for as long as the result lives.
    pub(crate) fn keep_from_log(self) -> Arc<Self> {
        let secrets = Arc::new(self);
        if !secrets.is_empty() {
            let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
            in_use.retain(|other| other.strong_count() > 0);
            in_use.push(Arc::downgrade(&secrets));
        }
        secrets
    }

    /// The text without these secrets, and without the password of any URL.
    pub fn hide(&self, text: &str) -> String {
        hide(text, &self.0)
    }
}

/// A line for the log, without the secrets of any operation that is under way.
pub fn hide_from_log(text: &str) -> String {
    let in_use = Vec::from_iter(
        IN_USE
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .filter_map(Weak::upgrade),
    );
    hide(text, in_use.iter().flat_map(|secrets| &secrets.0))
}

/// Finds all in the original text, so that hiding one secret cannot break up another.
fn hide<'a>(text: &str, secrets: impl IntoIterator<Item = &'a String>) -> String {
    // Outside an option, `host:80/a@b` is more likely to have a port and a path.
    let is_port = |at: &Range<usize>| {
        let rest = text[at.clone()].trim_start_matches(|it: char| it.is_ascii_digit());
        rest.len() < at.len() && rest.starts_with(['/', '?'])
    };
    let mut found = Vec::from_iter(url_passwords(text).filter(|at| !is_port(at)));
    for secret in secrets {
        let is_word = |at: &Range<usize>| {
            !text[..at.start].ends_with(char::is_alphanumeric)
                && !text[at.end..].starts_with(char::is_alphanumeric)
        };
        let matches = text
            .match_indices(secret)
            .map(|(start, _)| start..start + secret.len());
        found.extend(matches.filter(|at| at.len() >= DISTINCTIVE_LENGTH || is_word(at)));
    }
    found.sort_by_key(|range| range.start);
    let (mut shown, mut done) = (String::new(), 0);
    for range in found {
        if range.start >= done {
            shown.extend([&text[done..range.start], REDACTED]);
        }
        done = done.max(range.end);
    }
    shown + &text[done..]
}

/// The `name=value` pairs of a query string or a connection string. A comma may or may not end a
/// value, so such a pair comes in both readings.
fn parameters(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices('=').flat_map(|(at, _)| {
        let name = text[..at]
            .rsplit(['?', '&', ';', ' ', ','])
            .next()
            .unwrap_or_default();
        let rest = &text[at + 1..];
        let values = match rest.chars().next() {
            Some(quote @ ('\'' | '"')) => [rest[1..].split(quote).next(), None],
            Some('{') => [rest[1..].split('}').next(), None],
            _ => [
                rest.split(['&', ';', ' ']).next(),
                rest.split(['&', ';', ' ', ',']).next(),
            ],
        };
        values.into_iter().flatten().map(move |value| (name, value))
    })
}

/// Where `scheme://user:password@` has its password. People leave `@` and `/` unescaped in one, so
/// it runs to the last `@`.
fn url_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, separator)| {
        let start = at + separator.len();
        let url = text[start..].split(char::is_whitespace).next()?;
        let (user, rest) = url.split("://").next()?.split_once(':')?;
        let (password, _) = rest.rsplit_once('@')?;
        let start = start + user.len() + 1;
        (!user.contains(['/', '[']) && !password.is_empty()).then(|| start..start + password.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets(options: &[(&str, &str)]) -> Secrets {
        let is_redacted = |key: &str, value: &str| {
            Ok::<_, ()>([key, value].iter().any(|it| it.contains("password")))
        };
        Secrets::of(options.iter().copied(), is_redacted).unwrap()
    }

    fn shown(options: &[(&str, &str)], text: &str) -> String {
        secrets(options).hide(text).replace(REDACTED, "#")
    }

    #[test]
    fn values_and_the_passwords_inside_them_are_hidden() {
        assert_eq!(
            shown(&[("password", "hunter2"), ("user", "ada")], "ada/hunter2!"),
            "ada/#!"
        );
        assert_eq!(
            shown(&[("password", r#"a"b\c"#)], r#"got "a\"b\\c""#),
            r##"got "#""##
        );
        let uri = [("uri", "pg://ada:p%40ss@db:5432/x")];
        assert_eq!(
            shown(&uri, "p@ss fails at pg://ada:p%40ss@db:5432/x"),
            "# fails at pg://ada:#@db:5432/x"
        );
        assert_eq!(
            shown(&[("dsn", "host=db password=hunter2")], "db: hunter2"),
            "db: #"
        );
    }

    #[test]
    fn a_password_is_found_however_its_option_spells_it() {
        for (option, password) in [
            ("s3://key:7/abcxyz@bucket/x", "7/abcxyz"),
            ("pg://u:/abcxyz@h/x", "/abcxyz"),
            ("host=h password='hun ter2' port=1", "hun ter2"),
            ("host=h,password=hunter2,port=1", "hunter2"),
            ("Server=h;password={a;b=c};Port=1", "a;b=c"),
        ] {
            assert_eq!(shown(&[("dsn", option)], &format!("<{password}>")), "<#>");
        }
        assert_eq!(shown(&[("password", "a\tb")], r"got a\tb"), "got #");
    }

    #[test]
    fn any_urls_password_is_hidden_and_nothing_else_of_it() {
        assert_eq!(
            shown(&[], "a://u:p@/s@h/x,b://v:q@h"),
            "a://u:#@h/x,b://v:#@h"
        );
        for plain in [
            "http://h:80/a@b",
            "s3://bucket/a:b@c",
            "ftp://u@h:21",
            "http://[::1]/a@b",
        ] {
            assert_eq!(shown(&[], plain), plain);
        }
    }

    #[test]
    fn short_and_overlapping_secrets() {
        assert_eq!(shown(&[("password", "1")], "1 of 10"), "# of 10");
        assert_eq!(shown(&[("password", "")], "text"), "text");
        assert_eq!(
            shown(
                &[("password", "abcde"), ("password2", "cdefg")],
                "<abcdefg>"
            ),
            "<#>"
        );
    }

    #[test]
    fn only_secrets_that_are_in_the_bytes_are_found() {
        let all = secrets(&[("password", "in-state"), ("password2", "left-behind")]);
        let found = all.found_in([&b"\x01"[..], b"\xe2in-state\xff"]);
        let shown = found.hide("in-state left-behind");
        assert_eq!(shown.replace(REDACTED, "#"), "# left-behind");
    }

    #[test]
    fn the_log_hides_a_secret_while_it_is_in_use() {
        let in_use = secrets(&[("password", "only-in-this-test")]).keep_from_log();
        assert_eq!(hide_from_log("only-in-this-test"), REDACTED);
        drop(in_use);
        assert_eq!(hide_from_log("only-in-this-test"), "only-in-this-test");
    }
}
