//! The data sources that one Spark session can see.

mod added;
mod configured;
mod listing;
mod lookup;
mod package;
mod view;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

pub use listing::{ListedSource, Status};
use view::{View, ViewCache};

use crate::pool::Bindings;
use crate::{Application, Error, Location, POOL_SIZE, ServedCopy, lock};

/// The setting of a session that names packages and folders of them.
pub const PATHS_SETTING: &str = "spark.sql.dataSource.native.paths";

/// What a session holds at the moment of a lookup.
#[derive(Clone, Debug, Default)]
pub struct SessionFacts {
    /// The session's UUID, which is the scope of the files that it alone has added.
    pub id: String,
    /// For a streaming query's clone of a session, the UUIDs of the sessions that it comes from,
    /// its parent first.
    pub ancestors: Vec<String>,
    /// The value of [`PATHS_SETTING`].
    pub paths: String,
    /// The files added to Spark by the application, the session and its ancestors.
    pub files: Vec<AddedFile>,
    /// The jars that those have added.
    pub jars: Vec<AddedFile>,
    /// The `jar:` URLs of the manifests on the session's class path, in its order.
    pub manifests: Vec<String>,
    /// Those of them that `ADD JAR` has put on the class path of all sessions.
    pub shared_manifests: Vec<String>,
}

/// Spark's record of a file or jar.
#[derive(Clone, Debug)]
pub struct AddedFile {
    /// The UUID of the session that added it, or `default` for the application.
    pub scope: String,
    /// Where executors get it.
    pub uri: String,
    /// When it was added, in milliseconds.
    pub time: i64,
}

/// The winner of a lookup.
#[derive(Debug)]
pub struct Found {
    /// What tasks need to know.
    pub location: Location,
    /// What to keep for as long as tasks may run.
    pub copy: Option<Arc<ServedCopy>>,
}

/// One Spark session. Dropping it frees its cache, its served copies and its short names.
pub struct Session {
    application: Arc<Application>,
    cache: Mutex<ViewCache>,
    names: Mutex<Names>,
}

#[derive(Default)]
struct Names {
    bindings: Bindings,
    /// The names of the last lookup, and what each pool entry answered.
    seen: Vec<String>,
    answers: Arc<[Option<String>]>,
}

impl Session {
    /// A session that has seen nothing yet.
    pub fn new(application: Arc<Application>) -> Self {
        Self {
            application,
            cache: Mutex::default(),
            names: Mutex::default(),
        }
    }

    /// The name, if any, that each entry of the provider pool answers to.
    ///
    /// This runs for every format that Spark looks up. It hashes nothing and cannot fail. The names
    /// of unusable packages are included, so that [`Self::find`] gets to say what is wrong.
    pub fn short_names(&self, facts: &SessionFacts) -> Arc<[Option<String>]> {
        let Ok(view) = self.view(facts, "") else {
            return Arc::default();
        };
        let registry = &self.application.registry;
        let installed = registry.installed.names();
        let packaged = view
            .packages
            .iter()
            .flat_map(|package| &package.names)
            .map(|(_, spelled)| spelled);
        let all = packaged.chain(&installed);
        let mut names = lock(&self.names);
        if !all.clone().eq(&names.seen) {
            let mut lower_case = HashSet::new();
            let mut distinct: Vec<String> = all
                .clone()
                .filter(|name| lower_case.insert(name.to_lowercase()))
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
            names.answers = lock(&registry.pool)
                .bind(&mut names.bindings, &distinct)
                .into();
            names.seen = all.cloned().collect();
        }
        names.answers.clone()
    }

    /// The name for which Spark chose this entry of the provider pool.
    pub fn name_at(&self, entry: usize) -> Result<String, Error> {
        let names = lock(&self.names);
        let name = lock(&self.application.registry.pool).name_at(&names.bindings, entry);
        name.ok_or_else(|| Error::UnknownName {
            provider: format!("of provider entry {entry}"),
        })
    }

    /// Looks a name up, in any letter case, and makes its package available to executors.
    pub fn find(&self, facts: &SessionFacts, name: &str) -> Result<Found, Error> {
        let view = self.view(facts, name)?;
        let (mut location, package) = lookup::choose(&self.application.registry, &view, name)?;
        self.application.settings.check_allowed(&location)?;
        let copy = self.application.serve(&location)?;
        location.url = copy.as_ref().map(|copy| copy.url.clone());
        if let Some(package) = package {
            // Or each query would copy the package anew.
            lock(&package.copy).clone_from(&copy);
        }
        Ok(Found { location, copy })
    }

    fn view(&self, facts: &SessionFacts, wanted: &str) -> Result<View, Error> {
        self.application.settings.check_enabled(wanted)?;
        Ok(lock(&self.cache).refresh(&self.application, facts))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let bindings = std::mem::take(&mut lock(&self.names).bindings);
        lock(&self.application.registry.pool).release(bindings);
    }
}
