//! The data sources that one Spark session can see, and which of them wins a name.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::checksum::FileVersion;
use crate::manifest::Defect;
use crate::package::Package;
use crate::pool::Bindings;
use crate::{Error, Location, POOL_SIZE, Registry, configured};

/// What a session is configured with at the moment of a lookup.
#[derive(Clone, Debug, Default)]
pub struct SessionSettings {
    /// `spark.sql.dataSource.native.paths`.
    pub paths: String,
}

/// One Spark session's view. Dropping it frees its cache and its short names.
pub struct Session {
    registry: Arc<Registry>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The manifests of the last lookup. A file that a lookup no longer sees is evicted.
    packages: HashMap<OsString, (FileVersion, Arc<Package>)>,
    /// The warnings of the last lookup, so that each is logged when it arises and not again.
    warnings: HashSet<String>,
    bindings: Bindings,
    /// The names of the last lookup, and what each pool entry answered.
    names: Vec<String>,
    answers: Arc<[Option<String>]>,
}

impl Session {
    /// A session that has seen nothing yet.
    pub fn new(registry: Arc<Registry>) -> Self {
        Self {
            registry,
            state: Mutex::default(),
        }
    }

    /// The lower-case name, if any, that each entry of the provider pool answers to.
    ///
    /// This runs for every format that Spark looks up. It hashes nothing and cannot fail. The names
    /// of unusable packages are included, so that [`Self::find`] gets to say what is wrong.
    pub fn short_names(&self, settings: &SessionSettings) -> Arc<[Option<String>]> {
        let mut state = lock(&self.state);
        let packages = state.packages(settings);
        let installed = self.registry.installed.names();
        let all = packages
            .iter()
            .flat_map(|package| &package.names)
            .map(|(name, _)| name)
            .chain(&installed);
        if !all.clone().eq(&state.names) {
            let mut seen = HashSet::new();
            let mut distinct: Vec<String> = all
                .clone()
                .filter(|name| seen.insert(*name))
                .cloned()
                .collect();
            if let Some(first_left_out) = distinct.get(POOL_SIZE) {
                log::warn!(
                    "A session has short names for {POOL_SIZE} native data sources, and this one sees {}. Reach \
                     {first_left_out} and the rest with format(\"ferrule\").option(\"source\", name).",
                    distinct.len()
                );
            }
            distinct.truncate(POOL_SIZE);
            state.answers = lock(&self.registry.pool)
                .bind(&mut state.bindings, &distinct)
                .into();
            state.names = all.cloned().collect();
        }
        state.answers.clone()
    }

    /// The name for which Spark chose this entry of the provider pool.
    pub fn name_at(&self, entry: usize) -> Result<String, Error> {
        let state = lock(&self.state);
        let name = lock(&self.registry.pool).name_at(&state.bindings, entry);
        name.ok_or_else(|| Error::UnknownName {
            provider: format!("of provider entry {entry}"),
        })
    }

    /// Looks a name up, in any letter case: configured packages, then installed libraries, and only
    /// then the error of an unusable package that lists it.
    pub fn find(&self, settings: &SessionSettings, name: &str) -> Result<Location, Error> {
        let wanted = name.to_lowercase();
        let packages = lock(&self.state).packages(settings);
        let (mut usable, mut defects) = (Vec::new(), Vec::new());
        for package in &packages {
            let Some(spelled) = package.spelling(&wanted) else {
                continue;
            };
            match self.locate(package, spelled) {
                Ok(location) => usable.push(location),
                Err(defect) => defects.push((defect, &package.path)),
            }
        }
        if let Some(first) = usable.first() {
            if usable.iter().any(|other| other.checksum != first.checksum) {
                return Err(conflict(name, &usable));
            }
            return Ok(first.clone());
        }
        if let Some(path) = self.registry.installed.files(&wanted).next() {
            return match path
                .canonicalize()
                .and_then(|real| self.registry.checksums.of_path(&real))
            {
                Ok(checksum) => Ok(Location {
                    name: wanted.clone(),
                    path,
                    checksum,
                    packaged: false,
                }),
                Err(error) => Err(Error::InvalidLibrary {
                    path: path.display().to_string(),
                    reason: error.to_string(),
                }),
            };
        }
        Err(match defects.into_iter().min() {
            Some((defect, path)) => defect.to_error(path),
            None => Error::UnknownName {
                provider: name.to_owned(),
            },
        })
    }

    fn locate(&self, package: &Package, name: &str) -> Result<Location, Defect> {
        if let Some(defect) = &package.defect {
            return Err(defect.clone());
        }
        let checksum = self
            .registry
            .checksums
            .of_path(&package.path)
            .map_err(|error| Defect::Invalid(error.to_string()))?;
        Ok(Location {
            name: name.to_owned(),
            path: package.path.clone(),
            checksum,
            packaged: true,
        })
    }
}

impl State {
    /// The configured packages as they are now. Only a file that has changed is read again.
    fn packages(&mut self, settings: &SessionSettings) -> Vec<Arc<Package>> {
        let (files, mut warnings) = configured::list(&settings.paths);
        let mut known = std::mem::replace(&mut self.packages, HashMap::with_capacity(files.len()));
        let mut packages = Vec::with_capacity(files.len());
        for (path, version) in files {
            if self.packages.contains_key(path.as_os_str()) {
                continue;
            }
            let unchanged = known
                .remove(path.as_os_str())
                .filter(|(seen, _)| *seen == version);
            let package =
                unchanged.map_or_else(|| Arc::new(Package::read(&path)), |(_, package)| package);
            warnings.extend(
                package
                    .defect
                    .as_ref()
                    .map(|defect| format!("Ignoring a package. {}", defect.to_error(&path))),
            );
            self.packages
                .insert(path.into(), (version, package.clone()));
            packages.push(package);
        }
        warnings
            .iter()
            .filter(|warning| !self.warnings.contains(*warning))
            .for_each(|warning| log::warn!("{warning}"));
        self.warnings = warnings.into_iter().collect();
        packages
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let bindings = std::mem::take(&mut lock(&self.state).bindings);
        lock(&self.registry.pool).release(bindings);
    }
}

fn conflict(name: &str, packages: &[Location]) -> Error {
    let mut paths: Vec<String> = packages
        .iter()
        .map(|package| package.path.display().to_string())
        .collect();
    paths.sort();
    Error::Conflict {
        name: name.to_owned(),
        packages: paths.join(", "),
    }
}

/// A panic in one lookup must not end all later ones, and both states are only caches.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
