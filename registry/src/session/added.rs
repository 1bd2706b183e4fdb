//! The packages among the files and jars that were given to Spark, as files on the driver.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use super::view::Candidates;
use super::{AddedFile, SessionFacts};
use crate::{Application, Origin, has_package_extension};

/// The scope of what was added outside any session, and is there for all.
const APPLICATION_SCOPE: &str = "default";

const NOT_LOCAL: &str = "it is not a local file; name it *.sparkpkg and use ADD FILE or --files";
const OWNER_UNKNOWN: &str = "ADD JAR gives a jar to all sessions, and this one is isolated from the \
    others; use addArtifact, or name it *.sparkpkg and use ADD FILE";

/// The latest first. Of those that were there from the start, files come before jars, and the last
/// of a list before the first.
pub(super) fn list(application: &Application, facts: &SessionFacts) -> Candidates {
    let settings = &application.settings;
    let added_at = |file: &AddedFile| Some(file.time).filter(|&time| time > settings.start_time);
    let mut candidates = Candidates::default();
    let mut add =
        |origin, uri: &str, path: Result<PathBuf, String>, added_at| match path.and_then(|path| {
            fs::metadata(&path)
                .map(|metadata| (path, metadata))
                .map_err(|error| error.to_string())
        }) {
            Ok((path, metadata)) => candidates.add(origin, path, &metadata, added_at),
            Err(reason) => candidates.skip(origin, uri, reason),
        };

    for uri in settings.files.iter().rev() {
        // Spark leaves a `local:` file where it is, and copies any other.
        if let Some(name) = package_name(without_alias(uri)) {
            let in_place = uri.starts_with("local:").then(|| local_path(uri)).flatten();
            add(
                Origin::AddedFile,
                uri,
                Ok(in_place.unwrap_or_else(|| settings.files_root.join(name))),
                None,
            );
        }
    }
    for uri in settings.yarn_files.iter().rev() {
        if let Some(path) = yarn_package(application, uri) {
            add(Origin::AddedFile, uri, path, None);
        }
    }
    for file in without_inherited_copies(&facts.files, facts) {
        if let Some(name) = package_name(without_alias(&file.uri)) {
            let subfolder = if file.scope == APPLICATION_SCOPE {
                ""
            } else {
                &file.scope
            };
            add(
                Origin::AddedFile,
                &file.uri,
                Ok(settings.files_root.join(subfolder).join(name)),
                added_at(file),
            );
        }
    }
    let mut names_seen = HashSet::new();
    for url in facts.manifests.iter().rev() {
        let Some((jar, _)) = url
            .strip_prefix("jar:")
            .and_then(|inner| inner.rsplit_once("!/"))
        else {
            continue;
        };
        // Spark records a jar only by its file name, which any session can give to another jar.
        let name = file_name(jar);
        let records = without_inherited_copies(&facts.jars, facts)
            .filter(|record| file_name(&record.uri) == name);
        let latest = records
            .filter(|record| added_at(record).is_some())
            .max_by_key(|record| record.time);
        let path = local_path(jar).ok_or_else(|| NOT_LOCAL.to_owned());
        if !facts.shared_manifests.contains(url) {
            let own = latest.filter(|_| names_seen.insert(name));
            add(Origin::Jar, jar, path, own.and_then(added_at));
        } else if let Some(record) = latest {
            match record.scope.as_str() {
                APPLICATION_SCOPE => add(Origin::Jar, jar, path, added_at(record)),
                _ => add(Origin::Jar, &name, Err(OWNER_UNKNOWN.to_owned()), None),
            }
        }
    }
    candidates.files.sort_by_key(|file| Reverse(file.added_at));
    candidates
}

/// Cloning a session adds its artifacts anew, which must not make them later than its other files.
fn without_inherited_copies<'a>(
    records: &'a [AddedFile],
    facts: &'a SessionFacts,
) -> impl Iterator<Item = &'a AddedFile> {
    let age = |record: &AddedFile| facts.ancestors.iter().position(|id| *id == record.scope);
    let is_copy = move |record: &AddedFile| {
        let is_original = |other: &AddedFile| {
            age(other) > age(record) && file_name(&other.uri) == file_name(&record.uri)
        };
        record.scope != APPLICATION_SCOPE
            && !facts.ancestors.is_empty()
            && records.iter().any(is_original)
    };
    let is_ours = move |record: &AddedFile| {
        record.scope == APPLICATION_SCOPE || record.scope == facts.id || age(record).is_some()
    };
    records
        .iter()
        .filter(move |record| is_ours(record) && !is_copy(record))
}

/// YARN links a file into each container's working folder, under the alias after `#` if it has one.
/// A driver outside the cluster gets nothing.
fn yarn_package(application: &Application, uri: &str) -> Option<Result<PathBuf, String>> {
    let source = without_alias(uri);
    let name = file_name(uri.rsplit('#').next()?);
    package_name(source).or_else(|| package_name(&name))?;
    Some(match local_path(source) {
        _ if application.settings.driver_in_container && !uri.starts_with("local:") => {
            Ok(application.settings.working_folder.join(name))
        }
        Some(path) => Ok(path),
        None => application.remote_file(source, &name),
    })
}

fn without_alias(uri: &str) -> &str {
    uri.split('#').next().unwrap_or(uri)
}

/// The name under which Spark stores what it fetches from a URI.
fn file_name(uri: &str) -> String {
    let path = uri.split('?').next().unwrap_or(uri);
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    decoded
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or_default()
        .to_owned()
}

fn package_name(uri: &str) -> Option<String> {
    Some(file_name(uri)).filter(|name| has_package_extension(Path::new(name)))
}

/// `None` for a URI of another file system.
fn local_path(uri: &str) -> Option<PathBuf> {
    match Url::parse(
        &uri.strip_prefix("local:")
            .map_or(uri.to_owned(), |path| format!("file:{path}")),
    ) {
        Ok(url) => url.to_file_path().ok().filter(|_| url.scheme() == "file"),
        Err(_) => std::path::absolute(uri).ok(),
    }
}
