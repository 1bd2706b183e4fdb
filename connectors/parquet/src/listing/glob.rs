//! Hadoop's glob patterns.

use ferrule_sdk::{Context, Result, bail, ensure};
use regex_lite::{Regex, escape};

use crate::parallel;
use crate::pattern::pattern;
use crate::store::{Entry, Location, Storage};
use crate::write::list_committed;

/// A pattern for one name.
pub struct Glob {
    regex: Regex,
    /// The only name that matches, if there is no wildcard.
    literal: Option<String>,
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self> {
        let (mut regex, mut literal) = (String::new(), Some(String::new()));
        let (mut braces, mut in_set) = (0, false);
        let mut characters = pattern.chars().peekable();
        while let Some(mut character) = characters.next() {
            let operator = match character {
                '\\' => {
                    character = characters.next().context("it ends with `\\`")?;
                    None
                }
                '*' | '?' | '{' | '[' if in_set => bail!("write `\\{character}` between brackets"),
                '}' | ',' if in_set && braces > 0 => {
                    bail!("write `\\{character}` between brackets")
                }
                '*' => Some(".*"),
                '?' => Some("."),
                '{' => {
                    braces += 1;
                    Some("(?:")
                }
                ',' if braces > 0 => Some("|"),
                '}' if braces > 0 => {
                    braces -= 1;
                    Some(")")
                }
                '[' => {
                    in_set = true;
                    let is_negated = characters.next_if(|it| "!^".contains(*it)).is_some();
                    Some(if is_negated { "[^" } else { "[" })
                }
                '-' if in_set => Some("-"),
                ']' if in_set => {
                    in_set = false;
                    Some("]")
                }
                _ => None,
            };
            if let Some(operator) = operator {
                regex.push_str(operator);
                literal = None;
            } else {
                regex.push_str(&escape(character.encode_utf8(&mut [0; 4])));
                literal.iter_mut().for_each(|name| name.push(character));
            }
        }
        ensure!(braces == 0 && !in_set, "a brace or bracket is not closed");
        // Hadoop hands such a pair to its regular expressions, where `\d` is any digit.
        let mut escapes = pattern!(r"\\.").find_iter(pattern);
        ensure!(
            !escapes.any(|pair| pair.as_str().ends_with(char::is_alphanumeric)),
            "it has `\\` before a letter or digit"
        );
        let regex = Regex::new(&format!("(?s)^(?:{regex})$"))?;
        Ok(Self { regex, literal })
    }

    pub fn matches(&self, name: &str) -> bool {
        self.regex.is_match(name)
    }
}

/// What `location` stands for: itself, or all that its patterns match, hidden or not.
pub fn resolve(storage: &Storage, location: &Location) -> Result<Vec<Entry>> {
    let (mut base, mut names) = (location.clone(), Vec::new());
    while super::ancestors(&base).any(|it| it.name().contains(|c| "*?[]{}\\".contains(c))) {
        names.insert(0, base.name().to_owned());
        base = base.parent().context("a root cannot be a pattern")?;
    }
    let mut found = Vec::new();
    for pattern in expand_braces(&names.join("/")) {
        let names = pattern.split('/').filter(|name| !["", "."].contains(name));
        let globs = names.map(|name| {
            ensure!(name != "..", "`..` cannot stand between braces");
            Glob::new(name).with_context(|| format!("`{name}` is not a valid glob pattern"))
        });
        found.extend(descend(storage, &base, globs.collect::<Result<_>>()?)?);
    }
    Ok(found)
}

/// Takes one step down from `base` for each glob, and lists folders only for wildcards.
fn descend(storage: &Storage, base: &Location, globs: Vec<Glob>) -> Result<Vec<Entry>> {
    let mut found = Vec::from_iter(storage.entry(base)?);
    for glob in globs {
        let folders = Vec::from_iter(found.into_iter().filter_map(|entry| match entry {
            Entry::Folder(folder) => Some(folder),
            Entry::File(_) => None,
        }));
        found = if let Some(name) = &glob.literal {
            let children = parallel::map(&folders, |folder| storage.entry(&folder.child(name)))?;
            children.into_iter().flatten().collect()
        } else {
            let children = list_committed(storage, &folders)?.into_iter().flatten();
            let matches = |entry: &Entry| {
                let location = entry.location();
                glob.matches(location.name()) && !super::is_checksum(location)
            };
            children.filter(matches).collect()
        };
    }
    Ok(found)
}

/// Turns `{a/b,c}/d` into `a/b/d` and `c/d`. Braces within one name are left to [`Glob`].
fn expand_braces(pattern: &str) -> Vec<String> {
    // The positions of the outermost brace and of its commas.
    let (mut depth, mut cuts) = (0, Vec::new());
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        match (character, depth) {
            ('\\', _) => drop(characters.next()),
            ('{', 0) => (depth, cuts) = (1, vec![at]),
            ('{', _) => depth += 1,
            (',', 1) => cuts.push(at),
            ('}', 1) if pattern[cuts[0]..at].contains('/') => {
                cuts.push(at);
                let (before, after) = (&pattern[..cuts[0]], &pattern[at + 1..]);
                let choices = cuts.windows(2).map(|cut| &pattern[cut[0] + 1..cut[1]]);
                // Hadoop uses up one level of escapes here.
                let choices = choices.map(|choice| pattern!(r"\\(.)").replace_all(choice, "$1"));
                let expand = |choice| expand_braces(&format!("{before}{choice}{after}"));
                return choices.flat_map(expand).collect();
            }
            ('}', 1..) => depth -= 1,
            _ => {}
        }
    }
    vec![pattern.to_owned()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_names() {
        for (pattern, matching, other) in [
            ("*.parquet", "a\n.parquet", "a_parquet"),
            ("?", "🦀", "ab"),
            ("[a-c][!a-c][^x]", "bdy", "bby"),
            ("{a,b{c,}}", "b", "ab"),
            (r"\[a\]\*", "[a]*", "[a]b"),
            ("a,b}]^$(|)+", "a,b}]^$(|)+", "a"),
        ] {
            let glob = Glob::new(pattern).unwrap();
            assert!(glob.matches(matching) && !glob.matches(other), "{pattern}");
        }
        for pattern in ["[a", "{a", "a\\", "[*]", r"\d*", "[z-a]", "[]"] {
            assert!(Glob::new(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn only_braces_around_a_slash_are_expanded() {
        let expanded = expand_braces(r"{x,y}/{a/{b,c/d},e}/\{f/g\}");
        let ends = ["a/b", "a/c/d", "e"];
        assert_eq!(expanded, ends.map(|it| format!(r"{{x,y}}/{it}/\{{f/g\}}")));
    }
}
