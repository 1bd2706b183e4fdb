//! Binds names to the jar's fixed pool of provider classes.
//!
//! Spark asks each provider class for its one short name, keeps the class that answered, and makes
//! an instance of it later. So an entry should mean the same name to everyone for as long as
//! possible: a session keeps its bindings, sessions share the entry of a name, and an entry is
//! given a second meaning only when no other is left.

use std::collections::{HashMap, HashSet};

/// The number of provider classes, and so of the short names that one session can have at a time.
/// Each costs every lookup of any format a little.
pub const POOL_SIZE: usize = 128;

pub(crate) struct Pool {
    entries: Vec<Entry>,
    clock: u64,
}

#[derive(Clone, Default)]
struct Entry {
    /// The names that live sessions have bound here, each with the number of those sessions.
    meanings: HashMap<String, usize>,
    last_bound: u64,
}

/// One session's name for each entry. A name that the session no longer sees stays until the entry
/// is needed.
pub(crate) struct Bindings(Vec<Option<String>>);

impl Default for Bindings {
    fn default() -> Self {
        Self(vec![None; POOL_SIZE])
    }
}

impl Pool {
    pub fn new() -> Self {
        Self {
            entries: vec![Entry::default(); POOL_SIZE],
            clock: 0,
        }
    }

    /// Gives an entry to each of at most [`POOL_SIZE`] distinct names. Returns the name that each
    /// entry answers to in this session.
    pub fn bind(&mut self, bindings: &mut Bindings, names: &[String]) -> Vec<Option<String>> {
        let mut unbound: HashSet<&String> = names.iter().collect();
        let mut answers: Vec<_> = bindings
            .0
            .iter()
            .map(|bound| bound.clone().filter(|name| unbound.remove(name)))
            .collect();
        for name in names.iter().filter(|name| unbound.contains(name)) {
            let cost = |&index: &usize| {
                let entry = &self.entries[index];
                let shared = entry.meanings.contains_key(name);
                (
                    entry.meanings.len() - usize::from(shared),
                    !shared,
                    entry.last_bound,
                )
            };
            let Some(index) = (0..POOL_SIZE)
                .filter(|&index| answers[index].is_none())
                .min_by_key(cost)
            else {
                break;
            };
            self.clock += 1;
            let entry = &mut self.entries[index];
            entry.forget(bindings.0[index].replace(name.clone()));
            *entry.meanings.entry(name.clone()).or_default() += 1;
            entry.last_bound = self.clock;
            answers[index] = Some(name.clone());
        }
        answers
    }

    pub fn release(&mut self, bindings: Bindings) {
        self.entries
            .iter_mut()
            .zip(bindings.0)
            .for_each(|(entry, name)| entry.forget(name));
    }

    /// What an entry means to a session, or else to all that have bound it. It never guesses.
    pub fn name_at(&self, bindings: &Bindings, index: usize) -> Option<String> {
        let meanings = &self.entries.get(index)?.meanings;
        bindings.0[index]
            .as_ref()
            .or(meanings.keys().next().filter(|_| meanings.len() == 1))
            .cloned()
    }
}

impl Entry {
    fn forget(&mut self, name: Option<String>) {
        if let Some(name) = name {
            self.meanings
                .entry(name)
                .and_modify(|sessions| *sessions -= 1);
            self.meanings.retain(|_, sessions| *sessions > 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(prefix: &str, count: usize) -> Vec<String> {
        (0..count)
            .map(|number| format!("{prefix}{number}"))
            .collect()
    }

    fn index_of(answers: &[Option<String>], name: &str) -> usize {
        answers
            .iter()
            .position(|answer| answer.as_deref() == Some(name))
            .unwrap()
    }

    #[test]
    fn an_entry_means_one_name_to_all_while_there_is_room() {
        let (mut pool, mut first, mut second) =
            (Pool::new(), Bindings::default(), Bindings::default());
        let in_first = pool.bind(&mut first, &["a".into(), "both".into()]);
        let in_second = pool.bind(&mut second, &["both".into(), "b".into()]);
        assert_eq!(index_of(&in_first, "both"), index_of(&in_second, "both"));
        let a = index_of(&in_first, "a");
        assert_eq!(in_second[a], None);
        assert_eq!(pool.name_at(&second, a).as_deref(), Some("a"));
    }

    #[test]
    fn a_name_that_goes_and_returns_keeps_its_entry() {
        let (mut pool, mut session) = (Pool::new(), Bindings::default());
        let index = index_of(&pool.bind(&mut session, &names("old", 1)), "old0");
        assert_eq!(pool.bind(&mut session, &names("new", 9))[index], None);
        assert_eq!(pool.name_at(&session, index).as_deref(), Some("old0"));
        assert_eq!(
            index_of(&pool.bind(&mut session, &names("old", 1)), "old0"),
            index
        );
    }

    #[test]
    fn the_pool_never_runs_out_and_never_guesses() {
        let mut pool = Pool::new();
        let mut sessions: Vec<Bindings> = (0..3).map(|_| Bindings::default()).collect();
        for round in 0..10 {
            let wanted = names(&format!("round{round}_"), POOL_SIZE);
            let session = &mut sessions[round % 3];
            let answers = pool.bind(session, &wanted);
            for name in &wanted {
                assert_eq!(
                    pool.name_at(session, index_of(&answers, name)).as_ref(),
                    Some(name)
                );
            }
        }
        assert_eq!(pool.name_at(&Bindings::default(), 0), None);
        sessions
            .into_iter()
            .for_each(|session| pool.release(session));
        assert!(pool.entries.iter().all(|entry| entry.meanings.is_empty()));
    }
}
