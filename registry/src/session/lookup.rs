//! Which of the files that provide a name wins it.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::package::Package;
use super::view::View;
use crate::{Error, Location, Origin, Registry};

/// The package that was added last, then the configured ones, then an installed library, and only
/// then the error of an unusable package that lists the name.
pub(super) fn choose<'a>(
    registry: &Registry,
    view: &'a View,
    name: &str,
) -> Result<(Location, Option<&'a Package>), Error> {
    let wanted = name.to_lowercase();
    let (mut usable, mut defects) = (Vec::new(), Vec::new());
    for package in &view.packages {
        let Some(spelled) = package.spelling(&wanted) else {
            continue;
        };
        match package.locate(registry, spelled) {
            Ok(location) => usable.push((location, &**package)),
            Err(defect) => defects.push((defect, &package.file.path)),
        }
    }
    if let Some((winner, package)) = usable.first() {
        let (peers, hidden): (Vec<_>, Vec<_>) = usable
            .iter()
            .partition(|(_, other)| are_peers(package, other));
        if peers
            .iter()
            .any(|(peer, _)| peer.checksum != winner.checksum)
        {
            let mut paths: Vec<String> = peers
                .iter()
                .map(|(peer, _)| peer.path.display().to_string())
                .collect();
            paths.sort();
            return Err(Error::Conflict {
                name: name.to_owned(),
                packages: paths.join(", "),
            });
        }
        for (other, package) in hidden {
            if other.checksum != winner.checksum
                && !package.reported_hidden.swap(true, Ordering::Relaxed)
            {
                log::warn!("The data source {name} comes from {winner}, which hides {other}");
            }
        }
        return Ok((winner.clone(), Some(package)));
    }
    if let Some(path) = registry.installed.files(&wanted).next() {
        return Ok((locate_installed(registry, &wanted, path)?, None));
    }
    Err(match defects.into_iter().min() {
        Some((defect, path)) => defect.to_error(path),
        None => Error::UnknownName {
            provider: name.to_owned(),
        },
    })
}

/// Whether nothing says which of two packages comes first. Spark records the time of adding in
/// milliseconds, so two can share it.
fn are_peers(first: &Package, other: &Package) -> bool {
    match first.file.origin {
        Origin::Configured => true,
        _ => {
            std::ptr::eq(first, other)
                || first
                    .file
                    .added_at
                    .is_some_and(|time| other.file.added_at == Some(time))
        }
    }
}

pub(super) fn locate_installed(
    registry: &Registry,
    name: &str,
    path: PathBuf,
) -> Result<Location, Error> {
    match path
        .canonicalize()
        .and_then(|real| registry.checksums.of_path(&real))
    {
        Ok(checksum) => Ok(Location {
            name: name.to_owned(),
            origin: Origin::Installed,
            path,
            checksum,
            url: None,
        }),
        Err(error) => Err(Error::InvalidLibrary {
            path: path.display().to_string(),
            reason: error.to_string(),
        }),
    }
}
