//! All that a session can see, and why each source is used or not.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::fs::File;

use super::view::View;
use super::{Session, SessionFacts, lookup};
use crate::{Error, Location, Origin};

/// One data source of one file, or one file or path that gives none.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ListedSource {
    /// `None` if no name could be read.
    pub name: Option<String>,
    /// What a lookup does with it.
    pub status: Status,
    /// How the session came by it.
    pub origin: Option<Origin>,
    /// The file on the driver, or the entry that was skipped.
    pub path: Option<String>,
    /// The file's SHA-256, if it is usable.
    pub checksum: Option<String>,
    /// The interface that its library exports.
    pub interface: Option<&'static str>,
    /// Why it is not available.
    pub reason: Option<String>,
}

/// What a lookup does with a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// Its short name gives it.
    Available,
    /// Its short name gives something else, or nothing.
    Hidden,
    /// It cannot be used.
    #[default]
    Ignored,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Available => "available",
            Self::Hidden => "hidden",
            Self::Ignored => "ignored",
        })
    }
}

impl Session {
    /// Lists in lookup order. It hashes every file and reads every allowed library, but loads none.
    ///
    /// `rivals` has the kind of source, such as "Java", that takes a lower-case short name first.
    /// `interface_of` tells from a library's bytes which interface it exports, or why none.
    pub fn list(
        &self,
        facts: &SessionFacts,
        rivals: &HashMap<String, String>,
        interface_of: impl Fn(File) -> Result<&'static str, String>,
    ) -> Vec<ListedSource> {
        let view = match self.view(facts, "*") {
            Ok(view) => view,
            Err(disabled) => {
                return vec![ListedSource {
                    reason: Some(disabled.to_string()),
                    ..ListedSource::default()
                }];
            }
        };
        let short_names: BTreeSet<String> = self
            .short_names(facts)
            .iter()
            .flatten()
            .map(|name| name.to_lowercase())
            .collect();
        let judge = |row: ListedSource, location: Result<Location, Error>| {
            let location = match location {
                Ok(location) => location,
                Err(error) => {
                    return ListedSource {
                        reason: Some(error.to_string()),
                        ..row
                    };
                }
            };
            let interface = self.application.interface_of(&location, &interface_of);
            let name = location.name.to_lowercase();
            let unreachable = match rivals.get(&name) {
                Some(kind) => Some(format!("a {kind} data source has this name")),
                None => (!short_names.contains(&name))
                    .then(|| "the session has no short name left".to_owned()),
            };
            let (status, reason) =
                self.verdict(&view, &location, interface.clone().err(), unreachable);
            ListedSource {
                status,
                reason,
                interface: interface.ok(),
                checksum: Some(location.checksum),
                ..row
            }
        };

        let row = |origin, path: String, name: Option<&String>| ListedSource {
            name: name.cloned(),
            origin: Some(origin),
            path: Some(path),
            ..ListedSource::default()
        };
        let registry = &self.application.registry;
        let mut rows = Vec::new();
        for package in &view.packages {
            let row = |name| {
                row(
                    package.file.origin,
                    package.file.path.display().to_string(),
                    name,
                )
            };
            for (_, name) in &package.names {
                let location = package
                    .locate(registry, name)
                    .map_err(|defect| defect.to_error(&package.file.path));
                rows.push(judge(row(Some(name)), location));
            }
            if package.names.is_empty() {
                let reason = package
                    .error()
                    .map_or("it has no data sources".to_owned(), |error| {
                        error.to_string()
                    });
                rows.push(ListedSource {
                    reason: Some(reason),
                    ..row(None)
                });
            }
        }
        for name in BTreeSet::from_iter(registry.installed.names()) {
            for path in registry.installed.files(&name) {
                let row = row(Origin::Installed, path.display().to_string(), Some(&name));
                rows.push(judge(row, lookup::locate_installed(registry, &name, path)));
            }
        }
        let skipped = view.skipped.into_iter();
        rows.extend(skipped.map(|skipped| ListedSource {
            reason: Some(skipped.reason),
            ..row(skipped.origin, skipped.entry, None)
        }));
        rows
    }

    fn verdict(
        &self,
        view: &View,
        location: &Location,
        unloadable: Option<String>,
        unreachable: Option<String>,
    ) -> (Status, Option<String>) {
        let winner = lookup::choose(&self.application.registry, view, &location.name);
        match (winner, unloadable, unreachable) {
            (Err(conflict), ..) => (Status::Ignored, Some(conflict.to_string())),
            (Ok((winner, _)), ..) if winner.path != location.path => {
                (Status::Hidden, Some(format!("{winner} comes first")))
            }
            (_, Some(problem), _) => (Status::Ignored, Some(problem)),
            (_, _, Some(why)) => (
                Status::Hidden,
                Some(format!(
                    "{why}; use format(\"ferrule\") with the option `source`"
                )),
            ),
            _ => (Status::Available, None),
        }
    }
}
